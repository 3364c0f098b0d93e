//! What a release has left in the store still counts after an upgrade.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Router;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{MemoryStore, Store};

use crate::http::{self, Sending};

/// Place the order.
#[webmcp_tool(consequential)]
struct Order {
    name: String,
    gift: bool,
    note: Option<String>,
    tags: Vec<String>,
    lines: Vec<Line>,
    custom: Dynamic,
}

#[derive(Fields)]
struct Line {
    item: String,
    quantity: Option<u32>,
}

fn app(store: impl Store, text: &'static str) -> Router {
    let load =
        async || Setup::<Order>::new().fields("custom", [DynamicField::new::<u32>("seats").required(false)]);
    let routes = ToolRouter::new().tool("/order", async move |_: Input<Order>| Reply::<Order>::new(text));
    routes.loader(load).build_with(Settings::new().store(store)).unwrap()
}

fn submissions(app: &Router) -> [Sending; 5] {
    let form = |fields: &str| {
        let body = format!("_id=3f9c2ab17d4e8b605c1a97e2d40f6b83&{fields}");
        http::form(app, "/order", &body).header("accept", "application/json")
    };
    let json = |body| {
        http::json(app, "/order", body).header("idempotency-key", "7d0e5c3a-91b4-4f26-8a7c-e2b95d1f40c6")
    };
    [
        form("name=Ann&gift=true&note=&tags=a&tags=b&custom.seats=4"),
        form("name=Ann&lines[0].item=Anvil&lines[0].quantity=&lines[1].item=Bucket&lines[1].quantity=2"),
        form(r#"name=&lines[0].item=Anvil&_args={"name":"Bo","note":null}"#),
        json(json!({ "name": "Ann", "note": null, "tags": ["a"], "custom": { "seats": 4 } })),
        json(
            json!({ "name": "Ann", "lines": [{ "item": "Anvil" }, { "item": "Bucket", "quantity": null }] }),
        ),
    ]
}

/// The file has all that commit 6e36590 put in the store when it ran these submissions.
#[tokio::test]
async fn a_submission_that_ran_before_an_upgrade_does_not_run_again() {
    let records: BTreeMap<String, String> = serde_json::from_str(include_str!("released.json")).unwrap();
    let store = MemoryStore::new();
    for (key, record) in records {
        store.put(&key, record.into(), Duration::from_secs(60)).await.unwrap();
    }
    for (index, submission) in submissions(&app(store, "Ordered again.")).into_iter().enumerate() {
        let answer = submission.send().await.text;
        assert!(answer.contains("Ordered by the release."), "{index}: {answer}");
    }
}
