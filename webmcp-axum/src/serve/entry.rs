//! The layer outside the application's. It tells them what the request is, and turns what they
//! answer in a tool's place into a result.

use std::convert::Infallible;
use std::task::{Context, Poll};

use axum::extract::Request;
use axum::response::Response;
use futures_util::TryFutureExt;
use tower::{Layer, Service};
use tracing::Instrument;
use tracing::field::Empty;
use webmcp_core::server::Declaration;
use webmcp_core::{Locale, Status};

use super::answer::{Answer, Answered};
use super::judge;
use super::running::Running;
use super::submissions::Kept;
use crate::call::Client;
use crate::{Call, Outcome, Visit};

#[derive(Clone, Copy)]
pub(crate) struct EntryLayer {
    pub(crate) tool: &'static Declaration,
    pub(crate) dry_run: bool,
}

#[derive(Clone)]
pub(crate) struct Entry<S> {
    inner: S,
    layer: EntryLayer,
}

impl<S> Layer<S> for EntryLayer {
    type Service = Entry<S>;

    fn layer(&self, inner: S) -> Entry<S> {
        Entry { inner, layer: *self }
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
        let call = Call::new(self.layer.tool, self.layer.dry_run, request.headers());
        request.extensions_mut().insert(call);
        let locale = request.extensions().get::<Visit>().and_then(|visit| visit.locale.clone());
        let caller = if call.is_agent() { "agent" } else { "unknown" };
        let span = tracing::info_span!(
            "webmcp.call",
            tool = call.tool(),
            caller,
            dry_run = call.dry_run,
            status = Empty
        );
        let future = span.in_scope(|| self.inner.call(request)).instrument(span.clone());
        let answer = future.map_ok(move |mut response| {
            Kept::finish(&mut response);
            let status = match response.extensions().get() {
                Some(Answered(status)) => *status,
                None => from_layer(&mut response, call, locale.as_ref()),
            };
            span.record("status", status.as_str());
            response
        });
        // The layers go on too, so that a session which the handler changed is saved.
        Running::new(Box::pin(answer), call.is_write())
    }
}

fn from_layer(response: &mut Response, call: Call, locale: Option<&Locale>) -> Status {
    let (mut parts, body) = std::mem::take(response).into_parts();
    let report = match parts.extensions.remove::<Outcome>().map(|outcome| outcome.0.report) {
        Some(report) if report.status == Status::Invalid => judge::invalid(report.errors, locale),
        Some(report) if report.status != Status::Ok => judge::explained(report, &parts),
        _ => judge::bare(&parts, call.is_write(), false, locale),
    };
    let status = report.status;
    *response = match call.client {
        Client::Browser => Response::from_parts(parts, body),
        _ => Answer::new(report).send(parts, call, locale),
    };
    status
}
