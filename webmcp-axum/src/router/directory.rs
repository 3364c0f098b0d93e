//! A site's pages, as agents are told of them.

use super::listing::{ListedPage, Listing};

pub(crate) struct Directory {
    pages: Vec<ListedPage>,
    /// Every route, with the index of its page if it is one. A page's pattern may also fit a plain route's path.
    routes: matchit::Router<Option<usize>>,
}

impl Directory {
    pub(super) fn new<'a>(listing: &Listing, all_routes: impl Iterator<Item = &'a str>) -> Self {
        let pages = listing.pages.clone();
        let mut routes = matchit::Router::new();
        // An insertion fails for a path that a page shares with a tool, and for one that axum refuses too.
        for (index, page) in pages.iter().enumerate() {
            _ = routes.insert(&page.route, Some(index));
        }
        for route in all_routes {
            _ = routes.insert(route, None);
        }
        Self { pages, routes }
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &ListedPage> {
        self.pages.iter()
    }

    /// The page that the router would show for a path within it.
    pub(crate) fn page_at(&self, path: &str) -> Option<&ListedPage> {
        let index = (*self.routes.at(path).ok()?.value)?;
        self.pages.get(index)
    }
}
