//! The query that a handler sees when an agent reads.

use axum::Router;
use axum::extract::{OriginalUri, Query, RawQuery};
use axum::http::Uri;
use axum::response::Redirect;
use maud::html;
use serde::Deserialize;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Mcp, Status};

use crate::fixture::document;
use crate::http::get;

/// Find books.
#[webmcp_tool(read_only)]
struct Find {
    title: Option<String>,
    tags: Vec<String>,
    page: u8,
}

#[derive(Deserialize)]
struct Paging {
    page: u8,
}

async fn find(
    Query(paging): Query<Paging>,
    RawQuery(query): RawQuery,
    uri: Uri,
    OriginalUri(original): OriginalUri,
    input: Input<Find>,
) -> Reply<Find> {
    assert_eq!((paging.page, uri.query(), original.query()), (input.page, query.as_deref(), uri.query()));
    Reply::new(original.to_string())
}

fn app(routes: ToolRouter) -> Router {
    let home = async |page: Page<Find>| document(&page, html! { (page.form::<Find>().hidden("tab", "new")) });
    let settings = Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Find>());
    ToolRouter::new().page("/", home).nest("/books", routes).build_with(settings).unwrap()
}

#[tokio::test]
async fn an_agents_arguments_reach_the_handler_as_a_forms_query() {
    let mut client = Client::new(app(ToolRouter::new().tool("/find", find)));
    let arguments = json!({ "title": "a&b", "tags": ["x", "y"], "page": 2 });
    let expected = "/books/find?title=a%26b&tags%5B0%5D=x&tags%5B1%5D=y&page=2";
    assert_eq!(client.mcp("/mcp").call("find", &arguments).await.json()["text"], expected);

    client.open("/").await;
    let answer = client.call("find", &arguments).await;
    assert!(answer.text().starts_with(&format!("{expected}&tab=new")), "{answer}");
    assert!(!answer.text().contains("_args") && answer.text().matches("tab=").count() == 1, "{answer}");
}

#[tokio::test]
async fn the_query_has_a_loaders_values_and_the_input_is_still_checked() {
    let load = async || Setup::<Find>::new().value("page", 5);
    let mcp = Client::new(app(ToolRouter::new().tool("/find", find).loader(load))).mcp("/mcp");
    assert_eq!(mcp.call("find", json!({})).await.json()["text"], "/books/find?page=5");
    assert_eq!(mcp.call("find", json!({ "colour": "red" })).await.status(), Status::Invalid);
}

#[tokio::test]
async fn a_guard_that_repeats_the_address_learns_nothing_from_the_loader() {
    struct Nobody;

    impl<S: Sync> axum::extract::FromRequestParts<S> for Nobody {
        type Rejection = Redirect;

        async fn from_request_parts(parts: &mut axum::http::request::Parts, _: &S) -> Result<Self, Redirect> {
            Err(Redirect::to(&format!("/sign-in?next={}", parts.uri)))
        }
    }

    let load = async || Setup::<Find>::new().value("title", "secret");
    let app = app(ToolRouter::new().tool("/find", async |_: Nobody, _: Input<Find>| "").loader(load));
    let refused = get(&app, "/books/find?_args=%7B%7D").send().await;
    assert_eq!(refused.header("location"), "/sign-in?next=/find");
}
