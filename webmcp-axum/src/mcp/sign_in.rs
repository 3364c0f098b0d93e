//! How a client learns that it has to sign in, and where: the challenge, and the metadata that it points to.

use std::future::ready;
use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use axum::routing::get;
use serde_json::{Value, json};
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::Mcp;
use super::endpoint::{json_response, with_and_without_slash};
use crate::request::Urls;

const RESOURCE: &str = "/.well-known/oauth-protected-resource";

/// Where the site's own OAuth server is, beneath the endpoint's path. That address is its issuer.
pub(super) const ISSUER: &str = "/oauth";

/// What a client lacks.
pub(super) enum Challenge {
    SignIn,
    /// The scopes that it needs, as a header spells them.
    Scope(String),
}

impl Challenge {
    /// What a layer has said with `insufficient_scope`, if it has.
    pub(super) fn of_layer(status: StatusCode, headers: &HeaderMap) -> Option<Self> {
        let own = headers.get(header::WWW_AUTHENTICATE)?.to_str().ok()?;
        let scope = own.split_once("scope=\"").and_then(|(_, rest)| rest.split('"').next());
        (status == StatusCode::FORBIDDEN && own.contains("insufficient_scope"))
            .then(|| Self::Scope(scope.unwrap_or_default().into()))
    }

    /// The `WWW-Authenticate` header, for a request with these headers.
    pub(super) fn header(&self, mcp: &Mcp, urls: &Urls, request: &HeaderMap) -> String {
        let (error, scope) = match self {
            Self::SignIn if !request.contains_key(header::AUTHORIZATION) => ("", mcp.all_scopes().join(" ")),
            Self::SignIn => ("invalid_token", mcp.all_scopes().join(" ")),
            Self::Scope(scope) if scope.is_empty() => ("insufficient_scope", mcp.all_scopes().join(" ")),
            Self::Scope(scope) => ("insufficient_scope", scope.clone()),
        };
        // A client compares the metadata's `resource` with the address as it was typed.
        let slash = if urls.path().ends_with('/') && mcp.route != "/" { "/" } else { "" };
        let route = [RESOURCE, mcp.route.trim_end_matches('/'), slash].concat();
        let metadata = if mcp.has_sign_in() { mcp.url_of(urls, &route) } else { String::new() };
        let parameters = [
            ("realm", mcp.origin.as_str()),
            ("error", error),
            ("resource_metadata", &metadata),
            ("scope", &scope),
        ];
        let given = parameters.iter().filter(|(_, value)| !value.is_empty());
        format!(
            "Bearer {}",
            given.map(|(name, value)| format!("{name}=\"{value}\"")).collect::<Vec<_>>().join(", ")
        )
    }

    pub(super) fn apply(&self, mcp: &Mcp, urls: &Urls, request: &HeaderMap, response: &mut Response) {
        *response.status_mut() =
            if let Self::SignIn = self { StatusCode::UNAUTHORIZED } else { StatusCode::FORBIDDEN };
        let value = self.header(mcp, urls, request).try_into().unwrap_or(HeaderValue::from_static("Bearer"));
        response.headers_mut().insert(header::WWW_AUTHENTICATE, value);
    }
}

impl Mcp {
    /// The sign-in's metadata, for a site that is nested in another router with axum's `nest`.
    ///
    /// Clients look for it at the root of the origin, which a nested router cannot serve. Give the endpoint's whole
    /// pattern, such as `/shop/mcp`, and merge the result into the outermost router.
    pub fn well_known<S: Clone + Send + Sync + 'static>(&self, pattern: &str) -> Router<S> {
        self.metadata_router(pattern, "")
    }

    /// Serves the metadata for an endpoint at `prefix` and `pattern`. A document follows from its own address.
    pub(super) fn metadata_router<S: Clone + Send + Sync + 'static>(
        &self,
        pattern: &str,
        prefix: &str,
    ) -> Router<S> {
        let mut router = Router::new();
        if !self.has_sign_in() {
            return router;
        }
        let (mcp, base) = (Arc::new(self.clone()), [self.origin.as_str(), prefix].concat());
        let serve = |well_known: &'static str, document: fn(&Mcp, &str) -> Value| {
            let (mcp, base) = (mcp.clone(), base.clone());
            get(move |OriginalUri(uri)| {
                ready(json_response(&document(&mcp, &(base + &uri.path().replacen(well_known, "", 1)))))
            })
        };
        for route in with_and_without_slash(&[RESOURCE, pattern.trim_end_matches('/')].concat()) {
            router = router.route(&route, serve(RESOURCE, Self::resource_metadata));
        }
        #[cfg(feature = "oauth")]
        if self.oauth.is_some() {
            const SERVER: &str = "/.well-known/oauth-authorization-server";
            let route = [SERVER, pattern.trim_end_matches('/'), ISSUER].concat();
            router = router.route(&route, serve(SERVER, |_, issuer| super::oauth::metadata(issuer)));
        }
        router.layer(CorsLayer::permissive().allow_headers(AllowHeaders::mirror_request()))
    }

    /// RFC 9728's document.
    fn resource_metadata(&self, resource: &str) -> Value {
        let own = || [resource.trim_end_matches('/'), ISSUER].concat();
        let mut document = json!({
            "resource": resource,
            "resource_name": self.name,
            "authorization_servers": [self.authorization_server.clone().unwrap_or_else(own)],
            "bearer_methods_supported": ["header"],
        });
        if !self.all_scopes().is_empty() {
            document["scopes_supported"] = json!(self.all_scopes());
        }
        document
    }

    /// Whether a client has somewhere to sign in.
    pub(super) fn has_sign_in(&self) -> bool {
        self.authorization_server.is_some() || self.has_oauth()
    }

    pub(super) fn has_oauth(&self) -> bool {
        cfg_select! {
            feature = "oauth" => { self.oauth.is_some() }
            _ => { false }
        }
    }

    pub(super) fn all_scopes(&self) -> Vec<&str> {
        if self.has_oauth() {
            vec!["read", "write"]
        } else {
            self.scopes.iter().map(String::as_str).collect()
        }
    }

    /// The endpoint's URL, from a request to any of its routes. They all have the same parameters.
    pub(super) fn address(&self, urls: &Urls) -> String {
        self.url_of(urls, &self.route)
    }

    fn url_of(&self, urls: &Urls, route: &str) -> String {
        let path = urls.with_own_parameters(route).unwrap_or_else(|| urls.route(route));
        [self.origin.as_str(), &path].concat()
    }
}
