//! The person's submission of a form that was handed over. It uses the link up, and leaves its outcome.

use axum::BoxError;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use webmcp_core::Status;
use webmcp_core::server::{Submitted, Urls as _, translate};

use super::record::{HandOver, Progress};
use crate::Outcome;
use crate::mcp::call::store_failed;
use crate::mcp::random_id;
use crate::once::Key;
use crate::request::{Context, Rejection};
use crate::respond::RESULT_BYTES;

/// The hand-over that a request's submission has taken.
pub(crate) struct Taken(HandOver);

/// Why a link does not lead to a form.
pub(super) enum Closed {
    Unknown,
    Expired,
    Used,
    Declined,
    OtherVisitor,
    Store(BoxError),
}

impl From<BoxError> for Closed {
    fn from(error: BoxError) -> Self {
        Self::Store(error)
    }
}

impl Closed {
    pub(super) fn of(progress: &Progress) -> Self {
        if matches!(progress, Progress::Declined) { Self::Declined } else { Self::Used }
    }

    pub(super) fn explain(&self, context: &Context) -> (StatusCode, Outcome) {
        let (status, text) = match self {
            Self::Unknown => (
                StatusCode::GONE,
                "This link has expired or is incomplete. Ask your assistant for a new one.",
            ),
            Self::Expired => (
                StatusCode::GONE,
                "This link has expired, and nothing was done. Ask your assistant for a new one.",
            ),
            Self::Used => {
                (StatusCode::GONE, "This form has been submitted already. Its link works only once.")
            }
            Self::Declined => (StatusCode::GONE, "This was declined, and nothing was done."),
            Self::OtherVisitor => {
                (StatusCode::FORBIDDEN, "This link is for another account. Sign in to that one first.")
            }
            Self::Store(error) => {
                return (StatusCode::SERVICE_UNAVAILABLE, store_failed(error, context.locale()));
            }
        };
        (status, Outcome::failed(translate(context.locale(), text)))
    }
}

/// The hand-over with this id, if it is for this request's tool, path and visitor.
pub(super) async fn find(context: &Context, id: &str) -> Result<(HandOver, Option<Progress>), Closed> {
    let (store, tool) = (&context.site().store, context.call.ok_or(Closed::Unknown)?.tool);
    let hand_over = HandOver::find(store, id).await?.ok_or(Closed::Unknown)?;
    if hand_over.call.tool != tool.info.name
        || context.urls.action(tool, &[]).as_ref() != Ok(&hand_over.call.path)
    {
        return Err(Closed::Unknown);
    }
    if !hand_over.is_for(context.visit.visitor.as_deref()) {
        return Err(Closed::OtherVisitor);
    }
    match hand_over.progress(store).await? {
        None if hand_over.has_expired() => Err(Closed::Expired),
        progress => Ok((hand_over, progress)),
    }
}

/// Gives a refusal for a write that is about to run, if its form's link is no longer good.
pub(in crate::mcp) async fn take(
    context: &Context,
    key: Option<&Key>,
    submitted: &Submitted,
) -> Result<Option<Response>, BoxError> {
    let Some(id) = submitted.hand_over().filter(|_| context.attempt.is_some()) else { return Ok(None) };
    match use_up(context, id, key.map_or_else(random_id, |key| key.name.clone())).await {
        Ok(hand_over) => {
            context.hand_over.get_or_init(|| Taken(hand_over));
            Ok(None)
        }
        Err(Closed::Store(error)) => Err(error),
        Err(closed) => Ok(Some(closed.explain(context).into_response())),
    }
}

async fn use_up(context: &Context, id: &str, submission: String) -> Result<HandOver, Closed> {
    let store = &context.site().store;
    let (hand_over, _) = find(context, id).await?;
    if hand_over.start(store, &Progress::Submitted(submission.clone())).await? {
        return Ok(hand_over);
    }
    match hand_over.progress(store).await? {
        // The second half of a double click goes on, to be given the first one's answer.
        Some(Progress::Submitted(first)) if first == submission => Ok(hand_over),
        progress => Err(progress.as_ref().map_or(Closed::Used, Closed::of)),
    }
}

/// Leaves the outcome for the client. If nothing was done, the person may try again.
pub(crate) async fn conclude(context: &Context, outcome: &Outcome) {
    let (Some(Taken(hand_over)), Some(mcp)) = (context.hand_over.get(), &context.site().settings.mcp) else {
        return;
    };
    if context.received.get().is_some_and(|received| matches!(received.verdict, Err(Rejection::Repeat(_)))) {
        return;
    }
    let (store, locale) = (&context.site().store, context.locale());
    let saved = if matches!(outcome.status, Status::Ok | Status::Unknown) {
        let outcome = if hand_over.call.visitor.is_some() && hand_over.call.visitor == context.visit.visitor {
            let url = outcome.url.as_ref().map(|url| mcp.origin.resolve(&hand_over.call.path, url));
            Outcome { url, ..outcome.clone() }
        } else {
            // Anyone can make a guest's link and send it to someone, whose data they must not get.
            let text = "The form was submitted. Only the person who submitted it can see the details.";
            Outcome::new(outcome.status, translate(locale, text))
        };
        let end = |limit| hand_over.end(store, outcome.remote_result(limit, locale));
        match end(mcp.result_bytes).await {
            // The store may still have room for a result that is cut.
            Err(_) => end(RESULT_BYTES.min(mcp.result_bytes)).await,
            saved => saved,
        }
    } else {
        hand_over.reopen(store).await
    };
    if let Err(error) = saved {
        tracing::error!(%error, "the store failed to record the end of a hand-over");
    }
}
