//! From a request to a tool's struct: load, read, de-duplicate, decode.

use std::any::Any;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use webmcp_core::server::{Declaration, Reader, Tailored, decode};

use super::exchange::Progress;
use super::submissions::{Claim, SubmissionId};
use super::{Exchange, body};
use crate::call::Client;
use crate::loader::AnyState;

/// Gives the struct and the submission id. If it does not, the exchange records why.
pub(crate) async fn receive(
    exchange: &Exchange,
    tool: &'static Declaration,
    request: Request,
    state: &AnyState,
) -> Option<(Box<dyn Any + Send>, Option<String>)> {
    let (site, call, locale) = (exchange.site(), exchange.call?, exchange.scope.locale.as_ref());
    let stop = |progress| {
        exchange.notes().progress = progress;
        None
    };
    let (mut parts, body) = request.into_parts();
    let loaded = match site.loader(tool) {
        Some(loader) => exchange.load(loader, &mut parts, state).await.map(Some),
        None => Ok(locale.map(|_| Arc::new(Tailored::new(tool).translated(locale)))),
    };
    let (tailored, refused) = match loaded {
        Ok(tailored) => (tailored, None),
        Err(response) => (None, Some(response)),
    };
    let mistakes = tailored.as_ref().map(|tailored| tailored.mistakes(true)).unwrap_or_default();
    if !mistakes.is_empty() {
        mistakes.iter().for_each(|mistake| exchange.scope.mistake(tool, mistake));
        return stop(Progress::Refused(StatusCode::INTERNAL_SERVER_ERROR.into_response()));
    }

    let read = body::read(Reader::new(tool, tailored.as_deref(), &site.settings.limits), &parts, body).await;
    // The first of two equal submissions may be why the loader refuses the second, so that is looked up first.
    let is_write = tool.info.is_write() && !call.dry_run;
    let mut id = None;
    if let Some(submission) = read.as_ref().ok().filter(|_| is_write)
        && let Some(found) = SubmissionId::of(&parts.headers, submission, tool, call)
    {
        match site.submissions.claim(&found, &parts, submission, call).await {
            Claim::Repeat(response) => return stop(Progress::Repeated(response)),
            Claim::First(ticket) => exchange.notes().ticket = Some(ticket),
        }
        id = Some(found.text.to_owned());
    }
    let mut submission = match (refused, read) {
        (Some(response), _) => return stop(Progress::Refused(response)),
        (None, Err(refusal)) => return stop(Progress::Unreadable(refusal)),
        (None, Ok(submission)) => submission,
    };

    // A program that writes a query has no boxes to leave unticked.
    submission.is_whole &= !(call.client == Client::Json && tool.info.is_get());
    if call.client == Client::Browser && tool.info.is_get() && !call.htmx {
        submission.forget_row();
    }
    let (has_arguments, edits_rows) = (submission.has_arguments, submission.edits_rows);
    let is_submitted = submission.is_whole || has_arguments || call.client != Client::Browser;
    let (value, mut submitted) = decode(tool, tailored, submission, call.dry_run);
    let is_browsing = edits_rows || (!is_submitted && value.is_none());
    if is_browsing {
        submitted.excuse();
    }
    submitted.translate(locale);
    exchange.scope.state().submitted = Some(Arc::new(submitted));
    exchange.notes().progress =
        if is_browsing { Progress::Browsing } else { Progress::Read { has_arguments, is_submitted } };
    Some((value.filter(|_| !is_browsing)?, id))
}
