//! What is left of a result that is too large.

use serde_json::{Value, json};
use webmcp_axum::prelude::*;

use crate::http::get;

/// List things.
#[webmcp_tool(read_only, output = Value)]
struct List;

async fn result_with(settings: Settings, text: String, data: Option<Value>) -> (Value, String, usize) {
    let list = move |_: Input<List>| async move {
        let reply = Reply::<List>::new(text);
        if let Some(data) = &data { reply.data(data) } else { reply }
    };
    let app = ToolRouter::new().tool("/", list).build_with(settings).unwrap();
    let response = get(&app, "/").header("accept", "application/json").send().await;
    (response.result(), response.json()["content"][0]["text"].as_str().unwrap().into(), response.text.len())
}

async fn result(data: Value) -> (Value, String) {
    let (members, text, size) = result_with(Settings::new(), "Found.".into(), Some(data)).await;
    assert!(size <= 8192, "{size} bytes");
    (members, text)
}

fn rows(count: usize) -> Vec<Value> {
    let row = |id| json!({ "id": id, "title": "The printer's tray is <stuck>", "state": "open", "owner": "Front desk", "opened": "2027-03-04T19:30" });
    (0..count).map(row).collect()
}

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[tokio::test]
async fn a_list_is_cut_at_an_item_and_other_members_stay() {
    for count in [30, 5000] {
        let (members, text) =
            result(json!({ "next_page": 2, "rows": rows(count), "tags": ["a", "b"] })).await;
        let kept = length(&members["data"]["rows"]);
        let data = json!({ "next_page": 2, "rows": rows(kept), "tags": ["a", "b"] });
        let omitted = count - kept;
        assert_eq!(
            members,
            json!({ "status": "ok", "data": data, "omitted": { "data.rows": omitted }, "truncated": true })
        );
        assert_eq!(text, format!("Found.\n{data}\n[cut: {omitted} more items of data.rows did not fit]"));
        assert!(kept >= 24, "only {kept} rows of {count} are left");
    }
}

#[tokio::test]
async fn large_lists_share_the_loss_and_inner_ones_are_cut_last() {
    let (members, _) = result(json!({ "open": rows(200), "closed": rows(900) })).await;
    assert!(length(&members["data"]["open"]) >= 8 && length(&members["data"]["closed"]) >= 8, "{members}");

    let (members, _) = result(json!([{ "rows": rows(100) }, { "rows": rows(100) }])).await;
    let kept = length(&members["data"][0]["rows"]);
    assert_eq!(members["omitted"], json!({ "data": 1, "data[0].rows": 100 - kept }));

    let (members, _) =
        result(json!({ "total": 1, "rows": [{ "tags": [1, 2], "body": "x".repeat(9000) }] })).await;
    assert_eq!(
        (&members["data"], &members["omitted"]),
        (&json!({ "total": 1, "rows": [] }), &json!({ "data.rows": 1 }))
    );
}

#[tokio::test]
async fn only_what_was_cut_has_a_marker() {
    let (members, text) = result(json!("<é\"".repeat(9000))).await;
    assert_eq!(
        (members, &*text),
        (json!({ "status": "ok", "truncated": true }), "Found. [cut: the data was too long]")
    );

    let (_, text, size) = result_with(Settings::new(), "<é\"".repeat(9000), None).await;
    assert!(
        (8100..=8192).contains(&size)
            && text.starts_with("<é")
            && text.ends_with("[cut: the result was too long]")
    );
}

#[tokio::test]
async fn the_limit_is_a_setting() {
    let list =
        |bytes| result_with(Settings::new().result_bytes(bytes), "Found.".into(), Some(json!(rows(100))));
    assert_eq!(list(64 << 10).await.0, json!({ "status": "ok", "data": rows(100) }));
    let (members, _, size) = list(0).await;
    assert!(size <= 1024 && length(&members["data"]) > 0, "{members}");
}

#[tokio::test]
async fn errors_that_do_not_fit_are_counted() {
    let refuse = async |_: Input<List>| {
        let errors =
            (0..500).map(|row| FieldError::new("required", "is required").at(format!("rows[{row}].name")));
        Reply::<List>::invalid(errors.collect::<webmcp_axum::Errors>())
    };
    let app = ToolRouter::new().tool("/", refuse).build().unwrap();
    let response = get(&app, "/").header("accept", "application/json").send().await;
    let members = response.result();
    assert!(response.text.len() <= 8192 && length(&members["errors"]) > 20);
    assert_eq!(length(&members["errors"]) as u64 + members["omitted_errors"].as_u64().unwrap(), 500);
}
