//! The endpoint's HTTP side: its routes, the limit on a message, and OAuth's challenge and metadata.

use std::future::ready;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use rmcp::model::ErrorCode;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tower::Layer;
use tower::layer::layer_fn;
use webmcp_core::server::translate;

use super::dispatch::{RouterCache, ToolRouters};
use super::exchange::Exchange;
use super::message::{self, Message};
use super::origin::Origin;
use super::server::Server;
use super::{Mcp, hand_over};
use crate::Visit;
use crate::request::{Urls, announces_more_than, buffer};
use crate::respond::message_page;
use crate::site::{Role, RouteInfo, Site};

const METADATA: &str = "/.well-known/oauth-protected-resource";

/// rmcp reads all but a call's arguments into trees and copies them, which can take 200 times their size.
const LARGEST_ENVELOPE: usize = 64 << 10;

/// Collects the routes of the endpoint's tools while the site is built.
pub(crate) struct Mount<S> {
    site: Arc<Site>,
    tools: ToolRouters<S>,
}

struct Mounted<S> {
    route_info: RouteInfo,
    mcp: Arc<Mcp>,
    tools: ToolRouters<S>,
    protocol: StreamableHttpService<Server, NeverSessionManager>,
}

impl<S: Clone + Send + Sync + 'static> Mount<S> {
    pub(crate) fn new(site: &Arc<Site>) -> Self {
        Self { site: site.clone(), tools: ToolRouters::default() }
    }

    /// Is given each of the site's routes, inside all its layers, and gives it back to be served.
    pub(crate) fn add(&mut self, role: Role, router: Router<S>) -> Router<S> {
        if role.hand_over {
            return hand_over::as_private_page(router);
        }
        let mcp = Mcp::of(&self.site.settings);
        if let Some(tool) = role.tool.filter(|tool| mcp.is_some_and(|mcp| mcp.has(tool))) {
            let own = self.tools.entry(tool.info.name).or_default();
            *own = std::mem::take(own).merge(router.clone());
        }
        router
    }

    pub(crate) fn into_router(self) -> Router<S> {
        let Self { site, tools } = self;
        let Some(mcp) = Mcp::of(&site.settings).cloned() else { return Router::new() };
        let mut router = Router::new();
        if mcp.authorization_server.is_some() {
            let (route, mcp) = (metadata_route(&mcp), mcp.clone());
            let route_info = Arc::new(RouteInfo::new(&site, &route, Role::default()));
            router = router
                .route(&route, get(move |request: Request| ready(metadata(&mcp, &route_info, request))));
        }

        let (route, protocol) = (mcp.route.clone(), protocol(&site, &mcp));
        let route_info = RouteInfo::new(&site, &route, Role::default());
        let mounted = Arc::new(Mounted { route_info, mcp, tools, protocol });
        let handler = move |State(state): State<S>, request: Request| async move {
            mounted.serve(state, request).await.unwrap_or_else(|rejection| rejection)
        };
        // axum applies a layer anew for each state that the router is given, so no two states share a cache.
        let with_cache = layer_fn(|route| Extension(RouterCache::default()).layer(route));
        router.route(&route, post(handler).layer(with_cache).fallback(explain))
    }
}

fn protocol(site: &Site, mcp: &Arc<Mcp>) -> StreamableHttpService<Server, NeverSessionManager> {
    let trusted = site.settings.trusted_origins.iter().map(|origin| Origin::new(origin));
    let origins: Vec<_> = trusted.chain([mcp.origin.clone()]).collect();
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(usize::MAX)
        .with_allowed_hosts(origins.iter().flat_map(Origin::hosts))
        .with_allowed_origins(origins.iter().flat_map(Origin::spellings));
    let mcp = mcp.clone();
    StreamableHttpService::new(move || Ok(Server(mcp.clone())), Arc::default(), config)
}

impl<S: Clone + Send + Sync + 'static> Mounted<S> {
    async fn serve(&self, state: S, request: Request) -> Result<Response, Response> {
        let (mut parts, body) = request.into_parts();
        let (site, mcp) = (self.route_info.site.clone(), self.mcp.clone());
        let limit = site.settings.limits.largest_body();
        if announces_more_than(&parts.headers, limit) {
            return Err(too_large(limit));
        }
        let Message { envelope, arguments } = match Limited::new(body, limit).collect().await {
            Ok(collected) => Message::split(collected.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => return Err(too_large(limit)),
            Err(_) => return Err(protocol_error(StatusCode::BAD_REQUEST, "The message broke off.")),
        };
        if envelope.len() > LARGEST_ENVELOPE {
            let message =
                format!("Apart from a call's arguments, a message can have {LARGEST_ENVELOPE} bytes.");
            return Err(protocol_error(StatusCode::PAYLOAD_TOO_LARGE, &message));
        }

        let urls = Urls::new(&self.route_info, &mut parts).map_err(|rejection| *rejection)?;
        let outer = urls.outer_pattern(&mcp.route);
        let cache = parts.extensions.remove::<RouterCache>().unwrap_or_default();
        let routers = cache.beneath(outer, &self.tools, state);

        let mut request = Request::new(Body::from(envelope));
        *request.method_mut() = parts.method.clone();
        *request.uri_mut() = parts.uri.clone();
        *request.headers_mut() = parts.headers.clone();
        let exchange = Arc::new(Exchange::new(site, mcp, routers, urls, parts, arguments));
        request.extensions_mut().insert(exchange.clone());

        let mut response = self.protocol.handle(request).await.map(Body::new);
        if let Some(result) = exchange.result.get() {
            let envelope = buffer(response).await;
            let whole = message::join(envelope.body(), result).map_err(|_| lost_result())?;
            response = envelope.map(|_| whole.into());
        } else if exchange.needs_sign_in() {
            // Clients show this body as the error, so it must not be a list or a greeting.
            response =
                protocol_error(StatusCode::UNAUTHORIZED, "Sign in, or send a token that is still valid.");
        }
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if exchange.needs_sign_in() {
            *response.status_mut() = StatusCode::UNAUTHORIZED;
            response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge(&exchange));
        }
        Ok(response)
    }
}

/// People open the address that they were told to give to their assistant. MCP requires this status for a GET.
async fn explain(visit: Option<Extension<Visit>>) -> impl IntoResponse {
    let locale = visit.as_ref().and_then(|visit| visit.data.locale.as_ref());
    let text = translate(locale, "This address has no page. Add it to your assistant as an MCP server.");
    (StatusCode::METHOD_NOT_ALLOWED, Html(message_page(&text, locale)))
}

fn too_large(limit: usize) -> Response {
    protocol_error(StatusCode::PAYLOAD_TOO_LARGE, &format!("The message is over the limit of {limit} bytes."))
}

/// An empty result would pass for a success.
fn lost_result() -> Response {
    tracing::error!("a call's result does not fit into rmcp's answer");
    protocol_error(StatusCode::INTERNAL_SERVER_ERROR, "The result was lost. Check before repeating the call.")
}

fn protocol_error(status: StatusCode, message: &str) -> Response {
    let code = if status.is_server_error() { ErrorCode::INTERNAL_ERROR } else { ErrorCode::INVALID_REQUEST };
    let error = json!({ "jsonrpc": "2.0", "error": { "code": code, "message": message } });
    (status, json_response(&error)).into_response()
}

fn json_response(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

fn metadata_route(mcp: &Mcp) -> String {
    [METADATA, mcp.route.trim_end_matches('/')].concat()
}

/// RFC 9728's document, which tells a client where to sign in.
fn metadata(mcp: &Mcp, route_info: &RouteInfo, request: Request) -> Response {
    let urls = match Urls::new(route_info, &mut request.into_parts().0) {
        Ok(urls) => urls,
        Err(rejection) => return *rejection,
    };
    let mut document = json!({
        "resource": address(mcp, &urls, &mcp.route),
        "resource_name": mcp.name,
        "authorization_servers": [mcp.authorization_server],
        "bearer_methods_supported": ["header"],
    });
    if !mcp.scopes.is_empty() {
        document["scopes_supported"] = json!(mcp.scopes);
    }
    ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], json_response(&document)).into_response()
}

/// The URL of one of the endpoint's routes, which all have the same parameters.
fn address(mcp: &Mcp, urls: &Urls, route: &str) -> String {
    let path = urls.with_own_parameters(route).unwrap_or_else(|| urls.route(route));
    [mcp.origin.as_str(), &path].concat()
}

fn challenge(exchange: &Exchange) -> HeaderValue {
    let mcp = &exchange.mcp;
    let mut parameters = vec![("realm", mcp.origin.as_str().to_owned())];
    if exchange.authorization().is_some() {
        parameters.push(("error", "invalid_token".into()));
    }
    if mcp.authorization_server.is_some() {
        parameters.push(("resource_metadata", address(mcp, &exchange.urls, &metadata_route(mcp))));
    }
    if !mcp.scopes.is_empty() {
        parameters.push(("scope", mcp.scopes.join(" ")));
    }
    let parameters: Vec<_> = parameters.iter().map(|(name, value)| format!("{name}=\"{value}\"")).collect();
    format!("Bearer {}", parameters.join(", ")).try_into().unwrap_or(HeaderValue::from_static("Bearer"))
}
