//! A yes on its way to the tool. Only inside the tool's layers is it known who the visitor is, and only
//! after its loader what the handler would be given.

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{Submitted, translate};

use crate::Outcome;
use crate::digest::Digest;
use crate::outcome::Reason;
use crate::request::Context;

#[derive(Clone)]
pub(crate) struct Consent {
    /// The submission id, so that a call which is sent again is given the first answer.
    pub(super) id: String,
    pub(super) visitor: Option<String>,
    /// What [`shown`] gave for the question.
    pub(super) shown: String,
    pub(super) secret: Bytes,
    pub(super) has_other_credential: bool,
    pub(super) has_expired: bool,
}

/// A digest of the values that a question is about, of which some may be stored ones, and of their record's version.
/// The client can read it, so without the secret it could try out values that it was not shown.
pub(super) fn shown(submitted: &Submitted, secret: &[u8]) -> String {
    let mut digest = Digest::new("shown");
    digest.add(secret);
    for line in submitted.private_summary() {
        digest.add(line.label).add(line.text);
    }
    digest.add(submitted.current_version().unwrap_or_default()).finish()
}

/// Refuses a yes that is too old, or that was asked of someone else.
pub(crate) fn refuse_consent(context: &Context) -> Option<Response> {
    let consent = context.consent.as_ref()?;
    let text = if consent.has_other_credential || consent.visitor != context.visit.visitor {
        "Not done. Someone else was asked to confirm this. Call again to ask anew."
    } else if consent.has_expired {
        "Not done. The confirmation has expired. Call again to ask anew."
    } else {
        return None;
    };
    Some(stale(context, text))
}

/// Refuses a yes to other values than the handler is about to get.
pub(super) fn refuse_changed(context: &Context, submitted: &Submitted) -> Option<Response> {
    let text =
        "Not done. This has changed since the visitor was asked. Check it, then call again to ask anew.";
    let consent = context.consent.as_ref()?;
    (consent.shown != shown(submitted, &consent.secret)).then(|| stale(context, text))
}

fn stale(context: &Context, text: &str) -> Response {
    let outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
    (StatusCode::CONFLICT, outcome).into_response()
}
