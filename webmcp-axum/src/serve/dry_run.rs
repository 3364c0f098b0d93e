use std::pin::Pin;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request};
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::Tool;
use webmcp_core::server::{Declaration, translate};

use super::{BoxFuture, Exchange, receive};
use crate::{Outcome, ToolArguments};

type Admitting<'a> = Pin<Box<dyn Future<Output = Result<(), Response>> + Send + 'a>>;

/// Checks a tool's arguments. It is made from the handler's argument types, so it cannot call the handler.
#[derive(Clone)]
pub(crate) struct DryRun<S> {
    tool: &'static Declaration,
    admit: for<'a> fn(&'a mut Parts, &'a S) -> Admitting<'a>,
}

impl<S: Sync> DryRun<S> {
    pub(crate) fn of<T: ToolArguments<S>>() -> Self {
        Self {
            tool: T::Tool::declaration(),
            admit: |parts, state| {
                Box::pin(async {
                    T::Others::from_request_parts(parts, state)
                        .await
                        .map(drop)
                        .map_err(IntoResponse::into_response)
                })
            },
        }
    }
}

impl<S: Clone + Send + Sync + 'static> Handler<(), S> for DryRun<S> {
    type Future = BoxFuture<Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        Box::pin(async move {
            let (mut parts, body) = request.into_parts();
            let Some(exchange) = parts.extensions.get::<Arc<Exchange>>().cloned() else {
                return StatusCode::INTERNAL_SERVER_ERROR.into_response();
            };
            if let Err(refusal) = (self.admit)(&mut parts, &state).await {
                return refusal;
            }
            if let Some(received) =
                receive(&exchange, self.tool, Request::from_parts(parts, body), &state).await
            {
                received.check(&exchange, &mut { self.tool.check });
            }
            let text =
                translate(exchange.scope.locale.as_ref(), "The arguments are valid. Nothing was done.");
            Outcome::ok(text).into_response()
        })
    }
}
