//! What the store keeps, and what happens when it is full, down or written by another version.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::IntoResponse;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{MemoryStore, Store};

use crate::fixture::{ID, KEY, Order, Runs, serve, serve_with, shop};
use crate::http::{form, json};

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn invalid_posts_and_large_answers_do_not_push_a_submission_out() {
    let order = async |State(runs): State<Runs>, input: Input<Order>| {
        let large = "x".repeat(1_000_000);
        let reply = Reply::<Order>::new(format!("Run {}.", runs.add()));
        match input.count {
            1 => reply.into_response(),
            2 => reply.page(maud::html! { (large) }).into_response(),
            _ => ([("large", large)], reply).into_response(),
        }
    };
    let (app, runs) = serve(ToolRouter::new().tool("/order", order));
    let submit = |count, number| form(&app, "/order", &format!("count={count}&{ID}{number}"));
    submit(1, 0).send().await;
    for number in 0..10_000 {
        assert_eq!(submit(0, number).header("accept", "application/json").send().await.status, 422);
    }
    let mut kept_whole = 0;
    for (count, number) in [2, 3].into_iter().cycle().zip(0..40) {
        submit(count, number).send().await;
        let repeat = submit(count, number).send().await;
        assert_eq!(repeat.json_ld()["text"], format!("Run {}.", number + 2));
        kept_whole += usize::from(repeat.text.len() + repeat.header("large").len() > 1_000_000);
    }
    assert_eq!(kept_whole, 16, "bodies and headers share 16 MiB");
    assert_eq!((submit(1, 0).send().await.json_ld()["text"].take(), runs.count()), (json!("Run 1."), 41));
}

#[tokio::test(start_paused = true)]
async fn a_running_write_is_never_evicted_and_its_repeat_does_not_wait_for_ever() {
    let order = async |State(runs): State<Runs>, input: Input<Order>| {
        if input.count == 9 {
            runs.add();
            std::future::pending::<()>().await;
        }
        Outcome::ok("Ordered.")
    };
    let settings = Settings::new().store(MemoryStore::with_capacity(16 << 10));
    let (app, runs) = serve_with(ToolRouter::new().tool("/order", order), settings);
    let submit = |count, number| form(&app, "/order", &format!("count={count}&{ID}{number}")).send();
    tokio::spawn(submit(9, 0));
    tokio::time::sleep(15 * MINUTE).await;
    for number in 0..500 {
        assert_eq!(submit(1, number).await.status, 200);
    }
    assert_eq!((submit(9, 0).await.json_ld()["status"].take(), runs.count()), (json!("unknown"), 1));
}

#[tokio::test(start_paused = true)]
async fn the_store_in_memory_keeps_the_traits_promises() {
    let store = MemoryStore::with_capacity(4000);
    let get = async |key| store.get(key).await.unwrap();
    assert!(store.insert("a", "1".into(), MINUTE).await.unwrap());
    assert!(!store.insert("a", "2".into(), MINUTE).await.unwrap());
    assert_eq!(get("a").await.unwrap(), "1");
    store.put("a", "3".into(), 2 * MINUTE).await.unwrap();
    tokio::time::advance(MINUTE).await;
    assert_eq!(get("a").await.unwrap(), "3");
    tokio::time::advance(MINUTE).await;
    assert_eq!(get("a").await, None);

    let value = Bytes::from(vec![0; 700]);
    for (key, minutes) in [("old", 3), ("short", 1), ("new", 2)] {
        store.put(key, value.clone(), minutes * MINUTE).await.unwrap();
    }
    assert_eq!(
        [get("old").await, get("short").await, get("new").await].map(|value| value.is_some()),
        [false, true, true]
    );
    store.remove("new").await.unwrap();
    assert_eq!(get("new").await, None);
    assert!(store.put("large", vec![0; 5000].into(), MINUTE).await.is_err());
}

/// Inserts the first value, but fails to say so.
#[derive(Clone, Default)]
struct Late(MemoryStore, Runs);

impl Store for Late {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        let inserted = self.0.insert(key, value, ttl).await;
        if self.1.add() == 1 { Err("timed out".into()) } else { inserted }
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        self.0.get(key).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.0.put(key, value, ttl).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.0.remove(key).await
    }
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_timed_out_does_not_block_the_next_try() {
    let (app, runs) = serve_with(shop(), Settings::new().store(Late::default()));
    for (status, count) in [(503, 0), (303, 1)] {
        assert_eq!(
            (form(&app, "/order", &format!("count=1&{ID}")).send().await.status, runs.count()),
            (status, count)
        );
    }
}

/// Is down, or has this value under every key.
#[derive(Clone, Default)]
struct Fixed(Arc<Mutex<Option<Bytes>>>);

impl Store for Fixed {
    async fn insert(&self, key: &str, _: Bytes, _: Duration) -> Result<bool, BoxError> {
        self.get(key).await.map(|_| false)
    }

    async fn get(&self, _: &str) -> Result<Option<Bytes>, BoxError> {
        Ok(Some(self.0.lock().unwrap().clone().ok_or("down")?))
    }

    async fn put(&self, _: &str, _: Bytes, _: Duration) -> Result<(), BoxError> {
        Err("down".into())
    }

    async fn remove(&self, _: &str) -> Result<(), BoxError> {
        Err("down".into())
    }
}

#[tokio::test]
async fn a_store_that_is_down_refuses_the_write_and_keeps_the_form() {
    let (app, runs) = serve_with(shop(), Settings::new().store(Fixed::default()));
    let call = json(&app, "/order", json!({ "count": 7 })).header("idempotency-key", KEY).send().await;
    assert_eq!(
        (call.status, call.result()),
        (503, json!({ "status": "failed", "reason": "server_error", "retry_after": 5 }))
    );
    let page = form(&app, "/order", &format!("count=7&{ID}")).send().await;
    assert!(page.status == 503 && page.text.contains("value=\"7\""));
    assert!(page.between("webmcp-summary", "</div>").contains("Try again shortly"));
    assert_eq!(runs.count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_record_of_format_one_is_read_and_any_other_stops_the_write() {
    let store = Fixed::default();
    let (app, runs) = serve_with(shop(), Settings::new().store(store.clone()));
    let answered = r#"1 {"answered":{"status":200,"headers":[],"text":"Done.","payload":{"data":5,"fragment":null,"state":null}}}"#;
    let unknown = json!({ "status": "unknown", "reason": "server_error" });
    for (record, result) in
        [(answered, json!({ "status": "ok", "data": 5 })), ("2 {}", unknown.clone()), ("1 {", unknown)]
    {
        *store.0.lock().unwrap() = Some(record.into());
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", KEY);
        assert_eq!((call.send().await.result(), runs.count()), (result, 0));
    }
}
