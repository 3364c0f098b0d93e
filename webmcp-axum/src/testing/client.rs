use std::fmt;

use axum::Router;
use axum::http::StatusCode;
use serde_json::{Value, json};
use url::Url;

use super::agent::Pending;
use super::tab::{Bundles, Tab};
use super::transport::{Request, Response, Transport, set_header};
use super::{Answer, Form};

const ORIGIN: &str = "http://localhost/";

/// One visitor's browser tab, with its cookies.
///
/// The page changes as it does in a browser: a reply's redirect is followed, and its page or fragment
/// is shown. For a second visitor, make another client from a clone of the router.
pub struct Client {
    pub(super) transport: Transport,
    pub(super) tab: Tab,
    pub(super) bundles: Bundles,
    pub(super) pending: Vec<Pending>,
    pub(super) last_call: Value,
    /// How the calls ended that waited for the visitor.
    pub(super) outcomes: Vec<Value>,
    /// The digest of the visitor whom those belong to.
    visitor: Value,
    /// Asked for with each new page, because `context` cannot wait.
    pages: Value,
}

impl Client {
    /// A new visitor of the application, which is served as `http://localhost`.
    pub fn new(app: Router) -> Self {
        Self::blank(Transport::new(app))
    }

    /// Another tab of the same visitor. It starts blank, and the two share their cookies.
    pub fn new_tab(&self) -> Self {
        Self::blank(self.transport.clone())
    }

    fn blank(transport: Transport) -> Self {
        Self {
            transport,
            tab: Tab::new(Url::parse(ORIGIN).expect("the origin is a URL"), StatusCode::CONTINUE, ""),
            bundles: Bundles::new(),
            pending: Vec::new(),
            last_call: Value::Null,
            outcomes: Vec::new(),
            visitor: Value::Null,
            pages: Value::Null,
        }
    }

    /// Sends a header with every request from now on, such as `Accept-Language` or `Authorization`.
    #[track_caller]
    pub fn set_header(&mut self, name: &str, value: &str) {
        set_header(&mut self.transport.headers, name, value);
    }

    /// Goes to an address, follows its redirects and returns the last status.
    ///
    /// Every request goes to the router, whatever its host. A redirect to another origin is not followed.
    pub async fn open(&mut self, address: &str) -> StatusCode {
        let request = Request::get(self.tab.resolve(address)).navigation();
        let response = self.transport.send(request.clone()).await;
        let response = self.transport.follow(request, response).await;
        self.show(response).await;
        self.tab.status
    }

    /// The page's path and query, or its whole URL if that is not on `http://localhost`.
    pub fn url(&self) -> &str {
        if self.tab.url.as_str().starts_with(ORIGIN) { self.tab.address() } else { self.tab.url.as_str() }
    }

    /// The document as it is now.
    pub fn html(&self) -> String {
        self.tab.document.html().into()
    }

    /// The text of the first element that matches a CSS selector, with its white space collapsed.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let Some(found) = self.tab.document.try_select(selector) else {
            panic!("{} has no `{selector}`:\n{}", self.tab, self.html())
        };
        found.first().text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The sorted names of the live tools, without `get_page_context`, `open_page` and `read_page`.
    ///
    /// A tool inside a closed dialog, a `hidden` element or a disabled fieldset is not live.
    pub fn tools(&self) -> Vec<String> {
        let mut names: Vec<_> = self.tab.live().into_iter().map(|marker| marker.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// A live tool's input schema on this page, with its loader's choices and bounds.
    /// For the forms of a list, it is the first row's.
    #[track_caller]
    pub fn schema(&self, tool: &str) -> Value {
        self.tab.tool(tool)[0].descriptor(&self.bundles)["inputSchema"].take()
    }

    /// The data of `get_page_context`, without `forms` and `live`, which need a browser.
    ///
    /// # Panics
    ///
    /// If the page lacks `page.script()`.
    #[track_caller]
    pub fn context(&self) -> Value {
        let Some(facts) = &self.tab.facts else {
            panic!("{} has no context, because it lacks `page.script()`", self.tab)
        };
        let pending: Vec<_> = self.pending.iter().map(|call| &call.marker.name).collect();
        let title = self.tab.document.select("title").first().text();
        let mut context = json!({
            "path": self.tab.url.path(), "title": title.trim(), "tools": self.tools(), "pending": pending,
        });
        let given = ["route", "description", "untrusted", "state"].map(|key| (key, &facts[key]));
        let given = given.into_iter().chain(["pages", "more_pages"].map(|key| (key, &self.pages[key])));
        let outcomes = Some(self.standings()).filter(|outcomes| !outcomes.is_empty()).into();
        for (key, value) in given.chain([("last_call", &self.last_call), ("outcomes", &outcomes)]) {
            if !value.is_null() {
                context[key] = value.clone();
            }
        }
        context
    }

    /// A tool's form, for the visitor to fill in and submit.
    ///
    /// # Panics
    ///
    /// If the page has no such form. One in a closed dialog counts, since a person can open that.
    #[track_caller]
    pub fn form(&mut self, tool: &str) -> Form<'_> {
        Form::new(self, tool)
    }

    pub(super) async fn show(&mut self, Response { url, parts, body }: Response) {
        self.tab = Tab::new(url, parts.status, &body);
        self.settle(true).await;
    }

    /// Does what the runtime does when the document has changed.
    pub(super) async fn settle(&mut self, is_new_page: bool) {
        let markers = self.tab.markers();
        let is_there = |call: &Pending| markers.iter().any(|marker| call.is_for(marker));
        let gone: Vec<_> = self.pending.extract_if(.., |call| is_new_page || !is_there(call)).collect();
        for call in gone.into_iter().filter(|call| !call.was_refused()) {
            let text = "Cancelled. Nothing was done.";
            self.keep_outcome(json!({ "tool": call.marker.name, "status": "cancelled", "text": text }));
            if self.last_call["tool"] == call.marker.name && self.last_call["status"] == "awaiting_user" {
                self.last_call = self.outcomes.last().cloned().unwrap_or_default();
            }
        }
        if let Some(facts) = self.tab.facts.as_ref().filter(|facts| facts["visitor"] != self.visitor) {
            self.visitor = facts["visitor"].clone();
            self.outcomes.clear();
            self.last_call = Value::Null;
        }
        if is_new_page {
            self.pages = self.other_pages().await;
        }
        for src in markers.into_iter().filter_map(|marker| marker.src) {
            if !self.bundles.get(&src).is_some_and(Result::is_ok) {
                let response = self.transport.send(Request::get(self.tab.resolve(&src))).await;
                self.bundles.insert(src, descriptors(&response.body).ok_or(response.parts.status));
            }
        }
    }

    pub(super) fn record(&mut self, tool: &str, answer: Answer) -> Answer {
        self.last_call = answer.json().clone();
        self.last_call["tool"] = tool.into();
        if !self.last_call["text"].is_string() {
            self.last_call["text"] = answer.text().into();
        }
        answer
    }

    pub(super) fn record_waited(&mut self, tool: &str, answer: Answer) -> Answer {
        let answer = self.record(tool, answer);
        self.keep_outcome(self.last_call.clone());
        answer
    }
}

fn descriptors(bundle: &str) -> Option<Vec<Value>> {
    let (_, list) = bundle.split_once("tools:")?;
    serde_json::Deserializer::from_str(list).into_iter().next()?.ok()
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("url", &self.url())
            .field("tools", &self.tools())
            .finish_non_exhaustive()
    }
}
