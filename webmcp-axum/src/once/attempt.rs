use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use axum::BoxError;
use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, Response, header};
use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep};
use webmcp_core::server::translate;
use webmcp_core::{Locale, Status};

use super::claim::{Claim, log};
use super::key::{Key, REMEMBERED, acceptance_name};
use super::record::{Record, from_text, to_text};
use crate::router::Site;
use crate::{Call, Outcome};

/// How long a running record lasts. It only expires if its process has died.
const RUNNING: Duration = Duration::from_secs(24 * 3600);

/// A repeat waits for the first write until that is this old.
const WAIT_FOR_WRITE: Duration = Duration::from_secs(60);

/// How long a repeat waits for the application's layers to finish with the first answer.
const WAIT_FOR_LAYERS: Duration = Duration::from_secs(2);

/// One request's try at a write. It is shared by the code outside and inside the application's layers.
pub(crate) struct Attempt {
    site: Arc<Site>,
    call: Call,
    /// Where it is noted that this request's `Idempotency-Key` was accepted.
    acceptance: Option<String>,
    /// From here on, the request has to run to its end.
    has_begun: AtomicBool,
    /// Where its cookies go, and for how long, once it has a claim.
    cookies: OnceLock<(String, Duration)>,
}

/// Why a write may not run.
pub(crate) enum Obstacle {
    /// An equal submission has run, and this was its answer.
    Answered(Box<Response<Bytes>>),
    /// An equal submission broke, or has not ended.
    Uncertain,
    /// The store is down, or the tool has too many abandoned writes.
    Unavailable,
}

impl From<BoxError> for Obstacle {
    fn from(error: BoxError) -> Self {
        tracing::error!(%error, "refused a write, because the store failed");
        Self::Unavailable
    }
}

impl Attempt {
    pub(crate) fn new(site: &Arc<Site>, call: Call, request: &Request) -> Self {
        let (acceptance, has_begun) = (acceptance_name(request), AtomicBool::new(false));
        Self { site: site.clone(), call, acceptance, has_begun, cookies: OnceLock::new() }
    }

    /// Takes the right to run the write. Without a key there is nothing to claim.
    pub(crate) async fn begin(&self, key: Option<&Key>) -> Result<Option<Claim>, Obstacle> {
        let (writes, tool) = (&self.site.writes, self.call.tool());
        // Usually the insertion is enough to find a repeat.
        if let Some(key) = key.filter(|key| key.name_as_guest.is_some() || !writes.has_room(tool))
            && let Some(obstacle) = self.await_earlier(key).await
        {
            return Err(obstacle);
        }
        if !writes.wait_for_room(tool).await {
            return Err(Obstacle::Unavailable);
        }
        let Some(key) = key else {
            self.has_begun.store(true, Ordering::Relaxed);
            return Ok(None);
        };
        // If the other request turns out to do nothing, this one gets its turn.
        while !self.insert_running(key).await? {
            if let Some(obstacle) = self.await_earlier(key).await {
                return Err(obstacle);
            }
        }
        Ok(Some(self.claim(key).await))
    }

    async fn insert_running(&self, key: &Key) -> Result<bool, BoxError> {
        let (store, running) = (&self.site.store, Record::Running { since: SystemTime::now() }.encode());
        // Set first, so that a request which is dropped meanwhile does not leave its record running.
        self.has_begun.store(true, Ordering::Relaxed);
        let inserted = store.insert(&key.name, running.clone(), RUNNING).await;
        // A store that answers too late may have inserted it all the same.
        if inserted.is_err() && store.get(&key.name).await.is_ok_and(|found| found == Some(running)) {
            log(store.remove(&key.name).await);
        }
        self.has_begun.store(matches!(inserted, Ok(true)), Ordering::Relaxed);
        inserted
    }

    async fn claim(&self, key: &Key) -> Claim {
        let store = self.site.store.clone();
        self.cookies.get_or_init(|| (cookies_name(&key.name), key.lifetime));
        let mut acceptance = self.acceptance.clone();
        if let Some(name) = &acceptance
            && !matches!(store.insert(name, Bytes::new(), REMEMBERED).await, Ok(true))
        {
            acceptance = None;
        }
        Claim { store, name: key.name.clone(), lifetime: key.lifetime, acceptance }
    }

    /// What became of an equal submission, if there was one. If that is running, this waits for it.
    pub(crate) async fn await_earlier(&self, key: &Key) -> Option<Obstacle> {
        for name in key.name_as_guest.iter().chain([&key.name]) {
            match self.await_end(name).await {
                Ok(None) => {}
                Ok(Some(Record::Answered(answer))) => {
                    let mut response = answer.into_response();
                    if key.is_private {
                        self.restore_cookies(name, response.headers_mut()).await;
                    } else {
                        response.headers_mut().remove(header::SET_COOKIE);
                    }
                    return Some(Obstacle::Answered(response.into()));
                }
                Ok(Some(_)) => return Some(Obstacle::Uncertain),
                Err(error) => return Some(error.into()),
            }
        }
        None
    }

    async fn await_end(&self, name: &str) -> Result<Option<Record>, BoxError> {
        let asked = Instant::now();
        loop {
            let record = self.record(name).await?;
            let Some(Record::Running { since }) = record else { return Ok(record) };
            // The other replica's clock may be ahead.
            if since.elapsed().unwrap_or_default().max(asked.elapsed()) > WAIT_FOR_WRITE {
                return Ok(record);
            }
            pause(asked).await;
        }
    }

    /// A browser that gave up on the first answer needs the cookies that a session layer added to it.
    pub(crate) async fn save_cookies(&self, headers: &HeaderMap) {
        let Some((name, lifetime)) = self.cookies.get() else { return };
        let cookies = Record::Cookies(headers.get_all(header::SET_COOKIE).iter().map(to_text).collect());
        log(self.site.store.put(name, cookies.encode(), *lifetime).await);
    }

    async fn restore_cookies(&self, name: &str, headers: &mut HeaderMap) {
        let (name, asked) = (cookies_name(name), Instant::now());
        while asked.elapsed() < WAIT_FOR_LAYERS {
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

    /// Corrects a refusal that did not come from the handler. The write may have run all the same, or the
    /// request may repeat one that did, which may even be why it is refused, as when an account is deleted.
    pub(crate) async fn unless_done(&self, refusal: Outcome, locale: Option<&Locale>) -> Outcome {
        let was_accepted = async || match &self.acceptance {
            Some(name) => matches!(self.site.store.get(name).await, Ok(Some(_))),
            None => false,
        };
        if refusal.status == Status::Failed
            && (self.has_begun.load(Ordering::Relaxed) || was_accepted().await)
        {
            return maybe_done(refusal, locale);
        }
        refusal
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

pub(crate) fn maybe_done(refusal: Outcome, locale: Option<&Locale>) -> Outcome {
    let text = "This was refused, but it may have been done already. Check before repeating it.";
    Outcome { status: Status::Unknown, text: translate(locale, text).into(), ..refusal }
}

fn cookies_name(record: &str) -> String {
    [record, ":cookies"].concat()
}

/// Waits before asking the store again, and longer as time goes by.
async fn pause(asked: Instant) {
    sleep((asked.elapsed() / 4).clamp(Duration::from_millis(5), Duration::from_millis(250))).await;
}
