use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use axum::body::Body;
use axum::http::Extensions;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::value::RawValue;
use webmcp_core::Locale;
use webmcp_core::server::{Loaded, ResolvedFields, Scope};

use super::edit::Reload;
use super::flash::{self, Flash};
use super::lookup::Lookups;
use super::{Approvals, Buffered, Received, Urls};
use crate::audit::Audit;
use crate::call::Caller;
use crate::once::Attempt;
use crate::outcome::RESULT_BYTES;
use crate::site::{AnyState, BoxedLoader, RouteInfo, Site};
use crate::{Call, Visit, headers};

/// One request, as its extractors, its forms and its responder see it.
pub(crate) struct Context {
    pub(crate) route_info: Arc<RouteInfo>,
    /// `None` unless the route is a tool's.
    pub(crate) call: Option<Call>,
    /// `None` unless the call is a write.
    pub(crate) attempt: Option<Arc<Attempt>>,
    /// Its `data` has moved into `scope`.
    pub(crate) visit: Visit,
    /// What tells this user from the browser's next one, if the application has named no visitor.
    pub(crate) credentials: Vec<String>,
    pub(crate) urls: Arc<Urls>,
    /// What forms are rendered from. It has the form that was sent, with its values and errors.
    pub(crate) scope: Scope,
    /// The outcome of the submission that redirected here.
    pub(crate) flash: Option<Flash>,
    /// The id of the Turbo frame that the response goes into.
    pub(crate) turbo_frame: Option<String>,
    /// Set by `Input` for the responder, because a handler that is given a rejection need not return it.
    pub(crate) received: OnceLock<Received>,
    /// Set by `Input`: the cookie in which the runtime wants the outcome.
    pub(crate) receipt: OnceLock<String>,
    /// Set by `Input`, if the write edits a record.
    reload: Mutex<Option<Box<Reload>>>,
    notes: Mutex<PageNotes>,
}

/// What the handler has told its `Page`.
#[derive(Default)]
pub(crate) struct PageNotes {
    pub(crate) has_script: bool,
    pub(crate) has_notice: bool,
    /// The loaders' rejections, by the tool's name.
    pub(crate) rejections: Vec<(&'static str, Refused)>,
    pub(crate) description: Option<String>,
    pub(crate) state: Option<Box<RawValue>>,
    pub(crate) untrusted: bool,
}

impl Context {
    pub(crate) fn new(route_info: Arc<RouteInfo>, parts: &mut Parts) -> Result<Self, Box<Response>> {
        let urls = Arc::new(Urls::new(&route_info, parts)?);
        let mut visit = parts.extensions.get::<Visit>().cloned().unwrap_or_default();
        let scope = Scope::new(urls.clone(), std::mem::take(&mut visit.data));
        let turbo_frame = headers::text(&parts.headers, "turbo-frame");
        let mut call = route_info.role.tool.and_then(|_| Call::of(&parts.extensions));
        // The layers were told who is asking. The page itself is the one that a browser would get.
        if route_info.is_in_process
            && let Some(call) = call.as_mut().filter(|call| !call.dry_run)
        {
            call.caller = Caller::Browser;
        }
        Ok(Self {
            call,
            attempt: parts.extensions.remove(),
            credentials: if scope.visit().visitor.is_none() {
                headers::credentials(&parts.headers)
            } else {
                Vec::new()
            },
            flash: flash::read(parts, &urls),
            turbo_frame: (!turbo_frame.is_empty()).then(|| turbo_frame.into()),
            received: OnceLock::new(),
            receipt: OnceLock::new(),
            reload: Mutex::default(),
            notes: Mutex::default(),
            route_info,
            visit,
            urls,
            scope,
        })
    }

    /// The context and the call of a request to a tool's route.
    pub(crate) fn of_call(extensions: &Extensions) -> Option<(Arc<Self>, Call)> {
        let context = extensions.get::<Arc<Self>>()?;
        Some((context.clone(), context.call?))
    }

    pub(crate) fn site(&self) -> &Site {
        &self.route_info.site
    }

    pub(crate) fn approvals(&self) -> Option<&dyn Approvals> {
        self.site().settings.extensions.get::<Arc<dyn Approvals>>().map(Arc::as_ref)
    }

    pub(crate) fn locale(&self) -> Option<&Locale> {
        self.scope.locale()
    }

    /// A digest of who is signed in.
    pub(crate) fn visitor(&self) -> Option<&str> {
        self.scope.visit().visitor.as_deref()
    }

    /// Whether the form that was sent is one that an MCP client has prepared.
    pub(crate) fn is_hand_over(&self) -> bool {
        self.scope.bound().is_some_and(|form| form.hand_over().is_some())
    }

    /// A request in the process belongs to another call, and adds nothing to its record.
    pub(crate) fn audit(&self) -> Option<&Audit> {
        self.visit.audit.as_deref().filter(|_| !self.route_info.is_in_process)
    }

    /// The path of the tool that is called.
    pub(crate) fn action(&self) -> Option<String> {
        self.urls.action(self.call?.tool, &[]).ok()
    }

    pub(super) fn set_reload(&self, reload: Reload) {
        *self.reload.lock().unwrap_or_else(PoisonError::into_inner) = Some(reload.into());
    }

    pub(super) fn take_reload(&self) -> Option<Box<Reload>> {
        self.reload.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub(crate) fn result_bytes(&self) -> usize {
        self.site().settings.result_bytes.unwrap_or(RESULT_BYTES)
    }

    pub(crate) fn notes(&self) -> MutexGuard<'_, PageNotes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a loader, unless it has already given its setup for this request.
    pub(crate) async fn load(
        &self,
        loader: &BoxedLoader,
        parts: &mut Parts,
        state: &AnyState,
    ) -> Result<ResolvedFields, Response> {
        if let Some(Loaded::Ready(fields)) = self.scope.loaded(loader.tool) {
            return Ok(fields);
        }
        let loading = async {
            let mut fields = loader.run(parts, state, ()).await?;
            if let Some(mut lookups) = Lookups::of(self, loader.tool, parts, state) {
                Box::pin(fields.look_up(&mut lookups)).await?;
            }
            Ok(fields)
        };
        let loaded = loading.await;
        self.scope
            .set_loaded(loader.tool, loaded.as_ref().cloned().map_or(Loaded::Unavailable, Loaded::Ready));
        loaded
    }
}

/// The response with which a loader refused the visitor, from [`Page::require`](crate::Page::require).
#[derive(Clone)]
#[must_use]
pub struct Refused(pub(crate) Buffered);

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (*self.0).map(Body::from)
    }
}

impl fmt::Debug for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Refused").field(&self.0.status()).finish()
    }
}
