use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use webmcp_core::Locale;

use super::Mcp;
use super::dispatch::Routers;
use crate::Visit;
use crate::request::Urls;
use crate::site::Site;

/// One message from a client, with all that is needed to answer it.
pub(super) struct Exchange {
    pub(super) site: Arc<Site>,
    pub(super) mcp: Arc<Mcp>,
    pub(super) routers: Arc<Routers>,
    pub(super) urls: Urls,
    pub(super) parts: Parts,
    /// As `Message` has them.
    pub(super) arguments: Option<String>,
    /// A `CallToolResult` as JSON, which goes around rmcp as the arguments do.
    pub(super) result: OnceLock<String>,
    /// rmcp gives a handler no say in the HTTP status, so the wish for a 401 travels here.
    needs_sign_in: AtomicBool,
}

impl Exchange {
    pub(super) fn new(
        site: Arc<Site>,
        mcp: Arc<Mcp>,
        routers: Arc<Routers>,
        urls: Urls,
        parts: Parts,
        arguments: Option<String>,
    ) -> Self {
        let (result, needs_sign_in) = Default::default();
        Self { site, mcp, routers, urls, parts, arguments, result, needs_sign_in }
    }

    pub(super) fn authorization(&self) -> Option<&HeaderValue> {
        self.parts.headers.get(header::AUTHORIZATION)
    }

    /// The language that a layer around the whole router has set.
    pub(super) fn locale(&self) -> Option<&Locale> {
        self.parts.extensions.get::<Visit>()?.locale.as_ref()
    }

    pub(super) fn ask_to_sign_in(&self) {
        self.needs_sign_in.store(true, Ordering::Relaxed);
    }

    pub(super) fn needs_sign_in(&self) -> bool {
        self.needs_sign_in.load(Ordering::Relaxed)
    }
}
