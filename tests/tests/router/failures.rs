use std::io::Write;
use std::sync::{Arc, Mutex};

use axum::extract::{FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::{Value, json};
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Search, serve, shop};
use crate::http::{agent, form, get, json, members};

async fn from_write_handler(respond: fn() -> Response) -> Value {
    let (app, _) = serve(ToolRouter::new().tool("/order", move |_: Input<Order>| async move { respond() }));
    let response = json(&app, "/order", json!({ "count": 1 })).send().await;
    assert!(!response.text.contains("internal detail") && response.json()["isError"] == true);
    response.result()
}

#[tokio::test]
async fn only_the_handlers_word_makes_ok() {
    let bare = from_write_handler(|| "internal detail".into_response()).await;
    assert_eq!(bare, json!({ "status": "unknown", "reason": "no_outcome" }));
    let redirect = from_write_handler(|| Redirect::to("/login").into_response()).await;
    assert_eq!(redirect, json!({ "status": "unknown", "reason": "no_outcome", "url": "/login" }));
    let broken = from_write_handler(|| (StatusCode::BAD_GATEWAY, "internal detail").into_response()).await;
    assert_eq!(broken, json!({ "status": "unknown", "reason": "server_error" }));
    let limited =
        from_write_handler(|| (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7")]).into_response()).await;
    assert_eq!(limited, json!({ "status": "failed", "reason": "rate_limited", "retry_after": 7 }));

    let (app, _) = serve(ToolRouter::new().tool("/search", async |_: Input<Search>| StatusCode::BAD_GATEWAY));
    let read = get(&app, "/search?query=a").header("accept", "application/json").send().await;
    assert_eq!((read.status, read.result()), (502, json!({ "status": "failed", "reason": "server_error" })));
}

#[tokio::test]
async fn an_outcome_speaks_for_any_response() {
    let order = async |_: Input<Order>| {
        (
            StatusCode::PAYMENT_REQUIRED,
            Outcome::failed("Top up first."),
            maud::html! { (maud::DOCTYPE) "Own page" },
        )
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order));
    let result = json(&app, "/order", json!({ "count": 1 })).send().await;
    assert_eq!((result.status, result.json()["content"][0]["text"].take()), (402, json!("Top up first.")));
    let page = form(&app, "/order", "count=1").send().await;
    assert!(page.text.contains("Own page"));
    assert_eq!((page.status, page.json_ld()["status"].take()), (402, json!("failed")));
}

#[tokio::test]
async fn a_login_redirect_is_not_success() {
    struct User;

    impl<S: Sync> FromRequestParts<S> for User {
        type Rejection = Redirect;

        async fn from_request_parts(_: &mut Parts, _: &S) -> Result<Self, Redirect> {
            Err(Redirect::to("/login"))
        }
    }

    let marker = get(&serve(shop()).0, "/").send().await.marker();
    let by_layer = shop().layer(from_fn(async |_: Request, _: Next| Redirect::to("/login")));
    let by_extractor = ToolRouter::new().tool("/order", async |_: User, _: Input<Order>| "");
    for (app, _) in [by_layer, by_extractor].map(serve) {
        let answer = agent(&app, &marker, "", json!({ "count": 0 })).send().await.answer();
        let expected = json!({ "status": "failed", "reason": "redirected", "url": "/login" });
        assert_eq!((&members(&answer["result"]), answer.get("redirect")), (&expected, None));
        let check = agent(&app, &marker, "/_check", json!({ "count": 1 })).send().await.answer();
        assert_eq!((&members(&check["result"]), check.get("values")), (&expected, None));
        assert_eq!(form(&app, "/order", "count=1").send().await.header("location"), "/login");
    }
}

#[tokio::test]
async fn a_tab_older_than_the_deploy_is_told_to_reload() {
    let (app, runs) = serve(shop());
    let old = json!({ "url": "/order", "version": "0" });
    let result = agent(&app, &old, "", json!({ "count": 1 })).send().await.answer()["result"].take();
    assert_eq!(members(&result), json!({ "status": "failed", "reason": "stale" }));
    assert!(result["content"][0]["text"].as_str().unwrap().contains("Reload"));
    assert_eq!(runs.count(), 0);
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn the_log_has_each_call_without_its_arguments_and_the_cause_of_a_refused_origin() {
    /// Only this test calls it, so its lines stand out in the shared log.
    #[webmcp_tool]
    struct Traced {
        word: String,
    }

    let (log, spans) = (Log::default(), tracing_subscriber::fmt::format::FmtSpan::CLOSE);
    let writer = log.clone();
    tracing_subscriber::fmt()
        .with_ansi(false)
        .with_span_events(spans)
        .with_writer(move || writer.clone())
        .init();
    let (app, _) =
        serve(ToolRouter::new().tool("/", async |input: Input<Traced>| Reply::<Traced>::new(&input.word)));
    json(&app, "/", json!({ "word": "xyzzy" })).send().await;
    json(&app, "/", json!({ "word": ["xyzzy", "b"] })).send().await;
    let own_form =
        form(&app, "/", "word=a").header("host", "shop.example").header("origin", "null").send().await;
    assert!(own_form.status == 403 && own_form.text.contains("seems to come from another site"));

    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    for status in ["ok", "invalid"] {
        let span = format!(
            r#"webmcp.call{{tool="traced" caller="unknown" dry_run=false channel="json" status="{status}"}}"#
        );
        assert!(log.contains(&span), "{log}");
    }
    assert!(log.contains(r#"channel="form" status="failed" reason="forbidden"}"#), "{log}");
    assert!(!log.contains("xyzzy"));
    assert!(log.contains("`Referrer-Policy: no-referrer`") && log.contains("forward `Host`"), "{log}");
}
