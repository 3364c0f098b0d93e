//! Bytes under keys, for a time: the trait and its back ends.

#[cfg(feature = "redb")]
mod file;
mod memory;
#[cfg(feature = "sqlx")]
mod postgres;
#[cfg(feature = "redis")]
mod redis;

use std::sync::Arc;
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use futures_util::future::BoxFuture;

#[cfg(feature = "redb")]
pub use self::file::FileStore;
pub use self::memory::MemoryStore;
#[cfg(feature = "sqlx")]
pub use self::postgres::PostgresStore;
#[cfg(feature = "redis")]
pub use self::redis::RedisStore;

/// Where submissions are remembered, so that each write runs once: bytes under keys, for a time.
///
/// Replicas that share a store share their submissions. [`MemoryStore`](crate::MemoryStore) is the
/// default. The feature `redb` adds `FileStore`, which outlives a restart, and `sqlx` and `redis` add
/// `PostgresStore` and `RedisStore` for replicas. Implement this for another database, and give
/// it to [`Settings::store`](crate::Settings::store).
///
/// Keys are ASCII, of at most 64 bytes. Values hold responses and their cookies, so keep them as private
/// as sessions. A value must be gone once its time to live has passed, and should stay until then. Give
/// each operation a time limit: if one fails before a write, the write is refused with status 503.
pub trait Store: Send + Sync + 'static {
    /// Stores the value unless the key has one, and says whether it did.
    ///
    /// This must be atomic: of several calls for one key, on any replicas, only one gives `true`.
    fn insert(
        &self,
        key: &str,
        value: Bytes,
        ttl: Duration,
    ) -> impl Future<Output = Result<bool, BoxError>> + Send;

    /// The key's value.
    fn get(&self, key: &str) -> impl Future<Output = Result<Option<Bytes>, BoxError>> + Send;

    /// Stores the value, in place of any other. A store may refuse a large one, and is then given a short one.
    fn put(
        &self,
        key: &str,
        value: Bytes,
        ttl: Duration,
    ) -> impl Future<Output = Result<(), BoxError>> + Send;

    /// Removes the key's value, if it has one.
    fn remove(&self, key: &str) -> impl Future<Output = Result<(), BoxError>> + Send;

    /// Whether the values are still there after the application restarts. OAuth needs that.
    fn outlives_restart(&self) -> bool {
        true
    }
}

/// No store refuses a value of this size for being large.
pub(crate) const SMALL_VALUE: usize = 4 << 10;

pub(crate) type SharedStore = Arc<dyn DynStore>;

type Pending<'a, T> = BoxFuture<'a, Result<T, BoxError>>;

/// A [`Store`] with its type erased.
pub(crate) trait DynStore: Send + Sync {
    fn insert<'a>(&'a self, key: &'a str, value: Bytes, ttl: Duration) -> Pending<'a, bool>;
    fn get<'a>(&'a self, key: &'a str) -> Pending<'a, Option<Bytes>>;
    fn put<'a>(&'a self, key: &'a str, value: Bytes, ttl: Duration) -> Pending<'a, ()>;
    fn remove<'a>(&'a self, key: &'a str) -> Pending<'a, ()>;
    fn outlives_restart(&self) -> bool;
}

impl<S: Store> DynStore for S {
    fn insert<'a>(&'a self, key: &'a str, value: Bytes, ttl: Duration) -> Pending<'a, bool> {
        Box::pin(Store::insert(self, key, value, ttl))
    }

    fn get<'a>(&'a self, key: &'a str) -> Pending<'a, Option<Bytes>> {
        Box::pin(Store::get(self, key))
    }

    fn put<'a>(&'a self, key: &'a str, value: Bytes, ttl: Duration) -> Pending<'a, ()> {
        Box::pin(Store::put(self, key, value, ttl))
    }

    fn remove<'a>(&'a self, key: &'a str) -> Pending<'a, ()> {
        Box::pin(Store::remove(self, key))
    }

    fn outlives_restart(&self) -> bool {
        Store::outlives_restart(self)
    }
}
