//! From a request to a tool's struct: load, read, check, and claim the right to run a write.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{self, StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{Decoder, Reader, Submission, Submitted, Tailored, decode, translate};
use webmcp_core::{Errors, FieldError};

use super::{Context, body};
use crate::call::{Caller, Htmx};
use crate::extract::AnyState;
use crate::once::{Claim, Earlier, Key, Obstacle, accepted_earlier};
use crate::outcome::Reason;
use crate::{Call, Outcome};

/// Makes the tool's struct from checked fields. It counts only if there are no errors.
type Build<'a> = &'a mut (dyn FnMut(&mut Decoder<'_>) + Send);

/// What became of a call's input.
pub(crate) struct Received {
    /// `None` unless the input was checked, so that a form can show it.
    pub(crate) sent: Option<Sent>,
    pub(crate) verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sent {
    /// A person opened the route without submitting anything, or asked for a row more or less.
    Nothing,
    Form,
    Arguments,
}

pub(crate) enum Verdict {
    /// The handler has the input. A write with a submission id has a claim.
    Accepted(Option<Claim>),
    Invalid,
    /// This is sent in place of the handler's response.
    Refused(http::Response<Bytes>),
    /// So is this, which is made from the answer to the first such submission.
    Repeated(http::Response<Bytes>),
}

/// Why a handler gets no input.
pub(crate) enum Rejection {
    BadInput(Errors),
    Refusal,
    Repeat,
}

impl Received {
    pub(crate) fn claim(&self) -> Option<&Claim> {
        match &self.verdict {
            Verdict::Accepted(claim) => claim.as_ref(),
            _ => None,
        }
    }
}

impl Rejection {
    pub(crate) fn into_errors(self) -> Errors {
        match self {
            Self::BadInput(errors) => errors,
            Self::Refusal | Self::Repeat => Errors::new(),
        }
    }
}

/// Gives the submission id, if any, once the handler may have what `build` made.
pub(crate) async fn receive(
    context: &Context,
    call: Call,
    request: Request,
    state: &AnyState,
    build: Build<'_>,
) -> Result<Option<String>, Rejection> {
    let (mut parts, body) = request.into_parts();
    let (setup, refusal) = match load(context, call, &mut parts, state).await {
        Ok(setup) => (setup, None),
        Err(refusal) => (None, Some(refusal)),
    };
    // Even after a refusal, since the first of two equal submissions may be why the loader refuses the second.
    let reader = Reader::new(call.tool, setup.as_deref(), &context.site().settings.limits);
    let submission = body::read(reader, &parts, body).await;

    let key = match (&context.attempt, &submission) {
        (Some(attempt), Ok(submission)) => attempt.key(&parts, submission, context.visit.visitor.as_deref()),
        _ => None,
    };
    let received = match (refusal, submission) {
        (_, Ok(submission)) if is_another_visitors(context, &submission) => {
            refuse_visitor(context, key.as_ref()).await
        }
        (Some(refusal), _) | (None, Err(refusal)) => turn_away(context, key.as_ref(), refusal).await,
        (None, Ok(submission)) => {
            let (sent, submitted) = check(context, call, setup, submission, build);
            admit(context, key.as_ref(), sent, submitted).await
        }
    };

    match context.received.get_or_init(|| received).verdict {
        Verdict::Accepted(_) => Ok(key.map(|key| key.id)),
        Verdict::Invalid => Err(Rejection::BadInput(context.errors())),
        Verdict::Refused(_) => Err(Rejection::Refusal),
        Verdict::Repeated(_) => Err(Rejection::Repeat),
    }
}

/// The tool's fields as this request sees them, unless they are just as declared.
async fn load(
    context: &Context,
    call: Call,
    parts: &mut Parts,
    state: &AnyState,
) -> Result<Option<Arc<Tailored>>, Response> {
    let Some(loader) = context.site().loader(call.tool) else {
        let translated = |locale| Arc::new(Tailored::new(call.tool).translated(Some(locale)));
        return Ok(context.locale().map(translated));
    };
    let setup = context.load(loader, parts, state).await?;
    let mistakes = setup.mistakes(true);
    if !mistakes.is_empty() {
        mistakes.iter().for_each(|mistake| context.scope.mistake(call.tool, mistake));
        return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
    }
    Ok(Some(match context.locale() {
        Some(locale) => Arc::new(Tailored::clone(&setup).translated(Some(locale))),
        None => setup,
    }))
}

fn check(
    context: &Context,
    call: Call,
    setup: Option<Arc<Tailored>>,
    mut submission: Submission,
    build: Build<'_>,
) -> (Sent, Submitted) {
    if call.tool.info.is_get() {
        match call.caller {
            // A program that writes a query has no boxes to leave unticked.
            Caller::Json => submission.is_whole = false,
            // Any link could have made this request, so it adds nothing to the form.
            Caller::Browser | Caller::Turbo | Caller::Htmx(Htmx::Boost) => submission.forget_echo(),
            Caller::Htmx(Htmx::Swap) | Caller::Runtime(_) => {}
        }
    }
    let edits_rows = submission.edits_rows;
    let sent = if edits_rows {
        Sent::Nothing
    } else if submission.has_arguments {
        Sent::Arguments
    } else if submission.is_whole || !call.caller.is_person() {
        Sent::Form
    } else {
        Sent::Nothing
    };
    let mut submitted = decode(call.tool, setup, submission, call.dry_run, build);
    if edits_rows || sent == Sent::Nothing && !submitted.errors().is_empty() {
        submitted.excuse();
    }
    submitted.translate(context.locale());
    (sent, submitted)
}

/// Decides on checked input. From then on, forms show it.
async fn admit(context: &Context, key: Option<&Key>, sent: Sent, submitted: Submitted) -> Received {
    let is_valid = !submitted.is_unfinished();
    let verdict = match &context.attempt {
        Some(attempt) if is_valid => attempt.begin(key).await.map(Verdict::Accepted),
        // The first of two equal submissions may have made the second invalid.
        Some(attempt) => attempt.ensure_new(key).await.map(|()| Verdict::Invalid),
        None if is_valid => Ok(Verdict::Accepted(None)),
        None => Ok(Verdict::Invalid),
    };
    let (verdict, advice) = match verdict {
        Ok(verdict) => (verdict, None),
        Err(obstacle) => explain(context, obstacle).await,
    };
    if !is_valid && matches!(verdict, Verdict::Repeated(_)) {
        return Received { sent: None, verdict };
    }
    context.scope.set_submitted(submitted);
    if let Some(advice) = advice {
        context.scope.reject(FieldError::from(advice).into());
    }
    Received { sent: Some(sent), verdict }
}

/// Sends a refusal, unless the submission turns out to be a repeat.
async fn turn_away(context: &Context, key: Option<&Key>, refusal: Response) -> Received {
    let verdict = match earlier(context, key).await {
        Some(earlier) => explain(context, Obstacle::Repeat(earlier)).await.0,
        None => Verdict::Refused(buffer(refusal).await),
    };
    Received { sent: None, verdict }
}

/// A form that names nobody was rendered for a guest, or written by a program.
fn is_another_visitors(context: &Context, submission: &Submission) -> bool {
    submission.visitor().is_some_and(|visitor| Some(visitor) != context.visit.visitor.as_deref())
}

/// The earlier visitor's answer is not given to this one, even for a repeat.
async fn refuse_visitor(context: &Context, key: Option<&Key>) -> Received {
    let text =
        "Not done. Someone has signed in or out since this page was opened. Reload it, then try again.";
    let mut outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
    if earlier(context, key).await.is_some() {
        outcome = accepted_earlier(outcome, context.locale());
    }
    let refusal = (StatusCode::CONFLICT, outcome).into_response();
    Received { sent: None, verdict: Verdict::Refused(buffer(refusal).await) }
}

async fn earlier(context: &Context, key: Option<&Key>) -> Option<Earlier> {
    match context.attempt.as_ref()?.ensure_new(key).await {
        Err(Obstacle::Repeat(earlier)) => Some(earlier),
        _ => None,
    }
}

/// The verdict on a write that may not run, and what its form should tell the visitor.
///
/// A form that comes back has a new submission id, so sending it again does run the write.
async fn explain(context: &Context, obstacle: Obstacle) -> (Verdict, Option<&'static str>) {
    const UNAVAILABLE: &str = "The server cannot take this at the moment. Try again shortly.";
    const UNCERTAIN: &str = "An earlier try has failed or not ended, and may have been done. Check, and if it was not, send this again.";

    match obstacle {
        Obstacle::Repeat(Earlier::Answered(response)) => (Verdict::Repeated(*response), None),
        Obstacle::Repeat(Earlier::Uncertain) => {
            let mut text = translate(context.locale(), UNCERTAIN).into_owned();
            if context.call.is_some_and(|call| call.caller == Caller::Json) {
                text += " Use a new Idempotency-Key for that.";
            }
            (Verdict::Repeated(buffer(Outcome::unknown(text).into_response()).await), Some(UNCERTAIN))
        }
        Obstacle::Unavailable => {
            let outcome = Outcome::failed(translate(context.locale(), UNAVAILABLE));
            let refusal = (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "5")], outcome);
            (Verdict::Refused(buffer(refusal.into_response()).await), Some(UNAVAILABLE))
        }
    }
}

async fn buffer(response: Response) -> http::Response<Bytes> {
    let (parts, body) = response.into_parts();
    http::Response::from_parts(parts, axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default())
}
