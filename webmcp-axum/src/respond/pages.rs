//! What a visitor's agent is told of the site's other pages. `docs/protocol.md` has the request and its answer.
//!
//! The route is outside the router's layers, so that each page and tool is asked behind just its own.

use std::collections::{BTreeMap, HashSet};
use std::ops::Not;
use std::pin::pin;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use webmcp_core::server::{Declaration, to_html_safe_json};

use crate::Visit;
use crate::request::{Context, PLACEHOLDER, probe_page, probe_tool};
use crate::site::{AnyState, ListedPage, Probe, Route, encode_path};

/// How many other pages the context mentions, so that its size does not grow with the site.
const MENTIONED: usize = 32;

/// How many pages or tools are asked at a time.
const AT_ONCE: usize = 8;

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Found {
        found: Mention,
    },
    Pages {
        pages: Vec<Mention>,
        #[serde(skip_serializing_if = "Not::not")]
        more_pages: bool,
    },
}

#[derive(Serialize)]
struct Mention {
    route: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    tools: Vec<&'static str>,
}

/// A page that has admitted the visitor, with the tools that are still to be asked.
struct Admitted<'a> {
    page: &'a ListedPage,
    context: Arc<Context>,
    /// Each with its path.
    tools: Vec<(&'static Declaration, String, Probe)>,
}

/// One request for the list.
struct Survey<'a> {
    context: &'a Context,
    parts: &'a Parts,
    state: &'a AnyState,
    /// The pattern and the path of the route that the visitor is on, within the router.
    from: Option<(&'a str, &'a str)>,
    /// What that route's layers said, if it is a page's.
    visit: Option<Visit>,
}

pub(crate) async fn list_pages<S: Send + Sync + 'static>(
    State(state): State<S>,
    request: Request,
) -> Response {
    let (parts, _) = request.into_parts();
    let Some(context) = parts.extensions.get::<Arc<Context>>() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let parameter = |name: &str| {
        let value =
            parts.uri.query()?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(percent_decode_str(value).decode_utf8_lossy())
    };
    let from = parameter("from").unwrap_or_default();
    let survey = Survey::new(context, &parts, &state, &from).await;
    let answer = match parameter("open").filter(|_| context.site().settings.browsing) {
        Some(url) => survey.look_up(&url).await,
        None => Ok(survey.list(survey.from.map(|(route, _)| route), MENTIONED).await),
    };
    let json =
        answer.map(|answer| ([(header::CONTENT_TYPE, "application/json")], to_html_safe_json(&answer)));
    ([(header::CACHE_CONTROL, "no-store")], json).into_response()
}

impl<'a> Survey<'a> {
    async fn new(context: &'a Context, parts: &'a Parts, state: &'a AnyState, from: &'a str) -> Self {
        let (directory, path) = (&context.site().directory, context.urls.within_router(from));
        let mut visit = None;
        if let Some(page) = path.and_then(|path| directory.page_at(path)) {
            let own = probe_page(context, parts, state, page, from, Probe { has_placeholder: false }).await;
            visit = own.ok().map(|own| own.visit.clone());
        }
        let from = path.and_then(|path| Some((directory.route_at(path)?, path)));
        Self { context, parts, state, from, visit }
    }

    /// The page at an address, or else all that the visitor may know.
    async fn look_up(&self, url: &str) -> Result<Answer, StatusCode> {
        let path = self.context.urls.within_router(url.split('?').next().unwrap_or(url));
        if let Some(page) = path.and_then(|path| self.context.site().directory.page_at(path)) {
            match self.ask(page, url.into(), Probe { has_placeholder: false }).await {
                Err(status) if is_temporary(status) => return Err(status),
                Err(_) => {}
                Ok(admitted) => {
                    if let Some(found) = self.mentions(vec![admitted]).await.0.pop() {
                        return Ok(Answer::Found { found });
                    }
                }
            }
        }
        Ok(self.list(None, usize::MAX).await)
    }

    async fn list(&self, except: Option<&str>, most: usize) -> Answer {
        let mut asking = Vec::new();
        for page in self.context.site().directory.pages().filter(|page| Some(&*page.route) != except) {
            let pattern = self.with_shared_parameters(&page.route).unwrap_or_else(|| page.route.clone());
            let route = Route::new(&pattern);
            let Ok(path) = route.fill("", |_| Some(PLACEHOLDER)) else { continue };
            let has_placeholder = route.parameters().next().is_some();
            asking.push(self.ask(page, self.context.urls.route(&path), Probe { has_placeholder }));
        }
        let (mut admitted, mut more_pages) = (Vec::new(), false);
        let mut answers = pin!(stream::iter(asking).buffered(AT_ONCE));
        while let Some(answer) = answers.next().await {
            match answer {
                Ok(_) if admitted.len() == most => {
                    more_pages = true;
                    break;
                }
                Ok(page) => admitted.push(page),
                Err(status) => more_pages |= is_temporary(status),
            }
        }
        let (pages, is_incomplete) = self.mentions(admitted).await;
        Answer::Pages { pages, more_pages: more_pages || is_incomplete }
    }

    /// Fails if the visitor may not know of the page, or if an agent can do nothing with it.
    async fn ask(
        &self,
        page: &'a ListedPage,
        url: String,
        asking: Probe,
    ) -> Result<Admitted<'a>, StatusCode> {
        let is_browsing = self.context.site().settings.browsing;
        let listed = || page.tools.iter().filter(|tool| !tool.info.unlisted);
        if !is_browsing && listed().next().is_none() {
            return Err(StatusCode::NOT_FOUND);
        }
        let context = probe_page(self.context, self.parts, self.state, page, &url, asking).await?;
        let visits = || self.visit.iter().chain([&context.visit]);
        let tools: Vec<_> = listed()
            .filter(|tool| visits().all(|visit| visit.may_mention_tool(tool.info.name)))
            .filter_map(|tool| address_of(tool, &context, asking))
            .collect();
        if !visits().all(|visit| visit.may_mention(&page.route)) || !is_browsing && tools.is_empty() {
            return Err(StatusCode::NOT_FOUND);
        }
        Ok(Admitted { page, context, tools })
    }

    /// Asks the pages' tools, each once at each path. Also says whether one of them could not answer.
    async fn mentions(&self, admitted: Vec<Admitted<'a>>) -> (Vec<Mention>, bool) {
        let mut asking = BTreeMap::new();
        for Admitted { context: page, tools, .. } in &admitted {
            for (tool, path, how) in tools {
                let probe = || probe_tool(self.context, self.parts, self.state, page, tool, path, *how);
                asking.entry((tool.info.name, path)).or_insert_with(probe);
            }
        }
        let (keys, probes): (Vec<_>, Vec<_>) = asking.into_iter().unzip();
        let verdicts: Vec<_> = stream::iter(probes).buffered(AT_ONCE).collect().await;
        let is_incomplete = verdicts.iter().any(|verdict| verdict.is_err_and(is_temporary));
        let open: HashSet<_> = keys
            .into_iter()
            .zip(verdicts)
            .filter_map(|(key, verdict)| verdict.is_ok().then_some(key))
            .collect();

        let urls = &self.context.urls;
        let mentions = admitted.iter().map(|Admitted { page, tools, .. }| {
            let keys = tools.iter().map(|(tool, path, _)| (tool.info.name, path));
            Mention {
                route: urls.route(&page.route),
                url: self.with_shared_parameters(&page.route).map(|pattern| urls.route(&pattern)),
                tools: keys.filter(|key| open.contains(key)).map(|(name, _)| name).collect(),
            }
        });
        let is_of_use =
            |mention: &Mention| self.context.site().settings.browsing || !mention.tools.is_empty();
        (mentions.filter(is_of_use).collect(), is_incomplete)
    }

    /// A pattern with values for the parameters in the part that it shares with the visitor's route, if there
    /// are any. The `{id}` of `/people/{id}` is not that of `/tickets/{id}`.
    fn with_shared_parameters(&self, pattern: &str) -> Option<String> {
        let (own_pattern, path) = self.from?;
        let shared =
            pattern.split('/').zip(own_pattern.split('/')).take_while(|(other, own)| other == own).count();
        if !pattern.split('/').take(shared).any(|segment| segment.contains('{')) {
            return None;
        }
        let path = encode_path(path);
        // A wildcard's value has several segments.
        let known = if pattern == own_pattern { usize::MAX } else { shared };
        Some(path.split('/').take(known).chain(pattern.split('/').skip(shared)).collect::<Vec<_>>().join("/"))
    }
}

/// Where the page's form for a tool would be sent.
fn address_of(
    tool: &'static Declaration,
    page: &Context,
    asking: Probe,
) -> Option<(&'static Declaration, String, Probe)> {
    let missing = page.site().tool(tool)?.route.parameters().filter(|name| page.urls.param(name).is_none());
    let given: Vec<_> = missing.map(|name| (name.into(), PLACEHOLDER.into())).collect();
    let has_placeholder = asking.has_placeholder || !given.is_empty();
    Some((tool, page.urls.action(tool, &given).ok()?, Probe { has_placeholder }))
}

/// Whether a rejection says nothing about the visitor's rights.
fn is_temporary(status: StatusCode) -> bool {
    matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
}
