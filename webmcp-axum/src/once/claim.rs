use std::time::Duration;

use axum::body::Bytes;
use axum::http::response::Parts;
use webmcp_core::Status;

use super::key::REMEMBERED;
use super::record::Record;
use crate::Outcome;
use crate::store::SharedStore;

const LARGEST_RECORD: usize = 1 << 20;

/// The right to run a submission. Its repeats wait until its end is saved.
pub(crate) struct Claim {
    pub(super) store: SharedStore,
    pub(super) name: String,
    pub(super) lifetime: Duration,
    /// The note that the request's `Idempotency-Key` was accepted, unless an earlier write had made it.
    pub(super) acceptance: Option<String>,
}

impl Claim {
    /// Records how the write ended. `body` is `None` if the response is streamed or large.
    pub(crate) async fn save(&self, outcome: &Outcome, parts: &Parts, body: Option<&[u8]>) {
        if !matches!(outcome.status, Status::Ok | Status::Unknown) {
            return self.release().await;
        }
        let body = body.filter(|body| body.len() <= LARGEST_RECORD);
        if let Some(body) = body
            && self.put(&Record::whole(outcome, parts, Bytes::copy_from_slice(body))).await.is_ok()
        {
            return;
        }
        if self.put(&Record::without_page(outcome)).await.is_err() {
            log(self.put(&Record::brief(outcome)).await);
        }
    }

    /// For a handler that panicked.
    pub(crate) async fn save_as_broken(&self) {
        log(self.put(&Record::Uncertain).await);
    }

    /// Nothing was done, so the same submission may be tried again.
    async fn release(&self) {
        for name in std::iter::once(&self.name).chain(&self.acceptance) {
            log(self.store.remove(name).await);
        }
    }

    async fn put(&self, record: &Record) -> Result<(), axum::BoxError> {
        let bytes = record.encode();
        if bytes.len() > LARGEST_RECORD {
            return Err("the record is too large".into());
        }
        // Whoever tries again after a failure must be warned, however low the risk.
        let lifetime = if matches!(record, Record::Uncertain) { REMEMBERED } else { self.lifetime };
        self.store.put(&self.name, bytes, lifetime).await
    }
}

/// The handler has run by now, so its answer is sent all the same.
pub(super) fn log(result: Result<(), axum::BoxError>) {
    if let Err(error) = result {
        tracing::error!(%error, "the store failed to record the end of a write");
    }
}
