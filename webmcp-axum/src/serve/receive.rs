//! From a request to a tool's struct: load, read, de-duplicate, decode.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use webmcp_core::server::{Declaration, Decoder, Reader, RefusalKind, Submission, Tailored, decode};

use super::exchange::{Progress, Read};
use super::submissions::{Claim, SubmissionId};
use super::{Exchange, body};
use crate::call::Client;
use crate::loader::AnyState;
use crate::{Call, Outcome};

/// A submission that is ready to be checked.
pub(crate) struct Received {
    tool: &'static Declaration,
    call: Call,
    tailored: Option<Arc<Tailored>>,
    submission: Submission,
    pub(crate) id: Option<String>,
}

/// If this gives nothing, the exchange records why.
pub(crate) async fn receive(
    exchange: &Exchange,
    tool: &'static Declaration,
    request: Request,
    state: &AnyState,
) -> Option<Received> {
    let (site, call, locale) = (exchange.site(), exchange.call?, exchange.scope.locale.as_ref());
    let stop = |progress| {
        exchange.notes().progress = progress;
        None
    };
    let (mut parts, body) = request.into_parts();
    let loaded = match site.loader(tool) {
        Some(loader) => exchange.load(loader, &mut parts, state).await.map(|tailored| match locale {
            Some(_) => Some(Arc::new(Tailored::clone(&tailored).translated(locale))),
            None => Some(tailored),
        }),
        None => Ok(locale.map(|_| Arc::new(Tailored::new(tool).translated(locale)))),
    };
    let (tailored, refused) = match loaded {
        Ok(tailored) => (tailored, None),
        Err(response) => (None, Some(Box::new(response))),
    };
    let mistakes = tailored.as_ref().map(|tailored| tailored.mistakes(true)).unwrap_or_default();
    if !mistakes.is_empty() {
        mistakes.iter().for_each(|mistake| exchange.scope.mistake(tool, mistake));
        return stop(Progress::Refused(StatusCode::INTERNAL_SERVER_ERROR.into_response().into()));
    }

    let read = body::read(Reader::new(tool, tailored.as_deref(), &site.settings.limits), &parts, body).await;
    // The first of two equal submissions may be why the loader refuses the second, so that is looked up first.
    let mut id = None;
    if let Some(submission) = read.as_ref().ok().filter(|_| call.is_write())
        && let Some(found) = SubmissionId::of(&parts.headers, submission, tool, call)
    {
        match Box::pin(site.submissions.claim(&found, &parts, submission, call)).await {
            Claim::Repeat(response) => return stop(Progress::Repeated(response)),
            Claim::First(ticket) => exchange.notes().ticket = Some(ticket),
        }
        id = Some(found.text.to_owned());
    }
    match (refused, read) {
        (Some(response), _) => stop(Progress::Refused(response)),
        (None, Err(refusal)) => {
            let status = match refusal.kind {
                RefusalKind::Malformed => StatusCode::BAD_REQUEST,
                RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                RefusalKind::MediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
                RefusalKind::TooComplex => StatusCode::UNPROCESSABLE_ENTITY,
            };
            stop(Progress::Refused((status, Outcome::invalid(refusal.error)).into_response().into()))
        }
        (None, Ok(submission)) => Some(Received { tool, call, tailored, submission, id }),
    }
}

impl Received {
    /// Whether the handler may have what `build` made. Forms show the submission from now on.
    pub(crate) fn check(self, exchange: &Exchange, build: &mut dyn FnMut(&mut Decoder<'_>)) -> bool {
        let Self { tool, call, tailored, mut submission, .. } = self;
        // A program that writes a query has no boxes to leave unticked.
        submission.is_whole &= !(call.client == Client::Json && tool.info.is_get());
        if call.client == Client::Browser && tool.info.is_get() && !call.htmx {
            submission.forget_row();
        }
        let read = match submission {
            Submission { edits_rows: true, .. } => Read::Browsing,
            Submission { has_arguments: true, .. } => Read::Arguments,
            Submission { is_whole: false, .. } if call.client == Client::Browser => Read::Browsing,
            _ => Read::Form,
        };
        let edits_rows = submission.edits_rows;
        let mut submitted = decode(tool, tailored, submission, call.dry_run, build);
        let is_accepted = submitted.errors().is_empty() && !edits_rows;
        if read == Read::Browsing && !is_accepted {
            submitted.excuse();
        }
        submitted.translate(exchange.scope.locale.as_ref());
        exchange.scope.set_submitted(submitted);
        exchange.notes().progress = Progress::Read(read);
        is_accepted
    }
}
