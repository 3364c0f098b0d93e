//! Runs a write once, however often the browser sends it.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{HeaderMap, HeaderName, StatusCode, header, request, response};
use axum::response::{IntoResponse, Response};
use foldhash::HashMap;
use tokio::sync::OwnedMutexGuard;
use webmcp_core::server::{Declaration, Risk, Submission};

use crate::Call;

static IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
const MOST_ENTRIES: usize = 10_000;
const MOST_BYTES: usize = 16 << 20;
const LARGEST_ANSWER: u64 = 1 << 20;
const REMEMBERED: Duration = Duration::from_secs(600);
/// Enough for a double click or a resend. Later, the visitor means to do a low-risk thing again.
const BRIEFLY: Duration = Duration::from_secs(10);

pub(super) struct SubmissionId<'a> {
    pub(super) text: &'a str,
    /// It is one of the library's random ids, which only that visitor has seen.
    is_secret: bool,
    lifetime: Duration,
}

impl<'a> SubmissionId<'a> {
    pub(super) fn of(
        headers: &'a HeaderMap,
        submission: &'a Submission,
        tool: &Declaration,
        call: Call,
    ) -> Option<Self> {
        if let Some(text) =
            headers.get(&IDEMPOTENCY_KEY).and_then(|key| key.to_str().ok()).filter(|key| !key.is_empty())
        {
            return Some(Self { text, is_secret: false, lifetime: REMEMBERED });
        }
        let is_consequential = tool.info.risk == Risk::Consequential;
        // An htmx form stays on the page with its id, and each click on it is meant.
        let text = submission.id.as_deref().filter(|_| is_consequential || !call.htmx)?;
        Some(Self {
            text,
            is_secret: text.len() == 32,
            lifetime: if is_consequential { REMEMBERED } else { BRIEFLY },
        })
    }
}

#[derive(Default)]
pub(crate) struct Submissions {
    /// Its keys are secret, so no client can aim at another's submission.
    hasher: RandomState,
    recent: Mutex<Recent>,
    bytes: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Recent {
    slots: HashMap<u64, Arc<tokio::sync::Mutex<Slot>>>,
    order: VecDeque<(u64, Instant)>,
}

#[derive(Default)]
enum Slot {
    #[default]
    Free,
    /// Until this time. Repeats see it if the handler panicked, or if its answer was too large to keep.
    Started(Instant),
    Done(Record),
}

struct Record {
    parts: response::Parts,
    body: Bytes,
    until: Instant,
    total: Arc<AtomicUsize>,
}

impl Drop for Record {
    fn drop(&mut self) {
        self.total.fetch_sub(self.body.len(), Ordering::Relaxed);
    }
}

pub(super) enum Claim {
    First(Box<Ticket>),
    Repeat(Box<Response>),
}

/// The right to run a submission. Repeats wait until it is given up.
pub(super) struct Ticket {
    slot: OwnedMutexGuard<Slot>,
    lifetime: Duration,
    total: Arc<AtomicUsize>,
}

impl Submissions {
    /// A form that comes back with other values is a new submission, although its id is the same.
    pub(super) async fn claim(
        &self,
        id: &SubmissionId<'_>,
        parts: &request::Parts,
        submission: &Submission,
        call: Call,
    ) -> Claim {
        let path =
            parts.extensions.get::<axum::extract::OriginalUri>().map_or(parts.uri.path(), |uri| uri.path());
        let mut hasher = self.hasher.build_hasher();
        (id.text, path, parts.headers.get(header::HOST), call.client, call.htmx).hash(&mut hasher);
        submission.hash_values(&mut hasher);
        // A client may choose the same key as another, and must not get that one's answer.
        for name in [header::COOKIE, header::AUTHORIZATION].iter().filter(|_| !id.is_secret) {
            parts.headers.get_all(name).iter().for_each(|value| value.hash(&mut hasher));
        }
        let mut slot = self.slot(hasher.finish()).lock_owned().await;
        match &*slot {
            Slot::Done(record) if record.until > Instant::now() => Claim::Repeat(
                Response::from_parts(record.parts.clone(), Body::from(record.body.clone())).into(),
            ),
            Slot::Started(until) if *until > Instant::now() => {
                Claim::Repeat(StatusCode::INTERNAL_SERVER_ERROR.into_response().into())
            }
            _ => {
                *slot = Slot::Started(Instant::now() + id.lifetime);
                Claim::First(Ticket { slot, lifetime: id.lifetime, total: self.bytes.clone() }.into())
            }
        }
    }

    fn slot(&self, key: u64) -> Arc<tokio::sync::Mutex<Slot>> {
        let now = Instant::now();
        let Recent { slots, order } = &mut *self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        while let Some((oldest, since)) = order.front()
            && (order.len() >= MOST_ENTRIES
                || self.bytes.load(Ordering::Relaxed) > MOST_BYTES
                || now - *since > REMEMBERED)
        {
            slots.remove(oldest);
            order.pop_front();
        }
        let slot = slots.entry(key).or_insert_with(|| {
            order.push_back((key, now));
            Arc::default()
        });
        slot.clone()
    }
}

impl Ticket {
    /// Keeps the answer of a write that did, or may have done, something.
    pub(super) async fn keep(mut self, response: Response) -> Response {
        if response.body().size_hint().upper().is_none_or(|size| size > LARGEST_ANSWER) {
            *self.slot = Slot::Started(Instant::now() + self.lifetime);
            return response;
        }
        let (mut parts, body) = response.into_parts();
        let Ok(body) = axum::body::to_bytes(body, usize::MAX).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        self.total.fetch_add(body.len(), Ordering::Relaxed);
        let until = Instant::now() + self.lifetime;
        *self.slot =
            Slot::Done(Record { parts: parts.clone(), body: body.clone(), until, total: self.total });
        parts.extensions.insert(Kept(Arc::new(self.slot)));
        Response::from_parts(parts, Body::from(body))
    }

    /// Nothing was done, so the same submission may be tried again.
    pub(super) fn release(mut self) {
        *self.slot = Slot::Free;
    }
}

/// Travels out with a kept answer, and holds repeats back until the application's layers have seen it.
#[derive(Clone)]
pub(super) struct Kept(Arc<OwnedMutexGuard<Slot>>);

impl Kept {
    /// A browser that gave up on the first answer needs the cookies that a session layer added to it.
    pub(super) fn finish(response: &mut Response) {
        let slot = response.extensions_mut().remove::<Self>().and_then(|kept| Arc::into_inner(kept.0));
        if let Some(mut slot) = slot
            && let Slot::Done(Record { parts, .. }) = &mut *slot
        {
            parts.headers.remove(header::SET_COOKIE);
            for cookie in response.headers().get_all(header::SET_COOKIE) {
                parts.headers.append(header::SET_COOKIE, cookie.clone());
            }
        }
    }
}
