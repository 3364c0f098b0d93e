//! What makes two requests the same submission.

use std::time::Duration;

use axum::extract::{OriginalUri, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Extensions, HeaderMap, Uri, header};
use webmcp_core::server::Submission;

use crate::call::Caller;
use crate::digest::Digest;
use crate::{Call, headers};

pub(crate) const REMEMBERED: Duration = Duration::from_secs(600);

/// Enough for a double click or a resend. Later, the visitor means to do a low-risk thing again.
const BRIEFLY: Duration = Duration::from_secs(10);

/// Where a submission is recorded in the store.
pub(crate) struct Key {
    pub(crate) name: String,
    /// Where it would be if this request's visitor had sent it as a guest, before it signed them in.
    pub(super) name_as_guest: Option<String>,
    /// How long a success is remembered.
    pub(super) lifetime: Duration,
    /// Whether no other client can have this key, so that a repeat may be given the first answer's cookies.
    pub(super) is_private: bool,
}

/// The id in the request's header, or else in its form.
pub(crate) fn submission_id(call: Call, parts: &Parts, submission: &Submission) -> Option<String> {
    // An htmx form stays on the page with its id, and each click on it is meant.
    let ignores_form = matches!(call.caller, Caller::Htmx(_)) && !call.tool.info.is_consequential();
    idempotency_key(&parts.headers).or(submission.id.as_deref().filter(|_| !ignores_form)).map(Into::into)
}

impl Key {
    /// `None` if another client might choose the same id, and nothing else tells the two apart.
    pub(crate) fn new(
        id: &str,
        call: Call,
        parts: &Parts,
        submission: &Submission,
        visitor: Option<&str>,
    ) -> Option<Self> {
        let mut digest = Digest::new("submission");
        digest.add(id).add(call.tool()).add(path(&parts.uri, &parts.extensions));
        // A form that comes back with other values is a new submission, although its id is the same.
        submission.fingerprint(&mut |bytes| _ = digest.add(bytes));

        // Only one visitor has seen the id that their page made. Cookies and hosts must not count for
        // it, because page script changes cookies and a proxy may name each replica differently.
        let (has_header, is_random) = (idempotency_key(&parts.headers).is_some(), looks_random(id));
        let is_from_page = is_random && id.len() == 32 && (!has_header || call.is_agent());
        let mut credentials: Vec<_> = parts.headers.get_all(header::AUTHORIZATION).iter().collect();
        let is_private = is_random || visitor.is_some() || !credentials.is_empty();
        if !is_from_page {
            digest.add(host(parts));
            credentials.extend(parts.headers.get_all(header::COOKIE));
        }
        if !is_private && credentials.is_empty() {
            tracing::warn!(
                tool = call.tool(),
                "a client without credentials sent a submission id that could be guessed, so a repeat will run again"
            );
            return None;
        }

        let as_guest = || name(credentials.iter().fold(&mut digest.clone(), Digest::add));
        let as_visitor = |visitor| name(digest.clone().add("visitor").add(visitor));
        let may_have_signed_in = is_from_page && submission.visitor().is_none() && visitor.is_some();
        Some(Self {
            name: submission.visitor().or(visitor).map_or_else(as_guest, as_visitor),
            name_as_guest: may_have_signed_in.then(as_guest),
            lifetime: if has_header || call.tool.info.is_consequential() { REMEMBERED } else { BRIEFLY },
            is_private,
        })
    }
}

/// Where it is noted that some write was accepted with this request's `Idempotency-Key`.
///
/// It takes no body, cookie or visitor, so it can be found for a request that a layer refuses.
pub(super) fn acceptance_name(request: &Request) -> Option<String> {
    let mut digest = Digest::new("accepted");
    digest.add(idempotency_key(request.headers())?).add(path(request.uri(), request.extensions()));
    Some(name(digest.add(headers::text(request.headers(), header::AUTHORIZATION))))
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

/// A UUID or a random token has a long run of letters and digits, and many different pairs of neighbouring
/// characters. A counter, a date or a repeated letter lacks one or the other.
fn looks_random(id: &str) -> bool {
    let has_long_run = id.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| run.len() >= 12);
    let mut pairs: Vec<_> =
        id.as_bytes().array_windows::<2>().take(128).copied().map(u16::from_be_bytes).collect();
    pairs.sort_unstable();
    pairs.dedup();
    has_long_run && pairs.len() >= 16
}
