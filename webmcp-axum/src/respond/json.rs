//! For a program that reads JSON.

use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use webmcp_core::{Locale, Status};

use super::with_body;
use crate::Outcome;
use crate::outcome::Reason;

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
