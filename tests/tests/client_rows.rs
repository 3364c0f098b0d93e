//! The test client with rows: those inside a form, and those that each have a form.

use axum::extract::Path;
use maud::{Markup, html};
use serde::Serialize;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;

/// Plan a project.
#[webmcp_tool]
struct Plan {
    tasks: Vec<Task>,
}

#[derive(Fields, Serialize)]
struct Task {
    subtasks: Vec<String>,
}

#[tokio::test]
async fn a_list_whose_name_ends_in_the_outer_ones_is_numbered_apart() {
    async fn home(page: Page<Plan>) -> Markup {
        html! { (page.script()) (page.form::<Plan>()) }
    }
    async fn plan(input: Input<Plan>) -> Reply<Plan> {
        Reply::new(json!({ "tasks": input.tasks }).to_string())
    }
    let mut client = Client::new(ToolRouter::new().page("/", home).tool("/plan", plan).build().unwrap());
    let tasks = json!({ "tasks": [{ "subtasks": ["a", "b"] }, { "subtasks": ["c", "tasks[_]", "e"] }] });

    client.open("/").await;
    assert_eq!(client.form("plan").fill(&tasks).submit().await.text(), tasks.to_string());
    client.open("/").await;
    client.call("plan", &tasks).await;
    assert_eq!(client.confirm("plan").await.text(), tasks.to_string());
}

/// Bid for a lot.
#[webmcp_tool(autosubmit)]
struct Bid;

/// The runtime's browser tests read the same table.
fn table() -> Value {
    serde_json::from_str(include_str!("../row-picks.json")).unwrap()
}

#[tokio::test]
async fn a_call_picks_the_row_that_the_runtime_would() {
    async fn home(page: Page<Bid>) -> Markup {
        html! {
            (page.script())
            @for row in table()["rows"].as_array().unwrap() {
                @let (key, label) = (row["key"].as_str().unwrap(), row["label"].as_str().unwrap());
                (page.form::<Bid>().param("key", key).row("lot", key, label))
            }
        }
    }
    async fn bid(Path(key): Path<String>, _: Input<Bid>) -> Reply<Bid> {
        Reply::new(key)
    }
    let mut client = Client::new(ToolRouter::new().page("/", home).tool("/bid/{key}", bid).build().unwrap());
    client.open("/").await;

    let table = table();
    let refusal = format!("must be one of: {}", table["listed"].as_str().unwrap());
    for case in table["cases"].as_array().unwrap() {
        let answer = client.call("bid", json!({ "lot": case["given"] })).await;
        match case["picks"].as_str() {
            Some(key) => assert_eq!(answer.text(), key, "{case}"),
            None => assert_eq!(answer.error("lot").message(), refusal, "{case}"),
        }
    }
}
