//! The router, which remembers which of its routes are pages and tools.

mod arguments;
mod build;
mod middleware;
mod problems;

use std::any::TypeId;
use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::handler::Handler;
use axum::response::IntoResponse;
use axum::routing::{self, MethodFilter, MethodRouter, on};
use futures_util::FutureExt;
use tower::layer::layer_fn;
use tower::{Layer, Service, service_fn};
use webmcp_core::manifest::Manifest;
use webmcp_core::{Tool, ToolSet};

pub use arguments::{PageArguments, ToolArguments, ToolHandler};
pub use problems::BuildError;

use self::arguments::OfFunction;
use self::middleware::{Fallback, Served, serve_route};
use crate::request::DryRun;
use crate::site::{
    AnyState, BoxedCheck, BoxedLoader, BoxedLookup, BoxedPreview, DRY_RUN, Factory, Hooks, Listing, Role,
    RouteInfo, guards,
};
use crate::{Check, Input, Loader, Lookup, Preview, Settings};

/// An axum router that also knows its pages and tools.
///
/// [`build`](Self::build) checks them against each other and gives an ordinary [`Router`], to serve,
/// merge or nest. The methods that share a name with axum's work as they do there.
///
/// ```
/// use axum::extract::State;
/// use axum::routing::get;
/// use maud::{Markup, html};
/// use webmcp_axum::prelude::*;
///
/// /// Add a note.
/// #[webmcp_tool]
/// struct AddNote {
///     text: String,
/// }
///
/// #[derive(Clone)]
/// struct Db;
///
/// async fn notes(page: Page<AddNote>) -> Markup {
///     html! { (page.script()) (page.form::<AddNote>()) }
/// }
///
/// async fn add(State(db): State<Db>, input: Input<AddNote>) -> Reply<AddNote> {
///     Reply::new("Added the note.").redirect("/notes")
/// }
///
/// let app: axum::Router = ToolRouter::new()
///     .page("/notes", notes)
///     .tool("/notes", add)
///     .route("/health", get("ok"))
///     .build()?
///     .with_state(Db);
/// # Ok::<(), webmcp_axum::BuildError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ToolRouter<S = ()> {
    routes: Vec<PlannedRoute<S>>,
    hooks: Hooks,
    /// Fallbacks, services and axum routers, of which the library knows nothing.
    foreign: Router<S>,
}

/// A route's handler needs to know the whole site, so its router is only made by `build`.
#[derive(Clone)]
struct PlannedRoute<S> {
    route: String,
    role: Role,
    factory: Factory<S>,
}

impl<S: Clone + Send + Sync + 'static> ToolRouter<S> {
    /// A router without routes.
    pub fn new() -> Self {
        Self::from(Router::new())
    }

    /// Adds a GET route that offers the tools in its handler's first argument, a [`Page`](crate::Page).
    #[track_caller]
    pub fn page<H: Handler<T, S>, T: PageArguments<S>>(self, path: &str, handler: H) -> Self {
        let () = <T::Set as ToolSet>::VALID;
        let guards = Some(guards::<T::Rest, S>());
        self.handle(path, Role { page: Some(set::<T::Set>()), guards, ..Role::default() }, handler)
    }

    /// Adds the route of the tool in the handler's last argument, an [`Input`].
    ///
    /// It is GET for a `read_only` tool and POST for others. The dry run is at `{path}/_check`.
    #[track_caller]
    pub fn tool<H: ToolHandler<T, S>, T: ToolArguments<S> + OfFunction<H>>(
        self,
        path: &str,
        handler: H,
    ) -> Self {
        self.handle(path, role::<T, S>(), handler).dry_run::<T>(path, false)
    }

    /// Adds a GET route that is both a page and a `read_only` tool, such as a list with its search.
    #[track_caller]
    pub fn tool_page<H: ToolHandler<T, S>, T: PageArguments<S> + ToolArguments<S> + OfFunction<H>>(
        self,
        path: &str,
        handler: H,
    ) -> Self {
        let () = <T::Set as ToolSet>::VALID;
        let role = Role { page: Some(set::<T::Set>()), ..role::<T, S>() };
        self.handle(path, role, handler).dry_run::<T>(path, false)
    }

    /// Adds a `script` tool, which page script implements. The server only checks its arguments.
    pub fn script_tool<T: Tool>(self, path: &str) -> Self {
        self.dry_run::<((), Input<T>)>(path, true)
    }

    /// Gives a tool its [`Loader`].
    pub fn loader<L: Loader<Args, S>, Args: 'static>(mut self, loader: L) -> Self {
        self.hooks.loaders.push(BoxedLoader::of(loader));
        self
    }

    /// Gives a tool a [`Check`]. A tool can have several, which all run, in the order in which they were added.
    pub fn check<C: Check<Args, S>, Args: 'static>(mut self, check: C) -> Self {
        self.hooks.checks.push(BoxedCheck::over_input("check", check));
        self
    }

    /// Gives a tool a preview: a few lines that a person sees before they confirm, and as they type in a `live` form.
    ///
    /// The function is like a [`Check`], and runs after those in a dry run. The agent gets its lines too, so it must
    /// show only what the caller may see, and change nothing.
    ///
    /// ```
    /// use webmcp_axum::prelude::*;
    /// use webmcp_axum::{Candidate, Preview};
    ///
    /// /// Order loaves of bread.
    /// #[webmcp_tool(live)]
    /// struct OrderBread {
    ///     loaves: u8,
    /// }
    ///
    /// async fn total(order: Candidate<OrderBread>) -> Preview {
    ///     match order.get::<u8>("loaves") {
    ///         Some(loaves) => Preview::new().line("Total", format!("€{}", 4 * u32::from(loaves))),
    ///         None => Preview::new(),
    ///     }
    /// }
    /// # let _: ToolRouter = ToolRouter::new().preview(total);
    /// ```
    pub fn preview<P: Check<Args, S, Preview>, Args: 'static>(mut self, preview: P) -> Self {
        self.hooks.previews.push(BoxedPreview::over_input("preview", preview));
        self
    }

    /// Gives a `lookup` field its [`Lookup`], in each tool added so far that has such a field and no lookup for it.
    ///
    /// The field is named as in the form, without row numbers.
    pub fn lookup<L: Lookup<Args, S>, Args: 'static>(mut self, field: &str, lookup: L) -> Self {
        let (lookup, before) = (Arc::new(lookup), self.hooks.lookups.len());
        for tool in self.routes.iter().filter_map(|planned| planned.role.tool) {
            if tool.lookups().iter().any(|own| own == field) && self.hooks.lookup(tool, field).is_none() {
                self.hooks.lookups.push((field.into(), BoxedLookup::of(tool, lookup.clone())));
            }
        }
        if self.hooks.lookups.len() == before {
            self.hooks.stray_lookups.push(field.into());
        }
        self
    }

    /// Adds a plain route. Its handlers can take a [`Page`](crate::Page) to render forms, as in a fragment.
    #[track_caller]
    pub fn route(self, path: &str, method_router: MethodRouter<S>) -> Self {
        let methods = move |route_info: Arc<RouteInfo>| {
            method_router.clone().layer(layer_fn(move |mut route| {
                let route_info = route_info.clone();
                service_fn(move |request| serve_route(&mut route, route_info.clone(), request).never_error())
            }))
        };
        self.add(path, Role::default(), Box::new(methods))
    }

    /// Adds another router's routes beneath a prefix, which may have parameters. Takes an axum [`Router`] too.
    #[track_caller]
    pub fn nest(mut self, path: &str, router: impl Into<Self>) -> Self {
        let ToolRouter { routes, hooks, foreign } = router.into();
        for PlannedRoute { route, role, factory } in
            routes.into_iter().filter(|planned| !planned.role.consent)
        {
            let route =
                if route == "/" { path.into() } else { [path.trim_end_matches('/'), &route].concat() };
            let factory = factory.map(nesting(path), nesting(path));
            self.routes.push(PlannedRoute { route, role, factory });
        }
        self.hooks.extend(hooks);
        Self { foreign: self.foreign.nest(path, foreign), ..self }
    }

    /// Adds another router's routes. Takes an axum [`Router`] too.
    #[track_caller]
    pub fn merge(mut self, router: impl Into<Self>) -> Self {
        let ToolRouter { routes, hooks, foreign } = router.into();
        self.routes.extend(routes.into_iter().filter(|planned| !planned.role.consent));
        self.hooks.extend(hooks);
        Self { foreign: self.foreign.merge(foreign), ..self }
    }

    /// Handles requests that match no route. The handler can take a [`Page`](crate::Page).
    pub fn fallback<H: Handler<T, S>, T: 'static>(self, handler: H) -> Self {
        Self { foreign: self.foreign.fallback(Fallback(handler)), ..self }
    }

    /// Wraps the routes added so far, with their dry runs, and the fallback.
    pub fn layer<L>(self, layer: L) -> Self
    where
        L: Layer<routing::Route> + Clone + Send + Sync + 'static,
        L::Service: Service<Request> + Clone + Send + Sync + 'static,
        <L::Service as Service<Request>>::Response: IntoResponse + 'static,
        <L::Service as Service<Request>>::Error: Into<Infallible> + 'static,
        <L::Service as Service<Request>>::Future: Send + 'static,
    {
        let copy = layer.clone();
        self.map(move |router| router.layer(layer.clone()), move |router| router.layer(copy.clone()))
    }

    /// Wraps the routes added so far, with their dry runs, but not the fallback.
    pub fn route_layer<L>(self, layer: L) -> Self
    where
        L: Layer<routing::Route> + Clone + Send + Sync + 'static,
        L::Service: Service<Request> + Clone + Send + Sync + 'static,
        <L::Service as Service<Request>>::Response: IntoResponse + 'static,
        <L::Service as Service<Request>>::Error: Into<Infallible> + 'static,
        <L::Service as Service<Request>>::Future: Send + 'static,
    {
        let copy = layer.clone();
        self.map(
            move |router| if router.has_routes() { router.route_layer(layer.clone()) } else { router },
            move |router| router.route_layer(copy.clone()),
        )
    }

    /// Gives the routes, loaders, checks, previews and lookups added so far their state.
    pub fn with_state<S2: Clone + Send + Sync + 'static>(mut self, state: S) -> ToolRouter<S2> {
        self.hooks.set_state(&(Arc::new(state.clone()) as Arc<AnyState>));
        let routes = self.routes.into_iter().map(|PlannedRoute { route, role, factory }| PlannedRoute {
            route,
            role,
            factory: factory.with_state(state.clone()),
        });
        ToolRouter { routes: routes.collect(), hooks: self.hooks, foreign: self.foreign.with_state(state) }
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
        self.manifest_with(&Settings::new())
    }

    /// Like [`manifest`](Self::manifest), with the MCP endpoint that the settings have.
    pub fn manifest_with(&self, settings: &Settings) -> Result<Manifest, BuildError> {
        build::manifest(&self.listing(), settings)
    }

    pub(crate) fn listing(&self) -> Listing {
        let routes = self
            .routes
            .iter()
            .filter(|planned| !planned.role.consent)
            .map(|planned| (planned.route.as_str(), planned.role));
        Listing::new(routes, self.hooks.clone())
    }

    fn dry_run<T: ToolArguments<S>>(self, path: &str, lacks_handler: bool) -> Self {
        // Nothing can follow a wildcard. `build` reports that.
        if path.contains("{*") {
            return self;
        }
        let role = Role { dry_run: true, lacks_handler, ..role::<T, S>() };
        let path = path.trim_end_matches('/');
        let router = self.handle(&[path, DRY_RUN].concat(), role, DryRun::after::<T::Others>());
        #[cfg(feature = "mcp")]
        if !lacks_handler && T::Tool::declaration().info.confirms() {
            return router.hand_over(path, Role { hand_over: true, ..role }, DryRun::after::<T::Others>());
        }
        router
    }

    /// It is added with the tool so that the same layers wrap it. `build` drops it unless the tool is an endpoint's.
    #[cfg(feature = "mcp")]
    fn hand_over(self, path: &str, role: Role, dry_run: DryRun<S>) -> Self {
        use crate::mcp::hand_over::{HandOverPage, PAGE};

        let (page, methods) = (HandOverPage(dry_run), MethodFilter::GET.or(MethodFilter::POST));
        self.add(
            &[path, PAGE].concat(),
            role,
            Box::new(move |route_info| on(methods, Served(page.clone(), route_info))),
        )
    }

    #[track_caller]
    fn handle<H: Handler<T, S>, T: 'static>(self, path: &str, role: Role, handler: H) -> Self {
        let is_get = role.tool.is_none_or(|tool| tool.info.is_get());
        let method = if is_get { MethodFilter::GET } else { MethodFilter::POST };
        self.add(path, role, Box::new(move |route_info| on(method, Served(handler.clone(), route_info))))
    }

    #[track_caller]
    fn add(
        mut self,
        path: &str,
        role: Role,
        methods: Box<dyn Fn(Arc<RouteInfo>) -> MethodRouter<S> + Send + Sync>,
    ) -> Self {
        // If axum is going to panic at the path, it should be at the caller's line.
        _ = Router::<S>::new().route(path, MethodRouter::new());
        let route = path.to_owned();
        let make = Arc::new(move |route_info| Router::new().route(&route, methods(route_info)));
        self.routes.push(PlannedRoute {
            route: path.into(),
            role: Role { state: Some(TypeId::of::<S>()), ..role },
            factory: Factory::NeedsState(make),
        });
        self
    }

    fn map(
        self,
        change: impl Fn(Router<S>) -> Router<S> + Clone + Send + Sync + 'static,
        change_with_state: impl Fn(Router) -> Router + Clone + Send + Sync + 'static,
    ) -> Self {
        let routes = self.routes.into_iter().map(|planned| {
            let (change, change_with_state) = (change.clone(), change_with_state.clone());
            let factory = planned
                .factory
                .map(move |router, _| change(router), move |router, _| change_with_state(router));
            PlannedRoute { factory, ..planned }
        });
        Self { routes: routes.collect(), hooks: self.hooks, foreign: change(self.foreign) }
    }
}

fn nesting<S: Clone + Send + Sync + 'static>(
    path: &str,
) -> impl Fn(Router<S>, &RouteInfo) -> Router<S> + use<S> {
    let path = path.to_owned();
    move |router, _| Router::new().nest(&path, router)
}

fn set<Set: ToolSet>() -> (TypeId, webmcp_core::server::Tree) {
    (TypeId::of::<Set>(), Set::TREE)
}

fn role<T: ToolArguments<S>, S: Send + Sync + 'static>() -> Role {
    Role { tool: Some(T::Tool::declaration()), guards: Some(guards::<T::Others, S>()), ..Role::default() }
}

impl<S: Clone + Send + Sync + 'static> From<Router<S>> for ToolRouter<S> {
    fn from(foreign: Router<S>) -> Self {
        Self { routes: consent_route().into_iter().collect(), hooks: Hooks::default(), foreign }
    }
}

impl<S: Clone + Send + Sync + 'static> Default for ToolRouter<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for ToolRouter<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routes: Vec<_> = self.routes.iter().map(|planned| &planned.route).collect();
        f.debug_struct("ToolRouter").field("routes", &routes).finish_non_exhaustive()
    }
}

/// The OAuth consent page has to be inside the application's layers, but its path is known only to `build`. So each
/// router starts with this route, and `build` gives the outermost router's its path or drops it.
fn consent_route<S: Clone + Send + Sync + 'static>() -> Option<PlannedRoute<S>> {
    cfg_select! {
        feature = "oauth" => {
            let make = |route_info: Arc<RouteInfo>| {
                let page = Served(crate::mcp::oauth::consent_page, route_info.clone());
                Router::new().route(&route_info.route, on(MethodFilter::GET.or(MethodFilter::POST), page))
            };
            let role = Role { consent: true, ..Role::default() };
            Some(PlannedRoute { route: String::new(), role, factory: Factory::NeedsState(Arc::new(make)) })
        }
        _ => { None }
    }
}
