//! A site for the runtime's browser tests. Each test starts its own, set up by these variables:
//!
//! | Variable | Effect |
//! |---|---|
//! | `LIBRARY` | the path of a script that each page loads first, such as htmx |
//! | `HTMX` | forms and links get htmx's attributes |
//! | `BRIDGE`, `INSPECTOR`, `WAIT`, `TIMEOUT_MS`, `PREFIX` | the settings of those names |
//! | `BROWSING`, `RESULT_BYTES` | those settings; the first also adds pages |
//! | `CSP` | a Content-Security-Policy, where `{nonce}` is each request's own |
//! | `CSRF` | `field` or `header`: where writes must carry a token |
//! | `FRENCH` | translates some of the runtime's messages |
//! | `NO_AGENTS` | refuses agents' writes with 429, unless the visitor has confirmed them |
//! | `MINIFY` | removes comments and some quotes from HTML |
//! | `VISITORS` | the cookie `member` names the visitor |
//! | `REDEPLOYED` | `add_note` is declared differently |

mod browsing;
mod desk;
mod layers;
mod pages;
mod thread;
mod tools;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Json, middleware};
use serde::Serialize;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

/// Each run of a handler, as `{tool, input, agent}`.
#[derive(Clone, Default)]
struct Runs(Arc<Mutex<Vec<Value>>>);

impl Runs {
    /// Returns how often the tool has run.
    fn record<T: webmcp_axum::Tool + Serialize>(&self, input: &Input<T>) -> usize {
        self.0.lock().unwrap().push(json!({ "tool": T::NAME, "input": **input, "agent": input.is_agent() }));
        self.count(T::NAME)
    }

    fn count(&self, tool: &str) -> usize {
        self.0.lock().unwrap().iter().filter(|run| run["tool"] == tool).count()
    }
}

fn settings() -> Settings {
    let settings = Settings::new()
        .browsing(setting("BROWSING").is_some())
        .result_bytes(setting("RESULT_BYTES").map_or(8192, |bytes| bytes.parse().unwrap()))
        .bridge(setting("BRIDGE").is_some())
        .inspector(setting("INSPECTOR").is_some())
        .wait(setting("WAIT").is_some())
        .prefix(&setting("PREFIX").unwrap_or_default());
    match setting("TIMEOUT_MS") {
        Some(ms) => settings.timeout(Duration::from_millis(ms.parse().unwrap())),
        None => settings,
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = setting("LIBRARY").map(std::fs::read_to_string).transpose()?.unwrap_or_default();
    let routes = match setting("REDEPLOYED") {
        Some(_) => tools::redeployed(),
        None => pages::routes().merge(tools::routes()).merge(desk::routes()).merge(thread::routes()),
    };
    let routes = if setting("BROWSING").is_some() { browsing::add_to(routes) } else { routes };
    let app = routes
        .layer(middleware::from_fn(layers::fault))
        .layer(middleware::from_fn(layers::limit_agents))
        .build_with(settings())?
        .route("/library.js", get(([(CONTENT_TYPE, "text/javascript")], library)))
        .route("/runs", get(async |State(runs): State<Runs>| Json(runs.0.lock().unwrap().clone())))
        .layer(middleware::from_fn(layers::lose_answer))
        .layer(middleware::from_fn(layers::minify))
        .layer(middleware::map_request(layers::visitor))
        .layer(middleware::from_fn(layers::csrf))
        .layer(middleware::from_fn(layers::csp))
        .layer(middleware::map_request(layers::french))
        .with_state(Runs::default());

    let port = setting("PORT").unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
