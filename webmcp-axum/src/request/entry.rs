//! The layer outside the application's, on a tool's routes. It tells those layers what the request is,
//! and sees what they answer in the tool's place.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::Request;
use axum::response::Response;
use tower::util::ServiceFn;
use tower::{Service, service_fn};
use tracing::Instrument;
use tracing::field::Empty;
use webmcp_core::Status;
use webmcp_core::server::Declaration;

use crate::once::{Attempt, Running};
use crate::router::Site;
use crate::{Call, Outcome, Visit, respond};

/// `layers` is not asked whether it is ready, since axum's routes always are.
pub(crate) fn entry<S>(
    mut layers: S,
    site: Arc<Site>,
    tool: &'static Declaration,
    dry_run: bool,
) -> ServiceFn<impl FnMut(Request) -> Running<Result<Response, Infallible>> + Clone>
where
    S: Service<Request, Response = Response, Error = Infallible, Future: Send + 'static> + Clone,
{
    service_fn(move |mut request: Request| {
        let call = Call::new(tool, dry_run, &request);
        let locale = request.extensions().get::<Visit>().and_then(|visit| visit.locale.clone());
        let attempt = call.is_write().then(|| Arc::new(Attempt::new(&site, call, &request)));
        request.extensions_mut().insert(call);
        if let Some(attempt) = &attempt {
            request.extensions_mut().insert(attempt.clone());
        }

        let caller = if call.is_agent() { "agent" } else { "unknown" };
        let span = tracing::info_span!("webmcp.call", tool = call.tool(), caller, dry_run, status = Empty);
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
