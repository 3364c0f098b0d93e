//! What a visitor's agent is told of the site's other pages. `docs/protocol.md` has the members.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use webmcp_core::Status;
use webmcp_core::server::to_inert;

use crate::request::Context;
use crate::router::ListedPage;

/// How many other pages a page mentions, so that its size does not grow with the site.
const MENTIONED: usize = 32;

/// The page element's members about pages.
#[derive(Serialize)]
pub(super) struct Surroundings {
    pages: Vec<Mention>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more_pages: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    browsing: Option<Browsing>,
}

#[derive(Serialize)]
struct Browsing {
    /// This route, if it is a page's.
    #[serde(skip_serializing_if = "Option::is_none")]
    here: Option<Mention>,
    /// The path of a page at which to [`look_up`] others.
    #[serde(skip_serializing_if = "Option::is_none")]
    ask: Option<String>,
}

#[derive(Serialize)]
struct Mention {
    route: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    tools: Vec<&'static str>,
}

impl Mention {
    /// Nothing if the visitor may not know of the page, or if an agent can do nothing with it.
    fn of(page: &ListedPage, context: &Context) -> Option<Self> {
        let visit = &context.visit;
        if visit.mention.as_ref().is_some_and(|may_know| !may_know(&page.route)) {
            return None;
        }
        let may_know = |tool: &&str| visit.mention_tools.as_ref().is_none_or(|may_know| may_know(tool));
        let mut tools = page.names(false);
        tools.retain(may_know);
        if tools.is_empty() && !context.site().settings.browsing {
            return None;
        }
        let url = context.urls.with_shared_parameters(&page.route, &context.endpoint.route);
        Some(Self { route: context.urls.route(&page.route), url, tools })
    }

    /// Its path, if no parameter is missing.
    fn path(&self) -> Option<&str> {
        Some(self.url.as_deref().unwrap_or(&self.route)).filter(|path| !path.contains('{'))
    }
}

pub(super) fn surroundings(context: &Context) -> Surroundings {
    let others = context.site().directory.pages().filter(|page| page.route != context.endpoint.route);
    let mut known = others.filter_map(|page| Mention::of(page, context));
    let pages: Vec<_> = known.by_ref().take(MENTIONED).collect();
    let browsing = context.site().settings.browsing.then(|| browsing(context, &pages));
    Surroundings { pages, more_pages: known.next().is_some(), browsing }
}

fn browsing(context: &Context, others: &[Mention]) -> Browsing {
    let own = context.site().directory.pages().find(|page| page.route == context.endpoint.route);
    // The visitor has passed this page's layers. Of other pages, the shortest path is the likeliest to be public.
    let ask = match own {
        Some(_) => Some(context.urls.path()),
        None => others.iter().filter_map(Mention::path).min_by_key(|path| path.len()).map(Into::into),
    };
    Browsing { here: own.and_then(|page| Mention::of(page, context)), ask }
}

/// Says whether a percent-encoded path is that of a page which the visitor may know.
pub(crate) fn look_up(context: &Context, encoded_path: &str) -> Response {
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    enum Finding {
        Found(Mention),
        Pages(Vec<Mention>),
    }

    let directory = &context.site().directory;
    let path = percent_decode_str(encoded_path).decode_utf8_lossy();
    let page = context.urls.within_router(&path).and_then(|path| directory.page_at(path));
    let finding = match page.and_then(|page| Mention::of(page, context)) {
        Some(found) => Finding::Found(found),
        None => Finding::Pages(directory.pages().filter_map(|page| Mention::of(page, context)).collect()),
    };
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (headers, axum::Extension(Status::Ok), to_inert(&finding)).into_response()
}
