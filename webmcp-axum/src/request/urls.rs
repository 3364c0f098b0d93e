//! Every URL that the library writes. They come from routes and the request's path, never from a header.

use std::sync::Arc;

use axum::extract::{FromRequestParts, MatchedPath, OriginalUri, RawPathParams};
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use webmcp_core::Theme;
use webmcp_core::server::{Declaration, Framework};

use crate::site::{Route, RouteInfo, Site, encode_path};

pub(crate) struct Urls {
    site: Arc<Site>,
    /// As it was before any router stripped a prefix.
    requested: Uri,
    /// A fallback has none.
    matched: Option<MatchedPath>,
    /// The encoded path at which the router is served.
    prefix: String,
    params: Vec<(String, String)>,
    is_page: bool,
}

impl Urls {
    /// Fails if a path parameter is not UTF-8.
    pub(crate) fn new(route_info: &RouteInfo, parts: &mut Parts) -> Result<Self, Box<Response>> {
        let requested =
            parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |original| &original.0).clone();
        let matched = parts.extensions.get::<MatchedPath>().cloned();
        let pattern = matched.as_ref().map_or(requested.path(), MatchedPath::as_str);
        let outer = outer_prefix(requested.path(), pattern, &route_info.route);
        let prefix = route_info.site.settings.prefix.clone() + &encode_path(outer);
        let params = match params(parts) {
            Ok(params) => params,
            // The fallback answers any path, however damaged.
            Err(_) if matched.is_none() => Vec::new(),
            Err(response) => return Err(response),
        };
        Ok(Self {
            site: route_info.site.clone(),
            requested,
            matched,
            prefix,
            params,
            is_page: route_info.role.page.is_some(),
        })
    }

    /// For markup that is rendered outside any request.
    pub(crate) fn at_root(site: Arc<Site>, params: Vec<(String, String)>) -> Self {
        Self { site, requested: Uri::default(), matched: None, prefix: String::new(), params, is_page: false }
    }

    /// The route's pattern, with those of the routers around it.
    pub(crate) fn pattern(&self) -> &str {
        self.matched.as_ref().map_or(self.requested.path(), MatchedPath::as_str)
    }

    /// The path in the visitor's address bar.
    pub(crate) fn path(&self) -> String {
        on_this_origin(self.site.settings.prefix.clone() + &encode_path(self.requested.path()))
    }

    pub(crate) fn query(&self) -> Option<&str> {
        self.requested.query()
    }

    /// One of the router's patterns, beneath this request's prefix.
    pub(crate) fn route(&self, pattern: &str) -> String {
        // axum serves a nested `/` at the prefix itself.
        let pattern = if pattern == "/" && !self.prefix.is_empty() { "" } else { pattern };
        on_this_origin([&self.prefix, pattern].concat())
    }

    /// The path of one of the router's patterns, if this request has a value for each of its parameters.
    pub(crate) fn with_own_parameters(&self, pattern: &str) -> Option<String> {
        Route::new(pattern).fill(&self.prefix, |name| find(&self.params, name)).ok().map(on_this_origin)
    }

    /// The pattern beneath which the router is nested, given this route's own pattern within it.
    pub(crate) fn outer_pattern(&self, own_pattern: &str) -> &str {
        let whole = self.matched.as_ref().map_or("", MatchedPath::as_str);
        outer_prefix(whole, whole, own_pattern)
    }

    /// The part of an address bar's path that this router would be given.
    pub(crate) fn within_router<'a>(&self, path: &'a str) -> Option<&'a str> {
        match path.strip_prefix(&self.prefix)? {
            "" if !path.is_empty() => Some("/"),
            rest => Some(rest).filter(|rest| rest.starts_with('/')),
        }
    }

    /// It is percent-encoded, so it is safe in an attribute.
    pub(crate) fn asset(&self, path: &str) -> String {
        let settings = &self.site.settings;
        let prefix = if settings.assets.is_some() { &settings.prefix } else { &self.prefix };
        on_this_origin([prefix, path].concat())
    }

    /// Whether the request has a value for each parameter of the tool's route.
    pub(crate) fn has_parameters_of(&self, tool: &Declaration) -> bool {
        let is_known = |name| find(&self.params, name).is_some();
        self.site.tool(tool).is_some_and(|served| served.route.parameters().all(is_known))
    }

    /// A path parameter of the request.
    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        find(&self.params, name)
    }

    /// Where a tool's form is sent, or what is wrong. The parameters that are `given` outrank the request's.
    pub(crate) fn action(&self, tool: &Declaration, given: &[(String, String)]) -> Result<String, String> {
        let served = self
            .site
            .tool(tool)
            .ok_or("it has no route in this router; add it with `.tool(path, handler)`")?;
        served
            .route
            .fill(&self.prefix, |name| find(given, name).or_else(|| self.param(name)))
            .map(on_this_origin)
    }
}

impl Framework for Urls {
    fn theme(&self) -> &Theme {
        &self.site.settings.theme
    }

    fn has_loader(&self, tool: &Declaration) -> bool {
        self.site.loader(tool).is_some()
    }

    fn has_preview(&self, tool: &Declaration) -> bool {
        self.site.preview(tool).is_some()
    }

    fn param(&self, name: &str) -> Option<&str> {
        Self::param(self, name)
    }

    fn action(&self, tool: &Declaration, given: &[(String, String)]) -> Result<String, String> {
        Self::action(self, tool, given)
    }

    fn page(&self) -> Option<String> {
        self.is_page
            .then(|| self.query().map_or_else(|| self.path(), |query| format!("{}?{query}", self.path())))
    }

    fn script(&self, tool: &Declaration) -> String {
        self.asset(self.site.tool(tool).map_or("", |served| &served.bundle))
    }

    fn is_current(&self, path: &str) -> bool {
        path == self.path()
    }
}

/// Finishes a URL. Browsers would read a path that starts with `//` as the name of a host.
fn on_this_origin(path: String) -> String {
    if path.starts_with("//") { format!("/.{path}") } else { path }
}

/// The innermost parameter of this name.
fn find<'a>(params: &'a [(String, String)], name: &str) -> Option<&'a str> {
    params.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

fn params(parts: &mut Parts) -> Result<Vec<(String, String)>, Box<Response>> {
    // This extractor only reads an extension, so it never waits.
    let raw = RawPathParams::from_request_parts(parts, &()).now_or_never().transpose();
    let raw = raw.map_err(IntoResponse::into_response)?;
    Ok(raw.iter().flatten().map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

/// The part of the path that routers around this one have matched.
fn outer_prefix<'a>(path: &'a str, whole_pattern: &str, own_pattern: &str) -> &'a str {
    let segments = |pattern: &str| pattern.trim_end_matches('/').matches('/').count();
    let outer = segments(whole_pattern).saturating_sub(segments(own_pattern));
    &path[..path.match_indices('/').nth(outer).map_or(path.len(), |(at, _)| at)]
}
