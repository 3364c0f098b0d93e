//! Every store keeps the trait's promises, and those with a server survive its faults.
#![cfg(unix)]

mod file;
mod postgres;
mod promises;
mod proxy;
mod redis;
mod servers;

use std::time::{Duration, Instant};

use axum::body::Bytes;
use tokio::time::sleep;
use webmcp_axum::{MemoryStore, Store};

const DAY: Duration = Duration::from_secs(86_400);
const MOMENT: Duration = Duration::from_millis(1);
const VALUE: Bytes = Bytes::from_static(b"value");

async fn eventually(what: &str, is_true: impl AsyncFn() -> bool) {
    let start = Instant::now();
    while !is_true().await {
        assert!(start.elapsed() < Duration::from_secs(10), "waited in vain until {what}");
        sleep(Duration::from_millis(10)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn memory_keeps_the_promises() {
    let store = MemoryStore::new();
    promises::check(&store, &store.clone()).await;
}

#[tokio::test(start_paused = true)]
async fn memory_reuses_the_space_of_expired_values() {
    let store = MemoryStore::with_capacity(1 << 20);
    for round in 0..20 {
        store.put(&format!("key-{round}"), vec![0; 200_000].into(), DAY).await.unwrap();
        sleep(DAY * 2).await;
    }
}
