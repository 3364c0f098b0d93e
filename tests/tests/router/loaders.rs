use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Runs, document, home, order, serve, shop};
use crate::http::{agent, form, get, json};

#[tokio::test]
async fn the_loader_runs_once_for_the_page_the_dry_run_and_the_submission() {
    let loader = async |State(runs): State<Runs>| {
        runs.add();
        Setup::<Order>::new().max("count", 3)
    };
    let order = async |_: Page<Order>, _: Input<Order>| Reply::<Order>::new("Ordered.");
    let (app, runs) = serve(ToolRouter::new().page("/", home).tool("/order", order).loader(loader));
    let marker = get(&app, "/").send().await.marker();
    assert_eq!(marker["tool"]["inputSchema"]["properties"]["count"]["maximum"], 3);
    for suffix in ["/_check", ""] {
        let answer = agent(&app, &marker, suffix, json!({ "count": 4 })).send().await.answer();
        assert_eq!(answer["result"]["structuredContent"]["errors"][0]["max"], 3);
    }
    assert_eq!(runs.count(), 3);
}

#[tokio::test]
async fn a_refusal_leaves_the_tool_off_the_page_and_a_breakdown_fails_it() {
    let loader = async |headers: HeaderMap| -> Result<Setup<Order>, StatusCode> {
        Err(StatusCode::from_bytes(headers["refuse"].as_bytes()).unwrap())
    };
    let (app, runs) = serve(shop().loader(loader));
    let page = get(&app, "/").header("refuse", "403").send().await;
    assert_eq!(page.status, 200);
    assert!(!page.text.contains("<form") && !page.text.contains("data-webmcp='"));
    assert_eq!(get(&app, "/").header("refuse", "503").send().await.status, 503);

    for url in ["/order", "/order/_check"] {
        let result = json(&app, url, json!({ "count": 0 })).header("refuse", "403").send().await;
        assert_eq!(
            (result.status, result.result()),
            (403, json!({ "status": "failed", "reason": "forbidden" }))
        );
    }
    assert_eq!(form(&app, "/order", "count=1").header("refuse", "403").send().await.status, 403);
    assert_eq!(runs.count(), 0);
}

#[tokio::test]
async fn a_list_passes_its_own_data_and_the_loader_still_checks() {
    let stock = async |Path(id): Path<u8>| Setup::<Order>::new().max("count", id);
    let list = async |page: Page<Order>| {
        document(&page, page.form::<Order>().param("id", 2).setup(Setup::new().max("count", 8)))
    };
    let (app, runs) = serve(ToolRouter::new().page("/", list).tool("/items/{id}", order).loader(stock));
    assert!(get(&app, "/").send().await.text.contains("max=\"8\""));
    assert_eq!(form(&app, "/items/2", "count=3").send().await.status, 422);
    assert_eq!(form(&app, "/items/2", "count=2").send().await.status, 303);
    assert_eq!(runs.count(), 1);
}

#[tokio::test]
async fn a_setup_that_names_no_field_fails_closed() {
    let (app, runs) = serve(shop().loader(async || Setup::<Order>::new().max("cuont", 1)));
    assert_eq!(get(&app, "/").send().await.status, 500);
    assert_eq!(form(&app, "/order", "count=2").send().await.status, 500);
    assert_eq!(runs.count(), 0);
}

#[tokio::test]
async fn a_form_never_shows_one_record_and_posts_to_another() {
    let stored = async |Path(id): Path<u8>| Setup::<Order>::new().value("count", id);
    let page = async |page: Page<Order>| document(&page, page.form::<Order>().param("id", 2));
    let (app, _) = serve(ToolRouter::new().page("/{id}", page).tool("/{id}", order).loader(stored));
    assert!(get(&app, "/2").send().await.text.contains(r#"value="2""#));
    assert_eq!(get(&app, "/3").send().await.status, 500);
}

#[tokio::test]
async fn a_nested_default_gives_way_to_the_visitor_and_the_loader() {
    #[derive(Debug, Fields)]
    struct Options {
        mail: bool,
        owner: u8,
    }

    /// Save the options.
    #[webmcp_tool]
    struct Save {
        #[serde(default = "usual")]
        options: Options,
    }

    fn usual() -> Options {
        Options { mail: true, owner: 0 }
    }

    let save = async |input: Input<Save>| Reply::<Save>::new(format!("{:?}", input.options));
    let router = ToolRouter::new().tool("/", save);
    let (plain, _) = serve(router.clone());
    let (fixed, _) = serve(router.loader(async || Setup::<Save>::new().fixed("options.owner", 7)));
    assert!(form(&plain, "/", "").send().await.text.contains("mail: false, owner: 0"));
    assert!(json(&plain, "/", json!({})).send().await.text.contains("mail: true, owner: 0"));
    assert!(json(&fixed, "/", json!({})).send().await.text.contains("mail: true, owner: 7"));
}

#[tokio::test]
async fn forms_that_would_mislead_an_agent_fail_the_page() {
    let without_rows = async |page: Page<Order>| {
        document(&page, maud::html! { @for id in 1..3 { (page.form::<Order>().param("id", id)) } })
    };
    let without_loader =
        async |page: Page<Order>| document(&page, page.form::<Order>().setup(Setup::new().value("count", 2)));
    let (app, _) =
        serve(ToolRouter::new().page("/", without_rows).page("/{id}", without_loader).tool("/{id}", order));
    assert_eq!((get(&app, "/").send().await.status, get(&app, "/1").send().await.status), (500, 500));
}
