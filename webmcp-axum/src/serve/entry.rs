//! The layer outside the application's. It tells them what the request is, and turns what they
//! answer in a tool's place into a result.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::extract::Request;
use axum::response::Response;
use tower::{Layer, Service};
use tracing::Instrument;
use tracing::field::Empty;
use webmcp_core::server::Report;
use webmcp_core::{Locale, Status};

use super::answer::{Answer, Answered};
use super::judge;
use super::running::Running;
use super::submissions::Kept;
use crate::call::Client;
use crate::site::Place;
use crate::{Call, Outcome, Visit};

#[derive(Clone)]
pub(crate) struct EntryLayer(pub(crate) Arc<Place>);

#[derive(Clone)]
pub(crate) struct Entry<S> {
    inner: S,
    place: Arc<Place>,
}

impl<S> Layer<S> for EntryLayer {
    type Service = Entry<S>;

    fn layer(&self, inner: S) -> Entry<S> {
        Entry { inner, place: self.0.clone() }
    }
}

impl<S: Service<Request, Response = Response, Error = Infallible, Future: Send + 'static>> Service<Request>
    for Entry<S>
{
    type Response = Response;
    type Error = Infallible;
    type Future = Running<Result<Response, Infallible>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        request.extensions_mut().insert(self.place.clone());
        let role = self.place.role;
        let Some(tool) = role.tool else { return Running::new(Box::pin(self.inner.call(request)), false) };
        let call = Call::new(tool.info.name, role.dry_run, request.headers());
        request.extensions_mut().insert(call);
        let locale = request.extensions().get::<Visit>().and_then(|visit| visit.locale.clone());
        let caller = if call.is_agent() { "agent" } else { "unknown" };
        let span = tracing::info_span!(
            "webmcp.call",
            tool = call.tool,
            caller,
            dry_run = call.dry_run,
            status = Empty
        );
        let future = span.in_scope(|| self.inner.call(request)).instrument(span.clone());
        let answer = async move {
            let mut response = future.await?;
            Kept::finish(&mut response);
            let (status, response) = match response.extensions().get() {
                Some(Answered(status)) => (*status, response),
                None => from_layer(response, call, role.is_write(), locale.as_ref()),
            };
            span.record("status", status.as_str());
            Ok(response)
        };
        // The layers go on too, so that a session which the handler changed is saved.
        Running::new(Box::pin(answer), role.is_write())
    }
}

fn from_layer(response: Response, call: Call, is_write: bool, locale: Option<&Locale>) -> (Status, Response) {
    let (mut parts, body) = response.into_parts();
    let report = match parts.extensions.remove::<Outcome>() {
        Some(outcome) if outcome.0.report.status == Status::Invalid => {
            Report::invalid(outcome.0.report.errors, locale)
        }
        Some(outcome) if outcome.0.report.status != Status::Ok => judge::explained(outcome.0.report, &parts),
        _ => judge::bare(&parts, is_write, false, locale),
    };
    match call.client {
        Client::Browser => (report.status, Response::from_parts(parts, body)),
        _ => (report.status, Answer::new(report).send(parts, call, locale)),
    }
}
