use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use axum::BoxError;
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Response, header};
use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep};
use webmcp_core::server::{Submission, translate};
use webmcp_core::{Locale, Status};

use super::claim::{Claim, log};
use super::key::{Key, REMEMBERED, trace_name};
use super::record::{Record, from_text, to_text};
use crate::router::Site;
use crate::{Call, Outcome};

/// How long a running record lasts. It only expires if its process has died.
const RUNNING: Duration = Duration::from_secs(24 * 3600);

/// A repeat waits for the first write until that is this old.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long a repeat waits for the application's layers to finish with the first answer.
const PATIENCE_WITH_LAYERS: Duration = Duration::from_secs(2);

/// One request's try at a write. It is shared by the code outside and inside the application's layers.
pub(crate) struct Attempt {
    site: Arc<Site>,
    call: Call,
    trace: Option<String>,
    /// From here on, the request has to run to its end.
    has_begun: AtomicBool,
    /// Where its cookies go, and for how long, once it has a claim.
    cookies: OnceLock<(String, Duration)>,
}

/// Why a write may not run.
pub(crate) enum Obstacle {
    Repeat(Earlier),
    /// The store is down, or the tool has too many abandoned writes.
    Unavailable,
}

/// What became of the first of several equal submissions.
pub(crate) enum Earlier {
    Answered(Box<Response<Bytes>>),
    /// It broke, or has not ended.
    Uncertain,
}

impl From<BoxError> for Obstacle {
    fn from(error: BoxError) -> Self {
        tracing::error!(%error, "refused a write, because the store failed");
        Self::Unavailable
    }
}

impl Attempt {
    pub(crate) fn new(site: &Arc<Site>, call: Call, request: &Request) -> Self {
        let trace = trace_name(request.uri(), request.headers(), request.extensions());
        Self { site: site.clone(), call, trace, has_begun: AtomicBool::new(false), cookies: OnceLock::new() }
    }

    pub(crate) fn key(&self, parts: &Parts, submission: &Submission, visitor: Option<&str>) -> Option<Key> {
        Key::new(self.call, parts, submission, visitor)
    }

    /// Takes the right to run the write. Without a key there is nothing to claim.
    pub(crate) async fn begin(&self, key: Option<&Key>) -> Result<Option<Claim>, Obstacle> {
        let writes = &self.site.writes;
        if !writes.has_room(self.call.tool()) {
            self.ensure_new(key).await?;
            if !writes.wait_for_room(self.call.tool()).await {
                return Err(Obstacle::Unavailable);
            }
        }
        loop {
            // Set first, since a record that was inserted must not be left running.
            self.has_begun.store(true, Ordering::Relaxed);
            let Some(key) = key else { return Ok(None) };
            let running = Record::Running { since: SystemTime::now() }.encode();
            if self.site.store.insert(&key.name, running, RUNNING).await? {
                return Ok(Some(self.claim(key).await));
            }
            self.has_begun.store(false, Ordering::Relaxed);
            // If the other request turns out to do nothing, this one gets its turn.
            self.ensure_new(Some(key)).await?;
        }
    }

    async fn claim(&self, key: &Key) -> Claim {
        let store = self.site.store.clone();
        self.cookies.get_or_init(|| (cookies_name(key), key.lifetime));
        let trace = match &self.trace {
            Some(trace) if store.insert(trace, Bytes::new(), REMEMBERED).await.is_ok_and(|is_new| is_new) => {
                Some(trace.clone())
            }
            _ => None,
        };
        Claim { store, name: key.name.clone(), lifetime: key.lifetime, trace }
    }

    /// Fails if the submission has been accepted before. If that write is running, this waits for it.
    pub(crate) async fn ensure_new(&self, key: Option<&Key>) -> Result<(), Obstacle> {
        let Some(key) = key else { return Ok(()) };
        let asked = Instant::now();
        loop {
            match self.record(&key.name).await? {
                None => return Ok(()),
                // The second test holds if the other replica's clock is ahead.
                Some(Record::Running { since })
                    if since.elapsed().unwrap_or_default() < PATIENCE && asked.elapsed() < PATIENCE =>
                {
                    pause(asked).await;
                }
                Some(Record::Answered(answer)) => {
                    let mut response = answer.into_response();
                    self.restore_cookies(key, response.headers_mut()).await;
                    return Err(Obstacle::Repeat(Earlier::Answered(response.into())));
                }
                Some(_) => return Err(Obstacle::Repeat(Earlier::Uncertain)),
            }
        }
    }

    /// A browser that gave up on the first answer needs the cookies that a session layer added to it.
    pub(crate) async fn save_cookies(&self, headers: &HeaderMap) {
        let Some((name, lifetime)) = self.cookies.get() else { return };
        let cookies = Record::Cookies(headers.get_all(header::SET_COOKIE).iter().map(to_text).collect());
        log(self.site.store.put(name, cookies.encode(), *lifetime).await);
    }

    async fn restore_cookies(&self, key: &Key, headers: &mut HeaderMap) {
        let (name, asked) = (cookies_name(key), Instant::now());
        while asked.elapsed() < PATIENCE_WITH_LAYERS {
            if let Ok(Some(Record::Cookies(cookies))) = self.record(&name).await {
                for cookie in cookies.iter().filter_map(|cookie| from_text(cookie)) {
                    if !headers.get_all(header::SET_COOKIE).iter().any(|known| *known == cookie) {
                        headers.append(header::SET_COOKIE, cookie);
                    }
                }
                return;
            }
            pause(asked).await;
        }
    }

    /// Corrects a refusal that came before the input was read. The request may repeat a write that was
    /// done, and that may even be why it is refused, as when an account has been deleted.
    pub(crate) async fn qualify(&self, refusal: Outcome, locale: Option<&Locale>) -> Outcome {
        match &self.trace {
            Some(trace)
                if refusal.status == Status::Failed
                    && matches!(self.site.store.get(trace).await, Ok(Some(_))) =>
            {
                accepted_earlier(refusal, locale)
            }
            _ => refusal,
        }
    }

    /// Lets the rest of a request go on without its client, if its write has begun.
    pub(super) fn abandon(&self, rest: BoxFuture<'static, ()>) {
        if self.has_begun.load(Ordering::Relaxed) {
            self.site.writes.adopt(self.call.tool(), rest);
        }
    }

    async fn record(&self, name: &str) -> Result<Option<Record>, BoxError> {
        Ok(self.site.store.get(name).await?.as_ref().map(Record::decode))
    }
}

/// The outcome of a refused request whose submission id has been accepted before.
pub(crate) fn accepted_earlier(refusal: Outcome, locale: Option<&Locale>) -> Outcome {
    let text = "This was refused, but an earlier try was accepted, so it may have been done. Check before repeating it.";
    Outcome { status: Status::Unknown, text: translate(locale, text).into(), ..refusal }
}

fn cookies_name(key: &Key) -> String {
    [&key.name, ":cookies"].concat()
}

/// Waits before asking the store again, and longer as time goes by.
async fn pause(asked: Instant) {
    sleep((asked.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250))).await;
}
