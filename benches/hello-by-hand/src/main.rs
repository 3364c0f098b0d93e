//! `examples/hello` without the library, to compare build times with.

use axum::extract::Query;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Json, Router};
use garde::Validate;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema, Validate)]
struct Greet {
    /// Who to greet.
    #[garde(length(min = 2, max = 40))]
    name: String,
}

async fn home() -> Markup {
    let tool = json!({ "name": "greet", "description": "Greet someone by name.", "inputSchema": schema_for!(Greet) });
    let execute = "async (input) => (await fetch(`/greet?${new URLSearchParams(input)}`)).json()";
    let script = format!("document.modelContext?.registerTool({{ ...{tool}, execute: {execute} }})");
    html! {
        (DOCTYPE)
        html lang="en" {
            head { title { "Hello" } script { (PreEscaped(script)) } }
            body {
                h1 { "Hello" }
                form action="/greet" {
                    label { "Name" input name="name" required minlength="2" maxlength="40"; }
                    button { "Submit" }
                }
            }
        }
    }
}

async fn greet(Query(input): Query<Greet>) -> (StatusCode, Json<Value>) {
    let (status, text) = match input.validate() {
        Ok(()) => (StatusCode::OK, format!("Hello, {}!", input.name)),
        Err(report) => (StatusCode::UNPROCESSABLE_ENTITY, report.to_string()),
    };
    (status, Json(json!({ "content": [{ "type": "text", "text": text }], "isError": !status.is_success() })))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let app = Router::new().route("/", get(home)).route("/greet", get(greet));
    let port = std::env::var("PORT").unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
