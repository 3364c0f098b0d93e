use axum::http::{Extensions, HeaderMap, HeaderName, header};

pub(crate) const WEBMCP_CALL: HeaderName = HeaderName::from_static("webmcp-call");
const HX_REQUEST: HeaderName = HeaderName::from_static("hx-request");

/// What kind of request is on its way to a tool.
///
/// It is in the request's extensions, for the router's layers, loaders and handlers. A rate limit
/// can count only agents' calls, and a one-time token can stay unspent in a dry run.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub(crate) tool: &'static str,
    pub(crate) dry_run: bool,
    pub(crate) client: Client,
    pub(crate) htmx: bool,
}

/// Decides the form of the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Client {
    Runtime,
    Json,
    Browser,
}

impl Call {
    pub(crate) fn new(tool: &'static str, dry_run: bool, headers: &HeaderMap) -> Self {
        let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let accept = text(header::ACCEPT);
        let client = if headers.contains_key(WEBMCP_CALL) {
            Client::Runtime
        } else if headers.contains_key(HX_REQUEST) && !dry_run {
            Client::Browser
        } else if dry_run
            || is_json(text(header::CONTENT_TYPE))
            || !accept.starts_with("text/html") && accept.contains("application/json")
        {
            Client::Json
        } else {
            Client::Browser
        };
        Self { tool, dry_run, client, htmx: headers.contains_key(HX_REQUEST) }
    }

    /// The call, if the request is for a tool.
    pub fn of(extensions: &Extensions) -> Option<Self> {
        extensions.get().copied()
    }

    /// The tool's name.
    pub fn tool(&self) -> &'static str {
        self.tool
    }

    /// Whether the runtime sent it, for an agent or for a visitor who confirmed an agent's call.
    ///
    /// Any other request may be a person's or an agent's. A client can forge or omit the header
    /// that this reads, so it must not decide what is allowed.
    pub fn is_agent(&self) -> bool {
        self.client == Client::Runtime
    }

    /// Whether it only checks the arguments. The handler will not run.
    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }
}

/// A `Content-Type` without its parameters.
pub(crate) fn essence(content_type: &str) -> &str {
    content_type.split(';').next().unwrap_or_default().trim_ascii()
}

pub(crate) fn is_json(content_type: &str) -> bool {
    let essence = essence(content_type);
    essence.eq_ignore_ascii_case("application/json") || essence.ends_with("+json")
}
