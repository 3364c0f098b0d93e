use std::fmt;
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Cmd, FromRedisValue};

use super::Store;

const TIME_LIMIT: Duration = Duration::from_secs(2);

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
#[derive(Clone)]
pub struct RedisStore(ConnectionManager);

impl RedisStore {
    /// Connects to a URL such as `redis://user:password@host:6379/0`, and again whenever the connection breaks.
    ///
    /// For `rediss://`, turn on one of the `redis` crate's TLS features in your own manifest.
    ///
    /// # Errors
    ///
    /// If the URL is invalid or the server cannot be reached.
    pub async fn connect(url: &str) -> Result<Self, BoxError> {
        // A visitor is waiting, so a write is refused rather than held through many retries.
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(1)
            .set_connection_timeout(Some(TIME_LIMIT))
            .set_response_timeout(Some(TIME_LIMIT));
        Ok(Self(ConnectionManager::new_with_config(redis::Client::open(url)?, config).await?))
    }

    async fn run<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, BoxError> {
        Ok(command.query_async(&mut self.0.clone()).await?)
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
