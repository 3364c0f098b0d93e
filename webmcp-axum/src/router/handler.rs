//! The code directly around a handler, inside the application's layers.

use std::sync::Arc;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::Route;
use futures_util::FutureExt;
use futures_util::future::Either;
use tower::Service;
use webmcp_core::server::translate;

use crate::call::WEBMCP_CALL;
use crate::once::Running;
use crate::outcome::Reason;
use crate::request::{Context, query, report};
use crate::site::Endpoint;
use crate::{Call, Outcome, respond};

/// A handler, with the endpoint that it serves.
#[derive(Clone)]
pub(super) struct Served<H>(pub(super) H, pub(super) Arc<Endpoint>);

impl<H: Handler<T, S>, T, S: Send + Sync + 'static> Handler<(T,), S> for Served<H> {
    type Future = Running<Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        let Self(handler, endpoint) = self;
        let has_arguments = query::has_arguments(&endpoint, request.uri());
        serve(endpoint, request, |request| {
            if !has_arguments {
                return Either::Left(handler.call(request, state));
            }
            let handling = async { handler.call(query::with_fields(request, &state).await, state).await };
            Either::Right(handling.boxed())
        })
    }
}

/// The same for a plain route.
pub(super) fn serve_route(route: &mut Route, endpoint: Arc<Endpoint>, request: Request) -> Running<Response> {
    serve(endpoint, request, |request| Service::call(route, request).map(IntoResponse::into_response))
}

/// A fallback handler. It is added before the site exists, so `build` puts its endpoint in each request.
#[derive(Clone)]
pub(super) struct Fallback<H>(pub(super) H);

impl<H: Handler<T, S>, T, S: Send + Sync + 'static> Handler<(T,), S> for Fallback<H> {
    type Future = Either<Running<Response>, H::Future>;

    fn call(self, mut request: Request, state: S) -> Self::Future {
        match request.extensions_mut().remove() {
            Some(endpoint) => Either::Left(Served(self.0, endpoint).call(request, state)),
            None => Either::Right(self.0.call(request, state)),
        }
    }
}

fn serve<F: Future<Output = Response> + Send + 'static>(
    endpoint: Arc<Endpoint>,
    request: Request,
    handler: impl FnOnce(Request) -> F,
) -> Running<Response> {
    let (mut parts, body) = request.into_parts();
    let context = match Context::new(endpoint, &mut parts) {
        Ok(context) => Arc::new(context),
        Err(response) => return Running::new(None, async { *response }),
    };
    if context.endpoint.probe.is_some() {
        // `Page` or the dry run answers it, since a handler can have layers of its own.
        parts.extensions.insert(context);
        return Running::new(None, handler(Request::from_parts(parts, body)));
    } else if context.endpoint.is_in_process {
        report(&context, &parts);
    } else if let Some(answer) = manifest(&context, &parts) {
        return Running::new(None, async { answer });
    }
    if let Some(refusal) = refuse_old_version(&context, &parts) {
        return Running::new(None, respond::respond(context, refusal));
    }
    parts.extensions.insert(context.clone());
    let handling = handler(Request::from_parts(parts, body));

    // If a time-out layer gives up, the write still ends and is recorded.
    Running::new(context.attempt.clone(), async move { respond::respond(context, handling.await).await })
}

/// A page's route lists its tools when asked, behind the same layers as its handler.
fn manifest(context: &Context, parts: &Parts) -> Option<Response> {
    let (_, set) = context.endpoint.role.page?;
    (parts.uri.query()? == "_webmcp=manifest").then(|| respond::manifest(context, set))
}

/// Refuses a call from a tab that was rendered before a deploy changed the tool.
fn refuse_old_version(context: &Context, parts: &Parts) -> Option<Response> {
    let call = context.call.filter(Call::is_agent)?;
    if parts.headers.get(WEBMCP_CALL)? == &call.tool.descriptor().version {
        return None;
    }
    let text = translate(context.locale(), "Not done. This page is out of date. Reload it, then try again.");
    Some((StatusCode::CONFLICT, Outcome::failed(text).because(Reason::Stale)).into_response())
}
