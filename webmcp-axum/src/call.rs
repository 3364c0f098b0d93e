use std::fmt;

use axum::extract::Request;
use axum::http::{Extensions, HeaderMap, HeaderName};
use webmcp_core::server::Declaration;

use crate::headers;

/// The runtime's header, which holds the version of the tool that its page had.
pub(crate) const WEBMCP_CALL: HeaderName = HeaderName::from_static("webmcp-call");

/// What kind of request is on its way to a tool.
///
/// It is in the request's extensions, for the router's layers, loaders and handlers. A rate limit
/// can count only agents' calls, and a one-time token can stay unspent in a dry run.
#[derive(Clone, Copy)]
pub struct Call {
    pub(crate) tool: &'static Declaration,
    pub(crate) dry_run: bool,
    pub(crate) caller: Caller,
    confirmed: bool,
    listing: bool,
    /// The runtime asks for the visitor, who is typing in a live form or a lookup.
    pub(crate) is_background: bool,
    /// No agent has filled the form. The runtime sends it only to keep its files.
    pub(crate) is_by_hand: bool,
}

impl Call {
    pub(crate) fn new(tool: &'static Declaration, dry_run: bool, request: &Request) -> Self {
        let headers = request.headers();
        // The library's own routes may name the caller in an extension, which no client can forge.
        let caller = request.extensions().get().copied().unwrap_or_else(|| match Caller::of(headers) {
            runtime @ Caller::Runtime(_) => runtime,
            // A dry run has no page to show.
            _ if dry_run => Caller::Json,
            other => other,
        });
        let is_by_hand = caller.is_agent() && headers.contains_key("webmcp-visitor");
        let confirmed = caller.is_agent() && !is_by_hand && headers.contains_key("webmcp-confirmed");
        let is_background = dry_run && headers.contains_key("webmcp-inquiry");
        let listing = dry_run && request.extensions().get::<ForListing>().is_some();
        Self { tool, dry_run, caller, confirmed, listing, is_background, is_by_hand }
    }

    pub(crate) fn is_write(&self) -> bool {
        !self.dry_run && self.tool.info.is_write()
    }

    /// The call, if the request is for a tool, or for a page that an MCP client's call needs.
    pub fn of(extensions: &Extensions) -> Option<Self> {
        extensions.get().copied()
    }

    /// The tool's name.
    pub fn tool(&self) -> &'static str {
        self.tool.info.name
    }

    /// Whether the runtime or the MCP endpoint sent it, for an agent or for a visitor who confirmed an agent's call.
    ///
    /// Any other request may be a person's or an agent's. A client can forge or omit the header
    /// that this reads, so it must not decide what is allowed.
    pub fn is_agent(&self) -> bool {
        self.caller.is_agent() && !self.is_background && !self.is_by_hand
    }

    /// Whether it came through the MCP endpoint. No header can make this true.
    ///
    /// A layer can accept a bearer token for such a request alone, or spare it a form's CSRF token.
    pub fn is_mcp(&self) -> bool {
        self.caller == Caller::Mcp
    }

    /// Whether the visitor's own click sent it, on a form that an agent filled, in the dialog or in their
    /// MCP client.
    ///
    /// [`is_agent`](Self::is_agent) is true as well. A limit on agents should not count such a request.
    /// Like that, it reads a header which a client can forge.
    pub fn is_confirmed(&self) -> bool {
        self.confirmed
    }

    /// Whether it only checks the arguments, or searches a lookup. The handler will not run.
    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// Whether it is a dry run with which the MCP endpoint finds out if the client may use the tool.
    ///
    /// Listing the tools takes one for each, so a rate limit should not count it. No header can make this true.
    pub fn is_listing(&self) -> bool {
        self.listing
    }
}

/// Marks such a request.
#[derive(Clone)]
pub(crate) struct ForListing;

/// Marks the request for a page that an MCP client reads.
#[derive(Clone)]
pub(crate) struct ForReading;

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.tool())
            .field("is_agent", &self.is_agent())
            .field("is_mcp", &self.is_mcp())
            .field("is_confirmed", &self.confirmed)
            .field("is_dry_run", &self.dry_run)
            .field("is_listing", &self.listing)
            .finish()
    }
}

/// Who sent a request, which decides the form of the response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caller {
    /// A browser that navigates.
    Browser,
    /// Turbo, for a person.
    Turbo,
    /// htmx, for a person.
    Htmx(Htmx),
    /// The library's script, by itself or through htmx.
    Runtime(Option<Htmx>),
    /// A program that reads JSON.
    Json,
    /// The MCP endpoint, for its client.
    Mcp,
}

/// What htmx is going to do with the response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Htmx {
    /// It replaces part of the page.
    Swap,
    /// It replaces the whole page, in place of a navigation.
    Boost,
}

impl Caller {
    fn of(headers: &HeaderMap) -> Self {
        let htmx = Htmx::of(headers);
        if headers.contains_key(WEBMCP_CALL) {
            Self::Runtime(htmx)
        } else if let Some(htmx) = htmx {
            Self::Htmx(htmx)
        } else if headers::has_json_body(headers) || headers::prefers_json(headers) {
            Self::Json
        } else if headers.contains_key("x-turbo-request-id") {
            Self::Turbo
        } else {
            Self::Browser
        }
    }

    fn is_agent(self) -> bool {
        matches!(self, Self::Runtime(_) | Self::Mcp)
    }

    /// Whether the response is shown to the visitor as it is.
    pub(crate) fn is_person(self) -> bool {
        matches!(self, Self::Browser | Self::Turbo | Self::Htmx(_))
    }
}

impl Htmx {
    fn of(headers: &HeaderMap) -> Option<Self> {
        headers.get("hx-request")?;
        let is_boosted =
            headers.contains_key("hx-boosted") || headers.contains_key("hx-history-restore-request");
        Some(if is_boosted { Self::Boost } else { Self::Swap })
    }
}
