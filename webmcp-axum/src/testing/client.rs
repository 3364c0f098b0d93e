use std::fmt;

use axum::Router;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Form;
use super::tab::{Bundles, Tab};
use super::transport::{ORIGIN, Request, Response, Transport, set_header};
use super::waiting::Calls;

/// One visitor's browser tab, with its cookies.
///
/// The page changes as it does in a browser: a reply's redirect is followed, and its page or fragment
/// is shown. For a second visitor, make another client from a clone of the router.
pub struct Client {
    pub(super) transport: Transport,
    pub(super) tab: Tab,
    pub(super) bundles: Bundles,
    pub(super) calls: Calls,
    /// The server's list of other pages. It is fetched with each new page, because `context` is not async.
    other_pages: Value,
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
        let (tab, bundles, calls) = (Tab::blank(), Bundles::new(), Calls::default());
        Self { transport, tab, bundles, calls, other_pages: Value::Null }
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
        self.show(request, response).await;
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

    /// The sorted names of the offered tools, without `get_page_context`, `open_page` and `read_page`.
    ///
    /// A tool inside a closed dialog, a `hidden` element or a disabled fieldset is not offered.
    pub fn tools(&self) -> Vec<String> {
        let mut names: Vec<_> = self.tab.offered().into_iter().map(|marker| marker.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// An offered tool's input schema on this page, with its loader's choices and bounds.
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
        assert!(self.tab.has_script(), "{} has no context, because it lacks `page.script()`", self.tab);
        let (page, title) = (&self.tab.page_data, self.tab.document.select("title").first().text());
        let mut context = json!({
            "path": self.tab.url.path(),
            "route": page["route"],
            "title": title.trim(),
            "description": page["description"],
            "state": page["state"],
            "untrusted": page["untrusted"],
            "tools": self.tools(),
            "pending": self.calls.waiting_tools(),
            "last_call": self.calls.last,
            "outcomes": self.calls.outcomes(),
            "pages": self.other_pages["pages"],
            "more_pages": self.other_pages["more_pages"],
        });
        context.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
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

    /// Follows the redirects of a navigation, and shows the page that they end at.
    pub(super) async fn show(&mut self, request: Request, response: Response) {
        let Response { url, parts, body } = self.transport.follow(request, response).await;
        self.load(Tab::new(url, parts.status, &body)).await;
    }

    pub(super) async fn load(&mut self, tab: Tab) {
        self.tab = tab;
        self.calls.cancel_unless(|_| false);
        if self.tab.has_script() {
            self.calls.set_visitor(&self.tab.page_data["visitor"]);
        }
        let listed = self.ask_for_pages(None).await.ok().filter(|answer| answer["pages"].is_array());
        self.other_pages = listed.unwrap_or_else(|| json!({ "pages": [], "more_pages": true }));
        self.update_tools().await;
    }

    /// Cancels the waiting calls whose markers have gone, and fetches the bundles that new markers name.
    pub(super) async fn update_tools(&mut self) {
        let markers = self.tab.markers();
        self.calls.cancel_unless(|call| markers.iter().any(|marker| call.is_for(marker)));
        for src in markers.into_iter().filter_map(|marker| marker.src) {
            if !self.bundles.get(&src).is_some_and(Result::is_ok) {
                let response = self.transport.send(Request::get(self.tab.resolve(&src))).await;
                self.bundles.insert(src, descriptors(&response.body).ok_or(response.parts.status));
            }
        }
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
