//! Browsing, as the server and the test client do it.

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use axum::routing::get;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::{Answer, Client};
use webmcp_axum::{Status, ToolSet, Visit};

/// Edit the ticket.
#[webmcp_tool(timeout_ms = 30_000)]
struct EditTicket {
    title: String,
    note: Option<String>,
    urgent: bool,
    #[webmcp(human_only, label = "Your PIN")]
    pin: Option<String>,
}

/// Delete the ticket.
#[webmcp_tool(consequential)]
struct DeleteTicket;

fn document(page: &Page<impl ToolSet>, content: Markup) -> Markup {
    html! { (DOCTYPE) html { head { (page.script()) } body { (content) } } }
}

async fn ticket(page: Page<(EditTicket, DeleteTicket)>) -> Markup {
    document(
        &page,
        html! { (page.form::<EditTicket>()) a href="/export" data-webmcp-open { "Export" }
        a href="/export?csv" data-webmcp-open download { "Save" } },
    )
}

async fn plain(page: Page) -> Markup {
    document(&page, PreEscaped(include_str!("../read-page.html").into()))
}

async fn long(page: Page) -> Markup {
    document(&page, html! { @for number in 0..900 { p { "Línea " (number) } } })
}

async fn know(mut request: Request) -> Request {
    if !request.headers().contains_key("admin") {
        let visit = Visit::of(&mut request);
        visit.mention(|route| !route.ends_with("/audit")).mention_tools(|tool| tool != "delete_ticket");
    }
    request
}

fn routes() -> ToolRouter {
    let tenant = ToolRouter::new()
        .page("/tickets/{id}", ticket)
        .page("/tickets/{id}/history", plain)
        .page("/tickets/audit", plain)
        .page("/people/{id}", plain)
        .route("/tickets/purge", get(async || -> () { panic!("an agent ran a plain route") }))
        .tool("/tickets/{id}", async |_: Input<EditTicket>| Reply::<EditTicket>::new("Saved."))
        .tool("/tickets/{id}/delete", async |_: Input<DeleteTicket>| Reply::<DeleteTicket>::new("Deleted."));
    let routes = ToolRouter::new().page("/", plain).page("/long", long).nest("/t/{tenant}", tenant);
    routes.route("/export", get("Exported.")).fallback(plain).layer(map_request(know))
}

fn app(routes: ToolRouter) -> Router {
    routes.build_with(Settings::new().browsing(true)).unwrap()
}

async fn visit(app: Router, path: &str) -> Client {
    let mut client = Client::new(app);
    client.open(path).await;
    client
}

async fn open(client: &mut Client, url: &str) -> Answer {
    client.call("open_page", json!({ "url": url })).await
}

async fn read(client: &mut Client, arguments: Value) -> Value {
    client.call("read_page", arguments).await.json()["data"].clone()
}

#[tokio::test]
async fn pages_have_the_parameters_that_they_share_and_the_tools_that_the_visitor_may_know() {
    let mut client = visit(app(routes()), "/t/a%20b/tickets/7/history").await;
    let pages = json!([
        { "route": "/", "tools": [] },
        { "route": "/long", "tools": [] },
        { "route": "/t/{tenant}/tickets/{id}", "url": "/t/a%20b/tickets/7", "tools": ["edit_ticket"] },
        { "route": "/t/{tenant}/people/{id}", "url": "/t/a%20b/people/{id}", "tools": [] },
    ]);
    assert_eq!(client.context()["pages"], pages);
    assert!(client.tools().is_empty());

    client.set_header("admin", "1");
    let opened = open(&mut client, "/t/acme/tickets/8?tab=all").await;
    assert_eq!(opened.json()["data"]["tools"], json!(["edit_ticket", "delete_ticket"]));
    assert_eq!(client.url(), "/t/acme/tickets/8?tab=all");
    assert_eq!(open(&mut client, "audit").await.status(), Status::Ok);
}

#[tokio::test]
async fn only_known_pages_and_marked_links_are_opened() {
    let mut client = visit(app(routes()), "/missing").await;
    let refused = [
        "/t/a/tickets/purge",
        "/t/a/tickets/audit",
        "/t/a/tickets/_check/_check",
        "/t/a/tickets/{id}",
        "/export",
        "/?_webmcp=manifest",
        "//example.org/",
        "javascript:void 0",
    ];
    for url in refused {
        let answer = open(&mut client, url).await;
        assert_eq!(answer.error("url").code(), "choice", "{url}");
        assert!(answer.text().contains("/people/{id}") && !answer.text().contains("audit"), "{answer}");
    }
    assert_eq!(client.url(), "/missing");
    open(&mut client, "/t/a/tickets/1").await;
    assert!(open(&mut client, "/export?csv").await.text().contains("being saved"));
    open(&mut client, "/export").await;
    assert_eq!(client.text("body"), "Exported.");
}

#[tokio::test]
async fn a_large_site_beneath_a_prefix_can_be_reached_whole() {
    let routes = (0..50).fold(routes(), |routes, number| routes.page(&format!("/help/{number}"), plain));
    let mut client = visit(Router::new().nest("/shop/{name}", app(routes)), "/shop/tea/long").await;
    assert_eq!(client.context()["pages"].as_array().unwrap().len(), 32);
    assert_eq!(client.context()["more_pages"], true);
    for url in ["/shop/tea/help/49", "/shop/tea", "/shop/tea/t/a/people/1"] {
        assert_eq!(open(&mut client, url).await.status(), Status::Ok, "{url}");
        assert_eq!(client.url(), url);
    }
    for url in ["/help/49", "/shop/teahelp/49", "/shop/tea/help/50"] {
        assert_eq!(open(&mut client, url).await.status(), Status::Invalid, "{url}");
    }
}

#[tokio::test]
async fn unsent_work_is_left_only_with_discard() {
    let mut client = visit(app(routes()), "/t/a/tickets/1").await;
    _ = client.form("edit_ticket").fill(json!({ "title": "Typed" }));
    assert_eq!(open(&mut client, "/").await.json()["reason"], "unsent_work");
    client.call("edit_ticket", json!({ "title": "Printer" })).await;
    assert!(open(&mut client, "/").await.text().contains("edit_ticket"));
    client.call("open_page", json!({ "url": "/", "discard": true })).await;
    assert_eq!(client.url(), "/");
    assert_eq!(client.context()["outcomes"][0]["status"], "cancelled");
}

#[tokio::test]
async fn a_waiting_call_says_what_it_did_and_keeps_its_outcome() {
    let mut client = visit(app(routes()), "/t/a/tickets/1").await;
    let first = client.call("edit_ticket", json!({ "title": "Printer", "note": "Jams" })).await;
    assert_eq!(first.json()["changed"], json!(["title", "note"]));
    assert!(first.text().ends_with("Only the visitor can fill in: Your PIN."), "{first}");
    let second = client.call("edit_ticket", json!({ "title": "Printer", "urgent": true })).await;
    assert_eq!(
        (&second.json()["changed"], &second.json()["dropped"]),
        (&json!(["urgent"]), &json!(["note"]))
    );
    assert_eq!(client.context()["outcomes"][0]["status"], "awaiting_user");

    client.confirm("edit_ticket").await;
    assert_eq!(open(&mut client, "/").await.status(), Status::Ok);
    assert_eq!(
        client.context()["outcomes"],
        json!([{ "tool": "edit_ticket", "status": "ok", "text": "Saved." }])
    );
}

#[tokio::test]
async fn a_page_reads_as_it_does_in_a_browser() {
    let mut client = visit(app(routes()), "/").await;
    assert_eq!(read(&mut client, json!({})).await["markdown"], include_str!("../read-page.md").trim());
    let found = read(&mut client, json!({ "query": "CREME" })).await;
    assert_eq!(found["markdown"], "# Care and returns\n## Returns\n- Crème jugs a jug");
    let found = read(&mut client, json!({ "query": "mug prices" })).await;
    assert_eq!(found["markdown"], "# Care and returns\n## Prices\n| Item | Price |\n|-|-|\n| Mug | |");
}

#[tokio::test]
async fn a_long_page_is_read_in_parts() {
    let mut client = visit(app(routes()), "/long").await;
    let mut parts = vec![read(&mut client, json!({})).await];
    while let Some(cursor) = parts.last().unwrap().get("next_cursor").cloned() {
        parts.push(read(&mut client, json!({ "cursor": cursor })).await);
    }
    let lines: Vec<_> = parts.iter().flat_map(|part| part["markdown"].as_str().unwrap().lines()).collect();
    assert!(parts.len() > 2);
    assert_eq!(lines, (0..900).map(|number| format!("Línea {number}")).collect::<Vec<_>>());
    assert_eq!(client.call("read_page", json!({ "cursor": "2" })).await.error("cursor").code(), "stale");
}

#[tokio::test]
async fn a_pages_manifest_has_the_browsing_tools_and_a_tools_own_time_out() {
    let client = visit(app(routes()), "/t/a/tickets/1?_webmcp=manifest").await;
    let manifest: Value = serde_json::from_str(&client.text("body")).unwrap();
    let names: Vec<_> = manifest["tools"].as_array().unwrap().iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["edit_ticket", "delete_ticket", "open_page", "read_page", "get_page_context"]);
    assert_eq!(manifest["tools"][0]["timeout"], 30_000);
}

#[tokio::test]
async fn without_the_setting_only_pages_with_tools_are_mentioned() {
    let client = visit(routes().build().unwrap(), "/").await;
    assert_eq!(
        client.context()["pages"],
        json!([{ "route": "/t/{tenant}/tickets/{id}", "tools": ["edit_ticket"] }])
    );
}

macro_rules! crowd {
    ($($set:ident: $($tool:ident)*;)*) => {
        $($(#[webmcp_tool(read_only, script, description = "Do nothing.")] struct $tool;)* type $set = ($($tool),*);)*

        fn crowd() -> ToolRouter {
            ToolRouter::new() $($(.script_tool::<$tool>(concat!("/", stringify!($tool))))*)*
        }
    };
}

crowd! {
    Fifteen: A1 A2 A3 A4 A5 A6 A7 A8 A9 B1 B2 B3 B4 B5 B6;
    Fourteen: C1 C2 C3 C4 C5 C6 C7 C8 C9 D1 D2 D3 D4 D5;
    Two: E1 ReadPage;
}

#[test]
fn the_browsing_tools_need_their_names_and_two_places() {
    let routes = crowd()
        .page("/full", async |_: Page<(Fifteen, Fourteen)>| "")
        .page("/crowded", async |_: Page<(Fifteen, Fourteen, Two)>| "");
    assert!(routes.clone().build().is_ok());
    let error = routes.build_with(Settings::new().browsing(true)).unwrap_err();
    assert_eq!(
        error.problems().collect::<Vec<_>>(),
        [
            "`browsing::ReadPage` is named `read_page`, as a browsing tool is; give it another `name`",
            "the page `/crowded` has 31 tools, and browsing leaves room for 29; move some to another page",
        ]
    );
}
