use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use tokio::time::Instant;

use super::{SMALL_VALUE, Store};

/// About what the two maps spend on an entry.
const OVERHEAD: usize = 192;

/// What stands in for a value that has made room.
const DROPPED: Bytes = Bytes::from_static(b"dropped");

/// The default [`Store`], in this process's memory, which a restart empties. Clones share their content.
///
/// What matters most about a key that was added with `insert` is that it is taken. So its value, such as the
/// answer to a write, makes room for newer ones, and is then replaced with the text `dropped`. The store goes on
/// remembering at least one such key for each 40 bytes of its capacity.
///
/// Values that were only `put`, such as the MCP endpoint's links, have the same capacity again. They stay until
/// they expire, and new ones are refused while there is no room.
#[derive(Clone)]
pub struct MemoryStore(Arc<Mutex<Entries>>);

struct Entries {
    by_key: HashMap<Arc<str>, Entry>,
    /// By `Kind`.
    pools: [Pool; 4],
    /// The older and the newer keys whose values have made room.
    dropped: [Dropped; 2],
    most_dropped: usize,
    /// How many values have been stored.
    count: u64,
}

struct Entry {
    value: Bytes,
    kind: Kind,
    /// When it expires, and its number.
    place: (Instant, u64),
}

/// Each kind has its own room, so that a flood of one cannot push out or block another.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Inserted,
    /// This and the next have overwritten an inserted value.
    SmallAnswer,
    LargeAnswer,
    Put,
}

struct Pool {
    by_end: BTreeMap<(Instant, u64), Arc<str>>,
    free_bytes: usize,
}

#[derive(Default)]
struct Dropped {
    hashes: HashSet<u64>,
    /// When the last of them expires.
    ends: Option<Instant>,
}

impl MemoryStore {
    /// A store of 32 MiB, which remembers at least 800,000 writes.
    pub fn new() -> Self {
        Self::with_capacity(32 << 20)
    }

    /// A store that holds about this many bytes of answers.
    pub fn with_capacity(bytes: usize) -> Self {
        let pools = [bytes / 2, bytes / 2, bytes / 2, bytes]
            .map(|free_bytes| Pool { by_end: BTreeMap::new(), free_bytes });
        let (by_key, dropped) = Default::default();
        Self(Arc::new(Mutex::new(Entries { by_key, pools, dropped, most_dropped: bytes / 40, count: 0 })))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn get(&self, key: &str) -> Option<Bytes> {
        let now = Instant::now();
        if let Some(entry) = self.by_key.get(key) {
            return (entry.place.0 > now).then(|| entry.value.clone());
        }
        let has_key =
            |dropped: &Dropped| dropped.ends > Some(now) && dropped.hashes.contains(&self.hash(key));
        self.dropped.iter().any(has_key).then_some(DROPPED)
    }

    fn put(&mut self, kind: Kind, key: &str, value: &[u8], ttl: Duration) -> Result<(), BoxError> {
        let now = Instant::now();
        let ends = now.checked_add(ttl).ok_or("the time to live is too long")?;
        let size = size(key, value);
        loop {
            let pool = &self.pools[kind as usize];
            let first = pool.by_end.first_key_value().map(|((ends, _), key)| (*ends, key.clone()));
            match first {
                Some((ends, key)) if ends <= now => self.remove(&key),
                _ if pool.free_bytes >= size => break,
                Some((ends, key)) if kind != Kind::Put => self.drop_value(&key, ends),
                _ => return Err("the store in memory is full".into()),
            }
        }
        self.remove(key);
        self.count += 1;
        let (key, place) = (Arc::<str>::from(key), (ends, self.count));
        let pool = &mut self.pools[kind as usize];
        pool.free_bytes -= size;
        pool.by_end.insert(place, key.clone());
        // A copy, since the caller's buffer may be larger than what is counted here.
        self.by_key.insert(key, Entry { value: Bytes::copy_from_slice(value), kind, place });
        Ok(())
    }

    fn remove(&mut self, key: &str) {
        if let Some(Entry { value, kind, place }) = self.by_key.remove(key) {
            let pool = &mut self.pools[kind as usize];
            pool.by_end.remove(&place);
            pool.free_bytes += size(key, &value);
        }
    }

    fn drop_value(&mut self, key: &str, ends: Instant) {
        self.remove(key);
        let (hash, [older, newer]) = (self.hash(key), &mut self.dropped);
        let has_expired = older.ends <= Some(Instant::now());
        if has_expired || newer.hashes.len() >= self.most_dropped {
            if !has_expired {
                tracing::warn!(
                    "the store in memory forgets writes before their day is over; give it more capacity, or use another store"
                );
            }
            std::mem::swap(older, newer);
            newer.hashes.clear();
        }
        newer.hashes.insert(hash);
        newer.ends = newer.ends.max(Some(ends));
    }

    fn hash(&self, key: &str) -> u64 {
        self.by_key.hasher().hash_one(key)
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
        entries.put(Kind::Inserted, key, &value, ttl).map(|()| true)
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        Ok(self.entries().get(key))
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        let mut entries = self.entries();
        let was_inserted = match entries.by_key.get(key) {
            Some(entry) => entry.kind != Kind::Put,
            None => entries.get(key).is_some(),
        };
        let answer = if value.len() > SMALL_VALUE { Kind::LargeAnswer } else { Kind::SmallAnswer };
        entries.put(if was_inserted { answer } else { Kind::Put }, key, &value, ttl)
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        let mut entries = self.entries();
        let hash = entries.hash(key);
        entries.remove(key);
        entries.dropped.iter_mut().for_each(|dropped| _ = dropped.hashes.remove(&hash));
        Ok(())
    }

    fn outlives_restart(&self) -> bool {
        false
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
