//! The router, which remembers which of its routes are pages and tools.

mod arguments;
mod build;
mod listing;
mod problems;

use std::any::TypeId;
use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::handler::Handler;
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, MethodRouter, Route, get, on};
use tower::{Layer, Service};
use webmcp_core::manifest::Manifest;
use webmcp_core::server::Declaration;
use webmcp_core::{Tool, ToolSet};

pub use arguments::{PageArguments, ToolArguments};
pub(crate) use listing::{ListedTool, Listing};
pub use problems::BuildError;

use crate::loader::{AnyState, BoxedLoader};
use crate::serve::{DryRun, Served, ServedLayer};
use crate::site::Role;
use crate::{Input, Loader, Settings};

/// An axum router that also knows its pages and tools.
///
/// [`build`](Self::build) checks them against each other and gives an ordinary [`Router`], to serve,
/// merge or nest. The methods that share a name with axum's work as they do there.
#[must_use]
pub struct ToolRouter<S = ()> {
    endpoints: Vec<Endpoint<S>>,
    loaders: Vec<BoxedLoader>,
    /// Fallbacks, services and axum routers, of which the library knows nothing.
    foreign: Router<S>,
}

/// Each route stays in a router of its own until `build`, which wraps it in a layer that knows
/// which route it is, outside the application's layers.
#[derive(Clone)]
struct Endpoint<S> {
    route: String,
    role: Role,
    router: Router<S>,
}

impl<S: Clone + Send + Sync + 'static> ToolRouter<S> {
    /// A router without routes.
    pub fn new() -> Self {
        Self::from(Router::new())
    }

    /// Adds a GET route that offers the tools in its handler's first argument, a [`Page`](crate::Page).
    pub fn page<H: Handler<T, S>, T: PageArguments>(self, path: &str, handler: H) -> Self {
        let () = <T::Set as ToolSet>::VALID;
        self.add(path, Role { page: Some(set::<T::Set>()), ..Role::default() }, get(Served(handler)))
    }

    /// Adds the route of the tool in the handler's last argument, an [`Input`].
    ///
    /// It is GET for a `read_only` tool and POST for others. The dry run is at `{path}/_check`.
    pub fn tool<H: Handler<T, S>, T: ToolArguments<S>>(self, path: &str, handler: H) -> Self {
        let tool = T::Tool::declaration();
        self.add(
            path,
            Role { tool: Some(tool), has_own_layer: is_layered::<H>(), ..Role::default() },
            on(method(tool), Served(handler)),
        )
        .dry_run::<T>(path)
    }

    /// Adds a GET route that is both a page and a `read_only` tool, such as a list with its search.
    pub fn tool_page<H: Handler<T, S>, T: PageArguments + ToolArguments<S>>(
        self,
        path: &str,
        handler: H,
    ) -> Self {
        let () = <T::Set as ToolSet>::VALID;
        let tool = T::Tool::declaration();
        let role = Role {
            page: Some(set::<T::Set>()),
            tool: Some(tool),
            dry_run: false,
            has_own_layer: is_layered::<H>(),
        };
        self.add(path, role, on(method(tool), Served(handler))).dry_run::<T>(path)
    }

    /// Adds a `script` tool, which page script implements. The server only checks its arguments.
    pub fn script_tool<T: Tool>(self, path: &str) -> Self {
        self.dry_run::<((), Input<T>)>(path)
    }

    /// Gives a tool its [`Loader`].
    pub fn loader<L: Loader<Args, S>, Args: 'static>(mut self, loader: L) -> Self {
        self.loaders.push(BoxedLoader::new(loader));
        self
    }

    /// Adds a plain route. Its handlers can take a [`Page`](crate::Page) to render forms, as in a fragment.
    #[track_caller]
    pub fn route(self, path: &str, method_router: MethodRouter<S>) -> Self {
        self.add(path, Role::default(), method_router.layer(ServedLayer))
    }

    /// Adds another router's routes beneath a prefix, which may have parameters. Takes an axum [`Router`] too.
    #[track_caller]
    pub fn nest(mut self, path: &str, router: impl Into<Self>) -> Self {
        let ToolRouter { endpoints, loaders, foreign } = router.into();
        for Endpoint { route, role, router } in endpoints {
            let route =
                if route == "/" { path.into() } else { [path.trim_end_matches('/'), &route].concat() };
            self.endpoints.push(Endpoint { route, role, router: Router::new().nest(path, router) });
        }
        self.loaders.extend(loaders);
        Self { foreign: self.foreign.nest(path, foreign), ..self }
    }

    /// Adds another router's routes. Takes an axum [`Router`] too.
    #[track_caller]
    pub fn merge(mut self, router: impl Into<Self>) -> Self {
        let ToolRouter { endpoints, loaders, foreign } = router.into();
        self.endpoints.extend(endpoints);
        self.loaders.extend(loaders);
        Self { foreign: self.foreign.merge(foreign), ..self }
    }

    /// Handles requests that match no route.
    pub fn fallback<H: Handler<T, S>, T: 'static>(self, handler: H) -> Self {
        Self { foreign: self.foreign.fallback(handler), ..self }
    }

    /// Wraps the routes added so far, with their dry runs, and the fallback.
    pub fn layer<L>(self, layer: L) -> Self
    where
        L: Layer<Route> + Clone + Send + Sync + 'static,
        L::Service: Service<Request> + Clone + Send + Sync + 'static,
        <L::Service as Service<Request>>::Response: IntoResponse + 'static,
        <L::Service as Service<Request>>::Error: Into<Infallible> + 'static,
        <L::Service as Service<Request>>::Future: Send + 'static,
    {
        self.map(|router| router.layer(layer.clone()))
    }

    /// Wraps the routes added so far, with their dry runs, but not the fallback.
    pub fn route_layer<L>(self, layer: L) -> Self
    where
        L: Layer<Route> + Clone + Send + Sync + 'static,
        L::Service: Service<Request> + Clone + Send + Sync + 'static,
        <L::Service as Service<Request>>::Response: IntoResponse + 'static,
        <L::Service as Service<Request>>::Error: Into<Infallible> + 'static,
        <L::Service as Service<Request>>::Future: Send + 'static,
    {
        self.map(|router| if router.has_routes() { router.route_layer(layer.clone()) } else { router })
    }

    /// Gives the routes and loaders added so far their state.
    pub fn with_state<S2: Clone + Send + Sync + 'static>(mut self, state: S) -> ToolRouter<S2> {
        let shared: Arc<AnyState> = Arc::new(state.clone());
        self.loaders = self.loaders.into_iter().map(|loader| loader.with_state(&shared)).collect();
        self.map(|router| router.with_state(state.clone()))
    }

    /// Checks the pages and tools, and gives the axum router, with the default [`Settings`].
    ///
    /// # Errors
    ///
    /// Lists every problem at once, such as a page's tool without a route or two tools with one name.
    pub fn build(self) -> Result<Router<S>, BuildError> {
        self.build_with(Settings::new())
    }

    /// Like [`build`](Self::build), with settings.
    pub fn build_with(self, settings: Settings) -> Result<Router<S>, BuildError> {
        build::build(self, settings)
    }

    /// Everything that agents can see of the site, for a snapshot test or an export.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn manifest(&self) -> Result<Manifest, BuildError> {
        let listing = self.listing();
        BuildError::unless_empty(listing.problems())?;
        Manifest::from_json(&listing.manifest()).map_err(|error| BuildError::new(vec![error.to_string()]))
    }

    pub(crate) fn listing(&self) -> Listing {
        let routes = self.endpoints.iter().map(|endpoint| (endpoint.route.as_str(), endpoint.role));
        Listing::new(routes, self.loaders.iter().map(|loader| loader.tool).collect())
    }

    fn dry_run<T: ToolArguments<S>>(self, path: &str) -> Self {
        let tool = T::Tool::declaration();
        let role = Role { tool: Some(tool), dry_run: true, ..Role::default() };
        // Nothing can follow a wildcard. `build` reports that.
        if path.contains("{*") {
            return self;
        }
        self.add(
            &[path.trim_end_matches('/'), listing::DRY_RUN].concat(),
            role,
            on(method(tool), Served(DryRun::of::<T>())),
        )
    }

    #[track_caller]
    fn add(mut self, path: &str, role: Role, method_router: MethodRouter<S>) -> Self {
        self.endpoints.push(Endpoint {
            route: path.into(),
            role,
            router: Router::new().route(path, method_router),
        });
        self
    }

    fn map<S2>(self, change: impl Fn(Router<S>) -> Router<S2>) -> ToolRouter<S2> {
        let endpoints = self.endpoints.into_iter().map(|Endpoint { route, role, router }| Endpoint {
            route,
            role,
            router: change(router),
        });
        ToolRouter { endpoints: endpoints.collect(), loaders: self.loaders, foreign: change(self.foreign) }
    }
}

fn set<Set: ToolSet>() -> (TypeId, webmcp_core::server::Tree) {
    (TypeId::of::<Set>(), Set::TREE)
}

/// No trait tells such a handler from a function.
fn is_layered<H>() -> bool {
    std::any::type_name::<H>().starts_with("axum::handler::Layered<")
}

fn method(tool: &Declaration) -> MethodFilter {
    if tool.info.is_get() { MethodFilter::GET } else { MethodFilter::POST }
}

impl<S> From<Router<S>> for ToolRouter<S> {
    fn from(foreign: Router<S>) -> Self {
        Self { endpoints: Vec::new(), loaders: Vec::new(), foreign }
    }
}

impl<S: Clone + Send + Sync + 'static> Default for ToolRouter<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone> Clone for ToolRouter<S> {
    fn clone(&self) -> Self {
        Self {
            endpoints: self.endpoints.clone(),
            loaders: self.loaders.clone(),
            foreign: self.foreign.clone(),
        }
    }
}

impl<S> fmt::Debug for ToolRouter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routes: Vec<_> = self.endpoints.iter().map(|endpoint| &endpoint.route).collect();
        f.debug_struct("ToolRouter").field("routes", &routes).finish_non_exhaustive()
    }
}
