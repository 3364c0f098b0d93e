//! Tool calls with a submission id on each store, beside the same calls without an id.

#[expect(dead_code, reason = "only the tests restart a server")]
#[path = "../../tests/tests/stores/servers.rs"]
mod servers;

use std::time::{Duration, Instant};

use axum::Router;
use axum::body::to_bytes;
use tokio::task::JoinSet;
use tower::Service;
use webmcp_axum::{FileStore, MemoryStore, PostgresStore, RedisStore, Settings, Store};

use self::servers::{Folder, Server, postgres_url, redis_url};
use crate::http::Work;
use crate::library;
use crate::timing::{heading, row};

const ROUNDS: usize = 11;
const ROUND: Duration = Duration::from_millis(100);

pub fn run() {
    let (folder, postgres, redis) = (Folder::new(), Server::postgres(), Server::redis(&[]));
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let apps = [
            ("MemoryStore", app(MemoryStore::new())),
            ("FileStore", app(FileStore::open(folder.0.join("store")).unwrap())),
            ("PostgresStore", app(PostgresStore::connect(&postgres_url(postgres.port)).await.unwrap())),
            ("RedisStore", app(RedisStore::connect(&redis_url(redis.port)).await.unwrap())),
        ];
        for clients in [1, 32] {
            heading(&format!("Tool calls a second, {clients} at a time"), "without id", "with id");
            for (name, app) in &apps {
                let mut rounds = Vec::new();
                for _ in 0..ROUNDS {
                    let baseline = rate(app, Work::Call, clients).await;
                    rounds.push((baseline, rate(app, Work::CallWithId, clients).await));
                }
                row(name, rounds, |rate| format!("{rate:.0}"));
            }
        }
    });
}

fn app(store: impl Store) -> Router {
    library::routes().build_with(Settings::new().store(store)).unwrap().with_state(())
}

/// Calls a second, when each client sends its next call as soon as it has an answer.
async fn rate(app: &Router, work: Work, clients: usize) -> f64 {
    let start = Instant::now();
    let client = |mut app: Router| async move {
        let mut calls = 0;
        while start.elapsed() < ROUND {
            let response = app.call(work.request()).await.unwrap();
            assert_eq!(response.status(), 200);
            to_bytes(response.into_body(), usize::MAX).await.unwrap();
            calls += 1;
        }
        calls
    };
    let calls = JoinSet::from_iter((0..clients).map(|_| client(app.clone()))).join_all().await;
    f64::from(calls.iter().sum::<u32>()) / start.elapsed().as_secs_f64()
}
