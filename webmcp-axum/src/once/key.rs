//! What makes two requests the same submission.

use std::time::Duration;

use axum::extract::OriginalUri;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Extensions, HeaderMap, Uri, header};
use webmcp_core::server::{Risk, Submission};

use crate::call::Caller;
use crate::digest::Digest;
use crate::{Call, headers};

pub(super) const REMEMBERED: Duration = Duration::from_secs(600);

/// Enough for a double click or a resend. Later, the visitor means to do a low-risk thing again.
const BRIEFLY: Duration = Duration::from_secs(10);

/// Where a submission is recorded in the store.
pub(crate) struct Key {
    /// The submission id, as the client sent it.
    pub(crate) id: String,
    pub(super) name: String,
    /// How long a success is remembered.
    pub(super) lifetime: Duration,
}

impl Key {
    /// `None` if the request has no id, or one that another client might choose too.
    pub(super) fn new(
        call: Call,
        parts: &Parts,
        submission: &Submission,
        visitor: Option<&str>,
    ) -> Option<Self> {
        let header = idempotency_key(&parts.headers);
        let is_consequential = call.tool.info.risk == Risk::Consequential;
        // An htmx form stays on the page with its id, and each click on it is meant.
        let ignores_form = matches!(call.caller, Caller::Htmx(_)) && !is_consequential;
        let id = header.or(submission.id.as_deref().filter(|_| !ignores_form))?;

        let mut digest = Digest::new("submission");
        digest.add(id).add(call.tool()).add(path(&parts.uri, &parts.extensions));
        // A form that comes back with other values is a new submission, although its id is the same.
        submission.fingerprint(&mut |bytes| _ = digest.add(bytes));

        // Only one visitor has seen the id that their page made. Cookies and hosts must not count for
        // it, because page script changes cookies and a proxy may name each replica differently.
        let is_from_page = (header.is_none() || call.is_agent()) && looks_random(id);
        if !is_from_page {
            digest.add(host(parts));
        }
        let credentials = if is_from_page {
            &[header::AUTHORIZATION][..]
        } else {
            &[header::AUTHORIZATION, header::COOKIE]
        };
        let mut credentials = credentials.iter().flat_map(|name| parts.headers.get_all(name)).peekable();
        if let Some(visitor) = submission.visitor().or(visitor) {
            digest.add("visitor").add(visitor);
        } else if credentials.peek().is_some() || looks_random(id) {
            credentials.for_each(|value| _ = digest.add(value));
        } else {
            tracing::debug!(tool = call.tool(), "ignored a guessable submission id from an unknown client");
            return None;
        }

        let lifetime = if header.is_some() || is_consequential { REMEMBERED } else { BRIEFLY };
        Some(Self { id: id.into(), name: name(&mut digest), lifetime })
    }
}

/// Where it is noted that some write was accepted with this request's `Idempotency-Key`.
///
/// It needs no body and no visitor, so it can be found for a request that a layer refuses.
pub(super) fn trace_name(uri: &Uri, headers: &HeaderMap, extensions: &Extensions) -> Option<String> {
    let id = idempotency_key(headers)?;
    Some(name(Digest::new("trace").add(id).add(path(uri, extensions))))
}

fn name(digest: &mut Digest) -> String {
    ["webmcp:", &digest.finish()].concat()
}

fn idempotency_key(headers: &HeaderMap) -> Option<&str> {
    Some(headers::text(headers, "idempotency-key")).filter(|key| !key.is_empty())
}

fn path<'a>(uri: &'a Uri, extensions: &'a Extensions) -> &'a str {
    extensions.get::<OriginalUri>().map_or(uri.path(), |original| original.path())
}

/// Without the port, which may differ between replicas.
fn host(parts: &Parts) -> String {
    let named = || headers::text(&parts.headers, header::HOST).parse::<Authority>().ok();
    parts
        .uri
        .authority()
        .cloned()
        .or_else(named)
        .map(|authority| authority.host().to_owned())
        .unwrap_or_default()
}

/// Whether an id has sixteen different pairs of neighbouring characters. A UUID or any random token of
/// that size has; a counter, a date or a repeated letter has not.
fn looks_random(id: &str) -> bool {
    let mut pairs: Vec<_> = id.as_bytes().array_windows::<2>().take(128).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.len() >= 16
}
