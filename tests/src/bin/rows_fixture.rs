//! Rows inside rows, where one list's name ends in the other's. The reply is the input as JSON.

use maud::{DOCTYPE, Markup, html};
use serde::Serialize;
use webmcp_axum::prelude::*;

/// Plan a project.
#[webmcp_tool(submit = "Save")]
#[derive(Serialize)]
struct Plan {
    #[webmcp(item_label = "Task")]
    tasks: Vec<Task>,
}

#[derive(Fields, Serialize)]
struct Task {
    #[webmcp(check = is_work)]
    title: String,
    // Both rows have one label, so that only its place says which is meant.
    #[webmcp(item_label = "Task")]
    subtasks: Vec<Subtask>,
}

#[derive(Fields, Serialize)]
struct Subtask {
    #[webmcp(check = is_work)]
    title: String,
}

fn is_work(title: &str) -> Result<(), &'static str> {
    if title == "nap" { Err("is not work") } else { Ok(()) }
}

async fn home(page: Page<Plan>) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { title { "Plan" } (page.stylesheet()) (page.script()) }
            body { main { h1 { "Plan" } (page.form::<Plan>()) } }
        }
    }
}

async fn plan(input: Input<Plan>) -> Reply<Plan> {
    Reply::new(serde_json::json!(input.tasks).to_string())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let app = ToolRouter::new().page("/", home).tool("/plan", plan).build()?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
