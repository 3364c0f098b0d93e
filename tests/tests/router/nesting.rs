use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use maud::html;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Assets, Call};

use crate::fixture::{Order, Runs, document, serve, serve_with, shop};
use crate::http::{agent, form, get, json};

#[tokio::test]
async fn actions_have_the_prefixes_and_parameters_of_both_kinds_of_nest() {
    let (inner, runs) = serve(ToolRouter::new().nest("/shops/{shop}", shop()));
    let app = Router::new().nest("/t/{tenant}", inner);
    let page = get(&app, "/t/a%20b/shops/caf%C3%A9%2F1").send().await;
    let marker = page.marker();
    assert_eq!(marker["url"], "/t/a%20b/shops/caf%C3%A9%2F1/order");
    assert_eq!(page.page()["route"], "/t/{tenant}/shops/{shop}");
    assert_eq!(get(&app, page.script()).send().await.status, 200);

    let check = agent(&app, &marker, "/_check", json!({ "count": 2 })).send().await;
    assert_eq!(check.answer()["values"], json!([["count", "2"]]));
    let again = form(&app, marker["url"].as_str().unwrap(), "count=0").send().await;
    assert_eq!(again.marker()["url"], marker["url"]);
    agent(&app, &marker, "", json!({ "count": 2 })).send().await;
    assert_eq!(runs.count(), 1);
}

#[tokio::test]
async fn a_root_page_works_beneath_a_prefix() {
    let app = Router::new().nest("/shop", serve_with(shop(), Settings::new().prefix("/proxy/")).0);
    let page = get(&app, "/shop").send().await;
    assert_eq!(page.marker()["url"], "/proxy/shop/order");
    assert_eq!(page.page()["path"], "/proxy/shop");
    assert_eq!(get(&app, page.script().strip_prefix("/proxy").unwrap()).send().await.status, 200);
}

#[tokio::test]
async fn a_parameter_is_given_at_rendering_or_is_an_error() {
    let list = async |page: Page<Order>| {
        document(
            &page,
            html! { @for id in ["a/b", "c"] { (page.form::<Order>().param("id", id).row("item", id, "Item")) } },
        )
    };
    let order = async |Path(id): Path<String>, _: Input<Order>| Reply::<Order>::new(id);
    let router = ToolRouter::new().page("/", list).page("/unbound", crate::fixture::home);
    let (app, _) = serve(router.tool("/items/{id}", order));

    let page = get(&app, "/").send().await;
    assert!(!page.text.contains("toolname"));
    let answer = agent(&app, &page.marker(), "", json!({ "count": 1 })).send().await.answer();
    assert_eq!(answer["result"]["content"][0]["text"], "a/b");
    assert_eq!(get(&app, "/unbound").send().await.status, 500);
}

#[tokio::test]
async fn layers_cover_what_they_would_in_axum() {
    let deny = || from_fn(async |_: Request, _: Next| StatusCode::UNAUTHORIZED);
    let open = || axum::routing::get("open");
    let (app, _) = serve(shop().route_layer(deny()).route("/open", open()));
    assert_eq!(get(&app, "/").send().await.status, 401);
    assert_eq!(form(&app, "/order", "count=1").send().await.status, 401);
    assert_eq!(form(&app, "/order/_check", "count=1").send().await.status, 401);
    assert_eq!(get(&app, "/open").send().await.text, "open");
    assert_eq!(get(&app, "/missing").send().await.status, 404);

    let (app, _) = serve(shop().merge(Router::new().route("/open", open())).layer(deny()));
    assert_eq!(get(&app, "/open").send().await.status, 401);
    assert_eq!(get(&app, "/missing").send().await.status, 401);

    let (app, _) = serve(ToolRouter::new().nest("/a", shop().fallback("in a")).fallback("elsewhere"));
    assert_eq!(get(&app, "/a/missing").send().await.text, "in a");
    assert_eq!(get(&app, "/missing").send().await.text, "elsewhere");
}

#[tokio::test]
async fn layers_can_tell_calls_and_dry_runs_apart() {
    let tell = from_fn(async |request: Request, next: Next| {
        let seen =
            Call::of(request.extensions()).map(|call| (call.tool(), call.is_agent(), call.is_dry_run()));
        ([("seen", format!("{seen:?}"))], next.run(request).await).into_response()
    });
    let (app, _) = serve(shop().layer(tell));
    let page = get(&app, "/").send().await;
    assert_eq!(page.header("seen"), "None");
    let check = agent(&app, &page.marker(), "/_check", json!({})).send().await;
    assert_eq!(check.header("seen"), r#"Some(("order", true, true))"#);
    assert_eq!(form(&app, "/order", "").send().await.header("seen"), r#"Some(("order", false, false))"#);
}

#[tokio::test]
async fn a_nested_router_can_have_its_own_state() {
    let runs = Runs::default();
    let limit = async |State(runs): State<Runs>| Setup::<Order>::new().max("count", runs.count() + 1);
    let inner = shop().loader(limit).with_state(runs.clone());
    let page = async |page: Page<Order>, State(name): State<&'static str>| {
        document(&page, html! { (name) (page.form::<Order>()) })
    };
    let app =
        ToolRouter::new().page("/outer", page).nest("/inner", inner).build().unwrap().with_state("outer");

    assert!(get(&app, "/outer").send().await.text.contains("max=\"1\""));
    assert_eq!(json(&app, "/inner/order", json!({ "count": 1 })).send().await.status, 200);
    assert!(get(&app, "/outer").send().await.text.contains("max=\"2\""));
}

#[test]
fn a_loader_whose_state_a_route_lacks_is_found_when_the_router_is_built() {
    let limit = async |State(limit): State<u8>| Setup::<Order>::new().max("count", limit);
    let error =
        ToolRouter::new().merge(shop().with_state(Runs::default())).loader(limit).build().unwrap_err();
    let routes = error
        .problems()
        .map(|problem| problem.split_once("needs a state that ").unwrap().1.split(' ').next());
    assert_eq!(routes.collect::<Vec<_>>(), [Some("`/order`"), Some("`/`")]);
}

#[tokio::test]
async fn built_routers_merge_and_share_assets_outside_their_layers() {
    let assets = Assets::new();
    let (tenant, _) = serve_with(shop(), Settings::new().assets(&assets));
    let other = ToolRouter::new().page("/other", async |page: Page| document(&page, "")).build().unwrap();
    let third = ToolRouter::new().page("/third", async |page: Page| document(&page, "")).build().unwrap();
    let app = Router::new().nest("/t/{tenant}", tenant).merge(other).merge(third).merge(assets.router());

    let (first, second) = (get(&app, "/t/1").send().await, get(&app, "/t/2").send().await);
    assert_eq!(first.script(), second.script());
    assert!(first.script().starts_with("/_webmcp/"));
    for page in [first, get(&app, "/other").send().await, get(&app, "/third").send().await] {
        assert_eq!(get(&app, page.script()).send().await.status, 200);
    }
}
