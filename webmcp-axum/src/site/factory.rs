//! Makes one route's router, inside the application's layers.

use std::sync::Arc;

use axum::Router;

use super::{AnyState, RouteInfo};

type Make<S> = Arc<dyn Fn(Arc<RouteInfo>) -> Router<S> + Send + Sync>;

#[derive(Clone)]
pub(crate) enum Factory<S> {
    NeedsState(Make<S>),
    /// `with_state` has been called, so it works without the state of the routers around it.
    HasState(Make<()>),
}

impl<S: Clone + Send + Sync + 'static> Factory<S> {
    /// A closure cannot be generic, so the same change is given once for each kind of router.
    pub(crate) fn map(
        self,
        change: impl Fn(Router<S>, &RouteInfo) -> Router<S> + Send + Sync + 'static,
        change_with_state: impl Fn(Router, &RouteInfo) -> Router + Send + Sync + 'static,
    ) -> Self {
        match self {
            Self::NeedsState(make) => {
                Self::NeedsState(Arc::new(move |route_info| change(make(route_info.clone()), &route_info)))
            }
            Self::HasState(make) => Self::HasState(Arc::new(move |route_info| {
                change_with_state(make(route_info.clone()), &route_info)
            })),
        }
    }

    pub(crate) fn with_state<S2>(self, state: S) -> Factory<S2> {
        Factory::HasState(match self {
            Self::NeedsState(make) => Arc::new(move |route_info| make(route_info).with_state(state.clone())),
            Self::HasState(make) => make,
        })
    }

    pub(crate) fn make(&self, route_info: Arc<RouteInfo>) -> Router<S> {
        match self {
            Self::NeedsState(make) => make(route_info),
            Self::HasState(make) => make(route_info).with_state(()),
        }
    }
}

/// A [`Factory`] without the type of its state.
pub(crate) trait AnyFactory: Send + Sync {
    /// A router that is ready to serve, or `None` if it needs a state of another type.
    fn ready(&self, route_info: Arc<RouteInfo>, state: &AnyState) -> Option<Router>;
}

impl<S: Clone + Send + Sync + 'static> AnyFactory for Factory<S> {
    fn ready(&self, route_info: Arc<RouteInfo>, state: &AnyState) -> Option<Router> {
        match self {
            Self::NeedsState(make) => {
                let state: &S = state.downcast_ref().or_else(|| <AnyState>::downcast_ref(&()))?;
                Some(make(route_info).with_state(state.clone()))
            }
            Self::HasState(make) => Some(make(route_info)),
        }
    }
}
