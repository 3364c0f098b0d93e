//! A submission's record in the store: finding it, inserting it, and saving how its write ended.

use std::sync::Arc;
use std::time::Duration;

use axum::BoxError;
use tokio::time::{Instant, sleep};

use super::record::{Answer, LARGEST_RECORD, Record, State};
use super::{Key, REMEMBERED, Records, now};
use crate::store::SMALL_VALUE;

/// For how long a store that fails is asked again to take the end of a write.
const KEEP_TRYING: Duration = Duration::from_secs(600);

/// The record that keeps this submission from running, if there is one.
pub(crate) async fn find(records: &Records, key: &Key) -> Result<Option<Record>, BoxError> {
    for name in key.names() {
        let Some(bytes) = records.store.get(&name).await? else { break };
        let record = Record::decode(&bytes);
        if key.is_stopped_by(&record) || key.is_partial() {
            return Ok(Some(record));
        }
    }
    find_format_1(records, key).await
}

/// Ends a link or a confirmation without a write, unless it has ended already. Gives the record that stands.
pub(crate) async fn close(records: &Arc<Records>, key: &Key, state: State) -> Result<Record, BoxError> {
    Ok(Claim::take(records, key, state.clone()).await?.err().unwrap_or_else(|| Record::anyones(state)))
}

async fn find_format_1(records: &Records, key: &Key) -> Result<Option<Record>, BoxError> {
    match &key.format_1 {
        Some(format_1) if records.started.elapsed() < REMEMBERED => format_1.find(&records.store).await,
        _ => Ok(None),
    }
}

/// The right to run a submission. Its repeats wait until its end is saved.
///
/// A claim that is dropped saves its end in the background. Unless another is set, that is `NotDone` while
/// the store has not granted the claim, and `Uncertain` afterwards.
pub(super) struct Claim {
    /// `None` once there is nothing left to save.
    end: Option<End>,
}

struct End {
    records: Arc<Records>,
    name: String,
    record: Record,
    is_granted: bool,
}

impl Claim {
    /// Inserts a record in this state, or gives the one that is in its way.
    pub(super) async fn take(
        records: &Arc<Records>,
        key: &Key,
        state: State,
    ) -> Result<Result<Self, Record>, BoxError> {
        let has_mark = key.format_1.as_ref().is_some_and(|format_1| format_1.has_mark);
        if !has_mark && let Some(record) = find_format_1(records, key).await? {
            return Ok(Err(record));
        }
        for name in key.names() {
            let (store, writer) = (&records.store, rand::random());
            let record = Record { writer, since: now(), sender: key.sender.clone(), state: state.clone() };
            let bytes = record.encode();
            let record = Record { state: State::NotDone, ..record };
            let end = End { records: records.clone(), name: name.clone(), record, is_granted: false };
            // Any other state is an end already.
            let mut claim = Self { end: matches!(state, State::Running).then_some(end) };
            if store.insert(&name, bytes.clone(), REMEMBERED).await? {
                return Ok(Ok(claim.granted()));
            }
            let found = store.get(&name).await?.ok_or("a record has expired while it was read")?;
            // The store's client may have sent the insertion twice.
            if found == bytes {
                return Ok(Ok(claim.granted()));
            }
            claim.end = None;
            let record = Record::decode(&found);
            if key.is_stopped_by(&record) {
                return Ok(Err(record));
            }
            if found.is_empty()
                && let Some(record) = find_format_1(records, key).await?
            {
                return Ok(Err(record));
            }
            // It leads to the next record, so it has to last as long. A running one is about to be saved.
            if !matches!(record.state, State::Running) {
                store.put(&name, found, REMEMBERED).await?;
            }
        }
        Ok(Err(Record::anyones(State::Uncertain(None))))
    }

    fn granted(mut self) -> Self {
        if let Some(end) = &mut self.end {
            (end.is_granted, end.record.state) = (true, State::Uncertain(None));
        }
        self
    }

    pub(super) fn set(&mut self, state: State) {
        if let Some(End { record, .. }) = &mut self.end {
            (record.since, record.state) = (now(), state);
        }
    }

    pub(super) fn answer(&mut self) -> Option<&mut Answer> {
        match &mut self.end.as_mut()?.record.state {
            State::Done(answer) => Some(answer),
            _ => None,
        }
    }

    /// If the store fails, the request goes on, and the end is saved in the background.
    pub(super) async fn save(mut self) {
        if let Some(end) = &self.end
            && end.save().await.is_ok()
        {
            self.end = None;
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let Some(end) = self.end.take() else { return };
        // A shutdown waits for the first try alone.
        end.records.clone().writes.adopt(None, async {
            if end.save().await.is_err() {
                tokio::spawn(end.keep_trying());
            }
        });
    }
}

impl End {
    async fn save(&self) -> Result<(), BoxError> {
        let Self { records, name, record, is_granted } = self;
        let store = &records.store;
        // The request's insertion may have been applied, or may yet be. This one comes first or finds it.
        if !is_granted && !store.insert(name, record.encode(), REMEMBERED).await? {
            let found = store.get(name).await?;
            if found.is_none_or(|found| Record::decode(&found).writer != record.writer) {
                return Ok(());
            }
        }
        let mut bytes = record.encode();
        for part in [Answer::without_page, Answer::brief] {
            if bytes.len() <= SMALL_VALUE {
                break;
            }
            if bytes.len() <= LARGEST_RECORD && store.put(name, bytes, REMEMBERED).await.is_ok() {
                return Ok(());
            }
            bytes = record.with(part).encode();
        }
        store.put(name, bytes, REMEMBERED).await
    }

    async fn keep_trying(self) {
        // While the store is down, each write fails. Only the first few can have reached it.
        let place = self.records.unanswered.try_acquire();
        if !self.is_granted && place.is_err() {
            return;
        }
        let start = Instant::now();
        loop {
            sleep(start.elapsed() / 4 + Duration::from_millis(50)).await;
            match self.save().await {
                Ok(()) => return,
                Err(error) if start.elapsed() > KEEP_TRYING => {
                    return tracing::error!(%error, "the store failed to record the end of a write");
                }
                Err(_) => {}
            }
        }
    }
}
