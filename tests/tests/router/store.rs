//! What the store keeps, and what happens when it is full, down or written by another version.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{MemoryStore, Store};

use crate::fixture::{ID, KEY, Order, Runs, serve, serve_with, shop};
use crate::http::{form, get, json};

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
    for (count, number) in [2, 3].into_iter().cycle().zip(1..41) {
        submit(count, number).send().await;
        let repeat = submit(count, number).send().await;
        assert_eq!(repeat.json_ld()["text"], format!("Run {}.", number + 1));
    }
    assert!(submit(2, 1).send().await.text.contains("sent already"), "its answer has made room");
    assert_eq!((submit(1, 0).send().await.json_ld()["text"].take(), runs.count()), (json!("Run 1."), 41));
}

#[tokio::test]
async fn a_flood_of_submissions_drops_answers_but_repeats_no_write() {
    // At this ratio, the default store takes 800,000. It is wrapped, as by an application that chooses a store.
    let store = Watched(MemoryStore::with_capacity(40 * 2000), Arc::default());
    let (app, runs) = serve_with(shop(), Settings::new().store(store));
    let call = |number| {
        json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", &format!("{KEY}{number}"))
    };
    for number in 0..5000 {
        assert_eq!(call(number).send().await.status, 200, "a full store takes new writes");
    }
    for number in 3000..5000 {
        call(number).send().await;
    }
    assert_eq!((call(3000).send().await.result()["status"].take(), runs.count()), (json!("unknown"), 5000));
}

#[tokio::test]
async fn a_write_takes_two_operations_on_one_record() {
    let store = Watched::default();
    let session =
        axum::middleware::map_response(async |response: Response| ([("set-cookie", "session=1")], response));
    let (app, _) = serve_with(shop().layer(session), Settings::new().store(store.clone()));
    let id = get(&app, "/").send().await.between("name=\"_id\" value=\"", "\"").to_owned();
    let by_program = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", KEY);
    for sending in [form(&app, "/order", &format!("count=1&_id={id}")), by_program] {
        sending.header("cookie", "a=1").send().await;
        let log = store.log();
        let steps: Vec<_> = log.iter().map(|line| line.split(' ').take(2).collect::<Vec<_>>()).collect();
        assert_eq!(steps, [["insert", steps[0][1]], ["put", steps[0][1]]]);
        assert!(log[1].contains("session=1"));
    }
}

/// Notes each operation.
#[derive(Clone, Default)]
pub(crate) struct Watched(MemoryStore, Arc<Mutex<Vec<String>>>);

impl Watched {
    fn note(&self, operation: &str, key: &str, value: &[u8]) -> &MemoryStore {
        self.1.lock().unwrap().push(format!("{operation} {key} {}", String::from_utf8_lossy(value)));
        &self.0
    }

    /// The operations since this was last asked.
    pub(crate) fn log(&self) -> Vec<String> {
        std::mem::take(&mut self.1.lock().unwrap())
    }
}

impl Store for Watched {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        self.note("insert", key, &value).insert(key, value, ttl).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        self.note("get", key, b"").get(key).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        self.note("put", key, &value).put(key, value, ttl).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        self.note("remove", key, b"").remove(key).await
    }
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
async fn the_store_in_memory_refuses_a_value_rather_than_lose_another() {
    let (store, value) = (MemoryStore::with_capacity(2000), Bytes::from(vec![0; 700]));
    for (key, minutes) in [("long", 3), ("short", 1)] {
        store.put(key, value.clone(), minutes * MINUTE).await.unwrap();
    }
    assert!(store.put("new", value.clone(), MINUTE).await.is_err());
    tokio::time::advance(MINUTE).await;
    store.put("new", value.clone(), MINUTE).await.unwrap();
    assert_eq!(store.get("long").await.unwrap(), Some(value));
}

/// Applies its first two insertions a second after they have timed out.
#[derive(Clone, Default)]
struct Late(MemoryStore, Runs);

impl Store for Late {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        if self.1.add() > 2 {
            return self.0.insert(key, value, ttl).await;
        }
        let (store, key) = (self.0.clone(), key.to_owned());
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(3)).await;
            store.insert(&key, value, ttl).await
        });
        tokio::time::sleep(Duration::from_secs(2)).await;
        Err("timed out".into())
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
    let start = tokio::time::Instant::now();
    for (status, count) in [(503, 0), (303, 1)] {
        assert_eq!(
            (form(&app, "/order", &format!("count=1&{ID}")).send().await.status, runs.count()),
            (status, count)
        );
        tokio::time::sleep(Duration::from_millis(1500)).await;
    }
    assert!(start.elapsed() < Duration::from_secs(7));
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
        (503, json!({ "status": "unknown", "reason": "server_error", "retry_after": 5 }))
    );
    let page = form(&app, "/order", &format!("count=7&{ID}")).send().await;
    assert!(page.status == 503 && page.text.contains("value=\"7\""));
    let summary = page.between("webmcp-summary", "</div>");
    assert!(summary.contains("Try again shortly") && !summary.contains("was not sent"), "it may be a resend");
    assert_eq!(page.between("name=\"_id\" value=\"", "\""), KEY);
    assert!(call.text.contains("Use the same Idempotency-Key"));
    assert_eq!(runs.count(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_record_of_format_one_is_read_and_any_other_stops_the_write() {
    let store = Fixed::default();
    let (app, runs) = serve_with(shop(), Settings::new().store(store.clone()));
    let answered = r#"1 {"answered":{"status":200,"headers":[],"text":"Done.","payload":{"data":5,"fragment":null,"state":null}}}"#;
    let unknown = json!({ "status": "unknown", "reason": "no_outcome" });
    for (record, result) in
        [(answered, json!({ "status": "ok", "data": 5 })), ("3 {}", unknown.clone()), ("1 {", unknown)]
    {
        *store.0.lock().unwrap() = Some(record.into());
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", KEY);
        assert_eq!((call.send().await.result(), runs.count()), (result, 0));
    }
}
