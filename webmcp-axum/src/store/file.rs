use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use axum::BoxError;
use axum::body::Bytes;
use redb::backends::FileBackend;
use redb::{Database, DatabaseError, ReadableTable, StorageError, Table, TableDefinition};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::Store;

/// Each key's expiry, in milliseconds since 1970, and its value.
const RECORDS: TableDefinition<&str, (u64, &[u8])> = TableDefinition::new("records");

/// The keys in the order in which they expire.
const EXPIRIES: TableDefinition<(u64, &str), ()> = TableDefinition::new("expiries");

/// The most operations that share one transaction.
const BATCH: usize = 64;

/// The most expired records that are removed for each value that is stored.
const SWEEP: usize = 8;

const CACHE_BYTES: usize = 8 << 20;

/// A busy disk can take seconds to sync, and there is no other connection to try.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// A [`Store`] in a file, which outlives a restart or a crash. It serves one process, and clones share it.
///
/// An operation returns once its change is on the disk, and fails if that takes over ten seconds. The
/// system's clock decides when a value expires, and later writes reuse its space.
///
/// ```
/// use webmcp_axum::{FileStore, Settings};
///
/// # fn settings() -> Result<Settings, axum::BoxError> {
/// let settings = Settings::new().store(FileStore::open("submissions.redb")?);
/// # Ok(settings)
/// # }
/// ```
#[derive(Clone)]
pub struct FileStore {
    // This is dropped first, which ends the thread that `Worker` waits for.
    requests: mpsc::Sender<Request>,
    _worker: Arc<Worker>,
}

struct Request {
    key: String,
    operation: Operation,
    /// Takes the value that the key had before the operation.
    reply: oneshot::Sender<Result<Option<Bytes>, Arc<redb::Error>>>,
}

enum Operation {
    Insert(Bytes, Duration),
    Get,
    Put(Bytes, Duration),
    Remove,
}

/// The thread that owns the file. Dropping this waits until the file is closed.
struct Worker(Option<JoinHandle<()>>);

impl FileStore {
    /// Opens the file, or creates it. On Unix, only its owner may read a new file.
    ///
    /// Call this at start-up, since it blocks. After a crash it checks the whole file.
    ///
    /// # Errors
    ///
    /// If the file cannot be opened, holds something else, or is in use by another `FileStore`.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        Self::start(path).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot open the store {}: {error}", path.display()))
        })
    }

    fn start(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create(true).open(path)?;
        let database = open_database(&file).map_err(|error| match error {
            DatabaseError::DatabaseAlreadyOpen => io::Error::new(
                io::ErrorKind::ResourceBusy,
                "another process or `FileStore` has it open. Stop that process first, or clone that store. \
                 Replicas need a `PostgresStore` or a `RedisStore`",
            ),
            error => io::Error::other(error),
        })?;

        let (requests, queue) = mpsc::channel(BATCH);
        let thread = thread::Builder::new().name("webmcp-store".into());
        let thread = thread.spawn(move || serve(&file, database, queue))?;
        Ok(Self { requests, _worker: Arc::new(Worker(Some(thread))) })
    }

    async fn run(&self, key: &str, operation: Operation) -> Result<Option<Bytes>, BoxError> {
        let (reply, answer) = oneshot::channel();
        let exchange = async {
            self.requests.send(Request { key: key.into(), operation, reply }).await.ok()?;
            answer.await.ok()
        };
        let answer = timeout(TIME_LIMIT, exchange).await.map_err(|_| "the disk did not answer in time")?;
        Ok(answer.ok_or("the store's thread has stopped")??)
    }
}

impl Store for FileStore {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        Ok(self.run(key, Operation::Insert(value, ttl)).await?.is_none())
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        self.run(key, Operation::Get).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.run(key, Operation::Put(value, ttl)).await.map(drop)
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.run(key, Operation::Remove).await.map(drop)
    }
}

impl fmt::Debug for FileStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileStore").finish_non_exhaustive()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            _ = thread.join();
        }
    }
}

fn open_database(file: &File) -> Result<Database, DatabaseError> {
    Database::builder().set_cache_size(CACHE_BYTES).create_with_backend(FileBackend::new(file.try_clone()?))
}

/// Runs all waiting requests in one transaction, so that they share the wait for the disk.
fn serve(file: &File, database: Database, mut queue: mpsc::Receiver<Request>) {
    let mut database = Some(database);
    let mut batch = Vec::new();
    while queue.blocking_recv_many(&mut batch, BATCH) > 0 {
        // After a failure, such as a full disk, redb works again only once it has been reopened.
        let outcome = database.take().map_or_else(|| Ok(open_database(file)?), Ok).and_then(|open| {
            let values = transact(&open, &batch)?;
            database = Some(open);
            Ok(values)
        });
        let outcome = outcome.map_err(Arc::new);
        for (index, request) in batch.drain(..).enumerate() {
            _ = request.reply.send(outcome.as_ref().map(|values| values[index].clone()).map_err(Arc::clone));
        }
    }
}

/// Gives the value that each request found.
fn transact(database: &Database, batch: &[Request]) -> Result<Vec<Option<Bytes>>, redb::Error> {
    let transaction = database.begin_write()?;
    let mut tables = Tables {
        records: transaction.open_table(RECORDS)?,
        expiries: transaction.open_table(EXPIRIES)?,
        now: millis(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()),
        has_changed: false,
    };
    let values = batch.iter().map(|request| tables.apply(request)).collect::<Result<_, _>>()?;
    let has_changed = tables.has_changed;
    drop(tables);
    if has_changed {
        transaction.commit()?;
    } else {
        transaction.abort()?;
    }
    Ok(values)
}

struct Tables<'a> {
    records: Table<'a, &'static str, (u64, &'static [u8])>,
    expiries: Table<'a, (u64, &'static str), ()>,
    now: u64,
    has_changed: bool,
}

impl Tables<'_> {
    fn apply(&mut self, Request { key, operation, .. }: &Request) -> Result<Option<Bytes>, StorageError> {
        let found = self.get(key)?;
        match operation {
            Operation::Get => {}
            Operation::Insert(..) if found.is_some() => {}
            Operation::Insert(value, ttl) | Operation::Put(value, ttl) => self.put(key, value, *ttl)?,
            Operation::Remove => self.remove(key)?,
        }
        Ok(found)
    }

    fn get(&self, key: &str) -> Result<Option<Bytes>, StorageError> {
        let Some(record) = self.records.get(key)? else { return Ok(None) };
        let (expiry, value) = record.value();
        Ok((expiry > self.now).then(|| Bytes::copy_from_slice(value)))
    }

    fn put(&mut self, key: &str, value: &[u8], ttl: Duration) -> Result<(), StorageError> {
        self.sweep()?;
        self.remove(key)?;
        let expiry = self.now.saturating_add(millis(ttl));
        self.records.insert(key, (expiry, value))?;
        self.expiries.insert((expiry, key), ())?;
        self.has_changed = true;
        Ok(())
    }

    fn remove(&mut self, key: &str) -> Result<(), StorageError> {
        if let Some(record) = self.records.remove(key)? {
            self.expiries.remove((record.value().0, key))?;
            self.has_changed = true;
        }
        Ok(())
    }

    fn sweep(&mut self) -> Result<(), StorageError> {
        for expired in self.expiries.extract_if(..(self.now, ""), |_, ()| true)?.take(SWEEP) {
            self.records.remove(expired?.0.value().1)?;
        }
        Ok(())
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
