//! Headers are read as their specifications say.

use std::time::{Duration, SystemTime};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, serve, shop};
use crate::http::{agent, form, get, json, members};

#[tokio::test]
async fn accept_is_ranked_by_weight() {
    let (app, _) = serve(shop());
    for (accept, is_json) in [
        ("application/json;q=0, text/html", false),
        ("application/json; Q=0", false),
        ("application/json;q=0.4, text/html;level=1;q=0.5", false),
        ("text/html, application/json", false),
        ("application/json-seq, */*", false),
        ("text/html;q=0.1, Application/JSON", true),
        ("application/json, text/plain, */*", true),
    ] {
        let response = form(&app, "/order", "count=0").header("accept", accept).send().await;
        assert_eq!(response.header("content-type") == "application/json", is_json, "{accept}");
    }
}

#[tokio::test]
async fn an_asset_follows_accept_encoding_and_if_none_match() {
    let (app, _) = serve(shop());
    let page = get(&app, "/").send().await;
    for (accepted, encoding) in
        [("gzip;Q=0", ""), ("gzip ; q=0.000, *", ""), ("br", ""), ("*", "gzip"), ("GZIP;q=0.1", "gzip")]
    {
        let asset = get(&app, page.script()).header("accept-encoding", accepted).send().await;
        assert_eq!(asset.header("content-encoding"), encoding, "{accepted}");
    }
    let tag = get(&app, page.script()).send().await.header("etag").to_owned();
    for (cached, status) in [("*".into(), 304), (format!("\"a\", W/{tag}"), 304), (format!("x{tag}"), 200)] {
        assert_eq!(
            get(&app, page.script()).header("if-none-match", &cached).send().await.status,
            status,
            "{cached}"
        );
    }
}

#[tokio::test]
async fn retry_after_may_be_a_date() {
    let day = Duration::from_secs(86_400);
    for (date, seconds) in [(SystemTime::now() + day, 86_000..=86_400), (SystemTime::now() - day, 0..=0)] {
        let limited = from_fn(move |_: Request, _: Next| async move {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", httpdate::fmt_http_date(date))])
        });
        let result = json(&serve(shop().layer(limited)).0, "/order", json!({})).send().await.result();
        assert!(seconds.contains(&result["retry_after"].as_u64().unwrap()), "{result}");
    }
}

#[tokio::test]
async fn hx_location_is_a_destination() {
    let marker = get(&serve(shop()).0, "/").send().await.marker();
    for location in ["/next", r##"{"path": "/next", "target": "#main"}"##] {
        let order =
            move |_: Input<Order>| async move { ([("hx-location", location)], Outcome::ok("Ordered.")) };
        let (app, _) = serve(ToolRouter::new().tool("/order", order));
        assert_eq!(
            agent(&app, &marker, "", json!({ "count": 1 })).send().await.answer()["redirect"],
            "/next"
        );

        let sign_in = from_fn(move |_: Request, _: Next| async move { [("hx-location", location)] });
        let (app, _) = serve(shop().layer(sign_in));
        let refused =
            agent(&app, &marker, "", json!({ "count": 1 })).header("hx-request", "true").send().await;
        let expected = json!({ "status": "failed", "reason": "redirected", "url": "/next" });
        assert_eq!((&members(&refused.answer()["result"]), refused.header("hx-location")), (&expected, ""));
    }
}
