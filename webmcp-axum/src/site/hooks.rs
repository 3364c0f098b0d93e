//! The application's loaders, checks, previews and lookups.

use std::any::{Any, TypeId};
use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use webmcp_core::server::{BoundForm, Declaration, ResolvedFields};
use webmcp_core::{Choice, Errors, Preview, Search};

pub(crate) type BoxedLoader = Hook<(), ResolvedFields>;
pub(crate) type BoxedCheck = Hook<Arc<BoundForm>, Errors>;
pub(crate) type BoxedPreview = Hook<Arc<BoundForm>, Preview>;
pub(crate) type BoxedLookup = Hook<Search, Vec<Choice>>;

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
    state_type: TypeId,
    /// Gives `None` for a state of the wrong type.
    copy_state: fn(&AnyState) -> Option<Arc<AnyState>>,
}

impl<In, Out> Hook<In, Out> {
    pub(crate) fn new<S: Clone + Send + Sync + 'static>(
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
            state_type: TypeId::of::<S>(),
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
            // `build` cannot see the `Page` of a plain route's handler.
            tracing::error!("{}", self.lacks_state("this route"));
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        };
        running.await
    }

    /// What is wrong, if it is this tool's and cannot run at a route that has this type of state.
    pub(crate) fn misfit(&self, tool: &Declaration, route: &str, state: Option<TypeId>) -> Option<String> {
        let fits =
            self.state.is_some() || self.state_type == TypeId::of::<()>() || Some(self.state_type) == state;
        (self.tool.is(tool) && !fits).then(|| self.lacks_state(&format!("`{route}`")))
    }

    fn lacks_state(&self, route: &str) -> String {
        let (noun, tool) = (self.noun, self.tool.info.name);
        format!(
            "the {noun} of `{tool}` needs a state that {route} lacks; \
             give both routers the same state, or call `with_state` on the {noun}'s router"
        )
    }
}

impl<In, Out> Clone for Hook<In, Out> {
    fn clone(&self) -> Self {
        Self { run: self.run.clone(), state: self.state.clone(), ..*self }
    }
}

/// The application's async functions for a router's tools, or for one of them.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(crate) loaders: Vec<BoxedLoader>,
    pub(crate) checks: Vec<BoxedCheck>,
    pub(crate) previews: Vec<BoxedPreview>,
    /// With the path of the field that each one serves.
    pub(crate) lookups: Vec<(String, BoxedLookup)>,
    /// The fields that were given a lookup, but that no tool had.
    pub(crate) stray_lookups: Vec<String>,
}

impl Hooks {
    pub(crate) fn extend(&mut self, other: Self) {
        self.loaders.extend(other.loaders);
        self.checks.extend(other.checks);
        self.previews.extend(other.previews);
        self.lookups.extend(other.lookups);
        self.stray_lookups.extend(other.stray_lookups);
    }

    pub(crate) fn set_state(&mut self, state: &Arc<AnyState>) {
        self.loaders.iter_mut().for_each(|loader| loader.set_state(state));
        self.checks.iter_mut().for_each(|check| check.set_state(state));
        self.previews.iter_mut().for_each(|preview| preview.set_state(state));
        self.lookups.iter_mut().for_each(|(_, lookup)| lookup.set_state(state));
    }

    pub(crate) fn of(&self, tool: &Declaration) -> Self {
        Self {
            loaders: self.loaders.iter().filter(|loader| loader.tool.is(tool)).cloned().collect(),
            checks: self.checks.iter().filter(|check| check.tool.is(tool)).cloned().collect(),
            previews: self.previews.iter().filter(|preview| preview.tool.is(tool)).cloned().collect(),
            lookups: self.lookups.iter().filter(|(_, lookup)| lookup.tool.is(tool)).cloned().collect(),
            stray_lookups: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.loaders.is_empty()
            && self.checks.is_empty()
            && self.previews.is_empty()
            && self.lookups.is_empty()
    }

    pub(crate) fn lookup(&self, tool: &Declaration, field: &str) -> Option<&BoxedLookup> {
        let found = self.lookups.iter().find(|(own, lookup)| own == field && lookup.tool.is(tool));
        found.map(|(_, lookup)| lookup)
    }
}
