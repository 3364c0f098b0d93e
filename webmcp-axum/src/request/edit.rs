//! What a request to a tool with stored values needs beyond the core's comparison: who may see those values,
//! and the cookie by which a form that stays on its page knows of its own save.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use percent_encoding::percent_decode;
use webmcp_core::Status;
use webmcp_core::server::{BoundForm, Shown, Submission};

use super::Context;
use super::in_process::{pages_of, request_page};
use crate::call::Caller;
use crate::site::{AnyState, BoxedLoader};
use crate::{Call, Outcome, headers};

/// Each tab that has saved a record has one.
const COOKIE: &str = "webmcp_saved_";

/// Proxies refuse a request whose headers pass 8 KB.
const ALL_COOKIES_BYTES: usize = 4096;

/// Takes the stored values that the caller may not see out of a submission, before anything can show it.
///
/// A form proves what it has shown by its digests. Without those, or if they are out of date, the
/// application's own page decides.
pub(super) async fn conceal(
    context: &Context,
    call: Call,
    parts: &Parts,
    state: &AnyState,
    form: &mut BoundForm,
) {
    let reaches_handler = !call.dry_run && !form.must_come_back();
    let shows_values = match call.caller {
        _ if context.route_info.is_in_process => false,
        Caller::Json => form.lists_rows(),
        Caller::Mcp => call.dry_run || form.lists_rows(),
        // What a read shows is up to its handler.
        _ if call.tool.info.is_get() => !reaches_handler,
        _ => true,
    };
    let (is_unproven, page) = match form.posted_from() {
        Some(from) => (from.is_outdated, from.page),
        None if shows_values => (!reaches_handler, None),
        None => return,
    };
    let mut shown = Vec::new();
    // A live check asks only for the errors.
    if shows_values && is_unproven && !call.is_background {
        shown = ask_pages(context, call, parts, state, page).await;
    }
    form.conceal(&shown);
}

/// Whether the caller may see what the application works out from a submission, which may hold stored values.
pub(super) async fn may_see_record(
    context: &Context,
    call: Call,
    parts: &Parts,
    state: &AnyState,
    form: &BoundForm,
) -> bool {
    let page = form.posted_from().and_then(|from| from.page);
    !form.may_hold_secrets() || !ask_pages(context, call, parts, state, page).await.is_empty()
}

/// The tool's forms for this record, on the first page that shows any to the caller.
async fn ask_pages(
    context: &Context,
    call: Call,
    parts: &Parts,
    state: &AnyState,
    named: Option<&str>,
) -> Vec<Shown> {
    let Some(action) = context.action() else { return Vec::new() };
    let others = pages_of(context, call.tool);
    for url in named.into_iter().chain(others.iter().map(String::as_str).filter(|url| Some(*url) != named)) {
        let page = request_page(context, parts, state, url).await;
        let forms = page.map(|page| page.scope.take_shown(call.tool, &action)).unwrap_or_default();
        if !forms.is_empty() {
            return forms;
        }
    }
    Vec::new()
}

/// Tells a submission what its form has saved before.
pub(super) fn recall(headers: &HeaderMap, submission: &mut Submission) {
    submission.recall(
        headers::cookies_from(headers, COOKIE).map(|(_, value)| percent_decode(value.as_bytes()).collect()),
    );
}

/// All that it takes to run a tool's loader again after its handler.
pub(crate) struct Reload {
    loader: BoxedLoader,
    /// Without the context, which holds this.
    parts: Parts,
}

impl Reload {
    pub(super) fn new(loader: &BoxedLoader, mut parts: Parts, state: &AnyState) -> Self {
        parts.extensions.remove::<Arc<Context>>();
        Self { loader: loader.with_state(state), parts }
    }
}

/// After a save, gives the cookie to a form that may be sent again.
pub(crate) async fn remember(context: &Arc<Context>, call: Call, outcome: &Outcome, headers: &mut HeaderMap) {
    let Some(mut reload) = context.take_reload().filter(|_| outcome.status == Status::Ok) else { return };
    let Reload { loader, parts } = &mut *reload;
    let is_fetched = match call.caller {
        Caller::Browser => !headers::text(&parts.headers, header::ACCEPT).starts_with("text/html"),
        Caller::Turbo => context.turbo_frame.is_some() || outcome.url.is_none(),
        Caller::Htmx(_) | Caller::Runtime(_) => outcome.has_fragment() || outcome.url.is_none(),
        Caller::Json | Caller::Mcp => true,
    };
    if !is_fetched && outcome.url.is_some() {
        return;
    }
    parts.extensions.insert(context.clone());
    let reloaded = loader.run(parts, &(), ()).await.ok();
    let Some((form, path)) = context.scope.bound().zip(context.action()) else { return };
    let Some((name, saved)) = form.saved(reloaded.as_ref(), is_fetched) else { return };
    // If it is too large, the form's next save of those fields comes back once to be checked.
    let Some(value) = headers::encode_within_limit(|_| saved.clone()) else { return };
    let name = [COOKIE, &name].concat();
    headers::set_cookie(headers, &name, &value, &path, 86_400);

    // A browser sends its oldest cookies first.
    let others: Vec<_> =
        headers::cookies_from(&parts.headers, COOKIE).filter(|(other, _)| *other != name).collect();
    let mut bytes = value.len();
    for (name, value) in others.into_iter().rev() {
        bytes += name.len() + value.len();
        if bytes > ALL_COOKIES_BYTES {
            headers::set_cookie(headers, name, "", &path, 0);
        }
    }
}
