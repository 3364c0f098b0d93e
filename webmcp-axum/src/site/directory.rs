//! A site's pages, as agents are told of them.

use webmcp_core::server::hash;

use super::listing::{ListedPage, Listing};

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
