//! Forms that something other than the browser sends, and answers that are not pages.

use axum::http::header::CONTENT_TYPE;
use maud::{Markup, html};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use webmcp_axum::Outcome;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;

use crate::fixture::{ID, KEY, Order, Search, document, order, serve, shop};
use crate::http::{form, json};

#[derive(Debug, Fields)]
struct Place {
    street: String,
}

/// Deliver something.
#[webmcp_tool]
struct Deliver {
    to: Place,
    sizes: Vec<u64>,
    note: Option<String>,
}

async fn deliver(input: Input<Deliver>) -> Reply<Deliver> {
    Reply::new(format!("{} {:?} {:?}", input.to.street, input.sizes, input.note))
}

#[tokio::test]
async fn json_from_htmx_is_a_form_if_it_names_controls() {
    let (app, _) = serve(ToolRouter::new().tool("/deliver", deliver));
    let controls = json!({ "to.street": "Quay 1", "sizes[0]": u64::MAX, "note": null, "_id": KEY });
    let arguments = json!({ "to": { "street": "Quay 1" }, "sizes": [u64::MAX] });
    for body in [controls.clone(), arguments] {
        let received = json(&app, "/deliver", body).header("hx-request", "true").send().await;
        assert!(received.text.contains("Quay 1 [18446744073709551615] None"), "{}", received.text);
    }
    assert_eq!(json(&app, "/deliver", controls).send().await.status, 422);
}

#[tokio::test]
async fn a_receipt_is_given_only_for_the_submission_that_was_asked_about() {
    let (app, _) = serve(shop());
    let receipt = async |body: String, cookie: String| {
        let received = form(&app, "/order", &body).header("cookie", &cookie).send().await;
        let mut cookies =
            received.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap());
        let cookie = cookies.find(|cookie| !cookie.starts_with("webmcp_outcome="))?;
        let value = cookie.strip_prefix(&format!("webmcp_{KEY}=")).unwrap().split(';').next().unwrap();
        let result: Value = serde_json::from_str(&percent_decode_str(value).decode_utf8().unwrap()).unwrap();
        Some(result["structuredContent"].clone())
    };
    let asking = format!("a=1; webmcp_{KEY}=asked");
    assert_eq!(receipt(format!("count=0&{ID}"), asking.clone()).await.unwrap()["status"], "invalid");
    assert_eq!(
        receipt(format!("count=2&{ID}"), asking.clone()).await.unwrap(),
        json!({ "status": "ok", "text": "Ordered 2.", "data": 1 })
    );
    assert_eq!(receipt("count=2&_id=other".into(), asking).await, None);
    assert_eq!(receipt(format!("count=3&{ID}"), "a=1".into()).await, None);
    assert_eq!(receipt("count=2&_id=a%3Db".into(), "webmcp_a=b=asked".into()).await, None);
}

async fn both(page: Page<(Order, Search)>) -> Markup {
    document(&page, html! { (page.form::<Order>()) (page.form::<Search>()) })
}

#[tokio::test]
async fn the_client_reads_the_result_that_comes_with_a_file() {
    let export = async |_: Input<Search>| ([(CONTENT_TYPE, "text/csv")], Outcome::ok("Exporté."), "a,b");
    let (app, _) = serve(ToolRouter::new().page("/", both).tool("/order", order).tool("/export", export));
    let mut client = Client::new(app);
    client.open("/").await;
    assert_eq!(client.call("search", json!({ "query": "a" })).await.text(), "Exporté.");
}

#[tokio::test]
async fn the_client_keeps_a_page_on_which_a_call_waits() {
    let search = async |page: Page, input: Input<Search>| {
        Reply::<Search>::new("Found.").page(document(&page, &input.query))
    };
    let (app, runs) = serve(ToolRouter::new().page("/", both).tool("/order", order).tool("/search", search));
    let mut client = Client::new(app);
    client.open("/").await;
    client.call("order", json!({ "count": 2 })).await;
    let found = client.call("search", json!({ "query": "tea" })).await;
    assert!(found.text().starts_with("Found. The page was left as it is"), "{found}");
    client.confirm("order").await;
    assert_eq!(runs.count(), 1);
}
