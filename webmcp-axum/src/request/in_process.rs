//! Requests to the site's own routes that are made in this process, as the caller of another request.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{MatchedPath, NestedPath, OriginalUri, Request};
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures_util::FutureExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tower::ServiceExt;
use webmcp_core::Status;
use webmcp_core::server::Declaration;

use super::{Buffered, Context};
use crate::call::Caller;
use crate::once::Attempt;
use crate::site::{AnyState, DRY_RUN, ListedPage, OwnRoute, Probe, RouteInfo, Verdict};

/// Stands in for a path parameter. It fits a number and a text, and is seldom a record's.
pub(crate) const PLACEHOLDER: &str = "0";

const TIME_LIMIT: Duration = Duration::from_secs(10);
const LARGEST_PAGE: usize = 16 << 20;

/// Where a request in this process leaves its context. It is weak because the context may hold the request.
#[derive(Clone)]
struct Slot(Weak<OnceLock<Arc<Context>>>);

/// Gives the context to whoever has sent the request in this process.
pub(crate) fn report(context: &Arc<Context>, parts: &Parts) {
    if let Some(slot) = parts.extensions.get().and_then(|Slot(slot)| slot.upgrade()) {
        slot.get_or_init(|| context.clone());
    }
}

/// Requests a page of this router as the caller of `parts`, and gives that request's context if the page
/// answered with success.
///
/// `url` is a path with an optional query, as the address bar has it. It may come from a client.
pub(crate) async fn request_page(
    context: &Context,
    parts: &Parts,
    state: &AnyState,
    url: &str,
) -> Option<Arc<Context>> {
    let path = url.split(['?', '#']).next()?;
    let page = context.site().directory.page_at(context.urls.within_router(path)?)?;
    let route = context.site().page_route(&page.route)?;
    send(context, route, state, page_request(context, parts, url)?, None).await.ok()
}

/// Requests a page at `url` as the caller of `parts`. The context is `None` if a layer has answered.
pub(crate) async fn open_page(
    context: &Context,
    parts: &Parts,
    state: &AnyState,
    page: &ListedPage,
    url: &str,
) -> Result<(Buffered, Option<Arc<Context>>), StatusCode> {
    let route = context.site().page_route(&page.route).ok_or(StatusCode::NOT_FOUND)?;
    fetch(context, route, state, page_request(context, parts, url).ok_or(StatusCode::NOT_FOUND)?, None).await
}

/// The addresses of the pages whose set has the tool, and whose parameters this request's path can fill.
pub(crate) fn pages_of(context: &Context, tool: &Declaration) -> Vec<String> {
    let pages = context.site().directory.pages().filter(|page| page.tools.iter().any(|own| own.is(tool)));
    pages.filter_map(|page| context.urls.with_own_parameters(&page.route)).collect()
}

/// Asks a page's layers and its handler's extractors whether they admit the caller at `url`.
pub(crate) async fn probe_page(
    context: &Context,
    parts: &Parts,
    state: &AnyState,
    page: &ListedPage,
    url: &str,
    probe: Probe,
) -> Result<Arc<Context>, StatusCode> {
    let route = context.site().page_route(&page.route).ok_or(StatusCode::NOT_FOUND)?;
    let request = page_request(context, parts, url).ok_or(StatusCode::NOT_FOUND)?;
    send(context, route, state, request, Some(probe)).await
}

/// The same for a tool, through its dry run. `page` is the probe of a page that offers it.
pub(crate) async fn probe_tool(
    context: &Context,
    parts: &Parts,
    state: &AnyState,
    page: &Context,
    tool: &Declaration,
    path: &str,
    probe: Probe,
) -> Verdict {
    let route = context.site().dry_run_route(tool).ok_or(StatusCode::NOT_FOUND)?;
    let url = [path.trim_end_matches('/'), DRY_RUN].concat();
    let mut request = page_request(context, parts, &url).ok_or(StatusCode::NOT_FOUND)?;
    // A layer may demand the token that the page would have given to its calls.
    let own = page.visit.headers.iter();
    let own = own.filter_map(|(name, value)| Some((name.parse::<HeaderName>().ok()?, value.parse().ok()?)));
    let headers = request.headers_mut();
    headers.extend(own.collect::<HeaderMap>());
    headers.insert("sec-fetch-site", HeaderValue::from_static("same-origin"));
    if !tool.info.is_get() {
        let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let pairs = page
            .scope
            .visit()
            .hidden
            .iter()
            .map(|(name, value)| format!("{}={}", encode(name), encode(value)));
        let body = pairs.collect::<Vec<_>>().join("&");
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        headers.insert(header::CONTENT_LENGTH, body.len().into());
        *request.method_mut() = Method::POST;
        *request.body_mut() = body.into();
    }
    send(context, route, state, request, Some(probe)).await.map(drop)
}

/// If the request is a probe, gives the response that takes the handler's place.
pub(crate) async fn answer_probe(
    context: &Arc<Context>,
    parts: &mut Parts,
    state: &AnyState,
) -> Option<Response> {
    let probe = context.route_info.probe?;
    // It is boxed so that other requests' futures do not grow.
    let verdict = Box::pin(admit(context, parts, state, probe)).await;
    if verdict.is_ok() {
        report(context, parts);
    }
    // The status tells the entry layer that no other layer has answered.
    Some((Extension(Status::Ok), verdict.err().unwrap_or(StatusCode::NO_CONTENT)).into_response())
}

async fn admit(context: &Context, parts: &mut Parts, state: &AnyState, probe: Probe) -> Verdict {
    let role = context.route_info.role;
    role.guards.ok_or(StatusCode::NOT_FOUND)?(parts, state, probe).await?;
    let Some(loader) = role.tool.and_then(|tool| context.site().loader(tool)) else { return Ok(()) };
    match loader.run(parts, state, ()).await.map_err(|rejection| rejection.status()) {
        Err(status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) => Err(status),
        // Any other rejection may end when the visitor has taken an earlier step.
        _ => Ok(()),
    }
}

fn page_request(context: &Context, parts: &Parts, url: &str) -> Option<Request> {
    let uri = url.strip_prefix(&context.site().settings.prefix)?;
    let uri = if uri.starts_with('/') { uri.into() } else { ["/", uri].concat() };
    let mut request = forwarded(parts, uri.try_into().ok()?);
    let headers = request.headers_mut();
    headers.remove("idempotency-key");
    headers.insert(header::ACCEPT, HeaderValue::from_static("text/html"));
    // A prefetch spends no flash.
    headers.insert("sec-purpose", HeaderValue::from_static("prefetch"));
    Some(request)
}

/// Gives the request's context if the route answers with success and in time, and otherwise a status.
async fn send(
    context: &Context,
    route: &OwnRoute,
    state: &AnyState,
    request: Request,
    probe: Option<Probe>,
) -> Result<Arc<Context>, StatusCode> {
    match fetch(context, route, state, request, probe).await? {
        (response, _) if !response.status().is_success() => Err(response.status()),
        // A layer may have answered with a page of its own.
        (_, own) => own.ok_or(StatusCode::FORBIDDEN),
    }
}

async fn fetch(
    context: &Context,
    route: &OwnRoute,
    state: &AnyState,
    mut request: Request,
    probe: Option<Probe>,
) -> Result<(Buffered, Option<Arc<Context>>), StatusCode> {
    const BROKEN: StatusCode = StatusCode::INTERNAL_SERVER_ERROR;

    let slot = Arc::new(OnceLock::new());
    request.extensions_mut().insert(Slot(Arc::downgrade(&slot)));
    let answering = async {
        let Ok(response) = router(context, route, state, probe).ok_or(BROKEN)?.oneshot(request).await;
        let (parts, body) = response.into_parts();
        // A page that is streamed renders its forms late.
        let body = axum::body::to_bytes(body, LARGEST_PAGE).await.map_err(|_| BROKEN)?;
        Ok((Response::from_parts(parts, body).into(), slot.get().cloned()))
    };
    let answer = tokio::time::timeout(TIME_LIMIT, AssertUnwindSafe(answering).catch_unwind()).await;
    answer.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?.unwrap_or(Err(BROKEN))
}

/// A router with only this route, so that no path can reach another.
fn router(context: &Context, own: &OwnRoute, state: &AnyState, probe: Option<Probe>) -> Option<Router> {
    let route_info = RouteInfo {
        is_in_process: true,
        probe,
        ..RouteInfo::new(&context.route_info.site, &own.route, own.role)
    };
    let Some(router) = own.factory.ready(Arc::new(route_info), state) else {
        let fix = "give both routers the same state, or call `with_state` on both";
        tracing::error!("`{}` needs a state that `{}` lacks; {fix}", own.route, context.route_info.route);
        return None;
    };
    Some(beneath(context.urls.outer_pattern(&context.route_info.route), router))
}

/// Nests a router as the site is nested, so that its requests have the same prefix and parameters.
pub(crate) fn beneath<S: Clone + Send + Sync + 'static>(outer_pattern: &str, router: Router<S>) -> Router<S> {
    if outer_pattern.is_empty() { router } else { Router::new().nest(outer_pattern, router) }
}

/// A GET without a body from the same caller, which has not been routed yet.
pub(crate) fn forwarded(parts: &Parts, uri: Uri) -> Request {
    let mut request = Request::new(Body::empty());
    *request.uri_mut() = uri;
    *request.headers_mut() = forwarded_headers(parts);
    *request.extensions_mut() = forwarded_extensions(parts);
    request
}

fn forwarded_headers(parts: &Parts) -> HeaderMap {
    let kept = parts.headers.iter().filter(|(name, _)| !is_about_the_message(name));
    let mut headers: HeaderMap = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    // HTTP/2 has the host in the URI.
    if let Some(host) = parts.uri.authority().and_then(|host| host.as_str().try_into().ok()) {
        headers.entry(header::HOST).or_insert(host);
    }
    headers
}

/// Whether a header would be untrue of the new request. The origin of the first has been judged already.
fn is_about_the_message(name: &HeaderName) -> bool {
    const STARTS: [&str; 7] = ["content-", "hx-", "if-", "sec-fetch-", "turbo-", "webmcp-", "x-turbo-"];
    STARTS.iter().any(|start| name.as_str().starts_with(start))
        || matches!(name.as_str(), "accept-encoding" | "origin" | "transfer-encoding")
}

fn forwarded_extensions(parts: &Parts) -> Extensions {
    // axum keeps path parameters in a private type and only adds to them, so they can be overwritten but not removed.
    static WITHOUT_PARAMETERS: LazyLock<Extensions> = LazyLock::new(blank_extensions);

    let mut extensions = parts.extensions.clone();
    extensions.extend(WITHOUT_PARAMETERS.clone());
    extensions.remove::<MatchedPath>();
    extensions.remove::<NestedPath>();
    extensions.remove::<OriginalUri>();
    extensions.remove::<Arc<Context>>();
    extensions.remove::<Arc<Attempt>>();
    if extensions.get() != Some(&Caller::Mcp) {
        extensions.remove::<Caller>();
    }
    extensions
}

fn blank_extensions() -> Extensions {
    let router = Router::new().route("/", get(async |extensions: Extensions| Extension(extensions)));
    // Nothing in this router waits.
    let response = router.oneshot(Request::new(Body::empty())).now_or_never().and_then(Result::ok);
    response.and_then(|mut response| response.extensions_mut().remove()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use axum::extract::{Path, State};
    use axum::middleware::{Next, from_fn};
    use http_body_util::BodyExt;

    use super::*;
    use crate::{Page, Settings, ToolRouter};

    async fn record(
        page: Page,
        State(state): State<u8>,
        Path((team, id)): Path<(String, u32)>,
    ) -> StatusCode {
        page.describe(format!("{state} {team} {id}"));
        assert_ne!(id, 13);
        if id == 7 { StatusCode::OK } else { StatusCode::NOT_FOUND }
    }

    /// Answers with the description of the page whose address is in the body.
    async fn ask(State(state): State<u8>, parts: Parts, url: String) -> String {
        let context: &Arc<Context> = parts.extensions.get().unwrap();
        let Some(page) = request_page(context, &parts, &state, &url).await else { return "none".into() };
        assert!(page.route_info.is_in_process && !context.route_info.is_in_process);
        page.notes().description.clone().unwrap()
    }

    fn described(url: &str, cookie: &str) -> String {
        let guard = from_fn(async |request: Request, next: Next| {
            let is_known = request.headers()[header::COOKIE] == "ann";
            if is_known { next.run(request).await } else { StatusCode::FORBIDDEN.into_response() }
        });
        let with_state = ToolRouter::new().page("/{id}", record).with_state(2);
        let site = ToolRouter::new()
            .page("/records/{id}", record)
            .route("/records/plain", get(async |page: Page| _ = page.describe("plain")))
            .nest("/own", with_state)
            .route_layer(guard)
            .route("/ask/{extra}", get(ask));
        let site = site.build_with(Settings::new().prefix("/app")).unwrap();
        let app = Router::new().nest("/t/{team}", site).with_state(1);
        let request =
            Request::get("/t/red/ask/x").header(header::COOKIE, cookie).body(url.to_owned()).unwrap();
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
            let body = app.oneshot(request).await.unwrap().collect().await.unwrap();
            String::from_utf8(body.to_bytes().into()).unwrap()
        })
    }

    #[test]
    fn a_page_is_requested_with_its_own_state_and_parameters() {
        assert_eq!(described("/app/t/red/records/7?tab=1", "ann"), "1 red 7");
        assert_eq!(described("/app/t/red/own/7", "ann"), "2 red 7");
    }

    #[test]
    fn a_page_that_refuses_or_panics_gives_nothing() {
        assert_eq!(described("/app/t/red/records/7", "bob"), "none");
        assert_eq!(described("/app/t/red/own/7", "bob"), "none");
        assert_eq!(described("/app/t/red/records/8", "ann"), "none");
        assert_eq!(described("/app/t/red/records/13", "ann"), "none");
    }

    #[test]
    fn only_pages_beneath_the_same_prefix_are_requested() {
        for url in [
            "/app/t/blue/records/7",
            "/t/red/records/7",
            "/app/t/red/records/plain",
            "",
            "/app/t/red/records/ ",
        ] {
            assert_eq!(described(url, "ann"), "none", "{url}");
        }
    }
}
