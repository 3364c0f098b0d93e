//! For the MCP endpoint. It is in this process, so it takes the outcome as it is.

use axum::http::response::Parts;
use axum::response::Response;
use webmcp_core::Status;
use webmcp_core::server::translate;

use super::{Content, Handled, json};
use crate::{Outcome, headers};

pub(super) fn respond(Handled { context, call, mut outcome, parts, content, .. }: Handled<'_>) -> Response {
    let is_file = !matches!(content, Content::Empty) && headers::is_file(&parts.headers);
    if is_file && outcome.status == Status::Ok {
        let note = translate(context.locale(), "The file itself cannot be sent to this client.");
        outcome.text.extend([" ", &note]);
    }
    // A person can open what a read has shown.
    let read = context.scope.submitted().filter(|_| call.tool.info.is_get() && outcome.status == Status::Ok);
    if let Some(read) = read.filter(|_| outcome.url.is_none() && (is_file || content.is_html())) {
        outcome.url = Some(super::runtime::address(context.urls.path(), &read.query(false)));
    }
    let mut response = with_outcome(outcome, parts);
    response.extensions_mut().insert(context.clone());
    response
}

pub(super) fn with_outcome(outcome: Outcome, mut parts: Parts) -> Response {
    json::prepare(&outcome, &mut parts);
    let mut response = super::with_body(parts, "application/json", String::new());
    response.extensions_mut().insert(outcome);
    response
}
