//! The library's two pieces of middleware.
//!
//! [`entry`] is outside the application's layers, on a tool's routes. It tells those layers what the request is, and
//! sees what they answer in the tool's place. [`serve`] is inside them, directly around each handler.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, Request};
use axum::handler::Handler;
use axum::http::request::Parts;
use axum::http::{Extensions, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::Route;
use futures_util::FutureExt;
use futures_util::future::Either;
use tower::layer::layer_fn;
use tower::util::{ServiceFn, option_layer};
use tower::{Service, service_fn};
use tower_http::csrf::{CsrfLayer, ProtectionError, ProtectionErrorKind};
use tracing::field::Empty;
use tracing::{Instrument, Span};
use webmcp_core::Status;
use webmcp_core::server::{Declaration, translate};

use crate::audit::{Audit, OnCall};
use crate::call::{ForReading, WEBMCP_CALL};
use crate::once::{Attempt, Records, Running};
use crate::outcome::Reason;
use crate::request::{Context, query, report};
use crate::site::{DRY_RUN, RouteInfo};
use crate::{Call, CallRecord, Channel, Outcome, Visit, respond};

/// Puts [`entry`] around a route, if that is a tool's. Just inside it, a write from another origin is refused.
pub(super) fn with_entry<S: Clone + Send + Sync + 'static>(
    csrf: &CsrfLayer,
) -> impl Fn(Router<S>, &RouteInfo) -> Router<S> + use<S> {
    let csrf = csrf.clone().with_rejection_response(refuse_cross_origin);
    move |router, route_info| {
        let Some(tool) = route_info.role.tool else { return router };
        let entry = Entry {
            tool,
            records: route_info.site.records.clone(),
            // Neither a request in the process nor a link's page is a call of its own.
            on_call: route_info
                .site
                .settings
                .on_call
                .clone()
                .filter(|_| !route_info.is_in_process && !route_info.role.hand_over),
            dry_run: route_info.role.dry_run,
            is_in_process: route_info.is_in_process,
        };
        let entry = Arc::new(entry);
        let entry = layer_fn(move |layers| self::entry(layers, entry.clone()));
        router.route_layer((entry, option_layer((!tool.info.is_get()).then(|| csrf.clone()))))
    }
}

/// What [`entry`] knows of its route.
struct Entry {
    tool: &'static Declaration,
    records: Arc<Records>,
    on_call: Option<OnCall>,
    dry_run: bool,
    is_in_process: bool,
}

impl Entry {
    fn call(&self, request: &Request) -> Call {
        let mut call = Call::new(self.tool, self.dry_run, request);
        // The library is asking, so a limit on agents' calls must not count the request.
        call.is_background |= self.is_in_process && request.extensions().get::<ForReading>().is_none();
        call
    }

    /// An agent's dry run has a record if it is refused, since the call then ends there.
    fn audit(&self, call: Call, request: &mut Request) -> Option<Arc<Audit>> {
        let on_call =
            self.on_call.as_ref().filter(|_| !call.dry_run || call.is_agent() && !call.is_listing())?;
        // The MCP endpoint begins its own calls' records.
        let record = request.extensions_mut().remove().unwrap_or_else(|| {
            let uri = request.extensions().get().map_or(request.uri(), |OriginalUri(uri)| uri);
            let path = if call.dry_run { uri.path().trim_end_matches(DRY_RUN) } else { uri.path() };
            CallRecord::of(call, path.into())
        });
        let visit = Visit::of(request);
        let audit = Arc::new(Audit::new(on_call, CallRecord { visitor: visit.visitor_id.clone(), ..record }));
        visit.audit = Some(audit.clone());
        Some(audit)
    }
}

/// `layers` is not asked whether it is ready, since axum's routes always are.
fn entry<S>(
    mut layers: S,
    route: Arc<Entry>,
) -> ServiceFn<impl FnMut(Request) -> Running<Result<Response, Infallible>> + Clone>
where
    S: Service<Request, Response = Response, Error = Infallible, Future: Send + 'static> + Clone,
{
    service_fn(move |mut request: Request| {
        let call = route.call(&request);
        let audit = route.audit(call, &mut request);
        let locale = request.extensions().get::<Visit>().and_then(|visit| visit.data.locale.clone());
        let attempt = call.is_write().then(|| Arc::new(Attempt::new(&route.records, call, &request)));
        request.extensions_mut().insert(call);
        if let Some(attempt) = &attempt {
            request.extensions_mut().insert(attempt.clone());
        }

        let caller = if call.is_agent() { "agent" } else { "unknown" };
        let span = tracing::info_span!(
            "webmcp.call",
            tool = call.tool(),
            caller,
            dry_run = call.dry_run,
            channel = Empty,
            status = Empty,
            reason = Empty
        );
        let answering = span.in_scope(|| layers.call(request)).instrument(span.clone());

        // If the client goes, the layers go on with the write, so that a session which it changed is saved.
        Running::new(attempt.clone(), async move {
            let Ok(mut response) = answering.await;
            // Without a `Status` extension, middleware answered.
            let is_from_layer = response.extensions().get::<Status>().is_none();
            if let Some(attempt) = &attempt {
                let (parts, body) = response.into_parts();
                attempt.save(&parts, is_from_layer).await;
                response = Response::from_parts(parts, body);
            }
            if is_from_layer {
                response = respond::for_layer(response, call, attempt.as_deref(), locale.as_ref()).await;
            }
            let from_layer = is_from_layer.then(|| response.extensions().get::<Outcome>()).flatten();
            if !span.is_disabled() {
                record_in_span(&span, call, from_layer, response.extensions());
            }
            if let Some(audit) = audit {
                if let Some(outcome) = from_layer {
                    audit.note(|record| record.outcome = outcome.clone());
                }
                audit.deliver().boxed().await;
            }
            Ok(response)
        })
    })
}

fn record_in_span(span: &Span, call: Call, from_layer: Option<&Outcome>, response: &Extensions) {
    let (status, reason) = match from_layer {
        Some(outcome) => (Some(outcome.status), outcome.reason),
        None => (response.get().copied(), response.get().copied()),
    };
    span.record("channel", response.get().copied().unwrap_or(Channel::of(call)).as_str());
    span.record("status", status.map(Status::as_str));
    if let Some(reason) = reason {
        span.record("reason", Reason::as_str(reason));
    }
}

fn refuse_cross_origin(error: ProtectionError) -> Response {
    if error.kind() == ProtectionErrorKind::CrossOriginRequestFromOldBrowser {
        tracing::warn!(
            "refused a POST whose `Origin` does not match its `Host`. If it was the site's own form: on plain \
             HTTP, `Referrer-Policy: no-referrer` hides the origin, so use `same-origin` or HTTPS; behind a \
             proxy, forward `Host`, or name the public origin in `Settings::trust_origin`"
        );
    } else {
        tracing::warn!("refused a POST from a page of another origin; `Settings::trust_origin` allows one");
    }
    let outcome = Outcome::failed("Not done. The request seems to come from another site.");
    (StatusCode::FORBIDDEN, outcome).into_response()
}

/// A handler, with the endpoint that it serves.
#[derive(Clone)]
pub(super) struct Served<H>(pub(super) H, pub(super) Arc<RouteInfo>);

impl<H: Handler<T, S>, T, S: Send + Sync + 'static> Handler<(T,), S> for Served<H> {
    type Future = Running<Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        let Self(handler, route_info) = self;
        let has_arguments = query::has_arguments(&route_info, request.uri());
        serve(route_info, request, |request| {
            if !has_arguments {
                return Either::Left(handler.call(request, state));
            }
            let handling = async { handler.call(query::with_fields(request, &state).await, state).await };
            Either::Right(handling.boxed())
        })
    }
}

/// The same for a plain route.
pub(super) fn serve_route(
    route: &mut Route,
    route_info: Arc<RouteInfo>,
    request: Request,
) -> Running<Response> {
    serve(route_info, request, |request| Service::call(route, request).map(IntoResponse::into_response))
}

/// A fallback handler. It is added before the site exists, so `build` puts its endpoint in each request.
#[derive(Clone)]
pub(super) struct Fallback<H>(pub(super) H);

impl<H: Handler<T, S>, T, S: Send + Sync + 'static> Handler<(T,), S> for Fallback<H> {
    type Future = Either<Running<Response>, H::Future>;

    fn call(self, mut request: Request, state: S) -> Self::Future {
        match request.extensions_mut().remove() {
            Some(route_info) => Either::Left(Served(self.0, route_info).call(request, state)),
            None => Either::Right(self.0.call(request, state)),
        }
    }
}

fn serve<F: Future<Output = Response> + Send + 'static>(
    route_info: Arc<RouteInfo>,
    request: Request,
    handler: impl FnOnce(Request) -> F,
) -> Running<Response> {
    let (mut parts, body) = request.into_parts();
    let context = match Context::new(route_info, &mut parts) {
        Ok(context) => Arc::new(context),
        Err(response) => return Running::new(None, async { *response }),
    };
    if context.route_info.probe.is_some() {
        // `Page` or the dry run answers it, since a handler can have layers of its own.
        parts.extensions.insert(context);
        return Running::new(None, handler(Request::from_parts(parts, body)));
    } else if context.route_info.is_in_process {
        report(&context, &parts);
    } else if let Some(answer) = manifest(&context, &parts) {
        context.audit().inspect(|audit| audit.discard());
        return Running::new(None, async { answer });
    }
    if let Some(rejection) = refuse_old_version(&context, &parts) {
        return Running::new(None, respond::respond(context, rejection));
    }
    parts.extensions.insert(context.clone());
    let handling = handler(Request::from_parts(parts, body));

    // If a time-out layer gives up, the write still ends and is recorded.
    Running::new(context.attempt.clone(), async move { respond::respond(context, handling.await).await })
}

/// A page's route lists its tools when asked, behind the same layers as its handler.
fn manifest(context: &Context, parts: &Parts) -> Option<Response> {
    let (_, set) = context.route_info.role.page?;
    (parts.uri.query()? == "_webmcp=manifest").then(|| respond::manifest(context, set))
}

/// Refuses a call from a tab that was rendered before a deploy changed the tool.
fn refuse_old_version(context: &Context, parts: &Parts) -> Option<Response> {
    let call = context.call.filter(Call::is_agent)?;
    if parts.headers.get(WEBMCP_CALL)? == call.tool.version() {
        return None;
    }
    let text = translate(context.locale(), "Not done. This page is out of date. Reload it, then try again.");
    Some((StatusCode::CONFLICT, Outcome::failed(text).because(Reason::Stale)).into_response())
}
