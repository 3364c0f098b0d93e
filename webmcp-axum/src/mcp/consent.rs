//! The user's confirmation, which is verified after the middleware and the loader have run. Only then is it
//! known who the visitor is, and what the handler would be given.

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{Submitted, translate};

use crate::Outcome;
use crate::digest::Digest;
use crate::outcome::Reason;
use crate::request::Context;

#[derive(Clone)]
pub(super) struct Consent {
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

impl Consent {
    /// Refuses a yes that is too old, was asked of someone else, or is to other values than the handler would get.
    pub(super) fn refuse(&self, context: &Context, submitted: &Submitted) -> Option<Response> {
        let text = if self.has_other_credential || self.visitor != context.visit.visitor {
            "Not done. Someone else was asked to confirm this. Call again to ask anew."
        } else if self.has_expired {
            "Not done. The confirmation has expired. Call again to ask anew."
        } else if self.shown != shown(submitted, &self.secret) {
            "Not done. This has changed since the visitor was asked. Check it, then call again to ask anew."
        } else {
            return None;
        };
        let outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
        Some((StatusCode::CONFLICT, outcome).into_response())
    }
}
