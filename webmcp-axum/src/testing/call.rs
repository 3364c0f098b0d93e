//! Sends an agent's call and shows its answer, as the runtime does. `docs/protocol.md` has the format of both.

use axum::http::StatusCode;
use percent_encoding::percent_decode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webmcp_core::Status;

use super::controls::{Controls, FILLED, assign, name_of, pairs};
use super::tab::{Marker, Tab, pick_row};
use super::transport::{Encoding, Entries, Entry, Request, Response, random_id};
use super::waiting::{AgentCall, Changes, is_within, list_of};
use super::{Answer, Client, listed, text_of, to_value};

/// What the server tells the runtime.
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
    inapplicable: Vec<String>,
    awaiting: String,
    #[serde(skip)]
    html: String,
}

impl Envelope {
    /// Returns `None` for a response from outside the router.
    fn read(Response { parts, body, .. }: &Response) -> Option<Self> {
        if let Some(result) = parts.headers.get("webmcp-result") {
            let json: Vec<_> = percent_decode(result.as_bytes()).collect();
            return Some(Self {
                result: serde_json::from_slice(&json).unwrap_or_default(),
                ..Self::default()
            });
        }
        let (html, script) =
            body.rsplit_once("<script").filter(|_| parts.headers.contains_key("webmcp-answer"))?;
        let json = script.split_once('>')?.1.split_once("</script")?.0;
        Some(Self { html: html.into(), ..serde_json::from_str(json).ok()? })
    }
}

impl Client {
    /// Calls an offered tool as an agent, with a JSON object.
    ///
    /// A tool that needs the visitor is checked, its form is filled, and the answer is `awaiting_user`,
    /// even if it is declared `wait`. Go on with [`confirm`](Self::confirm), or with
    /// [`form`](Self::form) to type in human-only fields. A `script` tool only has its arguments checked.
    ///
    /// While a call waits, one that runs at once does not replace the page.
    ///
    /// `get_page_context` can be called with `outcome_of`. For the whole context, use [`context`](Self::context).
    ///
    /// With [`Settings::browsing`](crate::Settings::browsing) it also calls `open_page` and `read_page`.
    /// The client has no style sheets, so the latter includes text that only those hide.
    ///
    /// # Panics
    ///
    /// If the tool is not offered, or the page lacks `page.script()`.
    pub async fn call(&mut self, tool: &str, arguments: impl Serialize) -> Answer {
        let mut arguments = to_value(arguments);
        if arguments.is_null() {
            arguments = json!({});
        }
        if let Some(answer) = self.browse(tool, &arguments).await {
            return answer;
        }
        if let Some(name) = arguments["outcome_of"].as_str().filter(|_| tool == "get_page_context") {
            return Answer::from_members(tool, self.calls.outcome_of(name));
        }
        let marker = pick_row(self.tab.tool(tool), &mut arguments);
        let answer = match marker.map(|marker| AgentCall::new(marker, &self.bundles, arguments)) {
            Ok(call) if call.needs_confirmation() => self.ask_visitor(call).await,
            Ok(call) => self.run(&call).await,
            Err(error) => Answer::from_error(tool, error),
        };
        self.calls.record(tool, &answer);
        answer
    }

    /// Agrees, as the visitor, to the call that is waiting: submits its form, or accepts its dialog.
    ///
    /// # Panics
    ///
    /// If no call of this tool is waiting.
    pub async fn confirm(&mut self, tool: &str) -> Answer {
        let Some(index) = self.calls.waiting.iter().position(|call| call.marker.name == tool) else {
            let waiting = listed(self.calls.waiting_tools());
            panic!("no call of `{tool}` is waiting. Waiting: {waiting}. The last call: {}", self.calls.last);
        };
        if self.calls.waiting[index].marker.form.is_some() {
            return self.form(tool).submit().await;
        }
        let call = self.calls.waiting.remove(index);
        let answer = self.run(&call).await;
        self.calls.record_outcome(tool, &answer);
        answer
    }

    /// Checks a call with a dry run, fills its form, and leaves it waiting.
    async fn ask_visitor(&mut self, mut call: AgentCall) -> Answer {
        let (answer, envelope) = self.send(&call, call.entries(&self.tab), Route::DryRun).await;
        if answer.status().is_error() {
            return answer;
        }
        call.given = envelope.given.clone();
        let earlier = self.calls.waiting_on(&call.marker).filter(|earlier| !earlier.was_submitted);
        let changes = match self.tab.form_of(&call.marker) {
            Some(form) => {
                let before = pairs(&form.arguments(&call.descriptor));
                let rearranged = call.fill(&form, &envelope);
                Changes::in_form(&call, earlier, &form, &before, rearranged, &envelope.inapplicable)
            }
            None => Changes::in_dialog(&call, earlier, envelope.cleared),
        };
        let mut members = changes.into_result(envelope.awaiting);
        if let Some(preview) = answer.json().get("preview") {
            members["preview"] = preview.clone();
        }
        let answer = Answer::from_members(&call.marker.name, members);
        self.calls.waiting.retain(|other| other.marker.name != call.marker.name);
        self.calls.waiting.push(call);
        answer
    }

    async fn run(&mut self, call: &AgentCall) -> Answer {
        let route = if call.descriptor["script"] == true { Route::DryRun } else { Route::Handler };
        let (answer, envelope) = self.send(call, call.entries(&self.tab), route).await;
        let leaves_page = envelope.redirect.is_some() || envelope.show == "page";
        if leaves_page && !call.needs_confirmation() && !self.calls.waiting.is_empty() {
            return with_page_kept(&call.marker.name, answer.json().clone());
        }
        if let Some(form) = self.tab.form_of(&call.marker) {
            call.fill(&form, &envelope);
        }
        self.show_answer(&call.marker, envelope).await;
        answer
    }

    /// Sends the form that the visitor confirmed. After field errors, the call goes on waiting.
    pub(super) async fn send_confirmed(&mut self, call: AgentCall, entries: Entries) -> Answer {
        let (answer, envelope) = self.send(&call, entries, Route::Handler).await;
        // After a failure the id stays, so that the server can recognise a retry.
        if let Some(form) = self.tab.form_of(&call.marker).filter(|_| !answer.status().is_error()) {
            form.renew_id();
        }
        self.show_answer(&call.marker, envelope).await;
        self.calls.record_outcome(&call.marker.name, &answer);
        let marker = self.tab.markers().into_iter().find(|marker| call.is_for(marker));
        if let Some(marker) = marker.filter(|_| answer.status() == Status::Invalid) {
            self.calls.waiting.push(AgentCall { marker, was_submitted: true, ..call });
        }
        answer
    }

    async fn send(&mut self, call: &AgentCall, entries: Entries, route: Route) -> (Answer, Envelope) {
        let (tool, is_write) = (&call.marker.name, call.is_write(route));
        let response = self.transport.send(call.request(&self.tab, &entries, route)).await;
        match Envelope::read(&response) {
            Some(envelope) => (Answer::from_result(tool, &envelope.result), envelope),
            None => (Answer::from_status(tool, &response.parts, is_write), Envelope::default()),
        }
    }

    async fn show_answer(&mut self, marker: &Marker, envelope: Envelope) {
        let Envelope { show, url, redirect, state, html, .. } = envelope;
        if let Some(state) = state.filter(|_| self.tab.has_script()) {
            self.tab.page_data["state"] = state;
        }
        let action = self.tab.resolve(&marker.url);
        match (redirect.and_then(|redirect| action.join(&redirect).ok()), show.as_str()) {
            (Some(next), _) if next.origin() == action.origin() => _ = self.open(next.as_str()).await,
            (Some(next), _) => self.tab = Tab::new(next, StatusCode::SEE_OTHER, ""),
            (None, "page") => {
                let url = url.map_or_else(|| self.tab.url.clone(), |url| self.tab.resolve(&url));
                return self.load(Tab::new(url, self.tab.status, &html)).await;
            }
            (None, "fragment") => self.tab.swap(&html),
            (None, "form") => self.tab.replace_form(marker, &html),
            (None, _) => {}
        }
        self.update_tools().await;
    }
}

/// Which of a tool's two routes a request goes to.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    Handler,
    DryRun,
}

impl AgentCall {
    fn is_write(&self, route: Route) -> bool {
        route == Route::Handler && self.descriptor["annotations"]["readOnlyHint"] != true
    }

    /// The hidden fields, the controls whose values are to stay, and the arguments.
    fn entries(&self, tab: &Tab) -> Entries {
        let mut pairs = self.marker.hidden.clone();
        pairs.extend(tab.form_of(&self.marker).iter().flat_map(|form| self.pairs_from(form)));
        pairs.push(("_args".into(), self.arguments.to_string()));
        pairs.into_iter().map(|(name, value)| (name, Entry::Text(value))).collect()
    }

    fn pairs_from(&self, form: &Controls<'_>) -> Vec<(String, String)> {
        let mut fields = form.arguments(&self.descriptor);
        // A form that came back from the server holds the visitor's values, except where an agent has filled it.
        let typed: Vec<_> = fields
            .iter()
            .filter(|control| self.marker.kept && !control.has_attr(FILLED))
            .map(name_of)
            .collect();
        let stays = |name: &str| {
            let is_typed = typed.iter().any(|other| list_of(other) == list_of(name));
            self.needs_confirmation() && (self.marker.edit || is_typed || self.has_row_numbers(name))
        };
        fields.retain(|control| stays(&name_of(control)));

        // A row's hidden fields are sent only with their row.
        let mut hidden = form.elements("input[type=hidden][name]:not([name=_id],[name=_sent])");
        hidden.retain(|input| {
            !input.is("[data-webmcp-row] *") || stays(name_of(input).trim_start_matches("_keep."))
        });

        let empty_lists = form.elements("[data-webmcp-rows]:not(:has([data-webmcp-row]))");
        let empty_lists = empty_lists.iter().map(|list| list.attr_or("data-webmcp-rows", "").to_string());
        let empty_lists = empty_lists.filter(|list| stays(list)).map(|list| (list, String::new()));
        empty_lists.chain(pairs(&hidden)).chain(pairs(&fields)).collect()
    }

    fn request(&self, tab: &Tab, entries: &Entries, route: Route) -> Request {
        let mut url = tab.resolve(&self.marker.url);
        if route == Route::DryRun {
            url.set_path(&format!("{}/_check", url.path().trim_end_matches('/')));
        }
        let encoding = match tab.form_of(&self.marker) {
            Some(form) => form.encoding(),
            None if self.descriptor["method"] == "POST" => Encoding::UrlEncoded,
            None => Encoding::Query,
        };
        let mut request = Request::form(url, encoding, entries).referred_by(&tab.url);
        for (name, value) in tab.page_data["headers"].as_object().into_iter().flatten() {
            request = request.header(name, &text_of(value));
        }
        // Such a call reaches its handler only once the visitor has confirmed it.
        if self.needs_confirmation() && route == Route::Handler {
            request = request.header("webmcp-confirmed", "1");
        }
        if self.is_write(route) {
            let id = match entries.iter().find(|(name, _)| name == "_id") {
                Some((_, Entry::Text(id))) => id.clone(),
                _ => random_id(),
            };
            request = request.header("idempotency-key", &id);
        }
        request.header("accept", "*/*").header("webmcp-call", &self.marker.version)
    }

    /// Puts the server's values in the form, and returns the lists whose rows have changed.
    fn fill(&self, form: &Controls<'_>, envelope: &Envelope) -> Vec<String> {
        let Some(pairs) = &envelope.values else { return Vec::new() };
        let changed = envelope.rows.iter().filter(|(path, labels)| form.arrange(path, labels) == Some(true));
        let lists = changed.map(|(path, _)| path.clone()).collect();
        for control in form.arguments(&self.descriptor) {
            let name = name_of(&control);
            let own = pairs.iter().filter(|(key, _)| *key == name).map(|(_, value)| value.clone());
            if !is_within(&name, &envelope.withheld) {
                assign(&control, &own.collect::<Vec<_>>());
            }
            if is_within(&name, &envelope.given) {
                control.set_attr(FILLED, "");
            }
        }
        for (name, value) in pairs.iter().filter(|(name, _)| envelope.given.contains(name)) {
            form.pick_button(name, value);
        }
        lists
    }
}

/// The result of a call whose page was not shown, because another call waits on this one.
fn with_page_kept(tool: &str, mut members: Value) -> Answer {
    let url = members.as_object_mut().and_then(|members| members.remove("url"));
    let mut text = text_of(&members["text"]);
    text += " The page was left as it is, because the visitor has unfinished work on it.";
    if let Some(url) = url {
        text.extend([" The result's own page is ", &text_of(&url)]);
    }
    members["text"] = text.into();
    Answer::from_members(tool, members)
}
