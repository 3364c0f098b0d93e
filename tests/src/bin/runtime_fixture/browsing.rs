//! The routes that `BROWSING` adds.

use std::time::Duration;

use axum::extract::{Path, Request, State};
use axum::middleware::map_request;
use axum::routing::get;
use maud::{Markup, html};
use serde_json::json;
use webmcp_axum::Visit;
use webmcp_axum::prelude::*;

use crate::Runs;
use crate::pages::layout;

/// Answer after a while.
#[webmcp_tool(read_only, timeout_ms = 60_000)]
struct Ponder {
    milliseconds: u32,
}

async fn ponder(input: Input<Ponder>) -> Reply<Ponder> {
    tokio::time::sleep(Duration::from_millis(input.milliseconds.into())).await;
    Reply::new("Pondered.")
}

async fn note(page: Page<Ponder>, Path(id): Path<String>) -> Markup {
    layout(&page, &format!("Note {id}"), html! { (page.tool::<Ponder>()) })
}

async fn plain(page: Page) -> Markup {
    layout(&page, "Plain", html! {})
}

async fn export(State(runs): State<Runs>) -> &'static str {
    runs.0.lock().unwrap().push(json!({ "tool": "export" }));
    "Exported."
}

async fn hide_staff(mut request: Request) -> Request {
    Visit::of(&mut request).mention(|route| route != "/notes/staff");
    request
}

pub(crate) fn add_to(routes: ToolRouter<Runs>) -> ToolRouter<Runs> {
    let routes = routes
        .page("/notes/{id}", note)
        .page("/notes/staff", plain)
        .route("/notes/export", get(export))
        .tool("/ponder", ponder);
    let routes = (0..40).fold(routes, |routes, number| routes.page(&format!("/help/{number}"), plain));
    routes.layer(map_request(hide_staff))
}
