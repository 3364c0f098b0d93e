//! A router's pages and tools, without their handlers.

use std::any::TypeId;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::server::{Declaration, hash, to_html_safe_json};

use super::{Hooks, Role};

pub(crate) const DRY_RUN: &str = "/_check";

pub(crate) struct Listing {
    pub(crate) pages: Vec<ListedPage>,
    pub(crate) tools: Vec<ListedTool>,
    pub(crate) hooks: Hooks,
}

#[derive(Clone)]
pub(crate) struct ListedPage {
    pub(crate) route: String,
    pub(crate) set: TypeId,
    pub(crate) tools: Vec<&'static Declaration>,
    /// The tool that its handler also serves.
    pub(crate) own_tool: Option<&'static Declaration>,
    pub(crate) state: Option<TypeId>,
}

impl ListedPage {
    pub(crate) fn names(&self, with_unlisted: bool) -> Vec<&'static str> {
        self.tools
            .iter()
            .filter(|tool| with_unlisted || !tool.info.unlisted)
            .map(|tool| tool.info.name)
            .collect()
    }
}

pub(crate) struct ListedTool {
    pub(crate) route: String,
    pub(crate) tool: &'static Declaration,
    pub(crate) has_handler: bool,
    pub(crate) state: Option<TypeId>,
}

impl Listing {
    pub(crate) fn new<'a>(routes: impl Iterator<Item = (&'a str, Role)>, hooks: Hooks) -> Self {
        let mut listing = Self { pages: Vec::new(), tools: Vec::new(), hooks };
        for (route, role) in routes {
            if let Some((set, tree)) = role.page {
                listing.pages.push(ListedPage {
                    route: route.into(),
                    set,
                    tools: tree.tools(),
                    own_tool: role.tool,
                    state: role.state,
                });
            }
            if let Some(tool) = role.tool.filter(|_| !role.dry_run || role.lacks_handler) {
                let route = if role.dry_run { route.strip_suffix(DRY_RUN).unwrap_or(route) } else { route };
                listing.tools.push(ListedTool {
                    route: if route.is_empty() { "/" } else { route }.into(),
                    tool,
                    has_handler: !role.lacks_handler,
                    state: role.state,
                });
            }
        }
        listing
    }

    /// The tools in this program that have no route here, by name.
    pub(crate) fn unmounted(&self) -> Vec<&'static Declaration> {
        let is_mounted = |tool: &Declaration| self.tools.iter().any(|listed| listed.tool.is(tool));
        let is_ours = |tool: &Declaration| tool.info.source.starts_with("webmcp_axum::");
        let mut tools: Vec<_> =
            Declaration::all().filter(|tool| !is_mounted(tool) && !is_ours(tool)).collect();
        tools.sort_unstable_by_key(|tool| (tool.info.name, tool.info.source));
        tools
    }

    /// The whole site, in the format that `Manifest` reads.
    pub(crate) fn manifest(&self, mcp: Option<&RawValue>) -> String {
        self.json(true, mcp)
    }

    /// The same without unlisted tools and the pages that have no others.
    pub(crate) fn public_manifest(&self) -> String {
        self.json(false, None)
    }

    fn json(&self, with_unlisted: bool, mcp: Option<&RawValue>) -> String {
        #[derive(Serialize)]
        struct Manifest<'a, Tool> {
            format: u8,
            pages: Vec<Page<'a>>,
            tools: Vec<Tool>,
            #[serde(skip_serializing_if = "Option::is_none")]
            mcp: Option<&'a RawValue>,
        }

        #[derive(Serialize)]
        struct Page<'a> {
            route: &'a str,
            tools: Vec<&'static str>,
        }

        let pages =
            self.pages.iter().map(|page| Page { route: &page.route, tools: page.names(with_unlisted) });
        let pages: Vec<_> = pages.filter(|page| with_unlisted || !page.tools.is_empty()).collect();
        let on_pages: HashSet<_> = pages.iter().flat_map(|page| &page.tools).collect();
        let tools =
            self.tools.iter().filter(|listed| with_unlisted || on_pages.contains(&listed.tool.info.name));
        let entry = if with_unlisted { Declaration::manifest_entry } else { Declaration::public_entry };
        let tools = tools.map(|listed| entry(listed.tool, &listed.route)).collect();
        to_html_safe_json(&Manifest { format: 1, pages, tools, mcp })
    }
}

/// A site's pages, as agents are told of them.
pub(crate) struct Directory {
    pages: Vec<ListedPage>,
    /// Every route's pattern, with the index of its page if it is one. A page's pattern may also fit a plain
    /// route's path.
    routes: matchit::Router<(String, Option<usize>)>,
    /// The route that lists the pages for a visitor, if there are any.
    pub(crate) own_route: Option<String>,
}

impl Directory {
    pub(crate) fn new<'a>(listing: &Listing, all_routes: impl Iterator<Item = &'a str>) -> Self {
        let pages = listing.pages.clone();
        let mut routes = matchit::Router::new();
        // An insertion fails for a path that a page shares with a tool, and for one that axum refuses too.
        for (index, page) in pages.iter().enumerate() {
            _ = routes.insert(&page.route, (page.route.clone(), Some(index)));
        }
        for route in all_routes {
            _ = routes.insert(route, (route.into(), None));
        }
        // Routers that are merged share no page. Naming it after just one lets it outlast most deploys.
        let shortest = pages.iter().map(|page| &page.route).min_by_key(|route| (route.len(), *route));
        let own_route = shortest.map(|route| format!("/_webmcp/pages-{}", &hash(route.as_bytes())[..6]));
        Self { pages, routes, own_route }
    }

    /// The pattern of the route that would serve a path within the router.
    pub(crate) fn route_at(&self, path: &str) -> Option<&str> {
        Some(&self.routes.at(path).ok()?.value.0)
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &ListedPage> {
        self.pages.iter()
    }

    /// The page that the router would show for a path within it.
    pub(crate) fn page_at(&self, path: &str) -> Option<&ListedPage> {
        let index = self.routes.at(path).ok()?.value.1?;
        self.pages.get(index)
    }
}
