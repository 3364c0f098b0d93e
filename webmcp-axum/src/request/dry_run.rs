use axum::extract::{FromRequestParts, Request};
use axum::handler::Handler;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use webmcp_core::server::translate;

use super::lookup::Question;
use super::{Context, Received, answer_probe, receive};
use crate::Outcome;

/// Checks a tool's arguments. It is made from the handler's argument types, so it cannot call the handler.
#[derive(Clone)]
pub(crate) struct DryRun<S> {
    /// Runs the handler's other extractors.
    pub(crate) admit: for<'a> fn(&'a mut Parts, &'a S) -> BoxFuture<'a, Result<(), Response>>,
}

impl<S: Sync> DryRun<S> {
    pub(crate) fn after<Others: FromRequestParts<S>>() -> Self {
        Self {
            admit: |parts, state| {
                Box::pin(async {
                    Others::from_request_parts(parts, state)
                        .await
                        .map(drop)
                        .map_err(IntoResponse::into_response)
                })
            },
        }
    }
}

impl<S: Clone + Send + Sync + 'static> Handler<(), S> for DryRun<S> {
    type Future = BoxFuture<'static, Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        Box::pin(async move {
            let (mut parts, body) = request.into_parts();
            let Some((context, call)) = Context::of_call(&parts.extensions) else {
                return StatusCode::INTERNAL_SERVER_ERROR.into_response();
            };
            if let Some(answer) = answer_probe(&context, &mut parts, &state).await {
                return answer;
            }
            if let Err(rejection) = (self.admit)(&mut parts, &state).await {
                return rejection;
            }
            if let Some(question) = Question::of(&parts) {
                return question.answer(&context, call.tool, &mut parts, &state).await.into_response();
            }
            let request = Request::from_parts(parts, body);
            match receive(&context, call, request, &state, &mut { call.tool.check }).await {
                Received::Valid { .. } => {
                    Outcome::ok(translate(context.locale(), "The arguments are valid. Nothing was done."))
                        .into_response()
                }
                other => other.into_response(),
            }
        })
    }
}
