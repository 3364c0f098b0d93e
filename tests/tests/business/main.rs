//! What forms in business software need beyond flat fields.

mod buttons;
mod checks;
mod comforts;
mod dependent;
mod drafts;
mod instants;
mod live;
mod lookups;
mod placement;
mod provided;
mod templates;
mod ticked_rows;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::Response;
use maud::{DOCTYPE, Markup, html};
use tower::ServiceExt;
use webmcp_axum::testing::Client;
use webmcp_axum::{Page, Tool, ToolSet};

fn document<Set: ToolSet>(page: &Page<Set>, content: Markup) -> Markup {
    html! { (DOCTYPE) html { head { (page.script()) } body { (content) } } }
}

async fn form_page<T: Tool>(page: Page<T>) -> Markup {
    document(&page, html! { (page.form::<T>()) })
}

async fn open(app: &Router, address: &str) -> Client {
    let mut client = Client::new(app.clone());
    assert_eq!(client.open(address).await, 200, "{address}");
    client
}

async fn get(app: &Router, address: &str) -> Response {
    app.clone().oneshot(Request::get(address).body(Body::empty()).unwrap()).await.unwrap()
}

async fn post(app: &Router, address: &str, body: &str) -> Response {
    let media_type =
        if body.starts_with('{') { "application/json" } else { "application/x-www-form-urlencoded" };
    let request = Request::post(address).header(header::CONTENT_TYPE, media_type);
    app.clone().oneshot(request.body(Body::from(body.to_owned())).unwrap()).await.unwrap()
}

async fn text(response: Response) -> String {
    String::from_utf8(axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap()
}

/// One attribute of the first element that matches.
#[track_caller]
fn attribute(html: &str, selector: &str, name: &str) -> Option<String> {
    let document = scraper::Html::parse_document(html);
    let found = document.select(&scraper::Selector::parse(selector).unwrap()).next();
    found.unwrap_or_else(|| panic!("no `{selector}` in {html}")).attr(name).map(Into::into)
}
