use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Extensions;
use webmcp_core::server::BuiltIn;
use webmcp_core::{Limits, Theme};

use crate::audit::OnCall;
use crate::store::SharedStore;
use crate::{Assets, CallRecord, Store, Writes};

/// Site-wide options, for [`ToolRouter::build_with`](crate::ToolRouter::build_with).
#[derive(Clone, Default)]
#[must_use]
pub struct Settings {
    pub(crate) trusted_origins: Vec<String>,
    pub(crate) bridge: bool,
    pub(crate) browsing: bool,
    pub(crate) well_known: bool,
    pub(crate) inspector: bool,
    pub(crate) origin_trials: Vec<String>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) wait: bool,
    pub(crate) result_bytes: Option<usize>,
    pub(crate) limits: Limits,
    pub(crate) theme: Theme,
    pub(crate) prefix: String,
    pub(crate) assets: Option<Assets>,
    pub(crate) store: Option<SharedStore>,
    pub(crate) writes: Option<Writes>,
    pub(crate) on_call: Option<OnCall>,
    /// What later modules set and read for themselves: the shell, and the MCP endpoint.
    pub(crate) extensions: Extensions,
}

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Accepts writes from pages of another origin, such as `https://partner.example`.
    pub fn trust_origin(mut self, origin: impl Into<String>) -> Self {
        self.trusted_origins.push(origin.into());
        self
    }

    /// Also offers the tools to MCP clients in the tab, over `postMessage`, in any browser.
    pub fn bridge(self, bridge: bool) -> Self {
        Self { bridge, ..self }
    }

    /// Gives each page the tools `open_page` and `read_page`, for agents that can neither click nor see.
    ///
    /// `open_page` goes to the pages whose layers and extractors admit the visitor, and to links
    /// marked `data-webmcp-open`. `read_page` gives the visible text, except for what is in controls or
    /// marked `data-webmcp-private`. Both count towards a page's 32 tools.
    pub fn browsing(self, browsing: bool) -> Self {
        Self { browsing, ..self }
    }

    /// Lists the pages and their tools at `/.well-known/webmcp`, outside the router's layers.
    /// No standard defines that file yet.
    pub fn well_known(self, well_known: bool) -> Self {
        Self { well_known, ..self }
    }

    /// Serves a page at `/_webmcp/`, beneath the router's prefix, on which to see and try its tools.
    ///
    /// That page is outside the router's layers and shows anyone every route and listed tool, so pass
    /// `cfg!(debug_assertions)`. It finds unlisted tools only on pages that the visitor may open. Calls
    /// from it go through the layers like any other. Of axum routers that are merged, only one can
    /// have it; merge them as `ToolRouter`s to see them together.
    pub fn inspector(self, inspector: bool) -> Self {
        Self { inspector, ..self }
    }

    /// Sends an origin-trial token with each page, and the `Origin-Agent-Cluster` header that WebMCP needs.
    pub fn origin_trial(mut self, token: impl Into<String>) -> Self {
        self.origin_trials.push(token.into());
        self
    }

    /// How long the runtime waits for the server's answer. The default is 10 seconds.
    /// A tool's `timeout_ms` outranks it.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Makes every call that needs the visitor wait for them, instead of returning `awaiting_user`.
    pub fn wait(self, wait: bool) -> Self {
        Self { wait, ..self }
    }

    /// The size of a result in a browser, past which its lists are cut. The default is 8 KB, which is what the strictest
    /// known host accepts. Less than 1 KB counts as 1 KB. A program that asks for JSON gets the whole result.
    pub fn result_bytes(self, bytes: usize) -> Self {
        Self { result_bytes: Some(bytes.max(1024)), ..self }
    }

    /// Changes how much input a tool accepts.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the look of every form.
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// The path that a proxy strips before it forwards a request, such as `/app`.
    ///
    /// Form actions and script URLs start with it. A prefix added by `nest` needs no setting.
    pub fn prefix(self, prefix: &str) -> Self {
        Self { prefix: prefix.trim_end_matches('/').into(), ..self }
    }

    /// Leaves serving the scripts and the stylesheet to [`Assets::router`].
    pub fn assets(self, assets: &Assets) -> Self {
        Self { assets: Some(assets.clone()), ..self }
    }

    /// Where submissions are remembered, so that each runs once. Replicas must share one.
    /// The default is a [`MemoryStore`](crate::MemoryStore) for this router alone.
    pub fn store(self, store: impl Store) -> Self {
        Self { store: Some(Arc::new(store)), ..self }
    }

    /// Lets the application wait for the writes that go on after their client has gone.
    pub fn writes(self, writes: &Writes) -> Self {
        Self { writes: Some(writes.clone()), ..self }
    }

    /// Gives an async function one record for each call that ran or was refused, whoever made it.
    ///
    /// The caller's answer waits for the function. A repeat, a valid dry run and a visit to a page have no record.
    ///
    /// ```
    /// use webmcp_axum::{CallRecord, Settings};
    ///
    /// let settings = Settings::new().on_call(async |call: CallRecord| {
    ///     println!("{:?} called {}: {}", call.visitor, call.tool, call.outcome.text());
    /// });
    /// ```
    pub fn on_call<F: Future<Output = ()> + Send + 'static>(
        self,
        on_call: impl Fn(CallRecord) -> F + Send + Sync + 'static,
    ) -> Self {
        Self { on_call: Some(Arc::new(move |record| Box::pin(on_call(record)))), ..self }
    }

    pub(crate) fn built_in_tools(&self) -> &'static [BuiltIn] {
        if self.browsing { BuiltIn::BROWSING } else { BuiltIn::BASIC }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("prefix", &self.prefix)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
