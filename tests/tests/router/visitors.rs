//! `Visit::visitor`.

use axum::Router;
use axum::extract::Request;
use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Status, Visit};

use crate::fixture::{ID, Order, Runs, document, serve, shop};
use crate::http::{form, get, json};

fn app() -> (Router, Runs) {
    let sign_in = map_request(async |mut request: Request| {
        let user = request.headers().get("user").map(|user| user.to_str().unwrap().to_owned());
        if let Some(user) = user.filter(|user| !user.is_empty()) {
            Visit::of(&mut request).visitor(user);
        }
        request
    });
    let formless = async |page: Page<Order>| document(&page, page.tool::<Order>());
    let plain = async |page: Page| document(&page, "");
    serve(shop().page("/formless", formless).page("/plain", plain).layer(sign_in))
}

#[tokio::test]
async fn a_page_holds_a_digest_and_is_private() {
    let (app, _) = app();
    let open = |url, user| get(&app, url).header("user", user).send();
    assert!(!open("/", "account-1").await.text.contains("account-1"));
    let (first, second) = (open("/plain", "account-1").await, open("/plain", "account-2").await);
    assert_ne!(first.page()["visitor"], second.page()["visitor"]);
    assert_eq!(first.header("cache-control"), "private, no-cache");
    assert_eq!(open("/plain", "").await.page().get("visitor"), None);
}

#[tokio::test]
async fn what_was_rendered_for_someone_else_is_stale() {
    for (then, now, is_stale) in [("a", "a", false), ("a", "b", true), ("a", "", true), ("", "b", false)] {
        let (app, runs) = app();
        for url in ["/", "/formless"] {
            let mut client = Client::new(app.clone());
            client.set_header("user", then);
            client.open(url).await;
            assert_eq!(client.call("order", json!({ "count": 1 })).await.status(), Status::AwaitingUser);
            client.set_header("user", now);
            let answer = client.confirm("order").await;
            assert_eq!(answer.json()["reason"] == "stale", is_stale, "{then} then {now} at {url}: {answer}");
        }
        let mut client = Client::new(app);
        client.set_header("user", then);
        client.open("/").await;
        client.set_header("user", now);
        let by_hand = client.form("order").fill(json!({ "count": 1 })).submit().await;
        assert_eq!(by_hand.text().contains("signed in or out"), is_stale);
        assert_eq!(runs.count(), if is_stale { 0 } else { 3 });
    }
}

#[tokio::test]
async fn a_submission_id_is_one_visitors_whatever_their_cookies() {
    let (app, runs) = app();
    for (user, cookie, expected) in [("a", "_ga=1", 2), ("a", "_ga=2", 2), ("b", "_ga=2", 4)] {
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", "1");
        for sending in [call, form(&app, "/order", &format!("count=1&{ID}"))] {
            sending.header("user", user).header("cookie", cookie).send().await;
        }
        assert_eq!(runs.count(), expected);
    }
}

#[tokio::test]
async fn a_guests_write_that_signs_them_in_runs_once() {
    let (app, runs) = app();
    for user in ["", "a"] {
        assert_eq!(
            form(&app, "/order", &format!("count=1&{ID}")).header("user", user).send().await.status,
            303
        );
    }
    assert_eq!(runs.count(), 1);
}

#[tokio::test]
async fn a_repeat_after_signing_out_is_neither_run_nor_called_undone() {
    let (app, runs) = app();
    let page = get(&app, "/").header("user", "a").send().await;
    let echo = page.between("name=\"_form\" value=\"", "\"").replace("&quot;", "\"");
    let body = format!("count=1&{ID}&{}", serde_urlencoded::to_string([("_form", echo)]).unwrap());
    assert_eq!(form(&app, "/order", &body).header("user", "a").send().await.status, 303);
    let repeat = form(&app, "/order", &body).send().await;
    assert_eq!((repeat.json_ld()["status"].take(), runs.count()), (json!("unknown"), 1));
    assert!(!repeat.text.contains("Not done") && !repeat.text.contains("Ordered"));
}
