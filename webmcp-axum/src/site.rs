//! What `build` works out once about a router, for its requests to share.

use std::any::TypeId;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use webmcp_core::server::{Declaration, Mounts, Route, Tree, Urls};

use crate::Settings;
use crate::loader::BoxedLoader;
use crate::serve::Submissions;

pub(crate) struct Site {
    pub(crate) settings: Settings,
    pub(crate) mounts: Arc<Mounts>,
    /// Each tool's route and bundle, by its name.
    pub(crate) tools: HashMap<&'static str, (Route, String)>,
    pub(crate) loaders: HashMap<&'static str, BoxedLoader>,
    /// The path of each page's bundle, by its set.
    pub(crate) bundles: HashMap<TypeId, String>,
    /// A bundle without tools. Each form names a bundle that has its own.
    pub(crate) bare_bundle: String,
    pub(crate) stylesheet: String,
    /// The pages that have listed tools, each with their names as JSON.
    pub(crate) pages: Vec<(String, String)>,
    pub(crate) submissions: Submissions,
}

impl Site {
    pub(crate) fn loader(&self, tool: &Declaration) -> Option<&BoxedLoader> {
        self.loaders.get(tool.info.name).filter(|loader| loader.tool.is(tool))
    }

    pub(crate) fn bundle(&self, set: TypeId) -> &str {
        self.bundles.get(&set).unwrap_or(&self.bare_bundle)
    }
}

pub(crate) struct RequestUrls {
    pub(crate) site: Arc<Site>,
    pub(crate) prefix: String,
    pub(crate) params: Vec<(String, String)>,
}

impl RequestUrls {
    pub(crate) fn assets_prefix(&self) -> &str {
        if self.site.settings.assets.is_some() { &self.site.settings.prefix } else { &self.prefix }
    }
}

fn find<'a>(params: &'a [(String, String)], name: &str) -> Option<&'a str> {
    params.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
}

impl Urls for RequestUrls {
    fn param(&self, name: &str) -> Option<&str> {
        find(&self.params, name)
    }

    fn action(&self, tool: &Declaration, given: &[(String, String)]) -> Result<String, String> {
        let (route, _) = &self.site.tools[tool.info.name];
        route.fill(&self.prefix, |name| find(given, name).or_else(|| self.param(name)))
    }

    fn script(&self, tool: &Declaration) -> String {
        [self.assets_prefix(), &self.site.tools[tool.info.name].1].concat()
    }
}

/// One route of a site.
pub(crate) struct Place {
    pub(crate) site: Arc<Site>,
    /// The pattern within the router that was built.
    pub(crate) route: String,
    pub(crate) role: Role,
    /// As JSON, for a visitor who may know of them all.
    pub(crate) other_pages: OnceLock<String>,
}

/// A route can be a page, a tool, both or neither.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub(crate) page: Option<(TypeId, Tree)>,
    pub(crate) tool: Option<&'static Declaration>,
    pub(crate) dry_run: bool,
    /// The dry run is the tool's only route, because page script implements it.
    pub(crate) lacks_handler: bool,
    /// The handler is wrapped with `Handler::layer`, which the dry run would go around.
    pub(crate) has_own_layer: bool,
}
