//! One request's try at a write, and what its sender is told if it may not run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::response::Parts;
use axum::http::{self, HeaderMap, StatusCode, header};
use tokio::time::{Instant, sleep};
use webmcp_core::server::translate;
use webmcp_core::{Locale, Status};

use super::claim::{Claim, find};
use super::clicks::Click;
use super::key::HeaderKey;
use super::record::{State, to_text};
use super::{Key, Records};
use crate::outcome::Reason;
use crate::{Call, Outcome, headers};

/// A repeat waits for the first write until that is this old.
const WAIT_FOR_WRITE: Duration = Duration::from_secs(60);

/// It is shared by the code outside and inside the application's layers.
pub(crate) struct Attempt {
    records: Arc<Records>,
    call: Call,
    header_key: Option<HeaderKey>,
    /// From here on, the request has to run to its end.
    has_begun: AtomicBool,
    claim: Mutex<Option<Claim>>,
    /// Set when the handler has ended, to the language in which it answered.
    has_ended: OnceLock<Option<Locale>>,
    click: OnceLock<Click>,
}

/// Why a write may not run.
pub(crate) enum WriteRejection {
    /// An equal submission has run, and this was its answer.
    Answered(Box<http::Response<Bytes>>),
    /// An equal submission has run, long ago or with an answer that was not kept.
    Sent,
    /// An equal submission broke, or has not ended.
    Uncertain,
    /// An equal submission has run with other credentials.
    OtherClient,
    /// Another submission has used the link.
    Used,
    Declined,
    Expired,
    /// The tool has too many abandoned writes.
    Busy,
    StoreFailed,
}

impl From<BoxError> for WriteRejection {
    fn from(error: BoxError) -> Self {
        tracing::error!(%error, "refused a write, because the store failed");
        Self::StoreFailed
    }
}

impl WriteRejection {
    /// Whether its sender is warned, so that sending it anew is their own choice.
    pub(crate) fn is_warning(&self) -> bool {
        matches!(self, Self::Sent | Self::Uncertain | Self::OtherClient)
    }

    /// Whether the form comes back, to be sent again.
    pub(crate) fn returns_form(&self) -> bool {
        self.is_warning() || matches!(self, Self::Busy | Self::StoreFailed)
    }

    pub(crate) fn explain(&self, locale: Option<&Locale>) -> (StatusCode, Outcome) {
        use Status::{Cancelled, Failed, Unknown};

        let (code, status, text) = match self {
            Self::Answered(_) | Self::Sent => (
                StatusCode::CONFLICT,
                Unknown,
                "This was sent already. Check what became of it, and send it again only if you still want to.",
            ),
            Self::Uncertain => (
                StatusCode::INTERNAL_SERVER_ERROR,
                Unknown,
                "An earlier try has failed or not ended, and may have been done. Check, and if it was not, send this again.",
            ),
            Self::OtherClient => (
                StatusCode::CONFLICT,
                Unknown,
                "This was sent already with other credentials, and may have been done. Check, and if it was not, send this again.",
            ),
            Self::Used => {
                (StatusCode::GONE, Failed, "This form has been submitted already. Its link works only once.")
            }
            Self::Declined => (StatusCode::GONE, Cancelled, "This was declined, and nothing was done."),
            Self::Expired => (
                StatusCode::GONE,
                Cancelled,
                "This link has expired, and nothing was done. Ask your assistant for a new one.",
            ),
            Self::Busy => (
                StatusCode::SERVICE_UNAVAILABLE,
                Failed,
                "The server cannot take this at the moment. Try again shortly.",
            ),
            Self::StoreFailed => (
                StatusCode::SERVICE_UNAVAILABLE,
                Unknown,
                "The server cannot take this at the moment, or tell whether an earlier try was done. Try again shortly.",
            ),
        };
        let reason = (code == StatusCode::CONFLICT).then_some(Reason::NoOutcome);
        (code, Outcome { reason, ..Outcome::new(status, translate(locale, text)) })
    }
}

impl Attempt {
    pub(crate) fn new(records: &Arc<Records>, call: Call, request: &Request) -> Self {
        let (has_begun, claim, has_ended, click) = Default::default();
        Self {
            records: records.clone(),
            call,
            header_key: HeaderKey::of(request),
            has_begun,
            claim,
            has_ended,
            click,
        }
    }

    /// Takes the right to run the write. Without a key there is nothing to claim.
    pub(crate) async fn begin(&self, key: Option<&Key>) -> Result<(), WriteRejection> {
        let (writes, tool) = (&self.records.writes, self.call.tool());
        if !writes.has_room(tool) {
            self.check_for_earlier(key).await?;
            if !writes.wait_for_room(tool).await {
                self.check_for_earlier(key).await?;
                return Err(WriteRejection::Busy);
            }
        }
        if let Some(key) = key {
            self.note_click(key);
            let claim = loop {
                match Claim::take(&self.records, key, State::Running).await? {
                    Ok(claim) => break claim,
                    // If that request turns out to do nothing, this one gets its turn.
                    Err(record) if matches!(record.state, State::Running) => {
                        self.check_for_earlier(Some(key)).await?
                    }
                    Err(record) => return Err(key.rejection(record)),
                }
            };
            *self.claim() = Some(claim);
        }
        self.has_begun.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Fails with what became of an equal submission, if there was one. If that is running, this waits for it.
    pub(crate) async fn check_for_earlier(&self, key: Option<&Key>) -> Result<(), WriteRejection> {
        let Some(key) = key else { return Ok(()) };
        self.note_click(key);
        let asked = Instant::now();
        while let Some(record) = find(&self.records, key).await? {
            // The other replica's clock may be ahead.
            if !matches!(record.state, State::Running) || record.age().max(asked.elapsed()) > WAIT_FOR_WRITE {
                return Err(key.rejection(record));
            }
            sleep((asked.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250))).await;
        }
        Ok(())
    }

    fn note_click(&self, key: &Key) {
        if let Some(click) = &key.click {
            self.click.get_or_init(|| click.clone());
        }
    }

    /// Notes how the handler has ended. `body` is `None` if its response is streamed.
    pub(crate) fn note_end(
        &self,
        outcome: &Outcome,
        parts: &Parts,
        body: Option<&[u8]>,
        locale: Option<&Locale>,
    ) {
        let mut claim = self.claim();
        let Some(claim) = claim.as_mut() else { return };
        claim.set(State::of(outcome, parts, body));
        withhold_if_no_store(claim, &parts.headers, locale);
        self.has_ended.get_or_init(|| locale.cloned());
    }

    /// Lets a form that stays on its page with the same id be sent again.
    pub(crate) fn count_click(&self, outcome: &Outcome, parts: &mut Parts) {
        let has_worked =
            if outcome.is_guessed { parts.status.as_u16() < 400 } else { outcome.status == Status::Ok };
        if let Some(click) = self.click.get().filter(|_| has_worked) {
            click.set_cookie(outcome, &mut parts.headers);
        }
    }

    /// Saves the end of the write with what the application's layers have added to its answer.
    ///
    /// If they have answered before the handler has ended, or if it has panicked, dropping the attempt saves it.
    pub(crate) async fn save(&self, response: &Parts, is_from_layer: bool) {
        let Some(locale) = self.has_ended.get() else { return };
        let Some(mut claim) = self.claim().take() else { return };
        if let Some(answer) = claim.answer() {
            answer.add_cookies(response.headers.get_all(header::SET_COOKIE).iter().map(to_text));
            if is_from_layer && response.status.as_u16() >= 400 {
                // It may have failed to commit the handler's transaction.
                claim.set(State::Uncertain(None));
            } else if self.call.caller.is_person() && answer.destination().is_none() {
                // The library itself sends redirects and programs' results as `no-store`.
                withhold_if_no_store(&mut claim, &response.headers, locale.as_ref());
            }
        }
        claim.save().await;
    }

    /// Corrects a rejection that did not come from the handler. The write may have run all the same, or the
    /// request may repeat one that did, which may even be why it is refused, as when an account is deleted.
    pub(crate) async fn unknown_if_maybe_run(&self, rejection: Outcome, locale: Option<&Locale>) -> Outcome {
        let may_be_repeat = async || match &self.header_key {
            Some(header_key) => {
                !find(&self.records, &header_key.key()).await.is_ok_and(|found| found.is_none())
            }
            None => false,
        };
        if rejection.status == Status::Failed
            && (self.has_begun.load(Ordering::Relaxed) || may_be_repeat().await)
        {
            return maybe_done(rejection, locale);
        }
        rejection
    }

    /// Lets the rest of a request go on without its client, if its write has begun.
    pub(super) fn abandon(&self, rest: impl Future<Output = ()> + Send + 'static) {
        if self.has_begun.load(Ordering::Relaxed) {
            self.records.writes.adopt(Some(self.call.tool()), rest);
        }
    }

    fn claim(&self) -> MutexGuard<'_, Option<Claim>> {
        self.claim.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn withhold_if_no_store(claim: &mut Claim, headers: &HeaderMap, locale: Option<&Locale>) {
    if let Some(answer) = claim.answer().filter(|_| headers::is_no_store(headers)) {
        let state =
            answer.withheld(&translate(locale, "This was done already. Its answer is given only once."));
        claim.set(state);
    }
}

pub(crate) fn maybe_done(rejection: Outcome, locale: Option<&Locale>) -> Outcome {
    let text = "This was refused, but it may have been done already. Check before repeating it.";
    Outcome { status: Status::Unknown, text: translate(locale, text).into(), ..rejection }
}
