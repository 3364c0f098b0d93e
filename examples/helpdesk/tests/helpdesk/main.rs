//! The helpdesk as people and agents use it, without a browser or a port.

mod accounts;
mod create;
mod isolation;
mod list;
mod mcp;
mod tickets;

use axum::Router;
use helpdesk::Store;
use serde_json::{Value, json};
use webmcp_axum::testing::{Answer, Client, store, unmounted};
use webmcp_axum::{Grants, Settings, Status, ToolRouter};

const ORIGIN: &str = "http://localhost";
const ADMIN: &str = "admin@example.com";
const MEMBER: &str = "member@example.com";
const OUTSIDER: &str = "globex@example.com";

fn site() -> (ToolRouter, Settings) {
    let (data, grants) = (Store::open(":memory:").unwrap(), Grants::new());
    (
        helpdesk::router(data.clone(), &grants, ORIGIN),
        helpdesk::settings(data, &grants, ORIGIN).store(store()),
    )
}

fn app() -> Router {
    let (router, settings) = site();
    router.build_with(settings).unwrap()
}

#[track_caller]
fn ok(answer: Answer) -> Answer {
    assert_eq!(answer.status(), Status::Ok, "{answer}");
    answer
}

async fn sign_in(tab: &mut Client, email: &str) {
    ok(tab.form("sign_in").fill(json!({ "email": email, "password": "demo-password" })).submit().await);
}

/// A new visitor, on their tenant's list of tickets.
async fn visitor(app: &Router, email: &str) -> Client {
    let mut tab = Client::new(app.clone());
    tab.open("/").await;
    sign_in(&mut tab, email).await;
    tab
}

/// An agent fills the form, and the visitor agrees.
async fn confirmed(tab: &mut Client, tool: &str, arguments: Value) -> Answer {
    let answer = tab.call(tool, arguments).await;
    assert_eq!(answer.status(), Status::AwaitingUser, "{answer}");
    tab.confirm(tool).await
}

async fn create_ticket(tab: &mut Client, title: &str) {
    tab.open("/t/acme/tickets/new").await;
    ok(tab.form("create_ticket").fill(json!({ "title": title, "category": "other" })).submit().await);
}

/// The ids that a search has found.
#[track_caller]
fn ids(answer: Answer) -> Vec<u64> {
    let answer = ok(answer);
    answer.json()["data"]["tickets"].as_array().unwrap().iter().map(|it| it["id"].as_u64().unwrap()).collect()
}

#[test]
fn agents_get_what_they_got() {
    let (router, settings) = site();
    router.manifest_with(&settings).unwrap().assert_snapshot("tests/manifest.json");
    assert_eq!(unmounted(&router), [""; 0]);
}
