use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use tokio::time::Instant;

use super::Store;

/// How the keys of the MCP endpoint's hand-overs start.
pub(crate) const HAND_OVER_KEYS: &str = "webmcp:hand-over:";

/// Values above this size have their own half of the capacity, so that they cannot push out the others.
const LARGE: usize = 4 << 10;

/// A value with longer than this to live never makes room. The record of a running write is one.
const EXPENDABLE: Duration = Duration::from_secs(3600);

/// About what the two maps spend on an entry.
const OVERHEAD: usize = 192;

/// The default [`Store`], in this process's memory. Clones share their content.
///
/// Half of its capacity is for values over 4 KiB, which are refused while that half is full. When the
/// other half is full, its oldest values make room, except those with over an hour to live.
///
/// The MCP endpoint's hand-overs have the same capacity again, and never push anything out.
#[derive(Clone)]
pub struct MemoryStore(Arc<Mutex<Entries>>);

struct Entries {
    by_key: HashMap<Arc<str>, Entry>,
    small: Pool,
    large: Pool,
    hand_overs: Pool,
    /// How many values have been stored.
    count: u64,
}

struct Entry {
    value: Bytes,
    ends: Instant,
    number: u64,
}

struct Pool {
    /// Each value's key and end, by its number.
    oldest_first: BTreeMap<u64, (Arc<str>, Instant)>,
    free_bytes: usize,
}

impl MemoryStore {
    /// A store of 32 MiB.
    pub fn new() -> Self {
        Self::with_capacity(32 << 20)
    }

    /// A store that holds about this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        let pool = |free_bytes| Pool { oldest_first: BTreeMap::new(), free_bytes };
        let (small, large, hand_overs) = (pool(bytes / 2), pool(bytes / 2), pool(bytes));
        Self(Arc::new(Mutex::new(Entries { by_key: HashMap::new(), small, large, hand_overs, count: 0 })))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn pool(&mut self, key: &str, value: &[u8]) -> &mut Pool {
        if key.starts_with(HAND_OVER_KEYS) {
            &mut self.hand_overs
        } else if value.len() > LARGE {
            &mut self.large
        } else {
            &mut self.small
        }
    }

    fn get(&self, key: &str) -> Option<&Bytes> {
        self.by_key.get(key).filter(|entry| entry.ends > Instant::now()).map(|entry| &entry.value)
    }

    fn put(&mut self, key: &str, value: &[u8], ttl: Duration) -> Result<(), BoxError> {
        let now = Instant::now();
        let ends = now.checked_add(ttl).ok_or("the time to live is too long")?;
        // Only an expired value makes room for a large one or a hand-over.
        let horizon =
            if value.len() > LARGE || key.starts_with(HAND_OVER_KEYS) { now } else { now + EXPENDABLE };
        let size = size(key, value);
        while self.pool(key, value).free_bytes < size {
            let oldest = self.pool(key, value).oldest_first.values().find(|(_, ends)| *ends <= horizon);
            let (victim, _) = oldest.cloned().ok_or("the store in memory is full")?;
            self.remove(&victim);
        }
        self.remove(key);
        self.count += 1;
        let (key, number) = (Arc::<str>::from(key), self.count);
        let pool = self.pool(&key, value);
        pool.free_bytes -= size;
        pool.oldest_first.insert(number, (key.clone(), ends));
        // A copy, since the caller's buffer may be larger than what is counted here.
        self.by_key.insert(key, Entry { value: Bytes::copy_from_slice(value), ends, number });
        Ok(())
    }

    fn remove(&mut self, key: &str) {
        if let Some(Entry { value, number, .. }) = self.by_key.remove(key) {
            let pool = self.pool(key, &value);
            pool.oldest_first.remove(&number);
            pool.free_bytes += size(key, &value);
        }
    }
}

fn size(key: &str, value: &[u8]) -> usize {
    key.len() + value.len() + OVERHEAD
}

impl Store for MemoryStore {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        let mut entries = self.entries();
        if entries.get(key).is_some() {
            return Ok(false);
        }
        entries.put(key, &value, ttl).map(|()| true)
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        Ok(self.entries().get(key).cloned())
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.entries().put(key, &value, ttl)
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.entries().remove(key);
        Ok(())
    }
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
