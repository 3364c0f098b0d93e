//! The outcome that a redirect passes on to its destination.

use axum::Router;
use axum::extract::Query;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, home, serve};
use crate::http::{form, get, request};

fn app() -> Router {
    let order = async |Query(query): Query<Vec<(String, String)>>, _: Input<Order>| {
        Reply::<Order>::new("Ordered.").data(&1).redirect(&query[0].1)
    };
    serve(ToolRouter::new().page("/t/{tenant}", home).tool("/t/{tenant}/order", order)).0
}

async fn cookie_for(app: &Router, destination: &str) -> String {
    let query = serde_urlencoded::to_string([("to", destination)]).unwrap();
    let redirect = form(app, &format!("/t/a/order?{query}"), "count=2").send().await;
    assert_eq!(redirect.status, 303);
    redirect.header("set-cookie").split(';').next().unwrap().into()
}

#[tokio::test]
async fn the_destination_shows_it_once() {
    let app = app();
    let cookie = cookie_for(&app, "/t/a").await;
    let page = get(&app, "/t/a").header("cookie", &format!("other=1; {cookie}")).send().await;
    let outcome = page.json_ld();
    assert_eq!((&outcome["status"], &outcome["text"]), (&json!("ok"), &json!("Ordered.")));
    assert_eq!(outcome.get("data"), None, "data is opt-in");
    assert_eq!(page.header("cache-control"), "no-store");
    assert!(page.header("set-cookie").contains("Max-Age=0"));
    assert!(!get(&app, "/t/a").send().await.text.contains("ld+json"));
}

#[tokio::test]
async fn no_other_request_shows_or_spends_it() {
    let app = app();
    let cookie = cookie_for(&app, "/t/a").await;
    let others = [
        get(&app, "/t/b"),
        get(&app, "/t/a?page=2"),
        request(&app, "HEAD", "/t/a"),
        get(&app, "/t/a").header("sec-purpose", "prefetch;prerender"),
        get(&app, "/t/a").header("x-sec-purpose", "prefetch"),
    ];
    for sending in others {
        let page = sending.header("cookie", &cookie).send().await;
        assert!(page.status == 200 && page.header("set-cookie").is_empty() && !page.text.contains("ld+json"));
    }
}

#[tokio::test]
async fn the_destination_is_found_however_the_redirect_spells_it() {
    let app = app();
    for (location, requested) in
        [("../b#top", "/t/b"), ("/t/café?q=a b", "/t/caf%c3%a9?q=a%20b"), ("/t/./a/../c?", "/t/c")]
    {
        let page = get(&app, requested).header("cookie", &cookie_for(&app, location).await).send().await;
        assert_eq!(page.json_ld()["text"], "Ordered.", "{location}");
    }
    assert_eq!(cookie_for(&app, "https://bank.example/t/a").await, "");
}

#[tokio::test]
async fn a_forged_cookie_stays_text() {
    let app = app();
    let cookie = cookie_for(&app, "/t/a").await;
    let (start, _) = cookie.split_once('{').unwrap();
    let open = async |json: &str| get(&app, "/t/a").header("cookie", &format!("{start}{json}")).send().await;
    let page = open("{%22text%22:%22</script><img>%22}").await;
    assert_eq!(page.json_ld()["text"], "</script><img>");
    assert!(!page.text.contains("<img>"));
    assert!(!open("</script>").await.text.contains("ld+json"));
}
