//! For a program that reads JSON, and for the MCP endpoint.

use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::{Locale, Status};

use super::{Content, Handled, with_body};
use crate::outcome::Reason;
use crate::{Outcome, headers};

/// The result is never cut, since the limits on its size are those of agents' hosts.
pub(super) fn respond(outcome: &Outcome, mut parts: Parts, locale: Option<&Locale>) -> Response {
    prepare(outcome, &mut parts);
    with_body(parts, "application/json", outcome.call_result(usize::MAX, locale))
}

/// Gives a response that carries a result a status that agrees with it. It never redirects.
pub(super) fn prepare(outcome: &Outcome, parts: &mut Parts) {
    parts.status = match outcome.status {
        Status::Ok if parts.status.is_success() && parts.status != StatusCode::NO_CONTENT => parts.status,
        Status::Ok => StatusCode::OK,
        _ if parts.status.as_u16() >= 400 => parts.status,
        Status::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
        Status::Unknown => StatusCode::ACCEPTED,
        _ if outcome.reason == Some(Reason::NoOutcome) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::FORBIDDEN,
    };
    parts.headers.remove(header::LOCATION);
    parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
}

/// The endpoint is in this process, so it takes the outcome as it is. Only a file has a body.
pub(super) fn respond_to_mcp(
    Handled { context, call, mut outcome, parts, content, form, .. }: Handled<'_>,
) -> Response {
    let is_file = !matches!(content, Content::Empty) && headers::is_file(&parts.headers);
    // A person can open what a read has shown.
    let read = form.filter(|_| call.tool.info.is_get() && outcome.status == Status::Ok);
    if let Some(read) = read.filter(|_| outcome.url.is_none() && (is_file || content.is_html())) {
        outcome.url = Some(super::runtime::address(context.urls.path(), &read.query(false)));
    }
    let mut response = if is_file && outcome.status == Status::Ok {
        (outcome, content.into_response(parts)).into_response()
    } else {
        pass_outcome(outcome, parts)
    };
    response.extensions_mut().insert(context.clone());
    response
}

pub(super) fn pass_outcome(outcome: Outcome, mut parts: Parts) -> Response {
    prepare(&outcome, &mut parts);
    let mut response = with_body(parts, "application/json", String::new());
    response.extensions_mut().insert(outcome);
    response
}
