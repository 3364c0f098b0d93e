use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fmt, iter};

use axum::BoxError;
use axum::body::Bytes;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::{PgPool, Postgres, Row};
use tokio::time::{Instant, timeout_at};

use super::Store;

const TIME_LIMIT: Duration = Duration::from_secs(2);

/// One write in this many starts a `SWEEP`, which removes more rows than those writes can have added.
const WRITES_PER_SWEEP: usize = 32;

// `IF NOT EXISTS` alone needs the right to create tables, and fails when two replicas run it at once.
const CREATE: &str = "
    DO $$ BEGIN
        IF to_regclass('webmcp_store') IS NULL THEN
            PERFORM pg_advisory_xact_lock(hashtext('webmcp_store'));
            CREATE TABLE IF NOT EXISTS webmcp_store (
                key text PRIMARY KEY, value bytea NOT NULL, expires_at timestamptz NOT NULL
            );
            CREATE INDEX IF NOT EXISTS webmcp_store_expires_at ON webmcp_store (expires_at);
        END IF;
    END $$";

const INSERT: &str = "
    INSERT INTO webmcp_store (key, value, expires_at) VALUES ($1, $2, now() + $3 * interval '1 second')
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
    WHERE webmcp_store.expires_at <= now()
    RETURNING true";

const GET: &str = "SELECT value FROM webmcp_store WHERE key = $1 AND expires_at > now()";

const PUT: &str = "
    INSERT INTO webmcp_store (key, value, expires_at) VALUES ($1, $2, now() + $3 * interval '1 second')
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at";

const REMOVE: &str = "DELETE FROM webmcp_store WHERE key = $1";

const SWEEP: &str = "
    DELETE FROM webmcp_store WHERE key = ANY(ARRAY(
        SELECT key FROM webmcp_store WHERE expires_at <= now()
        ORDER BY expires_at LIMIT 128 FOR UPDATE SKIP LOCKED
    ))";

type Query<'a> = sqlx::query::Query<'a, Postgres, PgArguments>;

/// A [`Store`] in PostgreSQL, which replicas can share.
///
/// ```
/// use webmcp_axum::{PostgresStore, Settings};
///
/// # async fn settings() -> Result<Settings, axum::BoxError> {
/// let settings = Settings::new().store(PostgresStore::connect("postgres://app@127.0.0.1/app").await?);
/// # Ok(settings)
/// # }
/// ```
///
/// An operation that fails, or takes over two seconds, is tried once more on a new connection. Up to four
/// of those are open at a time, beside the pool's. The database's clock decides when a value expires, and
/// later writes have it deleted in the background.
///
/// The store creates its table if the search path has none. If its role may not do that, run this in a
/// migration, and grant the role `SELECT`, `INSERT`, `UPDATE` and `DELETE`:
///
/// ```sql
/// CREATE TABLE webmcp_store (key text PRIMARY KEY, value bytea NOT NULL, expires_at timestamptz NOT NULL);
/// CREATE INDEX webmcp_store_expires_at ON webmcp_store (expires_at);
/// ```
#[derive(Clone)]
pub struct PostgresStore {
    pool: PgPool,
    /// Opens a new connection for each second try, and keeps none.
    retries: PgPool,
    writes: Arc<AtomicUsize>,
}

impl PostgresStore {
    /// Opens a pool of ten connections to a URL such as `postgres://user:password@host:5432/database`.
    ///
    /// For TLS, turn on one of the `sqlx` crate's TLS features in your own manifest. The connections set
    /// `statement_timeout`, so use [`from_pool`](Self::from_pool) behind a pooler that refuses it.
    ///
    /// # Errors
    ///
    /// If the URL is invalid, the server cannot be reached, or the table is missing and cannot be created.
    pub async fn connect(url: &str) -> Result<Self, BoxError> {
        // Without this, the server would keep a connection for each abandoned statement that waits for a lock.
        let limit = [("statement_timeout", TIME_LIMIT.as_millis())];
        let options = url.parse::<PgConnectOptions>()?.options(limit);
        // The second try replaces a broken connection, which saves a round trip to test each one.
        let pool = PgPoolOptions::new().test_before_acquire(false).acquire_timeout(2 * TIME_LIMIT);
        let pool = pool.connect_with(options).await;
        Self::from_pool(pool.map_err(|error| format!("cannot connect to PostgreSQL: {error}"))?).await
    }

    /// Shares the application's pool, from `sqlx` 0.9.
    ///
    /// Leave the pool room for one more connection than a request holds. When an operation fails, the store
    /// closes the pool's idle connections, since they may lead to a server that is no longer the primary.
    /// Give the connections a `statement_timeout`, so that the server also ends what the store has abandoned.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or the table is missing and cannot be created.
    pub async fn from_pool(pool: PgPool) -> Result<Self, BoxError> {
        let created = sqlx::query(CREATE).execute(&pool).await;
        created.map_err(|error| format!("cannot find or create the table `webmcp_store`: {error}"))?;
        let retries = (pool.options().clone().min_connections(0).max_connections(4))
            .after_release(|_, _| Box::pin(async { Ok(false) }))
            .connect_lazy_with(PgConnectOptions::clone(&pool.connect_options()));
        Ok(Self { pool, retries, writes: Arc::default() })
    }

    async fn run<'a>(&self, query: impl Fn() -> Query<'a>) -> Result<Option<PgRow>, BoxError> {
        match send(&self.pool, query()).await {
            Ok(row) => return Ok(row),
            Err(error) => tracing::debug!(%error, "trying a new connection to PostgreSQL"),
        }
        // What broke one connection has probably broken the idle ones too.
        for idle in iter::from_fn(|| self.pool.try_acquire()).take(self.pool.num_idle()) {
            drop(idle.detach());
        }
        send(&self.retries, query()).await
    }

    async fn write(
        &self,
        sql: &'static str,
        key: &str,
        value: &[u8],
        ttl: Duration,
    ) -> Result<bool, BoxError> {
        let row = self.run(|| sqlx::query(sql).bind(key).bind(value).bind(ttl.as_secs_f64())).await?;
        if self.writes.fetch_add(1, Ordering::Relaxed).is_multiple_of(WRITES_PER_SWEEP) {
            tokio::spawn(sweep(self.pool.clone()));
        }
        Ok(row.is_some())
    }
}

/// Runs the query within the time limit, and closes its connection if it fails.
async fn send(pool: &PgPool, query: Query<'_>) -> Result<Option<PgRow>, BoxError> {
    const LATE: &str = "PostgreSQL did not answer in time";
    let deadline = Instant::now() + TIME_LIMIT;
    let mut connection = timeout_at(deadline, pool.acquire()).await.map_err(|_| LATE)??;
    // Reading to the end includes the commit, which can still fail after the row has been sent.
    let error = match timeout_at(deadline, query.fetch_all(&mut *connection)).await {
        Ok(Ok(mut rows)) => return Ok(rows.pop()),
        Ok(Err(error)) => error.into(),
        Err(_) => LATE.into(),
    };
    drop(connection.detach());
    Err(error)
}

async fn sweep(pool: PgPool) {
    if let Err(error) = send(&pool, sqlx::query(SWEEP)).await {
        tracing::warn!(%error, "could not delete the expired rows of `webmcp_store`");
    }
}

impl Store for PostgresStore {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        self.write(INSERT, key, &value, ttl).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        let Some(row) = self.run(|| sqlx::query(GET).bind(key)).await? else { return Ok(None) };
        Ok(Some(row.try_get::<Vec<u8>, _>(0)?.into()))
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.write(PUT, key, &value, ttl).await.map(drop)
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.run(|| sqlx::query(REMOVE).bind(key)).await.map(drop)
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore").finish_non_exhaustive()
    }
}
