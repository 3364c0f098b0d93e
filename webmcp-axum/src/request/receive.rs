//! From a request to a tool's struct: load, read, check, and claim the right to run a write.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{self, HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use maud::Markup;
use webmcp_core::server::{Decoder, MAY_BE_DONE, Reader, Submission, Submitted, Tailored, translate};
use webmcp_core::{Errors, FieldError, Status};

use super::lookup::Lookups;
use super::record::{self, Reload};
use super::{Context, body, receipt};
use crate::call::{Caller, Htmx};
use crate::once::{Key, Obstacle, maybe_done, submission_id};
use crate::outcome::Reason;
use crate::site::AnyState;
use crate::{Call, Outcome, headers};

/// Makes the tool's struct from checked fields. It counts only if there are no errors.
type Build<'a> = &'a mut (dyn FnMut(&mut Decoder<'_>) + Send);

/// Has a say in the writes that a person approves outside the site. It is the one place where the MCP
/// endpoint takes part in a request.
pub(crate) trait Approvals: Send + Sync {
    /// Makes a submission the one write of its confirmation or its link, if it has either.
    fn key(&self, key: Key, parts: &Parts, submission: &Submission) -> Key;

    /// Refuses a write that is about to run, if its confirmation or its link is no longer good.
    fn refusal<'a>(
        &'a self,
        context: &'a Context,
        parts: &'a Parts,
        submitted: &'a Submitted,
    ) -> BoxFuture<'a, Result<Option<Response>, Obstacle>>;

    /// Is told of a write that has succeeded.
    fn note_success(&self, context: &Context);

    /// Adds to a form that comes back.
    fn around_form(&self, context: &Context, call: Call, form: Markup) -> Markup;
}

/// What became of a call's input.
pub(crate) struct Received {
    pub(crate) sent: Sent,
    pub(crate) verdict: Result<(), Rejection>,
}

impl From<Rejection> for Received {
    fn from(rejection: Rejection) -> Self {
        Self { sent: Sent::Unchecked, verdict: Err(rejection) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sent {
    /// The input was never checked, so no form can show it.
    Unchecked,
    /// A person opened the route without submitting anything, or asked for a row more or less.
    Nothing,
    Form,
    Arguments,
}

/// Why a handler gets no input.
#[derive(Clone)]
pub(crate) enum Rejection {
    BadInput(Errors),
    Refusal(Box<http::Response<Bytes>>),
    /// With the answer to the first such submission, or a warning in its place.
    Repeat(Box<http::Response<Bytes>>),
}

impl Rejection {
    async fn refusal(response: impl IntoResponse) -> Self {
        Self::Refusal(buffer(response).await)
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        match self {
            Self::BadInput(errors) => Outcome::invalid(errors).into_response(),
            Self::Refusal(response) | Self::Repeat(response) => response.map(Into::into),
        }
    }
}

/// If this succeeds, `build` has made the tool's struct and the handler may run. It gives the submission id.
pub(crate) async fn receive(
    context: &Arc<Context>,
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
    let mut reader = Reader::new(call.tool, setup.as_deref(), &context.site().settings.limits);
    reader.trusts_digits = call.is_mcp();
    let submission = body::read(reader, &parts, body).await;

    let write = submission.as_ref().ok().filter(|_| call.is_write());
    let id = write.and_then(|submission| submission_id(&parts, submission));
    let key = write.zip(id.as_deref()).and_then(|(submission, id)| {
        let key = Key::new(id, call, &parts, submission, setup.as_deref(), context.visit.visitor.as_deref())?;
        Some(match context.approvals() {
            Some(approvals) => approvals.key(key, &parts, submission),
            None => key,
        })
    });
    let (key, refusal) = (key.as_ref(), refusal.or_else(|| (id.is_some() && key.is_none()).then(short_id)));
    if let Some(name) = write.and_then(|form| receipt::asked_for(&parts.headers, form.id.as_deref()?)) {
        context.receipt.get_or_init(|| name);
    }
    let received = match (refusal, submission) {
        (_, Ok(submission)) if is_another_visitors(context, &submission) => {
            refuse_as_stale(context, key).await.into()
        }
        (Some(refusal), _) | (None, Err(refusal)) => turn_away(context, key, refusal).await.into(),
        (None, Ok(mut submission)) => {
            let checking = async {
                if let Some(mut lookups) = Lookups::of(context, call.tool, &mut parts, state) {
                    Box::pin(submission.look_up(call.tool, setup.as_deref(), &mut lookups)).await?;
                }
                if submission.may_have_saved() {
                    record::recall(&parts.headers, &mut submission);
                }
                let (sent, submitted) = check(context, call, &parts.headers, setup, submission, build);
                let mut submitted = run_checks(context, call, &mut parts, state, submitted).await?;
                if submitted.is_edit() {
                    Box::pin(record::conceal(context, call, &parts, state, &mut submitted)).await;
                }
                Ok((sent, submitted))
            };
            match checking.await {
                Ok((sent, submitted)) => {
                    let saves = call.is_write() && submitted.may_conflict();
                    let received = decide(context, &parts, key, sent, submitted).await;
                    if saves
                        && received.verdict.is_ok()
                        && let Some(loader) = context.site().loader(call.tool)
                    {
                        context.set_reload(Reload::new(loader, parts, state));
                    }
                    received
                }
                Err(refusal) => turn_away(context, key, refusal).await.into(),
            }
        }
    };
    let id = key.and_then(Key::id_of_click).map(Into::into).or(id);
    context.received.get_or_init(|| received).verdict.as_ref().map(|_| id).map_err(Rejection::clone)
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
    headers: &HeaderMap,
    setup: Option<Arc<Tailored>>,
    mut submission: Submission,
    build: Build<'_>,
) -> (Sent, Submitted) {
    if call.tool.info.is_get() {
        match call.caller {
            // A program that writes a query has no boxes to leave unticked.
            Caller::Json | Caller::Mcp => submission.is_whole = false,
            Caller::Browser | Caller::Turbo | Caller::Htmx(Htmx::Boost) => {
                submission.distrust_echo(headers::text(headers, "sec-fetch-site") == "same-origin");
            }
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
    let mut submitted = submission.decode(call.tool, setup, call.dry_run, build);
    if edits_rows || sent == Sent::Nothing && !submitted.errors().is_empty() {
        submitted.excuse();
    }
    submitted.translate(context.locale());
    (sent, submitted)
}

/// Adds the errors that the application's checks find, whatever the declared rules have found.
async fn run_checks(
    context: &Arc<Context>,
    call: Call,
    parts: &mut Parts,
    state: &AnyState,
    submitted: Submitted,
) -> Result<Submitted, Response> {
    let checks = context.site().checks(call.tool);
    if checks.is_empty() || submitted.is_excused() {
        return Ok(submitted);
    }
    let mut submitted = Arc::new(submitted);
    for check in checks {
        let errors = check.run(parts, state, submitted.clone()).await?;
        Arc::make_mut(&mut submitted).reject(errors, context.locale());
    }
    // A check that could not read its field has checked nothing, so the handler must not run.
    if context.scope.has_mistakes() {
        return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
    }
    Ok(Arc::unwrap_or_clone(submitted))
}

/// Decides on checked input. From then on, forms show it.
async fn decide(
    context: &Context,
    parts: &Parts,
    key: Option<&Key>,
    sent: Sent,
    mut submitted: Submitted,
) -> Received {
    let admitted = if submitted.is_unfinished() {
        // The first of two equal submissions may have made the second invalid.
        check_for_earlier(context, key.filter(|_| sent != Sent::Nothing)).await.map(|()| None)
    } else {
        admit(context, parts, key, &submitted).await
    };
    let verdict = match admitted {
        Ok(None) if submitted.is_unfinished() => Err(Rejection::BadInput(submitted.errors().clone())),
        Ok(None) => Ok(()),
        Ok(Some(refusal)) => return turn_away(context, key, refusal).await.into(),
        Err(obstacle) if !obstacle.returns_form() => return reject_for(context, obstacle).await.into(),
        Err(obstacle) => {
            if obstacle.is_warning() {
                submitted.start_anew();
            }
            context.scope.set_submitted(submitted);
            return Received { sent, verdict: Err(reject_for(context, obstacle).await) };
        }
    };
    context.scope.set_submitted(submitted);
    Received { sent, verdict }
}

/// Takes the right to run a write. It gives a refusal if the write's confirmation or link is no longer good.
async fn admit(
    context: &Context,
    parts: &Parts,
    key: Option<&Key>,
    submitted: &Submitted,
) -> Result<Option<Response>, Obstacle> {
    let Some(attempt) = &context.attempt else { return Ok(None) };
    if let Some(approvals) = context.approvals()
        && let Some(refusal) = approvals.refusal(context, parts, submitted).await?
    {
        return Ok(Some(refusal));
    }
    attempt.begin(key).await.map(|()| None)
}

/// Sends a refusal, unless the submission turns out to be a repeat.
async fn turn_away(context: &Context, key: Option<&Key>, refusal: Response) -> Rejection {
    match check_for_earlier(context, key).await {
        // The refusal may say that the client has to sign in again. It is corrected to `unknown` later.
        Ok(()) | Err(Obstacle::OtherClient) => Rejection::refusal(refusal).await,
        Err(obstacle) => reject_for(context, obstacle).await,
    }
}

fn short_id() -> Response {
    let text = "Not done. Without credentials, an Idempotency-Key or a form's _id needs at least 16 characters. Use a random one, such as a UUID.";
    (StatusCode::BAD_REQUEST, Outcome::failed(text)).into_response()
}

/// A form that names nobody was rendered for a guest, or written by a program.
fn is_another_visitors(context: &Context, submission: &Submission) -> bool {
    submission.visitor().is_some_and(|visitor| Some(visitor) != context.visit.visitor.as_deref())
}

/// The earlier visitor's answer is not given to this one, even for a repeat.
async fn refuse_as_stale(context: &Context, key: Option<&Key>) -> Rejection {
    let text =
        "Not done. Someone has signed in or out since this page was opened. Reload it, then try again.";
    let mut outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
    if check_for_earlier(context, key).await.is_err() {
        outcome = maybe_done(outcome, context.locale());
    }
    Rejection::refusal((StatusCode::CONFLICT, outcome)).await
}

async fn check_for_earlier(context: &Context, key: Option<&Key>) -> Result<(), Obstacle> {
    match &context.attempt {
        Some(attempt) => attempt.check_for_earlier(key).await,
        None => Ok(()),
    }
}

/// If there is no answer to give, the form shows why.
async fn reject_for(context: &Context, obstacle: Obstacle) -> Rejection {
    if let Obstacle::Answered(response) = obstacle {
        return Rejection::Repeat(response);
    }
    let (status, mut outcome) = obstacle.explain(context.locale());
    let code = if outcome.status == Status::Unknown { MAY_BE_DONE } else { "custom" };
    context.scope.reject(FieldError::new(code, outcome.text.clone()).into());
    if context.call.is_some_and(|call| call.caller == Caller::Json) && outcome.status == Status::Unknown {
        let key = if obstacle.is_warning() { "a new" } else { "the same" };
        outcome.text += &format!(" Use {key} Idempotency-Key for that.");
    }
    let wait = (status == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, "5")]);
    let response = buffer((status, wait, outcome)).await;
    if obstacle.is_warning() { Rejection::Repeat(response) } else { Rejection::Refusal(response) }
}

pub(crate) async fn buffer(response: impl IntoResponse) -> Box<http::Response<Bytes>> {
    let (parts, body) = response.into_response().into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    Box::new(http::Response::from_parts(parts, body))
}
