//! Which requests count as the same submission, and what a late or a deliberate repeat gets.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use maud::html;
use serde_json::json;
use tokio::time::advance;
use webmcp_axum::MemoryStore;
use webmcp_axum::prelude::*;

use crate::fixture::{ID, Order, Runs, serve, serve_with, shop};
use crate::http::{Received, form, get, json};

const UUID: &str = "7d0e5c3a-91b4-4f26-8a7c-e2b95d1f40c6";

/// Add a comment.
#[webmcp_tool]
struct Comment {
    text: String,
}

fn comments() -> (Router, Runs) {
    let comment = async |State(runs): State<Runs>, _: Input<Comment>| {
        let text = format!("Comment {}.", runs.add());
        Reply::<Comment>::new(&text).fragment(html! { (text) })
    };
    serve(ToolRouter::new().tool("/comment", comment))
}

fn id_of(page: &Received) -> String {
    format!("_id={}", page.between("name=\"_id\" value=\"", "\""))
}

/// Sets a session cookie.
fn sessions() -> (Router, Runs) {
    let order = async |State(runs): State<Runs>, input: Input<Order>| {
        ([("set-cookie", format!("session={}", runs.add()))], Outcome::ok(input.submission_id().unwrap()))
    };
    serve(ToolRouter::new().tool("/order", order))
}

#[tokio::test]
async fn any_key_of_sixteen_characters_counts_but_only_a_uuid_brings_back_a_cookie() {
    let (app, runs) = sessions();
    for (run, key) in
        ["kx9vkHlcl-JY-EgYJoheB", "0000000000000001", "2027-03-04T19:30:15Z", UUID].into_iter().enumerate()
    {
        let call = || json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", key).send();
        let (first, repeat) = (call().await, call().await);
        assert_eq!((repeat.json()["structuredContent"]["text"].take(), runs.count()), (json!(key), run + 1));
        assert_eq!(repeat.header("set-cookie"), if key == UUID { first.header("set-cookie") } else { "" });
    }
}

#[tokio::test]
async fn a_short_key_needs_a_credential() {
    let (app, runs) = sessions();
    let call = || json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", "000000000001042");
    let refused = call().send().await;
    assert!(refused.status == 400 && refused.text.contains("at least 16 characters"), "{}", refused.text);
    for cookie in ["session=1", ""] {
        let answer = call().header("cookie", "lang=en").send().await;
        assert_eq!((answer.status, answer.header("set-cookie"), runs.count()), (200, cookie, 1));
    }
}

#[tokio::test]
async fn a_key_with_other_credentials_neither_runs_nor_gets_the_answer() {
    for (key, name) in [(UUID, "cookie"), (UUID, "authorization"), ("1", "authorization")] {
        let (app, runs) = serve(shop());
        let call = |credential, count| {
            json(&app, "/order", json!({ "count": count }))
                .header("idempotency-key", key)
                .header(name, credential)
                .send()
        };
        // The second submission's record is not the first one under this key.
        for count in [1, 2] {
            assert_eq!(call("old", count).await.result()["status"], "ok");
            let repeat = call("new", count).await;
            assert_eq!(repeat.result(), json!({ "status": "unknown", "reason": "no_outcome" }));
            assert!(!repeat.text.contains("Ordered"));
            assert_eq!(
                (call("old", count).await.result()["data"].take(), runs.count()),
                (json!(count), count)
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_program_gets_the_first_answer_for_a_day() {
    let (app, runs) = serve(shop());
    for _ in 0..2 {
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", UUID);
        assert_eq!((call.send().await.result()["data"].take(), runs.count()), (json!(1), 1));
        advance(Duration::from_secs(24 * 3600)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_late_repeat_gets_the_form_back_and_sending_that_runs_it() {
    let (app, runs) = comments();
    let submit = |id: &str| form(&app, "/comment", &format!("text=Hello&{id}")).send();
    submit(ID).await;
    advance(Duration::from_secs(9)).await;
    assert_eq!(submit(ID).await.json_ld()["text"], "Comment 1.");
    advance(Duration::from_secs(2)).await;
    let warned = submit(ID).await;
    let summary = warned.between("webmcp-summary", "</div>");
    assert!(summary.contains("This was sent already.") && !summary.contains("was not sent"), "{summary}");
    assert!(warned.text.contains("value=\"Hello\"") && runs.count() == 1);
    assert_eq!(submit(&id_of(&warned)).await.json_ld()["text"], "Comment 2.");
}

#[tokio::test]
async fn a_form_that_comes_back_with_errors_is_still_the_same_submission() {
    let (app, runs) = serve(shop());
    let page = id_of(&get(&app, "/").send().await);
    // The second time, the visitor has gone back to the first page.
    for _ in 0..2 {
        let returned = form(&app, "/order", &format!("count=0&{page}")).send().await;
        let corrected = form(&app, "/order", &format!("count=2&{}", id_of(&returned))).send().await;
        assert_eq!((returned.status, corrected.status, runs.count()), (422, 303, 1));
    }
}

#[tokio::test]
async fn a_resend_by_htmx_or_page_script_runs_once_and_a_second_click_runs_again() {
    for (name, value) in [("hx-request", "true"), ("sec-fetch-mode", "cors")] {
        let (app, runs) = comments();
        let mut cookie = String::new();
        for click in 1..4 {
            let send = || {
                form(&app, "/comment", &format!("text=Hello&{ID}"))
                    .header(name, value)
                    .header("cookie", &cookie)
            };
            let (_lost, resent) = (send().send().await, send().send().await);
            assert!(
                resent.text.contains(&format!("Comment {click}.")) && runs.count() == click,
                "{}",
                resent.text
            );
            cookie = resent.header("set-cookie").split(';').next().unwrap().into();
        }
    }
}

#[tokio::test]
async fn each_click_has_its_own_cookie_and_its_own_id() {
    let comment = async |input: Input<Comment>| Outcome::ok(input.submission_id().unwrap());
    let (app, _) = serve(ToolRouter::new().tool("/comment", comment));
    let click = |text: &str, cookie: &str| {
        let body = format!("text={text}&{ID}");
        form(&app, "/comment", &body).header("hx-request", "true").header("cookie", cookie).send()
    };
    let (one, other) = (click("One", "").await, click("Other", "").await);
    let cookies = [&one, &other].map(|answer| answer.header("set-cookie").split(';').next().unwrap());
    let again = click("One", &cookies.join("; ")).await;
    assert!(one.text != other.text && one.text != again.text, "{}", one.text);

    let old: Vec<_> = (0..20).map(|number| format!("webmcp_clicks_{number}=1")).collect();
    let crowded = click("New", &old.join("; ")).await;
    let set: Vec<_> =
        crowded.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap()).collect();
    assert!(set.len() == 2 && set[1].starts_with("webmcp_clicks_0=; Path=/; Max-Age=0"), "{set:?}");
}

#[tokio::test]
async fn a_retry_is_known_after_a_deploy_has_changed_the_tools_fields() {
    /// Add a comment.
    #[webmcp_tool(name = "comment")]
    struct Newer {
        title: Option<String>,
        text: String,
    }
    let store = MemoryStore::new();
    let [(old, _), (new, _)] = [
        ToolRouter::new().tool("/comment", async |_: Input<Comment>| Outcome::ok("By the old code.")),
        ToolRouter::new().tool("/comment", async |_: Input<Newer>| Outcome::ok("By the new code.")),
    ]
    .map(|routes| serve_with(routes, Settings::new().store(store.clone())));
    // The proxy names each replica.
    for (app, host) in [(&old, "one"), (&new, "two")] {
        let call = json(app, "/comment", json!({ "text": "Hello" })).header("idempotency-key", UUID);
        for sending in [call, form(app, "/comment", &format!("text=Hello&{ID}"))] {
            assert!(sending.header("host", host).send().await.text.contains("By the old code."));
        }
    }
}

#[tokio::test]
async fn a_form_id_that_a_client_chose_is_not_trusted_as_a_pages() {
    let (app, runs) = sessions();
    let submit =
        |cookie| form(&app, "/order", "count=1&_id=order-2026-10-01-1").header("cookie", cookie).send();
    submit("user=a").await;
    let stranger = submit("user=b").await;
    assert_eq!((stranger.status, stranger.header("set-cookie"), runs.count()), (409, "", 1));
}

#[tokio::test]
async fn a_submission_that_keeps_failing_is_told_to_start_anew() {
    let closed = async |State(runs): State<Runs>, _: Input<Order>| Outcome::failed(runs.add().to_string());
    let (app, runs) = serve(ToolRouter::new().tool("/order", closed));
    let call = || json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", UUID).send();
    for _ in 0..50 {
        assert_eq!(call().await.result()["status"], "failed");
    }
    assert!(call().await.text.contains("Use a new Idempotency-Key") && runs.count() == 50);
}
