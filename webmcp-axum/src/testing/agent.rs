//! What the runtime does with an agent's call. `docs/protocol.md` has the requests and answers.

use percent_encoding::percent_decode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webmcp_core::{Errors, Status};

use super::controls::{Controls, FILLED, assign, name_of, text_of, values};
use super::pick::pick;
use super::tab::{Marker, Tab};
use super::transport::{Encoding, Entries, Entry, Request, Response, random_id};
use super::waiting::{Effects, Held, Named, argument_for, is_among, list_of};
use super::{Answer, Client, listed, to_value};
use crate::Outcome;
use crate::outcome::RESULT_BYTES;
use crate::respond::{Source, guess};

/// A call that waits for the visitor.
pub(super) struct Pending {
    pub(super) marker: Marker,
    arguments: Value,
    named: Named,
}

impl Pending {
    /// The visitor has submitted its form, and has field errors to correct.
    pub(super) fn was_refused(&self) -> bool {
        self.arguments.is_null()
    }

    pub(super) fn is_for(&self, marker: &Marker) -> bool {
        self.marker.name == marker.name && self.marker.form == marker.form
    }
}

/// The server's answer to the runtime.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    result: Value,
    show: String,
    url: Option<String>,
    redirect: Option<String>,
    state: Option<Value>,
    values: Option<Vec<(String, String)>>,
    rows: Vec<(String, Vec<Option<u64>>)>,
    given: Vec<String>,
    cleared: Vec<String>,
    withheld: Vec<String>,
    awaiting: String,
    #[serde(skip)]
    html: String,
}

impl Envelope {
    fn read(Response { parts, body, .. }: &Response, is_write: bool) -> Self {
        if let Some(result) = parts.headers.get("webmcp-result") {
            let json: Vec<_> = percent_decode(result.as_bytes()).collect();
            return Self { result: serde_json::from_slice(&json).unwrap_or_default(), ..Self::default() };
        }
        let own = body.rsplit_once("<script").filter(|_| parts.headers.contains_key("webmcp-answer"));
        let parsed = own.and_then(|(html, script)| {
            let json = script.split_once('>')?.1.split_once("</script")?.0;
            Some(Self { html: html.into(), ..serde_json::from_str(json).ok()? })
        });
        parsed.unwrap_or_else(|| {
            let result = guess(parts.status, &parts.headers, Source::Layer { is_write }, None)
                .call_result(RESULT_BYTES, None);
            Self { result: serde_json::from_str(&result).unwrap_or_default(), ..Self::default() }
        })
    }
}

impl Client {
    /// Calls a live tool as an agent, with a JSON object.
    ///
    /// A tool that needs the visitor is checked, its form is filled, and the answer is `awaiting_user`,
    /// even if it is declared `wait`. Go on with [`confirm`](Self::confirm), or with
    /// [`form`](Self::form) to type in human-only fields. A `script` tool only has its arguments checked.
    ///
    /// While a call waits, one that runs at once does not replace the page.
    ///
    /// With [`Settings::browsing`](crate::Settings::browsing) it also calls `open_page` and `read_page`.
    /// The client has no style sheets, so the latter includes text that only those hide.
    ///
    /// # Panics
    ///
    /// If the tool is not live, or the page lacks `page.script()`.
    pub async fn call(&mut self, tool: &str, arguments: impl Serialize) -> Answer {
        let mut arguments = to_value(arguments);
        if arguments.is_null() {
            arguments = Value::Object(Default::default());
        }
        if let Some(answer) = self.browse(tool, &arguments).await {
            return answer;
        }
        let answer = match pick(self.tab.tool(tool), &mut arguments) {
            Ok(marker) if marker.descriptor(&self.bundles)["confirm"] == true => {
                self.ask(marker, arguments).await
            }
            Ok(marker) => self.run(&marker, &arguments).await,
            Err(error) => Answer::of_outcome(tool, &Outcome::listing(Errors::from(error), None)),
        };
        self.record(tool, answer)
    }

    /// Agrees, as the visitor, to the call that is waiting: submits its form, or accepts its dialog.
    ///
    /// # Panics
    ///
    /// If no call of this tool is waiting.
    pub async fn confirm(&mut self, tool: &str) -> Answer {
        let Some(index) = self.pending.iter().position(|call| call.marker.name == tool) else {
            let waiting = listed(self.pending.iter().map(|call| &call.marker.name));
            panic!("no call of `{tool}` is waiting. Waiting: {waiting}. The last call: {}", self.last_call);
        };
        if self.pending[index].marker.form.is_some() {
            return self.form(tool).submit().await;
        }
        let Pending { marker, arguments, .. } = self.pending.remove(index);
        let answer = self.run(&marker, &arguments).await;
        self.record_waited(tool, answer)
    }

    async fn ask(&mut self, marker: Marker, arguments: Value) -> Answer {
        let envelope = self.send(&marker, self.call_entries(&marker, &arguments), true).await;
        let answer = Answer::of_result(&marker.name, &envelope.result);
        if answer.status().is_error() {
            return answer;
        }
        let earlier = self.pending.iter().find(|call| call.is_for(&marker));
        let earlier = earlier.map(|call| call.named.clone()).unwrap_or_default();
        let named = Named { given: envelope.given.clone(), arguments: arguments.clone() };
        let effects = match marker.form.map(|form| Controls(self.tab.node(form))) {
            Some(form) => {
                let descriptor = marker.descriptor(&self.bundles);
                let before = Held::of(&form, &descriptor);
                let lists = self.fill(&marker, &envelope);
                Effects::on_form(&form, &before, &Held::of(&form, &descriptor), lists, &earlier, &named)
            }
            None => Effects::in_dialog(&earlier, &named, envelope.cleared),
        };
        let answer = effects.answer(&marker.name, envelope.awaiting);
        self.pending.retain(|call| call.marker.name != marker.name);
        self.pending.push(Pending { marker, arguments, named });
        answer
    }

    async fn run(&mut self, marker: &Marker, arguments: &Value) -> Answer {
        let is_script = marker.descriptor(&self.bundles)["script"] == true;
        let envelope = self.send(marker, self.call_entries(marker, arguments), is_script).await;
        let leaves_page = envelope.redirect.is_some() || envelope.show == "page";
        let is_confirmed = marker.descriptor(&self.bundles)["confirm"] == true;
        if leaves_page && !is_confirmed && !self.pending.is_empty() {
            return with_page_kept(&marker.name, envelope.result);
        }
        self.fill(marker, &envelope);
        self.apply(marker, envelope).await
    }

    /// Sends the form that the visitor confirmed. After field errors, it goes on waiting.
    pub(super) async fn send_confirmed(&mut self, marker: &Marker, entries: Entries) -> Answer {
        self.pending.retain(|call| !call.is_for(marker));
        let envelope = self.send(marker, entries, false).await;
        // After a failure the id stays, so that the server can tell if a second try is a repeat.
        if let Some(form) = marker.form.filter(|_| envelope.result["isError"] == false) {
            Controls(self.tab.node(form)).renew_id();
        }
        let answer = self.apply(marker, envelope).await;
        let again = self.tab.markers().into_iter().find(|other| other.form == marker.form);
        if let Some(marker) = again.filter(|_| answer.status() == Status::Invalid) {
            self.pending.push(Pending { marker, arguments: Value::Null, named: Named::default() });
        }
        answer
    }

    fn call_entries(&self, marker: &Marker, arguments: &Value) -> Entries {
        let mut pairs = marker.hidden.clone();
        if let Some(form) = marker.form.map(|form| Controls(self.tab.node(form))) {
            let descriptor = marker.descriptor(&self.bundles);
            let is_sent = |name: &str| {
                let mut items = argument_for(arguments, name).and_then(Value::as_array).into_iter().flatten();
                descriptor["confirm"] == true
                    && (marker.edit || items.any(|item| item.get("row_number").is_some()))
            };
            let mut fields = form.arguments(&descriptor);
            let typed = form.typed_fields(&fields, marker.kept && descriptor["confirm"] == true);
            let is_sent = |name: &str| is_sent(name) || typed.iter().any(|field| field == list_of(name));
            fields.retain(|control| is_sent(&name_of(control)));
            let mut sent = form.all();
            sent.retain(|control| {
                let is_carried = !control.is("[data-webmcp-row] *")
                    || is_sent(name_of(control).trim_start_matches("_keep."));
                control.is("[type=hidden]:not([name=_id],[name=_sent])") && is_carried
            });
            sent.extend(fields);
            pairs.extend(
                form.empty_lists().into_iter().filter(|list| is_sent(list)).map(|list| (list, String::new())),
            );
            for control in sent {
                let held = Some(values(&control)).filter(|values| !values.is_empty());
                let held = held.unwrap_or_else(|| vec![String::new()]);
                pairs.extend(held.into_iter().map(|value| (name_of(&control), value)));
            }
        }
        pairs.push(("_args".into(), arguments.to_string()));
        pairs.into_iter().map(|(name, value)| (name, Entry::Text(value))).collect()
    }

    async fn send(&mut self, marker: &Marker, entries: Entries, is_dry_run: bool) -> Envelope {
        let descriptor = marker.descriptor(&self.bundles);
        let is_write = !is_dry_run && descriptor["annotations"]["readOnlyHint"] != true;
        let mut url = self.tab.resolve(&marker.url);
        if is_dry_run {
            url.set_path(&format!("{}/_check", url.path().trim_end_matches('/')));
        }
        let encoding = match marker.form {
            Some(form) => Controls(self.tab.node(form)).encoding(),
            None if descriptor["method"] == "POST" => Encoding::UrlEncoded,
            None => Encoding::Query,
        };
        let mut request = Request::form(url, encoding, &entries).referred_by(&self.tab.url);
        for (name, value) in self.tab.facts.iter().filter_map(|facts| facts["headers"].as_object()).flatten()
        {
            request.set(name, &text_of(value));
        }
        request.set("accept", "*/*");
        request.set("webmcp-call", &marker.version);
        // A call that needs the visitor is only ever sent by them.
        if descriptor["confirm"] == true && !is_dry_run {
            request.set("webmcp-confirmed", "1");
        }
        if is_write {
            let id = entries.iter().find_map(|(name, entry)| match entry {
                Entry::Text(id) if name == "_id" => Some(id.clone()),
                _ => None,
            });
            request.set("idempotency-key", &id.unwrap_or_else(random_id));
        }
        Envelope::read(&self.transport.send(request).await, is_write)
    }

    /// Gives the lists whose rows have changed.
    fn fill(&self, marker: &Marker, envelope: &Envelope) -> Vec<String> {
        let (Some(form), Some(pairs)) = (marker.form, &envelope.values) else { return Vec::new() };
        let form = Controls(self.tab.node(form));
        let changed = envelope.rows.iter().filter(|(path, labels)| form.arrange(path, labels) == Some(true));
        let lists = changed.map(|(path, _)| path.clone()).collect();
        for control in form.arguments(&marker.descriptor(&self.bundles)) {
            let name = name_of(&control);
            let own = pairs.iter().filter(|(key, _)| *key == name).map(|(_, value)| value.clone());
            if !is_among(&name, &envelope.withheld) {
                assign(&control, &own.collect::<Vec<_>>());
            }
            if is_among(&name, &envelope.given) {
                control.set_attr(FILLED, "");
            }
        }
        for (name, value) in pairs.iter().filter(|(name, _)| envelope.given.contains(name)) {
            form.pick_button(name, value);
        }
        lists
    }

    async fn apply(&mut self, marker: &Marker, envelope: Envelope) -> Answer {
        let Envelope { result, show, url, redirect, state, html, .. } = envelope;
        if let Some((facts, state)) = self.tab.facts.as_mut().zip(state) {
            facts["state"] = state;
        }
        let action = self.tab.resolve(&marker.url);
        match (redirect.and_then(|redirect| action.join(&redirect).ok()), show.as_str(), marker.form) {
            (Some(next), ..) if next.origin() == action.origin() => _ = self.open(next.as_str()).await,
            (Some(next), ..) => self.tab = Tab::new(next, axum::http::StatusCode::SEE_OTHER, ""),
            (None, "page", _) => {
                let url = url.map_or_else(|| self.tab.url.clone(), |url| self.tab.resolve(&url));
                self.tab = Tab::new(url, self.tab.status, &html);
            }
            (None, "fragment", _) => self.tab.swap(&html),
            (None, "form", Some(form)) => self.tab.refill(form, &html),
            _ => {}
        }
        self.settle(show == "page").await;
        Answer::of_result(&marker.name, &result)
    }
}

/// The result of a call whose page was not shown, because a call waits on this one.
fn with_page_kept(tool: &str, mut result: Value) -> Answer {
    let mut members = result["structuredContent"].take();
    let url = members.as_object_mut().and_then(|members| members.remove("url"));
    let mut text = text_of(&members["text"]);
    text += " The page was left as it is, because the visitor has unfinished work on it.";
    if let Some(url) = url {
        text.extend([" The result's own page is ", &text_of(&url)]);
    }
    members["text"] = text.into();
    Answer::made(tool, members)
}
