//! What `build` works out once about a router, for its requests to share.

mod factory;
mod guards;
mod hooks;
mod listing;
mod route;
mod settings;

use std::any::TypeId;
use std::sync::Arc;

use foldhash::HashMap;
use webmcp_core::server::{Declaration, Tree};

pub(crate) use factory::{AnyFactory, Factory};
pub(crate) use guards::{Extractors, Guards, Probe, ThenLast, Verdict, guards};
pub(crate) use hooks::{AnyState, BoxedCheck, BoxedLoader, BoxedLookup, BoxedPreview, Hook, Hooks};
pub(crate) use listing::{DRY_RUN, Directory, ListedPage, ListedTool, Listing};
pub(crate) use route::{Route, encode_path};
pub use settings::Settings;

use crate::once::Records;

pub(crate) struct Site {
    pub(crate) settings: Settings,
    /// By name.
    pub(crate) tools: HashMap<&'static str, ServedTool>,
    /// The path of each page's bundle, by its set.
    pub(crate) bundles: HashMap<TypeId, String>,
    /// A bundle without tools. Each form names a bundle that has its own.
    pub(crate) bare_bundle: String,
    pub(crate) stylesheet: String,
    pub(crate) directory: Directory,
    pub(crate) routes: Vec<OwnRoute>,
    pub(crate) records: Arc<Records>,
}

pub(crate) struct ServedTool {
    pub(crate) route: Route,
    /// The path of a bundle that holds this tool.
    pub(crate) bundle: String,
    pub(crate) hooks: Hooks,
}

/// A route that can be requested in this process. Its router would hold the site, so the site keeps a factory.
pub(crate) struct OwnRoute {
    pub(crate) route: String,
    pub(crate) role: Role,
    pub(crate) factory: Box<dyn AnyFactory>,
}

impl Site {
    pub(crate) fn page_route(&self, route: &str) -> Option<&OwnRoute> {
        self.routes.iter().find(|own| own.role.page.is_some() && own.route == route)
    }

    pub(crate) fn dry_run_route(&self, tool: &Declaration) -> Option<&OwnRoute> {
        let mut dry_runs = self.routes.iter().filter(|own| own.role.dry_run && !own.role.hand_over);
        dry_runs.find(|own| own.role.tool.is_some_and(|own| own.is(tool)))
    }

    pub(crate) fn tool(&self, tool: &Declaration) -> Option<&ServedTool> {
        self.tools.get(tool.info.name)
    }

    pub(crate) fn loader(&self, tool: &Declaration) -> Option<&BoxedLoader> {
        self.tool(tool)?.hooks.loaders.first().filter(|loader| loader.tool.is(tool))
    }

    pub(crate) fn checks(&self, tool: &Declaration) -> &[BoxedCheck] {
        self.tool(tool).map_or(&[], |served| &served.hooks.checks)
    }

    pub(crate) fn preview(&self, tool: &Declaration) -> Option<&BoxedPreview> {
        self.tool(tool)?.hooks.previews.first()
    }

    pub(crate) fn bundle(&self, set: TypeId) -> &str {
        self.bundles.get(&set).unwrap_or(&self.bare_bundle)
    }
}

/// One route of a site.
pub(crate) struct RouteInfo {
    pub(crate) site: Arc<Site>,
    /// The pattern within the router that was built. For the fallback, it is the request's path there.
    pub(crate) route: String,
    pub(crate) role: Role,
    /// Its router was made for one request that the library sends itself.
    pub(crate) is_in_process: bool,
    /// That request is a probe: it only asks whether the caller would get through, and no handler runs.
    pub(crate) probe: Option<Probe>,
}

impl RouteInfo {
    pub(crate) fn new(site: &Arc<Site>, route: &str, role: Role) -> Self {
        Self { site: site.clone(), route: route.into(), role, is_in_process: false, probe: None }
    }
}

/// A route can be a page, a tool, both or neither.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub(crate) page: Option<(TypeId, Tree)>,
    pub(crate) tool: Option<&'static Declaration>,
    /// The handler's extractors, apart from the one that makes it a page or a tool.
    pub(crate) guards: Option<Guards>,
    pub(crate) dry_run: bool,
    /// It is the page on which a person finishes an MCP client's call. That is a dry run too.
    pub(crate) hand_over: bool,
    /// It is the page on which a person allows an OAuth client.
    pub(crate) consent: bool,
    /// The dry run is the tool's only route, because page script implements it.
    pub(crate) lacks_handler: bool,
    /// The type of the state that its handler is given.
    pub(crate) state: Option<TypeId>,
}
