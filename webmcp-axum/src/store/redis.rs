use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use futures_util::future::{BoxFuture, FutureExt, Shared};
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Cmd, FromRedisValue, InfoDict, RedisResult};
use tokio::time::{Instant, sleep_until, timeout};

use super::Store;

const TIME_LIMIT: Duration = Duration::from_secs(2);

/// The least time between two new connections, so that a server that fails every command is not flooded.
const PAUSE: Duration = Duration::from_millis(100);

/// A [`Store`] in Redis or Valkey, which replicas can share. Its keys start with `webmcp:`.
///
/// ```
/// use webmcp_axum::{RedisStore, Settings};
///
/// # async fn settings() -> Result<Settings, axum::BoxError> {
/// let settings = Settings::new().store(RedisStore::connect("redis://127.0.0.1/").await?);
/// # Ok(settings)
/// # }
/// ```
///
/// An operation that fails, or takes over two seconds, is tried once more on a new connection.
#[derive(Clone)]
pub struct RedisStore {
    client: Client,
    connection: Arc<Mutex<Connection>>,
}

/// One attempt to connect, whose outcome all operations share.
#[derive(Clone)]
struct Connection {
    opens_at: Instant,
    opened: Shared<BoxFuture<'static, RedisResult<MultiplexedConnection>>>,
}

impl RedisStore {
    /// Connects to a URL such as `redis://user:password@host:6379/0`.
    ///
    /// For `rediss://`, turn on one of the `redis` crate's TLS features in your own manifest.
    ///
    /// # Errors
    ///
    /// If the URL is invalid, the server cannot be reached, or it may evict keys, which would let a write
    /// run twice. `INFO memory` must show either the policy `noeviction` or a `maxmemory` of 0.
    pub async fn connect(url: &str) -> Result<Self, BoxError> {
        let store = Self::connect_allowing_eviction(url).await?;
        let memory: InfoDict = store.run(redis::cmd("INFO").arg("memory")).await.map_err(|error| {
            format!(
                "cannot tell whether Redis may evict keys ({error}). \
                 Allow the command `INFO`, or use `RedisStore::connect_allowing_eviction`"
            )
        })?;
        let policy = memory.get::<String>("maxmemory_policy").unwrap_or_else(|| "unknown".into());
        if policy == "noeviction" || memory.get::<u64>("maxmemory") == Some(0) {
            return Ok(store);
        }
        Err(format!(
            "Redis may evict keys (its policy is {policy}), which would let a write run twice. Set \
             `maxmemory-policy noeviction`, or accept the risk with `RedisStore::connect_allowing_eviction`"
        )
        .into())
    }

    /// As [`connect`](Self::connect), for a server that may evict keys. While it is short of memory, a
    /// repeated write may run again.
    ///
    /// # Errors
    ///
    /// If the URL is invalid or the server cannot be reached.
    pub async fn connect_allowing_eviction(url: &str) -> Result<Self, BoxError> {
        let client = Client::open(url)?;
        let connection = Connection::new(client.clone(), Instant::now());
        connection.opened.clone().await?;
        Ok(Self { client, connection: Arc::new(Mutex::new(connection)) })
    }

    async fn run<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, BoxError> {
        let connection = self.connection().clone();
        match connection.send(command).await {
            Ok(value) => return Ok(value),
            Err(error) => tracing::debug!(%error, "trying a new connection to Redis"),
        }
        self.replace(connection).send(command).await
    }

    /// Of the operations that failed on one connection, the first replaces it and the others follow.
    fn replace(&self, failed: Connection) -> Connection {
        let mut current = self.connection();
        if current.opens_at == failed.opens_at {
            *current = Connection::new(self.client.clone(), Instant::now().max(failed.opens_at + PAUSE));
        }
        current.clone()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Connection {
    fn new(client: Client, opens_at: Instant) -> Self {
        let open = async move {
            sleep_until(opens_at).await;
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(Some(TIME_LIMIT))
                .set_response_timeout(None);
            client.get_multiplexed_async_connection_with_config(&config).await
        };
        Self { opens_at, opened: open.boxed().shared() }
    }

    async fn send<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, BoxError> {
        let exchange = async { command.query_async(&mut self.opened.clone().await?).await };
        Ok(timeout(TIME_LIMIT, exchange).await.map_err(|_| "Redis did not answer in time")??)
    }
}

fn set(key: &str, value: &[u8], ttl: Duration) -> Cmd {
    let mut command = redis::cmd("SET");
    command.arg(key).arg(value).arg("PX").arg(ttl.as_millis().max(1).to_string());
    command
}

impl Store for RedisStore {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        self.run(set(key, &value, ttl).arg("NX")).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        Ok(self.run::<Option<Vec<u8>>>(redis::cmd("GET").arg(key)).await?.map(Bytes::from))
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.run(&set(key, &value, ttl)).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.run(redis::cmd("DEL").arg(key)).await
    }
}

impl fmt::Debug for RedisStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RedisStore").finish_non_exhaustive()
    }
}
