use std::fmt;

use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, header};
use webmcp_core::server::Declaration;

pub(crate) static WEBMCP_CALL: HeaderName = HeaderName::from_static("webmcp-call");
static HX_REQUEST: HeaderName = HeaderName::from_static("hx-request");

/// What kind of request is on its way to a tool.
///
/// It is in the request's extensions, for the router's layers, loaders and handlers. A rate limit
/// can count only agents' calls, and a one-time token can stay unspent in a dry run.
#[derive(Clone, Copy)]
pub struct Call {
    pub(crate) tool: &'static Declaration,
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
    pub(crate) fn new(tool: &'static Declaration, dry_run: bool, headers: &HeaderMap) -> Self {
        let htmx = headers.contains_key(&HX_REQUEST);
        let accepts_json =
            |accept: &str| !accept.starts_with("text/html") && accept.contains("application/json");
        let client = if headers.contains_key(&WEBMCP_CALL) {
            Client::Runtime
        } else if htmx && !dry_run {
            Client::Browser
        } else if dry_run
            || is_json(media_type(headers))
            || headers.get(header::ACCEPT).is_some_and(|accept| accept.to_str().is_ok_and(accepts_json))
        {
            Client::Json
        } else {
            Client::Browser
        };
        Self { tool, dry_run, client, htmx }
    }

    pub(crate) fn is_write(&self) -> bool {
        !self.dry_run && self.tool.info.is_write()
    }

    /// The call, if the request is for a tool.
    pub fn of(extensions: &Extensions) -> Option<Self> {
        extensions.get().copied()
    }

    /// The tool's name.
    pub fn tool(&self) -> &'static str {
        self.tool.info.name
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

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.tool())
            .field("is_agent", &self.is_agent())
            .field("is_dry_run", &self.dry_run)
            .finish()
    }
}

/// The `Content-Type` without its parameters.
pub(crate) fn media_type(headers: &HeaderMap) -> &[u8] {
    let content_type = headers.get(header::CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    content_type.split(|byte| *byte == b';').next().unwrap_or_default().trim_ascii()
}

pub(crate) fn is_json(media_type: &[u8]) -> bool {
    media_type.eq_ignore_ascii_case(b"application/json") || media_type.ends_with(b"+json")
}
