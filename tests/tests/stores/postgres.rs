use std::time::{Duration, Instant};

use futures_util::future::join_all;
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;
use webmcp_axum::{PostgresStore, Store};

use crate::promises::{self, write_many};
use crate::proxy::Proxy;
use crate::servers::{Server, postgres_url};
use crate::{DAY, VALUE, eventually};

async fn connect(port: u16) -> PostgresStore {
    PostgresStore::connect(&postgres_url(port)).await.unwrap()
}

async fn pool(port: u16) -> PgPool {
    PgPool::connect(&postgres_url(port)).await.unwrap()
}

/// A store from each constructor, each with several open connections.
async fn busy_stores(port: u16) -> [PostgresStore; 2] {
    let stores = [connect(port).await, PostgresStore::from_pool(pool(port).await).await.unwrap()];
    for store in &stores {
        join_all((0..40).map(async |_| store.get("key").await.unwrap())).await;
    }
    stores
}

/// One write goes through although every idle connection is broken, and then many do.
async fn assert_recovery(stores: &[PostgresStore], prefix: &str) {
    join_all(stores.iter().enumerate().map(async |(index, store)| {
        let key = format!("{prefix}-{index}");
        assert!(store.insert(&key, VALUE, DAY).await.unwrap());
        write_many(store, &key).await;
    }))
    .await;
}

async fn execute(pool: &PgPool, sql: &'static str) {
    sqlx::raw_sql(sql).execute(pool).await.unwrap();
}

async fn count(pool: &PgPool, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(pool).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn keeps_the_promises() {
    let server = Server::postgres();
    let [a, b] = busy_stores(server.port).await;
    promises::check(&a, &b).await;
}

#[tokio::test]
async fn replicas_that_start_at_once_create_one_table_and_its_index() {
    let server = Server::postgres();
    let pools = join_all((0..8).map(|_| pool(server.port))).await;
    for _ in 0..5 {
        execute(&pools[0], "DROP TABLE IF EXISTS webmcp_store").await;
        join_all(pools.iter().map(async |pool| PostgresStore::from_pool(pool.clone()).await.unwrap())).await;
        let indexes = "SELECT count(*) FROM pg_indexes WHERE tablename = 'webmcp_store'";
        assert_eq!(count(&pools[0], indexes).await, 2);
    }
}

#[tokio::test]
async fn a_role_that_may_not_create_tables_uses_the_documented_one() {
    let server = Server::postgres();
    let admin = pool(server.port).await;
    execute(&admin, "CREATE ROLE app LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC").await;
    let url = postgres_url(server.port).replace("postgres@", "app@");
    let error = PostgresStore::connect(&url).await.unwrap_err().to_string();
    assert!(error.contains("webmcp_store") && error.contains("permission denied"), "{error}");

    let source = include_str!("../../../webmcp-axum/src/store/postgres.rs");
    for statement in source.lines().filter(|line| line.starts_with("/// CREATE ")) {
        execute(&admin, statement.trim_start_matches('/')).await;
    }
    execute(&admin, "GRANT SELECT, INSERT, UPDATE, DELETE ON webmcp_store TO app").await;
    write_many(&PostgresStore::connect(&url).await.unwrap(), "key").await;
}

#[tokio::test]
async fn writes_have_expired_rows_deleted_in_batches() {
    let server = Server::postgres();
    let (store, admin) = (connect(server.port).await, pool(server.port).await);
    execute(&admin, "INSERT INTO webmcp_store SELECT n, '', now() FROM generate_series(1, 300) n").await;
    let rows = async || count(&admin, "SELECT count(*) FROM webmcp_store").await;

    store.put("kept", VALUE, DAY).await.unwrap();
    eventually("one batch is gone", async || (2..300).contains(&rows().await)).await;
    for _ in 0..100 {
        store.put("kept", VALUE, DAY).await.unwrap();
    }
    eventually("one row is left", async || rows().await == 1).await;
    assert_eq!(store.get("kept").await.unwrap(), Some(VALUE));
}

#[tokio::test]
async fn writes_go_through_after_closed_connections_and_a_restart() {
    let mut server = Server::postgres();
    let stores = busy_stores(server.port).await;
    let close_others = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
    execute(&pool(server.port).await, close_others).await;
    assert_recovery(&stores, "closed").await;

    server.restart();
    assert_recovery(&stores, "restarted").await;
    assert_eq!(connect(server.port).await.get("closed-0").await.unwrap(), Some(VALUE));
}

#[tokio::test]
async fn writes_follow_a_failover() {
    let (old, new) = (Server::postgres(), Server::postgres());
    let proxy = Proxy::start(old.port).await;
    let (stores, on_new) = (busy_stores(proxy.port).await, connect(new.port).await);
    let admin = pool(old.port).await;
    execute(&admin, "ALTER SYSTEM SET default_transaction_read_only = on").await;
    execute(&admin, "SELECT pg_reload_conf()").await;
    let read_only = "SELECT count(*) WHERE current_setting('transaction_read_only')::bool";
    // The server has told every open connection by the time that a new one sees the setting.
    let is_read_only = async || count(&pool(old.port).await, read_only).await == 1;
    eventually("the old primary is read-only", is_read_only).await;

    proxy.lead_to(new.port);
    assert_recovery(&stores, "key").await;
    assert_eq!(on_new.get("key-0").await.unwrap(), Some(VALUE));
}

#[tokio::test]
async fn writes_leave_silent_connections() {
    let server = Server::postgres();
    let proxy = Proxy::start(server.port).await;
    let stores = busy_stores(proxy.port).await;
    proxy.silence_open_connections();
    assert_recovery(&stores, "key").await;
}

#[tokio::test]
async fn a_second_try_has_a_new_connection_with_the_settings_of_the_pool() {
    let server = Server::postgres();
    let options = PgPoolOptions::new().max_connections(1).after_connect(|connection, _| {
        Box::pin(async { sqlx::query("SET search_path = app").execute(connection).await.map(drop) })
    });
    let pool = options.connect(&postgres_url(server.port)).await.unwrap();
    execute(&pool, "CREATE SCHEMA app").await;
    let store = PostgresStore::from_pool(pool.clone()).await.unwrap();

    let held = pool.acquire().await.unwrap();
    assert!(store.insert("key", VALUE, DAY).await.unwrap());
    drop(held);
    assert_eq!(count(&pool, "SELECT count(*) FROM app.webmcp_store").await, 1);
    let clients = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'";
    eventually("the new connection is closed", async || count(&pool, clients).await == 1).await;
}

#[tokio::test]
async fn a_locked_table_fails_writes_in_time_and_leaves_no_statement_waiting() {
    let server = Server::postgres();
    let (store, admin) = (connect(server.port).await, pool(server.port).await);
    let mut lock = admin.begin().await.unwrap();
    sqlx::query("LOCK webmcp_store").execute(&mut *lock).await.unwrap();

    let start = Instant::now();
    assert!(join_all((0..40).map(|_| store.insert("key", VALUE, DAY))).await.iter().all(Result::is_err));
    assert!(start.elapsed() < Duration::from_millis(5500), "{:?}", start.elapsed());
    let waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted";
    eventually("no statement waits", async || count(&admin, waiting).await == 0).await;

    lock.rollback().await.unwrap();
    assert!(store.insert("key", VALUE, DAY).await.unwrap());
}
