use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{FromRequestParts, MatchedPath, OriginalUri, RawPathParams};
use axum::http::request::Parts;
use axum::http::uri::PathAndQuery;
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use webmcp_core::Errors;
use webmcp_core::server::{Loaded, Scope, Tailored, Tree, Urls, encode_path};

use super::submissions::Ticket;
use crate::loader::{AnyState, BoxedLoader};
use crate::site::{Place, Site};
use crate::{Call, Visit};

/// What the extractors, the handler and the code around it share about one request.
pub(crate) struct Exchange {
    pub(crate) place: Arc<Place>,
    pub(crate) scope: Scope,
    pub(crate) urls: Arc<crate::site::RequestUrls>,
    pub(crate) visit: Visit,
    pub(crate) call: Option<Call>,
    /// The outcome of the submission that redirected here.
    pub(super) flash: Option<String>,
    /// htmx sent the request in place of a navigation.
    pub(super) boosted: bool,
    target: Option<PathAndQuery>,
    matched: Option<MatchedPath>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) has_script: bool,
    pub(crate) description: Option<String>,
    pub(crate) state: Option<String>,
    pub(crate) untrusted: bool,
    pub(super) progress: Progress,
    pub(super) ticket: Option<Box<Ticket>>,
}

/// How far the input of a call got.
pub(super) enum Progress {
    Read(Read),
    /// The loader refused or the request was unreadable, and this stands in for the handler's response.
    Refused(Box<Response>),
    /// This is the answer to the first such submission.
    Repeated(Box<Response>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Read {
    /// An earlier extractor answered.
    Nothing,
    /// A person opened the route without submitting anything, or asked for a row more or less.
    Browsing,
    Form,
    Arguments,
}

impl Read {
    pub(super) fn is_submitted(self) -> bool {
        matches!(self, Self::Form | Self::Arguments)
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self::Read(Read::Nothing)
    }
}

impl Exchange {
    pub(super) fn open(place: Arc<Place>, parts: &mut Parts) -> Result<Arc<Self>, Box<Response>> {
        let matched = parts.extensions.get::<MatchedPath>().cloned();
        let pattern = matched.as_ref().map_or(place.route.as_str(), MatchedPath::as_str);
        let params = if pattern.contains('{') { params(parts)? } else { Vec::new() };
        let uri = parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |original| &original.0);
        let mut visit = parts.extensions.get::<Visit>().cloned().unwrap_or_default();
        let prefix = place.site.settings.prefix.clone() + &outer_prefix(uri.path(), pattern, &place.route);
        let urls = Arc::new(crate::site::RequestUrls { site: place.site.clone(), prefix, params });
        let mut scope = Scope::new(place.site.mounts.clone(), urls.clone());
        scope.hidden = std::mem::take(&mut visit.hidden);
        scope.locale = visit.locale.take();
        let (call, flash) =
            (place.role.tool.and_then(|_| Call::of(&parts.extensions)), super::flash::read(&parts.headers));
        let boosted = call.is_some_and(|call| call.htmx)
            && ["hx-boosted", "hx-history-restore-request"]
                .iter()
                .any(|name| parts.headers.contains_key(*name));
        let (target, notes) = (uri.path_and_query().cloned(), Mutex::default());
        Ok(Arc::new(Self { place, scope, urls, visit, call, flash, boosted, target, matched, notes }))
    }

    pub(crate) fn site(&self) -> &Site {
        &self.place.site
    }

    pub(crate) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The path in the visitor's address bar.
    pub(super) fn path(&self) -> Cow<'_, str> {
        let path = encode_path(self.target.as_ref().map_or("/", PathAndQuery::path));
        Cow::from(&self.site().settings.prefix) + path
    }

    pub(super) fn pattern(&self) -> &str {
        self.matched.as_ref().map_or(&self.place.route, MatchedPath::as_str)
    }

    pub(crate) fn errors(&self) -> Errors {
        self.scope.submitted().map(|submitted| submitted.errors().clone()).unwrap_or_default()
    }

    pub(crate) fn reject(&self, errors: Errors) {
        self.scope.reject(errors);
    }

    pub(crate) async fn load_for_page(
        &self,
        set: Tree,
        parts: &mut Parts,
        state: &AnyState,
    ) -> Result<(), Response> {
        if self.site().loaders.is_empty() {
            return Ok(());
        }
        let mut loaders = Vec::new();
        set.for_each(&mut |tool| loaders.extend(self.site().loader(tool)));
        for loader in loaders {
            let route = self.site().tools.get(loader.tool.info.name).map(|(route, _)| route);
            let has_params =
                route.is_some_and(|route| route.parameters().all(|name| self.urls.param(name).is_some()));
            if has_params
                && let Err(response) = self.load(loader, parts, state).await
                && response.status().is_server_error()
            {
                tracing::error!(
                    route = self.pattern(),
                    "the loader of `{}` failed for this page",
                    loader.tool.info.name
                );
                return Err(response);
            }
        }
        Ok(())
    }

    /// Runs a loader, unless it has already given its setup for this request.
    pub(super) async fn load(
        &self,
        loader: &BoxedLoader,
        parts: &mut Parts,
        state: &AnyState,
    ) -> Result<Arc<Tailored>, Response> {
        if let Some(Loaded::Ready(tailored)) = self.scope.loaded(loader.tool) {
            return Ok(tailored.clone());
        }
        let loaded = loader.load(parts, state).await.map(Arc::new);
        let record = loaded.as_ref().map_or(Loaded::Refused, |tailored| Loaded::Ready(tailored.clone()));
        self.scope.set_loaded(loader.tool, record);
        loaded
    }
}

fn params(parts: &mut Parts) -> Result<Vec<(String, String)>, Box<Response>> {
    // This extractor only reads an extension, so it never waits.
    let raw = RawPathParams::from_request_parts(parts, &()).now_or_never().transpose();
    let raw = raw.map_err(IntoResponse::into_response)?;
    Ok(raw.iter().flatten().map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

/// The part of the path that routers around this one have matched. It comes from the request's path
/// alone, never from a header.
fn outer_prefix<'a>(path: &'a str, matched: &str, own: &str) -> Cow<'a, str> {
    let segments = |pattern: &str| pattern.trim_end_matches('/').bytes().filter(|byte| *byte == b'/').count();
    if matched.len() == own.len() {
        return "".into();
    }
    let outer = segments(matched).saturating_sub(segments(own));
    encode_path(&path[..path.match_indices('/').nth(outer).map_or(path.len(), |(at, _)| at)])
}
