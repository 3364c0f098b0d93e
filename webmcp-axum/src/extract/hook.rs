//! What loaders, checks and lookups have in common.

use std::any::Any;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use webmcp_core::server::Declaration;

pub(crate) type AnyState = dyn Any + Send + Sync;

type Running<'a, Out> = BoxFuture<'a, Result<Out, Response>>;
type Run<In, Out> = dyn for<'a> Fn(&'a mut Parts, &'a AnyState, In) -> Option<Running<'a, Out>> + Send + Sync;

/// One of a tool's async functions, with its types erased. One site can hold routers with different states.
pub(crate) struct Hook<In, Out> {
    pub(crate) tool: &'static Declaration,
    /// What the log calls it.
    noun: &'static str,
    /// Gives `None` for a state of the wrong type.
    run: Arc<Run<In, Out>>,
    state: Option<Arc<AnyState>>,
    /// Gives `None` for a state of the wrong type.
    copy_state: fn(&AnyState) -> Option<Arc<AnyState>>,
}

impl<In, Out> Hook<In, Out> {
    pub(super) fn new<S: Clone + Send + Sync + 'static>(
        tool: &'static Declaration,
        noun: &'static str,
        run: impl for<'a> Fn(&'a mut Parts, &'a S, In) -> Running<'a, Out> + Send + Sync + 'static,
    ) -> Self {
        let run: Arc<Run<In, Out>> = Arc::new(move |parts, state, input| {
            // A function that needs no state fits any route.
            Some(run(parts, state.downcast_ref().or_else(|| <AnyState>::downcast_ref(&()))?, input))
        });
        Self {
            tool,
            noun,
            run,
            state: None,
            copy_state: |state| Some(Arc::new(state.downcast_ref::<S>()?.clone())),
        }
    }

    pub(crate) fn set_state(&mut self, state: &Arc<AnyState>) {
        self.state.get_or_insert_with(|| state.clone());
    }

    /// The same function with a state of its own, to run once the route's has gone.
    pub(crate) fn with_state(&self, state: &AnyState) -> Self {
        Self { state: self.state.clone().or_else(|| (self.copy_state)(state)), ..self.clone() }
    }

    pub(crate) async fn run(&self, parts: &mut Parts, state: &AnyState, input: In) -> Result<Out, Response> {
        let Some(running) = (self.run)(parts, self.state.as_deref().unwrap_or(state), input) else {
            let (noun, tool) = (self.noun, self.tool.info.name);
            let fix =
                format!("give both routers the same state, or call `with_state` on the {noun}'s router");
            tracing::error!("the {noun} of `{tool}` needs a state that this route's router lacks; {fix}");
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        };
        running.await
    }
}

impl<In, Out> Clone for Hook<In, Out> {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), state: self.state.clone(), ..*self }
    }
}

/// Calls a macro with the names of no extractors, then of one, and so on up to eight.
macro_rules! for_extractors {
    ($implement:ident) => {
        for_extractors!($implement: A B C D E F G H);
    };
    ($implement:ident: $($first:ident $($rest:ident)*)?) => {
        $implement!($($first $($rest)*)?);
        $(for_extractors!($implement: $($rest)*);)?
    };
}

pub(super) use for_extractors;
