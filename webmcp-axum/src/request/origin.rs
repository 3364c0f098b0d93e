//! What a cross-origin write is told, and what the log says of it.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tower_http::csrf::{ProtectionError, ProtectionErrorKind};

use crate::Outcome;

pub(crate) fn refuse_cross_origin(error: ProtectionError) -> Response {
    if error.kind() == ProtectionErrorKind::CrossOriginRequestFromOldBrowser {
        tracing::warn!(
            "refused a POST whose `Origin` does not match its `Host`. If it was the site's own form: on plain \
             HTTP, `Referrer-Policy: no-referrer` hides the origin, so use `same-origin` or HTTPS; behind a \
             proxy, forward `Host`, or name the public origin in `Settings::trust_origin`"
        );
    } else {
        tracing::warn!("refused a POST from a page of another origin; `Settings::trust_origin` allows one");
    }
    let outcome = Outcome::failed("Not done. The request seems to come from another site.");
    (StatusCode::FORBIDDEN, outcome).into_response()
}
