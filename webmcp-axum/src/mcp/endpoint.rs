//! The endpoint's HTTP side: its routes, and the limits on a message.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Router};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use rmcp::model::ErrorCode;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tower::Layer;
use tower::layer::layer_fn;
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::dispatch::{RouterCache, Routers, ToolRouters};
use super::exchange::Exchange;
use super::message::{self, Message};
use super::origin::Origin;
use super::server::Server;
use super::{Mcp, connect, hand_over, list};
use crate::Visit;
use crate::request::{Urls, announces_more_than, buffer, collect};
use crate::site::{Role, RouteInfo, Site};

/// The only revision with batches. A client that names none is taken to speak it.
const BATCHING_REVISION: &str = "2025-03-26";
const LARGEST_BATCH: usize = 16;

/// rmcp reads all but a call's arguments into trees and copies them, which can take 200 times their size.
const LARGEST_ENVELOPE: usize = 64 << 10;

/// Collects the routes of the endpoint's tools while the site is built.
pub(crate) struct Mount<S> {
    site: Arc<Site>,
    tools: ToolRouters<S>,
}

struct Mounted<S> {
    route_info: Arc<RouteInfo>,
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
        #[cfg(feature = "oauth")]
        if role.consent {
            return super::oauth::as_consent_page(router, &self.site);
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
        let prefix = &site.settings.prefix;
        let mut router = mcp.metadata_router(&mcp.route, prefix);
        if !prefix.is_empty() {
            router = router.merge(mcp.well_known(&[prefix, mcp.route.as_str()].concat()));
        }
        #[cfg(feature = "oauth")]
        {
            router = router.merge(super::oauth::router(&site, &mcp));
        }

        let (routes, protocol) = (with_and_without_slash(&mcp.route), protocol(&site, &mcp));
        let route_info = Arc::new(RouteInfo::new(&site, &mcp.route, Role::default()));
        let mounted = Arc::new(Mounted { route_info, mcp, tools, protocol });
        let for_people = mounted.clone();
        let explain = move |request: Request| async move { for_people.explain(request).await };
        let serve = move |State(state): State<S>, request: Request| async move {
            mounted.serve(state, request).await
        };
        // axum applies a layer anew for each state that the router is given, so no two states share a cache.
        let with_cache = layer_fn(|route| Extension(RouterCache::default()).layer(route));
        let mut methods = post(serve).layer(with_cache).fallback(explain);
        if let Some(cors) = cors(&site) {
            methods = methods.layer(cors);
        }
        routes.iter().fold(router, |router, route| router.route(route, methods.clone()))
    }
}

/// People type an address either way, and some clients do not follow a redirect.
pub(super) fn with_and_without_slash(route: &str) -> Vec<String> {
    let bare = route.trim_end_matches('/');
    [bare.into(), [bare, "/"].concat()].into_iter().filter(|route: &String| !route.is_empty()).collect()
}

/// Lets a client that runs in a page of a trusted origin read the answers.
fn cors(site: &Site) -> Option<CorsLayer> {
    let origins: Vec<HeaderValue> =
        site.settings.trusted_origins.iter().filter_map(|origin| origin.parse().ok()).collect();
    let layer = CorsLayer::new()
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request());
    (!origins.is_empty()).then(|| layer.allow_origin(origins).expose_headers([header::WWW_AUTHENTICATE]))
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
        let urls = Arc::new(Urls::new(&self.route_info, &mut parts).map_err(|rejection| *rejection)?);
        self.admit(&urls, &mut parts).await?;

        let limit = self.route_info.site.settings.limits.largest_body();
        if announces_more_than(&parts.headers, limit) {
            return Err(too_large(limit));
        }
        let body = match Limited::new(body, limit).collect().await {
            Ok(collected) => collected.to_bytes(),
            Err(error) if error.is::<LengthLimitError>() => return Err(too_large(limit)),
            Err(_) => return Err(protocol_error(StatusCode::BAD_REQUEST, "The message broke off.")),
        };
        let cache = parts.extensions.remove::<RouterCache>().unwrap_or_default();
        let routers =
            cache.beneath(urls.outer_pattern(&self.mcp.route), &self.route_info, &self.tools, state);
        let mut response = match batch(&parts.headers, &body) {
            Some(messages) => Box::pin(self.answer_batch(routers, urls, parts, messages)).await,
            None => self.answer(routers, urls, parts, body).await,
        };
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        Ok(response)
    }

    /// Refuses a request that lacks the token which the site's own OAuth server demands.
    #[cfg_attr(not(feature = "oauth"), expect(unused_variables, reason = "only OAuth refuses any"))]
    async fn admit(&self, urls: &Urls, parts: &mut Parts) -> Result<(), Response> {
        #[cfg(feature = "oauth")]
        if let Err(challenge) = super::oauth::admit(&self.mcp, urls, parts).await {
            let unavailable = || {
                protocol_error(StatusCode::SERVICE_UNAVAILABLE, "The server cannot take this at the moment.")
            };
            let (challenge, mut response) = (challenge.ok_or_else(unavailable)?, sign_in_error());
            challenge.apply(&self.mcp, urls, &parts.headers, &mut response);
            return Err(response);
        }
        Ok(())
    }

    async fn answer(&self, routers: Arc<Routers>, urls: Arc<Urls>, parts: Parts, body: Bytes) -> Response {
        let Message { envelope, arguments } = Message::split(body);
        if envelope.len() > LARGEST_ENVELOPE {
            let message =
                format!("Apart from a call's arguments, a message can have {LARGEST_ENVELOPE} bytes.");
            return protocol_error(StatusCode::PAYLOAD_TOO_LARGE, &message);
        }
        let mut request = Request::new(Body::from(envelope));
        *request.method_mut() = parts.method.clone();
        *request.uri_mut() = parts.uri.clone();
        *request.headers_mut() = parts.headers.clone();
        // rmcp demands that a client accept a stream, which is never sent. It has no use for the token.
        request
            .headers_mut()
            .insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        request.headers_mut().remove(header::AUTHORIZATION);
        let (site, mcp) = (self.route_info.site.clone(), self.mcp.clone());
        let exchange = Arc::new(Exchange::new(site, mcp, routers, urls, parts, arguments));
        request.extensions_mut().insert(exchange.clone());

        let mut response = self.protocol.handle(request).await.map(Body::new);
        // A bad token gets 401 whatever the message is, unless rmcp has refused its host or origin.
        let is_judged =
            exchange.was_dispatched.load(Ordering::Relaxed) || response.status() == StatusCode::FORBIDDEN;
        if exchange.has_unverified_token() && !is_judged {
            Box::pin(list::check_credentials(&exchange)).await;
        }
        if let Some(result) = exchange.result.get() {
            let envelope = buffer(response).await;
            let Ok(whole) = message::join(envelope.body(), result) else { return lost_result() };
            response = envelope.map(|_| whole.into());
        } else if exchange.challenge.get().is_some() {
            // Clients show this body as the error, so it must not be a list or a greeting.
            response = sign_in_error();
        }
        if let Some(challenge) = exchange.challenge.get() {
            challenge.apply(&self.mcp, &exchange.urls, &exchange.parts.headers, &mut response);
        }
        response
    }

    /// Answers the messages in turn. Only the first can refuse the whole batch, since later ones may follow a write.
    async fn answer_batch(
        &self,
        routers: Arc<Routers>,
        urls: Arc<Urls>,
        parts: Parts,
        messages: Vec<Bytes>,
    ) -> Response {
        if messages.len() > LARGEST_BATCH {
            return protocol_error(
                StatusCode::PAYLOAD_TOO_LARGE,
                &format!("A batch can have {LARGEST_BATCH} messages."),
            );
        }
        let mut answers = Vec::new();
        for (index, message) in messages.into_iter().enumerate() {
            let response = self.answer(routers.clone(), urls.clone(), parts.clone(), message).await;
            if index == 0 && response.status().is_client_error() {
                return response;
            }
            answers.extend(Some(collect(response.into_body()).await).filter(|answer| !answer.is_empty()));
        }
        if answers.is_empty() {
            return StatusCode::ACCEPTED.into_response();
        }
        ([(header::CONTENT_TYPE, "application/json")], [b"[", &answers.join(&b","[..])[..], b"]"].concat())
            .into_response()
    }

    /// People open the address that they were told to give to their assistant. MCP requires status 405 for a GET,
    /// and some clients find the sign-in through its 401.
    async fn explain(&self, request: Request) -> Result<Response, Response> {
        let (mut parts, _) = request.into_parts();
        let urls = Urls::new(&self.route_info, &mut parts).map_err(|rejection| *rejection)?;
        let mut response = self
            .admit(&urls, &mut parts)
            .await
            .err()
            .unwrap_or(StatusCode::METHOD_NOT_ALLOWED.into_response());
        let locale = parts.extensions.get::<Visit>().and_then(|visit| visit.data.locale.as_ref());
        let stylesheet = urls.asset(&self.route_info.site.stylesheet);
        response
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
        Ok(response.map(|_| connect::page(&self.mcp, &self.mcp.address(&urls), &stylesheet, locale).into()))
    }
}

/// The messages of a body that is a batch.
fn batch(headers: &HeaderMap, body: &Bytes) -> Option<Vec<Bytes>> {
    let may_batch = headers.get("mcp-protocol-version").is_none_or(|revision| revision == BATCHING_REVISION);
    if !may_batch || !body.trim_ascii_start().starts_with(b"[") {
        return None;
    }
    let messages: Vec<&RawValue> = serde_json::from_slice(body).ok()?;
    let first =
        messages.iter().take(LARGEST_BATCH + 1).map(|message| body.slice_ref(message.get().as_bytes()));
    Some(first.collect()).filter(|_| !messages.is_empty())
}

fn sign_in_error() -> Response {
    protocol_error(StatusCode::UNAUTHORIZED, "Sign in, or send a token that is still valid.")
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

pub(super) fn json_response(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
