//! The links and the signed-in submissions that a release has left in the store still count after an upgrade.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use serde::Deserialize;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Mcp, MemoryStore, Status, Store, Visit};

use crate::shop::outcome;
use crate::wire::Wire;

/// Place the order.
#[webmcp_tool(consequential, output = u32)]
struct Order {
    name: String,
}

/// All that commit 6e36590 put in the store for the requests in these tests.
#[derive(Deserialize)]
struct Released {
    /// One is waiting, one was submitted and one declined.
    links: [String; 3],
    store: BTreeMap<String, String>,
}

async fn upgraded() -> (Router, [String; 3]) {
    let released: Released = serde_json::from_str(include_str!("released.json")).unwrap();
    let store = MemoryStore::new();
    for (key, mut record) in released.store {
        if let Ok(mut link @ Value::Object(_)) = serde_json::from_str(record.trim_start_matches("1 "))
            && let Some(expires) = link.pointer_mut("/call/expires/secs_since_epoch")
        {
            *expires = json!(UNIX_EPOCH.elapsed().unwrap().as_secs() + 600);
            record = format!("1 {link}");
        }
        store.put(&key, record.into(), Duration::from_secs(600)).await.unwrap();
    }
    let sign_in = map_request(async |mut request: Request| {
        if request.headers().contains_key("signed-in") {
            Visit::of(&mut request).visitor("ada");
        }
        request
    });
    let routes =
        ToolRouter::new().tool("/order", async |_: Input<Order>| Reply::<Order>::new("Ordered anew."));
    let settings = Settings::new().store(store).mcp("/mcp", Mcp::new("http://localhost").tools::<Order>());
    (routes.layer(sign_in).build_with(settings).unwrap(), released.links)
}

#[tokio::test]
async fn a_submission_with_credentials_gets_its_answer_and_its_cookies() {
    let (app, _) = upgraded().await;
    let credentials = [("cookie", "a=1"), ("authorization", "Bearer a"), ("signed-in", "1")];
    for (number, (name, value)) in credentials.into_iter().enumerate() {
        let wire = Wire::new(&app, "/order").with(name, value).with("accept", "application/json");
        let by_key =
            |key: String| wire.with("content-type", "application/json").with("idempotency-key", &key);
        let by_uuid = by_key(format!("7d0e5c3a-91b4-4f26-8a7c-e2b95d1f40c{number}"));
        let by_form = wire.with("content-type", "application/x-www-form-urlencoded");
        let answers = [
            by_uuid.send("POST", r#"{"name":"Ann"}"#).await,
            by_form.send("POST", format!("name=Ann&_id=3f9c2ab17d4e8b605c1a97e2d40f6b8{number}")).await,
            by_key(number.to_string()).send("POST", r#"{"name":"Ann"}"#).await,
        ];
        assert!(answers.iter().all(|answer| answer.text.contains("Ordered by the release.")), "{name}");
        assert!(answers[..2].iter().all(|answer| answer.header("set-cookie") == "session=old"), "{name}");
        assert!(by_uuid.send("POST", r#"{"name":"Bo"}"#).await.text.contains("Ordered anew."));
    }
}

#[tokio::test]
async fn each_link_is_as_far_as_it_had_come() {
    let (app, [waiting, submitted, declined]) = upgraded().await;
    let mut client = Client::new(app);
    client.set_header("signed-in", "1");
    let mcp = client.mcp("/mcp");
    let result = json!({ "status": "ok", "text": "Ordered by the release.", "data": 7, "url": "http://localhost/orders/7" });
    assert_eq!(*outcome(&mcp, &submitted).await.json(), result);
    assert_eq!(outcome(&mcp, &declined).await.status(), Status::Cancelled);
    for (link, text) in
        [(&submitted, "Ordered by the release."), (&declined, "This was declined, and nothing was done.")]
    {
        client.open(link).await;
        assert_eq!(client.text(".webmcp-status"), text);
    }

    client.open(&waiting).await;
    client.form("order").submit().await;
    assert_eq!(outcome(&mcp, &waiting).await.json()["text"], "Ordered anew.");
}
