//! Uses a site as an agent or a person would, in a test, without a browser or a port.
//!
//! ```
//! use serde_json::json;
//! use webmcp_axum::Status;
//! use webmcp_axum::testing::Client;
//!
//! # async fn test(app: axum::Router) {
//! let mut client = Client::new(app);
//! client.open("/").await;
//! assert_eq!(client.tools(), ["reserve_table", "search_menu"]);
//!
//! // An agent fills the form, and the visitor confirms.
//! let answer = client.call("reserve_table", json!({ "name": "Ada", "guests": 2 })).await;
//! assert_eq!(answer.status(), Status::AwaitingUser);
//! assert_eq!(client.confirm("reserve_table").await.status(), Status::Ok);
//!
//! // A person submits it.
//! client.open("/").await;
//! let answer = client.form("reserve_table").fill(json!({ "guests": 40 })).submit().await;
//! assert_eq!(answer.error("guests").code(), "range");
//! # }
//! ```
//!
//! The client runs no page script, htmx included. It panics when a test asks for something that the
//! page lacks, and the message says what the page has.

mod answer;
mod browse;
mod call;
mod client;
mod controls;
mod form;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "oauth")]
mod oauth;
mod tab;
mod transport;
mod waiting;

pub use answer::Answer;
pub use client::Client;
pub use form::Form;
#[cfg(feature = "mcp")]
pub use mcp::McpClient;
#[cfg(feature = "oauth")]
pub use oauth::{Connecting, store};

use crate::ToolRouter;

/// The sorted names of the tools that are declared in this program and have no route in `router`.
///
/// For a site with several routers, merge them first. The linker may leave out the tools of a crate
/// from which nothing is used.
pub fn unmounted<S: Clone + Send + Sync + 'static>(router: &ToolRouter<S>) -> Vec<&'static str> {
    router.listing().unmounted().iter().map(|tool| tool.info.name).collect()
}

/// Names for a panic's message.
fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = unique(names.into_iter().map(|name| format!("`{}`", name.as_ref())));
    if quoted.is_empty() { "none".into() } else { quoted.join(", ") }
}

fn unique(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// A string without its quotes, or any other value as JSON.
fn text_of(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[track_caller]
fn to_value(value: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).expect("the values must serialise as JSON")
}
