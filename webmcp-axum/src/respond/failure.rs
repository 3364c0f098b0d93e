//! Tells the runtime that a person's request by htmx or Turbo has failed, so that their form can stay.

use axum::http::{HeaderMap, HeaderValue, StatusCode};
use webmcp_core::{Locale, Status};

use super::Handled;
use crate::call::{Caller, Htmx};
use crate::{Outcome, headers};

const HEADER: &str = "webmcp-failure";

/// For what the tool's route answered.
pub(super) fn mark(handled: &mut Handled<'_>) {
    let Handled { context, call, outcome, parts, content, returns_form, .. } = handled;
    let is_swap = match call.caller {
        Caller::Htmx(htmx) => htmx == Htmx::Swap,
        Caller::Turbo => false,
        _ => return,
    };
    let is_stated = !outcome.is_guessed;
    let has_failed = if is_stated { outcome.status != Status::Ok } else { parts.status.as_u16() >= 400 };
    if !has_failed {
        return;
    }
    // A handler may render its own errors with status 422. A Turbo stream counts as a file.
    let has_own_errors = parts.status == StatusCode::UNPROCESSABLE_ENTITY
        && (content.is_html() || headers::is_file(&parts.headers));
    let has_own_view = if is_swap { outcome.has_fragment() } else { is_stated && content.is_html() };
    let is_explained = *returns_form || has_own_errors || has_own_view;
    if is_explained {
        parts.headers.insert(HEADER, HeaderValue::from_static("shown"));
    } else {
        set(outcome, context.locale(), &mut parts.headers);
    }
}

/// The runtime shows this outcome's text in place of the response.
pub(super) fn set(outcome: &Outcome, locale: Option<&Locale>, headers: &mut HeaderMap) {
    let result = headers::encode_within_limit(|limit| outcome.call_result(limit, locale));
    if let Some(result) = result.and_then(|result| HeaderValue::try_from(result).ok()) {
        headers.insert(HEADER, result);
    }
}
