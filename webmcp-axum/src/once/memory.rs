use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use tokio::time::Instant;

use super::Store;

/// Values above this size have their own half of the capacity, so that they cannot push out the others.
const LARGE: usize = 4 << 10;

/// A value with longer than this to live never makes room. The record of a running write is one.
const EXPENDABLE: Duration = Duration::from_secs(3600);

/// About what the two maps spend on an entry.
const OVERHEAD: usize = 192;

/// The default [`Store`], in this process's memory. Clones share their content.
///
/// Half of its capacity is for values over 4 KiB, which are refused while that half is full. When the
/// other half is full, the values that would expire soonest make room, if that is within an hour.
#[derive(Clone)]
pub struct MemoryStore(Arc<Mutex<Entries>>);

struct Entries {
    by_key: HashMap<Arc<str>, (Expiry, Bytes)>,
    small: Pool,
    large: Pool,
    /// How many values have been stored.
    count: u64,
}

/// When a value ends, and its number, which sets it apart from others that end then.
type Expiry = (Instant, u64);

struct Pool {
    by_expiry: BTreeMap<Expiry, Arc<str>>,
    free_bytes: usize,
}

impl MemoryStore {
    /// A store of 32 MiB.
    pub fn new() -> Self {
        Self::with_capacity(32 << 20)
    }

    /// A store that holds about this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        let pool = || Pool { by_expiry: BTreeMap::new(), free_bytes: bytes / 2 };
        Self(Arc::new(Mutex::new(Entries { by_key: HashMap::new(), small: pool(), large: pool(), count: 0 })))
    }

    /// The entries that have not expired.
    fn entries(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        while let Some(key) = entries.small.first_before(now).or_else(|| entries.large.first_before(now)) {
            entries.remove(&key);
        }
        entries
    }
}

impl Entries {
    fn pool(&mut self, value: &[u8]) -> &mut Pool {
        if value.len() > LARGE { &mut self.large } else { &mut self.small }
    }

    fn put(&mut self, key: &str, value: &[u8], ttl: Duration) -> Result<(), BoxError> {
        let now = Instant::now();
        let ends = now.checked_add(ttl).ok_or("the time to live is too long")?;
        let size = size(key, value);
        while self.pool(value).free_bytes < size {
            let victim = self.small.first_before(now + EXPENDABLE).filter(|_| value.len() <= LARGE);
            self.remove(&victim.ok_or("the store in memory is full")?);
        }
        self.remove(key);
        self.count += 1;
        let (key, expiry) = (Arc::<str>::from(key), (ends, self.count));
        let pool = self.pool(value);
        pool.free_bytes -= size;
        pool.by_expiry.insert(expiry, key.clone());
        // A copy, since the caller's buffer may be larger than what is counted here.
        self.by_key.insert(key, (expiry, Bytes::copy_from_slice(value)));
        Ok(())
    }

    fn remove(&mut self, key: &str) {
        if let Some((expiry, value)) = self.by_key.remove(key) {
            let pool = self.pool(&value);
            pool.by_expiry.remove(&expiry);
            pool.free_bytes += size(key, &value);
        }
    }
}

impl Pool {
    /// The key that expires first, if it does by then.
    fn first_before(&self, time: Instant) -> Option<Arc<str>> {
        let ((ends, _), key) = self.by_expiry.first_key_value()?;
        (*ends <= time).then(|| key.clone())
    }
}

fn size(key: &str, value: &[u8]) -> usize {
    key.len() + value.len() + OVERHEAD
}

impl Store for MemoryStore {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        let mut entries = self.entries();
        if entries.by_key.contains_key(key) {
            return Ok(false);
        }
        entries.put(key, &value, ttl).map(|()| true)
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        Ok(self.entries().by_key.get(key).map(|(_, value)| value.clone()))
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
