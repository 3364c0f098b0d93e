//! What is left of a result that is too large.

use std::collections::HashMap;

use axum::extract::Request;
use axum::middleware::map_request;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use webmcp_axum::Outcome;
use webmcp_axum::prelude::*;

use crate::fixture::KEY;
use crate::http::{self, get};

/// List things.
#[webmcp_tool(read_only, output = Value)]
struct List;

/// The result as the runtime gets it, and its size.
async fn call(app: &axum::Router) -> (Value, usize) {
    let router =
        ToolRouter::new().page("/", async |_: Page<List>| "").tool("/list", async |_: Input<List>| "");
    let manifest = get(&router.build().unwrap(), "/?_webmcp=manifest").send().await.json();
    let version = manifest["tools"][0]["version"].as_str().unwrap();
    let response = get(app, "/").header("webmcp-call", version).send().await;
    let answer: HashMap<&str, &RawValue> =
        serde_json::from_str(response.between("data-webmcp-answer>", "</script>")).unwrap();
    let written = answer["result"].get();
    (serde_json::from_str(written).unwrap(), written.len())
}

async fn result_with(settings: Settings, text: String, data: Option<Value>) -> (Value, String, usize) {
    let list = move |_: Input<List>| async move {
        let reply = Reply::<List>::new(text);
        if let Some(data) = &data { reply.data(data) } else { reply }
    };
    let app = ToolRouter::new().tool("/", list).build_with(settings).unwrap();
    let (result, size) = call(&app).await;
    (http::members(&result), result["content"][0]["text"].as_str().unwrap().into(), size)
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
    let (result, size) = call(&app).await;
    let members = http::members(&result);
    assert!(size <= 8192 && length(&members["errors"]) > 20);
    assert_eq!(length(&members["errors"]) as u64 + members["omitted_errors"].as_u64().unwrap(), 500);
}

#[tokio::test]
async fn a_program_gets_the_whole_result_of_a_handler_or_a_layer() {
    let list = async |_: Input<List>| Reply::<List>::new("Found.").data(&json!(rows(5000)));
    let routes = ToolRouter::new().tool("/", list);
    let read = async |routes: ToolRouter| {
        get(&routes.build().unwrap(), "/").header("accept", "application/json").send().await
    };
    assert_eq!(read(routes.clone()).await.result(), json!({ "status": "ok", "data": rows(5000) }));

    let refuse = async |_: Request| Err::<Request, _>(Outcome::failed("No. ".repeat(5000)));
    let refused = read(routes.layer(map_request(refuse))).await.json();
    assert_eq!(refused["structuredContent"]["text"], "No. ".repeat(5000));
}

#[tokio::test]
async fn a_repeat_gets_the_data_without_a_large_page_and_is_told_if_that_is_lost_too() {
    /// Make things.
    #[webmcp_tool(output = Value)]
    struct Make {
        count: usize,
    }

    let make = async |input: Input<Make>| {
        Reply::<Make>::new("Made.")
            .data(&json!(rows(input.count)))
            .page(maud::html! { ("x".repeat(2 << 20)) })
    };
    let app = ToolRouter::new().tool("/", make).build().unwrap();
    for (count, repeated) in [
        (60, json!({ "status": "ok", "data": rows(60) })),
        (10_000, json!({ "status": "ok", "truncated": true })),
    ] {
        let send = || http::json(&app, "/", json!({ "count": count })).header("idempotency-key", KEY).send();
        assert_eq!(length(&send().await.result()["data"]), count);
        assert_eq!(send().await.result(), repeated);
    }
}
