//! Sends a call to its tool's route, in this process.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use futures_util::FutureExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tower::ServiceExt;
use webmcp_core::server::{BoundForm, Declaration, Loaded, fill, translate};
use webmcp_core::{Locale, Status};

use super::exchange::Exchange;
use super::file::File;
use super::question::Confirmation;
use super::sign_in::Challenge;
use crate::call::{Caller, ForListing};
use crate::once::Key;
use crate::outcome::Reason;
use crate::request::{Context, beneath, forwarded};
use crate::respond::{Source, guess};
use crate::site::{AnyState, DRY_RUN, RouteInfo};
use crate::{CallRecord, ConfirmedIn, Outcome, headers};

/// Each tool's route and dry run, by its name. A router holds no other route, so no path argument can reach one.
pub(super) type ToolRouters<S> = HashMap<&'static str, Router<S>>;

/// What an endpoint needs to send requests in this process.
pub(super) struct Routers {
    /// With their state, as a request from outside would meet them.
    tools: ToolRouters<()>,
    pub(super) endpoint: Arc<RouteInfo>,
    pub(super) state: Box<AnyState>,
}

/// By the pattern beneath which the site is nested.
#[derive(Clone, Default)]
pub(super) struct RouterCache(Arc<Mutex<HashMap<String, Arc<Routers>>>>);

impl RouterCache {
    pub(super) fn beneath<S>(
        &self,
        outer: &str,
        endpoint: &Arc<RouteInfo>,
        tools: &ToolRouters<S>,
        state: S,
    ) -> Arc<Routers>
    where
        S: Clone + Send + Sync + 'static,
    {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(routers) = cache.get(outer) {
            return routers.clone();
        }
        let ready = |router: &Router<S>| beneath(outer, router.clone()).with_state(state.clone());
        let tools = tools.iter().map(|(name, router)| (*name, ready(router))).collect();
        let routers = Arc::new(Routers { tools, endpoint: endpoint.clone(), state: Box::new(state) });
        cache.insert(outer.into(), routers.clone());
        routers
    }
}

/// A tool at one address, with the arguments for its fields.
pub(super) struct Target {
    pub(super) tool: &'static Declaration,
    /// As a browser would ask for it.
    pub(super) path: String,
    /// A JSON object.
    pub(super) arguments: String,
}

pub(super) enum Step {
    DryRun,
    /// A dry run that only asks whether the caller may use the tool.
    Listing,
    Run,
    /// Runs once for this submission id, whose record the key finds. It has a confirmation if a person was asked.
    RunOnce {
        id: String,
        key: Box<Key>,
        confirmation: Option<Confirmation>,
    },
}

impl Step {
    fn confirmed_in(&self, tool: &Declaration) -> Option<ConfirmedIn> {
        match self {
            Self::DryRun | Self::Listing => None,
            Self::RunOnce { confirmation: Some(Confirmation { card: Some(_), .. }), .. } => {
                Some(ConfirmedIn::Card)
            }
            Self::RunOnce { confirmation: Some(_), .. } => Some(ConfirmedIn::Question),
            Self::Run | Self::RunOnce { .. } => tool.info.confirms().then_some(ConfirmedIn::Client),
        }
    }
}

/// What came back from a tool's route.
pub(super) struct Dispatched {
    pub(super) outcome: Outcome,
    /// `None` if a layer answered.
    pub(super) context: Option<Arc<Context>>,
    /// A layer has said that the token has too little scope.
    pub(super) challenge: Option<Challenge>,
    pub(super) file: Option<File>,
}

impl Dispatched {
    pub(super) fn form(&self) -> Option<Arc<BoundForm>> {
        self.context.as_ref()?.scope.bound()
    }

    pub(super) fn visitor(&self) -> Option<&str> {
        self.context.as_ref()?.visitor()
    }

    pub(super) fn locale<'a>(&'a self, exchange: &'a Exchange) -> Option<&'a Locale> {
        self.context.as_ref().map_or(exchange.locale(), |context| context.locale())
    }

    pub(super) fn zone(&self) -> Option<&str> {
        self.context.as_ref()?.scope.zone()
    }

    pub(super) fn is_refused_by_loader(&self, tool: &'static Declaration) -> bool {
        matches!(
            self.context.as_ref().and_then(|context| context.scope.loaded(tool)),
            Some(Loaded::Unavailable)
        )
    }
}

impl Exchange {
    pub(super) async fn dispatch(&self, target: &Target, step: Step) -> Dispatched {
        self.was_dispatched.store(true, Ordering::Relaxed);
        let is_write = target.tool.info.is_write() && !matches!(step, Step::DryRun | Step::Listing);
        let unanswered = |status| Dispatched {
            outcome: guess(status, &HeaderMap::new(), Source::Layer { is_write }, self.locale()),
            context: None,
            challenge: None,
            file: None,
        };
        let router = self.routers.tools.get(target.tool.info.name).cloned().unwrap_or_default();
        let Some(request) = self.request(target, step) else {
            return unanswered(StatusCode::PAYLOAD_TOO_LARGE);
        };
        let Ok(Ok(response)) = AssertUnwindSafe(router.oneshot(request)).catch_unwind().await else {
            return unanswered(StatusCode::INTERNAL_SERVER_ERROR);
        };
        let (mut parts, body) = Response::into_parts(response);
        let Some(mut outcome) = parts.extensions.remove::<Outcome>() else { return unanswered(parts.status) };
        outcome.url = outcome.url.map(|url| self.mcp.origin.resolve(&target.path, &url));
        let challenge = Challenge::of_layer(parts.status, &parts.headers);
        let mut dispatched =
            Dispatched { outcome, context: parts.extensions.remove(), challenge, file: None };
        if dispatched.outcome.status == Status::Ok && headers::is_file(&parts.headers) {
            let uri = dispatched
                .outcome
                .url
                .clone()
                .unwrap_or_else(|| [self.mcp.origin.as_str(), &target.path].concat());
            dispatched.file = Some(File::read(uri, &parts.headers, body, self.mcp.result_bytes).await);
        }
        if parts.status == StatusCode::BAD_REQUEST && dispatched.outcome.is_guessed {
            self.point_to_path(&mut dispatched, target);
        }
        if is_write && dispatched.visitor().is_none() && self.drops_cookie(&parts.headers) {
            self.warn_of_lost_cookie(&mut dispatched, target);
        }
        dispatched
    }

    /// axum's `Path` answers 400 for a value that it cannot parse, and the model never sees that path.
    fn point_to_path(&self, dispatched: &mut Dispatched, target: &Target) {
        let names = self.path_arguments(target.tool).join(", ");
        if !names.is_empty() && dispatched.outcome.status == Status::Failed {
            let text = translate(
                dispatched.locale(self),
                "Not done. The server refused {path}. Check the spelling of: {names}.",
            );
            dispatched.outcome = Outcome::failed(fill(&text, &[("path", &target.path), ("names", &names)]))
                .because(Reason::Refused);
        }
    }

    /// Whether the application has set a cookie that the client does not send already.
    fn drops_cookie(&self, response: &HeaderMap) -> bool {
        let lines = response.get_all(header::SET_COOKIE).iter();
        let mut cookies = lines.filter_map(|line| line.as_bytes().split(|byte| *byte == b';').next());
        cookies.any(|cookie| {
            let is_removal = cookie.ends_with(b"=");
            !is_removal
                && !cookie.starts_with(b"webmcp_")
                && !headers::cookies(&self.parts.headers).any(|own| own == cookie)
        })
    }

    /// A guest's cookie may be all that leads to what the write has saved, as with a cart in a session.
    fn warn_of_lost_cookie(&self, dispatched: &mut Dispatched, target: &Target) {
        if dispatched.outcome.status == Status::Ok {
            tracing::warn!(
                tool = target.tool.info.name,
                "a guest's write sets a cookie, which MCP clients drop; name the visitor, or set none if `Call::is_mcp`"
            );
            let text = "The site has set a cookie, which this client cannot keep, so this may be lost. \
                        Ask the visitor to check on the site. It answered: {answer}";
            let text =
                fill(&translate(dispatched.locale(self), text), &[("answer", &dispatched.outcome.text)]);
            dispatched.outcome = Outcome::unknown(text);
        }
    }

    /// `None` if the arguments are too long for a URL.
    fn request(&self, Target { tool, path, arguments }: &Target, step: Step) -> Option<Request> {
        let mut uri = path.strip_prefix(&self.site.settings.prefix).unwrap_or(path).to_owned();
        if matches!(step, Step::DryRun | Step::Listing) {
            uri = [uri.trim_end_matches('/'), DRY_RUN].concat();
        } else if uri.is_empty() {
            uri.push('/');
        }
        if tool.info.is_get() {
            uri += "?_args=";
            uri.extend(utf8_percent_encode(arguments, NON_ALPHANUMERIC));
        }
        let mut request = forwarded(&self.parts, uri.try_into().ok()?);
        request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        request.extensions_mut().insert(Caller::Mcp);
        if let Step::Listing = step {
            request.extensions_mut().insert(ForListing);
        }
        if !tool.info.is_get() {
            *request.method_mut() = Method::POST;
            *request.body_mut() = arguments.clone().into();
            request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            request.headers_mut().insert(header::CONTENT_LENGTH, arguments.len().into());
        }
        if let Some(record) = self.begin_record(tool, path.clone()) {
            request.extensions_mut().insert(CallRecord { confirmed_in: step.confirmed_in(tool), ..record });
        }
        if let Step::RunOnce { id, key, confirmation } = step {
            request.extensions_mut().insert(*key);
            request.headers_mut().insert("idempotency-key", id.try_into().ok()?);
            if let Some(confirmation) = confirmation {
                request.headers_mut().insert("webmcp-confirmed", HeaderValue::from_static("1"));
                request.extensions_mut().insert(confirmation);
            }
        }
        Some(request)
    }
}
