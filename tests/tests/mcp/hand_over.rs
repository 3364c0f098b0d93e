//! A person finishes an assistant's call on the site's own form.

use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Call, Mcp, Status, Visit};

use crate::desk::{self, desk};
use crate::shop::{Log, Order, Shop, assistant, browser, link, mcp, outcome, router};
use crate::wire::Wire;

const CARD: &str = "4242424242424242";

#[tokio::test]
async fn the_form_is_filled_in_and_the_client_learns_what_was_submitted() {
    let shop = Shop::new();
    let (mcp, mut client) = (assistant(&shop.app, "/mcp", Some("ada")), browser(&shop.app, Some("ada")));
    let link = link(&mcp, "order", json!({ "count": 2, "size": "l", "note": "</textarea><b>x" })).await;
    let id = link.strip_prefix("http://localhost/order/_confirm?call=").unwrap();
    assert!(id.len() == 48 && id.bytes().all(|byte| byte.is_ascii_hexdigit()), "{id}");

    for _ in 0..2 {
        assert_eq!(client.open(&link).await, 200);
    }
    assert!(client.text(".webmcp-notice").starts_with("An assistant prepared this form."));
    assert_eq!(
        ["h1", "[selected]", "textarea"].map(|part| client.text(part)),
        ["Place an order", "Large", "</textarea><b>x"]
    );
    assert_eq!(outcome(&mcp, &link).await.status(), Status::AwaitingUser);
    assert!(shop.log.lines().is_empty());

    assert_eq!(client.form("order").fill(json!({ "count": 3 })).submit().await.status(), Status::Ok);
    assert_eq!(client.text("h1"), "Thank you");
    let result = json!({ "status": "ok", "text": "Ordered 3.", "data": 1, "url": "http://localhost/thanks" });
    assert_eq!(*outcome(&mcp, &link).await.json(), result);
}

#[tokio::test]
async fn the_page_cannot_be_framed_or_cached() {
    let shop = Shop::new();
    let link = link(&assistant(&shop.app, "/mcp", None), "order", json!({ "count": 2 })).await;
    for address in [link.as_str(), "/order/_confirm?call=0"] {
        let page = Wire::new(&shop.app, address).get().await;
        let headers = ["cache-control", "x-frame-options", "content-security-policy", "referrer-policy"];
        assert_eq!(
            headers.map(|name| page.header(name)),
            ["no-store", "DENY", "frame-ancestors 'none'", "same-origin"]
        );
    }
}

#[tokio::test]
async fn a_human_only_value_never_passes_through_the_client() {
    let shop = Shop::new();
    let (mcp, mut client) = (assistant(&shop.app, "/mcp", Some("ada")), browser(&shop.app, Some("ada")));
    assert!(!mcp.schema("pay").await.to_string().contains("card"));
    let given = mcp.call_and_accept("pay", json!({ "amount": 5, "card": CARD })).await;
    assert_eq!(given.error("card").code(), "human_only");
    assert!(!given.json().to_string().contains(CARD));

    // Even a client that could ask gets a link.
    let handed = mcp.call_and_accept("pay", json!({ "amount": 5 })).await;
    let link = handed.json()["url"].as_str().unwrap();
    client.open(link).await;
    assert_eq!(client.form("pay").fill(json!({ "card": "4242" })).submit().await.status(), Status::Invalid);
    let waiting = outcome(&mcp, link).await;
    assert_eq!(waiting.json(), handed.json());

    client.form("pay").fill(json!({ "card": CARD })).submit().await;
    assert_eq!(*outcome(&mcp, link).await.json(), json!({ "status": "ok", "text": "Paid 5." }));
    assert_eq!(shop.log.lines(), [format!("pay 5 with {CARD}")]);
}

#[tokio::test]
async fn a_link_works_once_from_any_tab() {
    let shop = Shop::new();
    let (mcp, mut first) = (assistant(&shop.app, "/mcp", Some("ada")), browser(&shop.app, Some("ada")));
    let link = link(&mcp, "order", json!({ "count": 2, "note": "slow" })).await;
    let [mut second, mut third] = [first.new_tab(), first.new_tab()];
    for tab in [&mut first, &mut second, &mut third] {
        tab.open(&link).await;
    }
    let meanwhile = async {
        tokio::time::sleep(Duration::from_millis(10)).await;
        outcome(&mcp, &link).await
    };
    let (one, two, meanwhile) =
        tokio::join!(first.form("order").submit(), second.form("order").submit(), meanwhile);
    assert_eq!(
        [one.status(), two.status(), meanwhile.status()],
        [Status::Ok, Status::Failed, Status::Unknown]
    );

    let used = "This form has been submitted already. Its link works only once.";
    assert_eq!(third.form("order").fill(json!({ "count": 5 })).submit().await.text(), used);
    assert_eq!((first.open(&link).await.as_u16(), first.text(".webmcp-status")), (200, "Ordered 2.".into()));
    assert!(first.html().contains(r#"<a href="http://localhost/thanks">"#));
    assert_eq!(outcome(&mcp, &link).await.json()["text"], "Ordered 2.");
    assert_eq!(shop.log.lines(), ["order 2"]);
}

#[tokio::test]
async fn a_double_click_is_one_submission() {
    let shop = Shop::new();
    let mcp = assistant(&shop.app, "/mcp", None);
    let link = link(&mcp, "order", json!({ "count": 2 })).await;
    let page = scraper::Html::parse_document(&Wire::new(&shop.app, &link).get().await.text);
    let hidden = scraper::Selector::parse("#order input[type=hidden]:not([disabled])").unwrap();
    let mut pairs: Vec<_> =
        page.select(&hidden).map(|input| (input.attr("name"), input.attr("value"))).collect();
    pairs.extend([(Some("count"), Some("2")), (Some("note"), Some("slow"))]);
    let pairs: Vec<_> = pairs.into_iter().map(|(name, value)| (name.unwrap(), value.unwrap())).collect();
    let body = serde_urlencoded::to_string(pairs).unwrap();

    let form = Wire::new(&shop.app, "/order").with("content-type", "application/x-www-form-urlencoded");
    let click = || form.send("POST", body.clone());
    let (first, second) = tokio::join!(click(), click());
    assert_eq!([first.status, second.status, click().await.status], [303; 3]);
    assert_eq!(outcome(&mcp, &link).await.status(), Status::Ok);
    assert_eq!(shop.log.lines(), ["order 2"]);
}

#[tokio::test]
async fn a_refused_submission_leaves_the_link_open_and_a_broken_one_does_not() {
    let shop = Shop::new();
    let (mcp, mut client) = (assistant(&shop.app, "/mcp", None), browser(&shop.app, None));
    let link = link(&mcp, "order", json!({ "count": 2, "note": "refuse" })).await;
    client.open(&link).await;
    assert_eq!(client.form("order").submit().await.text(), "The courier is away.");
    assert_eq!(outcome(&mcp, &link).await.status(), Status::AwaitingUser);

    client.open(&link).await;
    let submit = std::panic::AssertUnwindSafe(client.form("order").fill(json!({ "note": "panic" })).submit());
    assert!(futures_util::FutureExt::catch_unwind(submit).await.is_err());
    assert_eq!(outcome(&mcp, &link).await.status(), Status::Unknown);
    assert_eq!(client.open(&link).await, 410);
}

#[tokio::test]
async fn the_page_shows_what_has_become_invalid() {
    let shop = Shop::new();
    let (mcp, mut client) = (assistant(&shop.app, "/mcp", Some("ada")), browser(&shop.app, Some("ada")));
    let link = link(&mcp, "order", json!({ "count": 9 })).await;
    mcp.call_and_accept("order", json!({ "count": 9 })).await;
    client.open(&link).await;
    assert!(client.text(".webmcp-error").contains("is more than is left"));
    client.form("order").fill(json!({ "count": 1 })).submit().await;
    assert_eq!(outcome(&mcp, &link).await.json()["text"], "Ordered 1.");
}

#[tokio::test]
async fn an_edit_shows_its_record_and_notices_a_change_under_it() {
    let (app, log) = desk(desk::mcp());
    let (mcp, mut client) = (assistant(&app, "/t/acme/mcp", Some("bob")), browser(&app, Some("bob")));
    let link = link(&mcp, "edit_note", json!({ "id": "1", "body": "Shrink" })).await;
    client.open(&link).await;
    assert!(client.text(".webmcp-notice").contains("Id1"));

    log.add("another edit");
    assert_eq!(client.form("edit_note").submit().await.error("").code(), "conflict");
    client.form("edit_note").submit().await;
    assert_eq!(log.lines()[1..], [r#"acme 1: Plans of acme Some("Shrink")"#]);
    assert_eq!(outcome(&mcp, &link).await.json()["text"], "Saved.");
}

#[tokio::test]
async fn declining_closes_the_link_behind_the_sites_csrf_guards() {
    let csrf = async |mut request: Request, next: Next| {
        Visit::of(&mut request).hidden("token", "t1");
        if request.method() == Method::GET || Call::of(request.extensions()).is_some_and(|call| call.is_mcp())
        {
            return next.run(request).await;
        }
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        if !String::from_utf8_lossy(&body).contains("token=t1") {
            return StatusCode::FORBIDDEN.into_response();
        }
        next.run(Request::from_parts(parts, body.into())).await
    };
    let log = Log::default();
    let site = router().layer(from_fn(csrf)).build_with(Settings::new().mcp("/mcp", mcp()));
    let app = site.unwrap().with_state(log.clone());
    let (mcp, mut client) = (assistant(&app, "/mcp", None), browser(&app, None));
    let link = link(&mcp, "order", json!({ "count": 2 })).await;
    client.open(&link).await;
    let action = link.strip_prefix("http://localhost").unwrap();
    let form = format!(r#"method="post" action="{action}"><input type="hidden" name="token" value="t1">"#);
    assert!(client.html().contains(&form));

    let page = Wire::new(&app, action);
    assert_eq!(page.send("POST", "").await.status, 403);
    assert_eq!(page.with("sec-fetch-site", "cross-site").send("POST", "token=t1").await.status, 403);
    assert_eq!(outcome(&mcp, &link).await.status(), Status::AwaitingUser);

    let declined = "This was declined, and nothing was done.";
    let answer = page.send("POST", "token=t1").await;
    assert!(answer.status == 200 && answer.text.contains(declined));
    assert_eq!(outcome(&mcp, &link).await.status(), Status::Cancelled);
    assert_eq!(client.form("order").submit().await.text(), declined);
    assert_eq!(client.open(&link).await, 410);
    assert!(log.lines().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_used_link_shows_its_result_to_the_guest_who_submitted_it_alone() {
    let shop = Shop::new();
    let link = link(&assistant(&shop.app, "/mcp", None), "order", json!({ "count": 2 })).await;
    let (mut own, mut other) = (browser(&shop.app, None), browser(&shop.app, None));
    other.open(&link).await;
    own.open(&link).await;
    own.form("order").submit().await;
    assert_eq!((own.open(&link).await.as_u16(), own.text(".webmcp-status")), (200, "Ordered 2.".into()));
    for stranger in [&mut other, &mut browser(&shop.app, None)] {
        assert!(stranger.open(&link).await == 410 && !stranger.html().contains("Ordered"));
    }

    tokio::time::advance(Duration::from_secs(3600)).await;
    assert!(own.open(&link).await == 410 && own.text(".webmcp-status").contains("may have been used"));
}

#[tokio::test]
async fn after_a_broken_submission_the_form_comes_back_with_its_edits_and_a_warning() {
    let order = async |State(log): State<Log>, input: Input<Order>| match log.add(input.count.to_string()) {
        1 => Err(StatusCode::INTERNAL_SERVER_ERROR),
        _ => Ok(Outcome::ok("Ordered.")),
    };
    let (log, endpoint) = (Log::default(), Mcp::new("http://localhost").tools::<Order>());
    let routes =
        ToolRouter::new().tool("/order", order).loader(async || Setup::<Order>::new().choices("size", ["s"]));
    let app = routes.build_with(Settings::new().mcp("/mcp", endpoint)).unwrap().with_state(log.clone());
    let (mcp, mut first) = (assistant(&app, "/mcp", None), browser(&app, None));
    let (link, mut again) = (link(&mcp, "order", json!({ "count": 2 })).await, first.new_tab());
    again.open(&link).await;
    first.open(&link).await;
    first.form("order").submit().await;
    assert!(first.open(&link).await == 410 && first.text(".webmcp-status").contains("may have been done"));

    assert_eq!(again.form("order").fill(json!({ "count": 3 })).submit().await.status(), Status::Unknown);
    assert_eq!((outcome(&mcp, &link).await.status(), log.lines().len()), (Status::Unknown, 1));
    assert_eq!(again.form("order").submit().await.status(), Status::Ok);
    assert_eq!(log.lines(), ["2", "3"]);
}
