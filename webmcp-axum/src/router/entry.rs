//! The layer outside the application's, on a tool's routes. It tells those layers what the request is,
//! and sees what they answer in the tool's place.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tower::layer::layer_fn;
use tower::util::{ServiceFn, option_layer};
use tower::{Service, service_fn};
use tower_http::csrf::{CsrfLayer, ProtectionError, ProtectionErrorKind};
use tracing::Instrument;
use tracing::field::Empty;
use webmcp_core::Status;

use crate::once::{Attempt, Records, Running};
use crate::site::Endpoint;
use crate::{Call, Outcome, Visit, respond};

/// Puts it around a route, if that is a tool's. Just inside it, a write from another origin is refused.
pub(super) fn around<S: Clone + Send + Sync + 'static>(
    csrf: &CsrfLayer,
) -> impl Fn(Router<S>, &Endpoint) -> Router<S> + use<S> {
    let csrf = csrf.clone().with_rejection_response(refuse_cross_origin);
    move |router, endpoint| {
        let Some(tool) = endpoint.role.tool else { return router };
        let (records, dry_run, is_in_process) =
            (endpoint.site.records.clone(), endpoint.role.dry_run, endpoint.is_in_process);
        let call = move |request: &Request| {
            let mut call = Call::new(tool, dry_run, request);
            // The library is asking, so a limit on agents' calls must not count the request.
            call.inquiry |= is_in_process;
            call
        };
        let entry = layer_fn(move |layers| entry(layers, records.clone(), call));
        router.route_layer((entry, option_layer((!tool.info.is_get()).then(|| csrf.clone()))))
    }
}

/// `layers` is not asked whether it is ready, since axum's routes always are.
fn entry<S>(
    mut layers: S,
    records: Arc<Records>,
    call: impl Fn(&Request) -> Call + Clone,
) -> ServiceFn<impl FnMut(Request) -> Running<Result<Response, Infallible>> + Clone>
where
    S: Service<Request, Response = Response, Error = Infallible, Future: Send + 'static> + Clone,
{
    service_fn(move |mut request: Request| {
        let call = call(&request);
        let locale = request.extensions().get::<Visit>().and_then(|visit| visit.locale.clone());
        let attempt = call.is_write().then(|| Arc::new(Attempt::new(&records, call, &request)));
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
            status = Empty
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
            let from_layer = || response.extensions().get().map(|outcome: &Outcome| outcome.status);
            let status = response.extensions().get().copied().or_else(from_layer);
            span.record("status", status.map(Status::as_str));
            Ok(response)
        })
    })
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
