//! Which of the site's other pages and tools a visitor's agent hears of.

use axum::Router;
use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::handler::Handler;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::map_request;
use axum::response::{Html, Redirect};
use maud::Markup;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Call, Status, Visit};

use crate::fixture::{Order, Runs, Search, document, home, order, serve, serve_with, shop};
use crate::http::get;

struct Staff;

impl<S: Sync> FromRequestParts<S> for Staff {
    type Rejection = Redirect;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Redirect> {
        parts.headers.contains_key("staff").then_some(Self).ok_or_else(|| Redirect::to("/about"))
    }
}

/// Only the record 7 exists.
struct Record;

impl<S: Send + Sync> FromRequestParts<S> for Record {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, StatusCode> {
        let id = Path::<u8>::from_request_parts(parts, state).await;
        id.is_ok_and(|Path(id)| id == 7).then_some(Self).ok_or(StatusCode::NOT_FOUND)
    }
}

async fn about(page: Page) -> Markup {
    document(&page, "")
}

async fn staff_only(_: Staff, request: Request) -> Request {
    request
}

fn browsing(router: ToolRouter<Runs>) -> (Router, Runs) {
    serve_with(router.page("/about", about), Settings::new().browsing(true))
}

async fn visit(app: &Router, is_staff: bool) -> Client {
    let mut client = Client::new(app.clone());
    if is_staff {
        client.set_header("staff", "1");
    }
    client.open("/about").await;
    client
}

fn routes(client: &Client) -> Vec<Value> {
    client.context()["pages"].as_array().unwrap().iter().map(|page| page["route"].clone()).collect()
}

#[tokio::test]
async fn a_page_is_named_only_if_its_layers_and_extractors_admit_the_visitor() {
    let sign_in_form = map_request(async |staff: Result<Staff, Redirect>, request: Request| {
        staff.map(|_| request).map_err(|_| Html("Sign in"))
    });
    let router = ToolRouter::new()
        .merge(ToolRouter::new().page("/layer", about).route_layer(map_request(staff_only)))
        .merge(ToolRouter::new().page("/form-in-its-place", about).route_layer(sign_in_form))
        .page("/own-layer", about.layer(map_request(staff_only)))
        .page("/last", async |_: Page, State(runs): State<Runs>, _: Staff| runs.add().to_string())
        .page("/before-body", async |_: Page, _: Staff, _: String| "")
        .page("/after-query", async |_: Page, _: Query<(u8,)>, _: Staff| "")
        .page("/records/{id}", async |_: Page, _: Record, _: Staff| "")
        .tool_page("/search", async |_: Page, _: Staff, _: Input<Search>| "")
        .nest(
            "/with-state",
            ToolRouter::new().page("/", async |_: Page, _: State<u8>, _: Staff| "").with_state(1),
        );
    let (app, runs) = browsing(router.page("/open", about));

    let mut guest = visit(&app, false).await;
    assert_eq!(routes(&guest), ["/open"]);
    assert!(!guest.html().contains("/layer") && !guest.html().contains("/open"));
    let refused = guest.call("open_page", json!({ "url": "/last" })).await;
    assert_eq!(refused.json()["data"]["allowed"], json!(["/open", "/about"]));

    let mut staff = visit(&app, true).await;
    assert_eq!((routes(&staff).len(), runs.count()), (10, 0));
    assert_eq!(staff.call("open_page", json!({ "url": "/records/8" })).await.status(), Status::Invalid);
    assert_eq!(staff.call("open_page", json!({ "url": "/records/7" })).await.status(), Status::Ok);
}

#[tokio::test]
async fn a_tool_is_named_only_if_it_admits_the_visitor_too() {
    let load = async |headers: HeaderMap| {
        headers.contains_key("staff").then(Setup::<Order>::new).ok_or(StatusCode::FORBIDDEN)
    };
    for guarded in [
        ToolRouter::new().tool("/order", order).route_layer(map_request(staff_only)),
        ToolRouter::new().tool("/orders/{id}", async |_: Record, _: Staff, _: Input<Order>| ""),
        ToolRouter::new().tool("/order", order).loader(load),
    ] {
        let (app, runs) = serve(guarded.page("/", home).page("/about", about));
        assert_eq!(visit(&app, false).await.context()["pages"], json!([]));
        assert_eq!(visit(&app, true).await.context()["pages"], json!([{ "route": "/", "tools": ["order"] }]));
        assert_eq!(runs.count(), 0);
    }
}

#[tokio::test]
async fn asking_brings_the_pages_tokens_and_is_no_agents_call() {
    let check = map_request(async |mut request: Request| {
        Visit::of(&mut request).header("x-csrf", "head").hidden("csrf", "field");
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, 100).await.unwrap();
        let has_tokens =
            body == "csrf=field" && parts.headers.get("x-csrf").is_some_and(|token| token == "head");
        let is_agent = Call::of(&parts.extensions).is_some_and(|call| call.is_agent());
        let passes = !is_agent && (parts.method == Method::GET || has_tokens);
        passes.then(|| Request::from_parts(parts, body.into())).ok_or(StatusCode::FORBIDDEN)
    });
    let (app, _) = browsing(shop().layer(check));
    assert_eq!(visit(&app, false).await.context()["pages"], json!([{ "route": "/", "tools": ["order"] }]));
}

#[tokio::test]
async fn a_page_that_cannot_answer_is_not_taken_for_forbidden() {
    let limit = map_request(async |_: Request| Err::<Request, _>(StatusCode::TOO_MANY_REQUESTS));
    let mut client = visit(&browsing(shop().layer(limit)).0, false).await;
    assert_eq!((&client.context()["pages"], &client.context()["more_pages"]), (&json!([]), &json!(true)));
    assert_eq!(client.call("open_page", json!({ "url": "/" })).await.json()["reason"], "rate_limited");
}

#[tokio::test]
async fn the_filter_of_the_visitors_page_or_of_the_other_page_hides_it() {
    let known = || {
        map_request(async |staff: Result<Staff, Redirect>, mut request: Request| {
            Visit::of(&mut request).mention(move |route| staff.is_ok() || route != "/admin");
            request
        })
    };
    for router in [
        shop().page("/about", about).layer(known()).page("/admin", home),
        shop().page("/admin", home).layer(known()).page("/about", about),
    ] {
        let (app, _) = serve(router);
        assert_eq!(routes(&visit(&app, false).await), ["/"]);
        assert_eq!(routes(&visit(&app, true).await), ["/", "/admin"]);
    }
}

#[tokio::test]
async fn the_list_is_never_cached_and_takes_any_query() {
    let (app, _) = browsing(shop().page("/files/{*path}", about).page("/files-of/{name}/{id}", about));
    let page = get(&app, "/about").send().await.page();
    for query in
        ["", "from=%FF&open=%FF", "from=/files/%7B%2A/..&open=//", "from=/files-of/%7Bx/%20&open=/files/%20"]
    {
        let list = get(&app, &format!("{}?{query}", page["ask"].as_str().unwrap())).send().await;
        assert_eq!(
            (list.header("cache-control"), &list.json()["pages"][0]["route"]),
            ("no-store", &json!("/"))
        );
    }
}
