//! Runs a write once, however often and to whichever replica it is sent.
//!
//! The first request inserts a running record under the submission's [`Key`], and overwrites it with how the
//! write ended. A repeat finds that record. No record is removed or changes hands, so an operation on the
//! store may fail, be sent twice or be applied late without harm.

mod attempt;
mod claim;
mod clicks;
mod format_1;
mod key;
mod record;
mod writes;

use std::time::{Duration, Instant, SystemTime};

use tokio::sync::Semaphore;

pub(crate) use attempt::{Attempt, WriteRejection, maybe_done};
pub(crate) use claim::{close, find};
pub(crate) use key::{Key, submission_id};
pub(crate) use record::{Record, State};
pub(crate) use writes::Running;
pub use writes::Writes;

use crate::store::SharedStore;

/// Where a site records its writes.
pub(crate) struct Records {
    pub(crate) store: SharedStore,
    writes: Writes,
    started: tokio::time::Instant,
    /// Limits the failed insertions that are retried in the background.
    unanswered: Semaphore,
}

impl Records {
    pub(crate) fn new(store: SharedStore, writes: Writes) -> Self {
        Self { store, writes, started: tokio::time::Instant::now(), unanswered: Semaphore::new(1000) }
    }
}

/// How long a record is kept: a day, and enough to outlast a link that works for a day.
pub(crate) const REMEMBERED: Duration = Duration::from_secs(25 * 3600);

/// The time that replicas share. In a test it moves on with tokio's paused clock.
pub(crate) fn now() -> SystemTime {
    SystemTime::now() + tokio::time::Instant::now().into_std().saturating_duration_since(Instant::now())
}
