use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::Semaphore;
use webmcp_axum::prelude::*;

use crate::fixture::{ID, KEY, Order, Runs, serve, serve_with, shop};
use crate::http::{agent, form, get, json};
use crate::store::Watched;

#[tokio::test]
async fn each_form_has_its_own_id_and_a_repeat_gets_the_first_answer() {
    let (app, runs) = serve(shop());
    let id = async || get(&app, "/").send().await.between("name=\"_id\" value=\"", "\"").to_owned();
    let (first_id, second_id) = (id().await, id().await);
    assert_ne!(first_id, second_id);

    let submit = |id: &str, count| form(&app, "/order", &format!("count={count}&_id={id}"));
    let first = submit(&first_id, 1).send().await;
    let repeat = submit(&first_id, 1).header("cookie", "set=since").send().await;
    assert_eq!((repeat.status, &repeat.headers, runs.count()), (303, &first.headers, 1));
    submit(&first_id, 2).send().await;
    submit(&second_id, 1).send().await;
    assert_eq!(runs.count(), 3, "other values, or another form, are another submission");
}

#[tokio::test]
async fn a_write_outlives_its_connection_and_the_resend_waits_for_it() {
    let (started, finish) = (Arc::new(Semaphore::new(0)), Arc::new(Semaphore::new(0)));
    let order = {
        let (started, finish) = (started.clone(), finish.clone());
        move |State(runs): State<Runs>, Extension(session): Extension<Runs>, _: Input<Order>| async move {
            session.add();
            let run = runs.add();
            started.add_permits(1);
            finish.acquire().await.unwrap().forget();
            Reply::<Order>::new(format!("Run {run}."))
        }
    };
    // Like a session layer, this sets its cookie only for a request whose handler changed something.
    let session = axum::middleware::from_fn(async |request: Request, next: Next| {
        let changed = Runs::default();
        let (mut parts, body) = request.into_parts();
        parts.extensions.insert(changed.clone());
        let response = next.run(Request::from_parts(parts, body)).await;
        ((changed.count() > 0).then_some([("set-cookie", "session=1")]), response)
    });
    let (app, runs) = serve(ToolRouter::new().tool("/order", order).layer(session));
    let submit = || tokio::spawn(form(&app, "/order", &format!("count=1&{ID}")).send());

    let dropped = submit();
    started.acquire().await.unwrap().forget();
    dropped.abort();
    assert!(dropped.await.is_err());
    let resent = submit();
    tokio::task::yield_now().await;
    finish.add_permits(2);
    let resent = resent.await.unwrap();
    assert_eq!(
        (resent.json_ld()["text"].take(), resent.header("set-cookie")),
        (json!("Run 1."), "session=1")
    );
    assert_eq!(runs.count(), 1);
}

#[tokio::test]
async fn a_refused_submission_may_be_tried_again_but_an_unknown_one_may_not() {
    let order = async |State(runs): State<Runs>, _: Input<Order>| match runs.add() {
        1 => Outcome::failed("Closed."),
        2 => Outcome::invalid("too many"),
        _ => Outcome::unknown("The bank did not answer."),
    };
    let (app, runs) = serve(ToolRouter::new().tool("/order", order));
    for status in [409, 422, 500, 500] {
        assert_eq!(form(&app, "/order", &format!("count=1&{ID}")).send().await.status, status);
    }
    assert_eq!(runs.count(), 3);
}

#[tokio::test]
async fn a_repeat_is_answered_although_the_loader_now_refuses() {
    let loader = async |State(runs): State<Runs>| {
        if runs.count() == 0 { Ok(Setup::<Order>::new()) } else { Err(StatusCode::GONE) }
    };
    let (app, _) = serve(shop().loader(loader));
    for (body, status) in
        [(format!("count=1&{ID}"), 303), (format!("count=1&{ID}"), 303), ("count=1".into(), 410)]
    {
        assert_eq!(form(&app, "/order", &body).send().await.status, status);
    }
}

#[tokio::test]
async fn a_broken_loader_has_written_nothing_and_may_be_tried_again() {
    let loader = async |State(runs): State<Runs>| match runs.add() {
        1 => Err(StatusCode::SERVICE_UNAVAILABLE),
        _ => Ok(Setup::<Order>::new()),
    };
    let (app, _) = serve(shop().loader(loader));
    for status in ["failed", "ok"] {
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", KEY);
        assert_eq!(call.send().await.result()["status"], status);
    }
}

#[tokio::test]
async fn a_large_answer_is_not_kept_and_not_made_twice() {
    let export = async |State(runs): State<Runs>, _: Input<Order>| vec![runs.add() as u8; 2 << 20];
    let (app, runs) = serve(ToolRouter::new().tool("/order", export));
    let submit = || form(&app, "/order", &format!("count=1&{ID}")).send();
    assert_eq!(submit().await.bytes.len(), 2 << 20);
    assert_eq!((submit().await.status, runs.count()), (409, 1));
}

#[tokio::test]
async fn a_layer_that_refuses_after_the_write_does_not_undo_it() {
    let late = axum::middleware::map_response(async |_: Response| StatusCode::FORBIDDEN);
    let (app, runs) = serve(shop().layer(late));
    for (count, status) in [(0, "failed"), (1, "unknown")] {
        assert_eq!(json(&app, "/order", json!({ "count": count })).send().await.result()["status"], status);
        assert_eq!(runs.count(), count);
    }
}

#[tokio::test]
async fn a_pages_submission_runs_once_whoever_sends_it_and_whatever_the_cookies() {
    let (app, runs) = serve(shop());
    let marker = get(&app, "/").send().await.marker();
    let by_runtime = |cookie| {
        let sending = agent(&app, &marker, "", json!({})).body(format!("count=1&{ID}"));
        sending.header("idempotency-key", KEY).header("cookie", cookie).header("host", cookie)
    };
    let first = by_runtime("_ga=1").send().await.answer();
    assert_eq!(by_runtime("_ga=2").send().await.answer(), first);
    let by_hand = form(&app, "/order", &format!("count=1&{ID}")).send().await;
    assert_eq!((by_hand.status, by_hand.header("location"), runs.count()), (303, "/", 1));
}

#[tokio::test(start_paused = true)]
async fn a_success_is_remembered_from_when_it_happened() {
    let order = async |State(runs): State<Runs>, _: Input<Order>| match runs.add() {
        1 => Outcome::failed("Closed."),
        _ => Outcome::ok("Ordered."),
    };
    let (app, runs) = serve(ToolRouter::new().tool("/order", order));
    let hours = |hours: u64| hours * 3600;
    for (wait, status, count) in [
        (0, 409, 1),
        (hours(24), 200, 2),
        (599, 200, 2),
        (2, 409, 2),
        (hours(24), 409, 2),
        (hours(1), 200, 3),
    ] {
        tokio::time::advance(Duration::from_secs(wait)).await;
        let answer = form(&app, "/order", &format!("count=1&{ID}")).send().await;
        assert_eq!((answer.status, runs.count()), (status, count), "after another {wait} s");
    }
}

#[tokio::test]
async fn what_was_done_is_never_reported_as_not_done() {
    struct Account;

    impl FromRequestParts<Runs> for Account {
        type Rejection = StatusCode;

        async fn from_request_parts(_: &mut Parts, runs: &Runs) -> Result<Self, StatusCode> {
            if runs.count() == 0 { Ok(Self) } else { Err(StatusCode::FORBIDDEN) }
        }
    }

    let delete =
        async |_: Account, State(runs): State<Runs>, _: Input<Order>| Outcome::ok(runs.add().to_string());
    let runs = Runs::default();
    let by_layer = shop().layer(axum::middleware::from_extractor_with_state::<Account, _>(runs.clone()));
    let by_extractor = serve(ToolRouter::new().tool("/order", delete)).0;
    let by_loader = serve(shop().loader(async |_: Account| Setup::<Order>::new())).0;
    for app in [by_layer.build().unwrap().with_state(runs), by_extractor, by_loader] {
        let send = |key, cookie| {
            json(&app, "/order", json!({ "count": 1 }))
                .header("idempotency-key", key)
                .header("cookie", cookie)
                .send()
        };
        assert_eq!(send("k1", "session=1").await.result()["status"], "ok");
        for cookie in ["session=", "session=; _ga=1"] {
            let repeat = send("k1", cookie).await;
            assert_eq!(repeat.result(), json!({ "status": "unknown", "reason": "forbidden" }));
            assert!(repeat.text.contains("may have been done already") && !repeat.text.contains("Not done"));
        }
        assert_eq!(send("k2", "session=1").await.result()["status"], "failed");
    }
}

#[tokio::test]
async fn after_a_failure_the_visitor_is_warned_once_and_can_go_on() {
    let breaks: [fn() -> Response; 2] =
        [|| StatusCode::INTERNAL_SERVER_ERROR.into_response(), || panic!("as intended")];
    for broken in breaks {
        let order = move |State(runs): State<Runs>, _: Input<Order>| async move {
            if runs.add() == 1 { broken() } else { Outcome::ok("Ordered.").into_response() }
        };
        let (app, runs) = serve(ToolRouter::new().page("/", crate::fixture::home).tool("/order", order));
        let submit = |id: &str| form(&app, "/order", &format!("count=7&_id={id}"));
        assert!(!tokio::spawn(submit(KEY).send()).await.is_ok_and(|first| first.status != 500));

        let version = get(&app, "/").send().await.marker()["version"].take();
        let by_runtime = submit(KEY).header("webmcp-call", version.as_str().unwrap()).send().await.answer();
        assert_eq!(
            (&by_runtime["show"], &by_runtime["result"]["structuredContent"]["status"]),
            (&json!("form"), &json!("unknown"))
        );
        let by_program = submit(KEY).header("accept", "application/json").send().await;
        assert!(by_program.text.contains("Use a new Idempotency-Key"), "{}", by_program.text);

        let warned = submit(KEY).send().await;
        assert!(
            warned
                .between("webmcp-summary", "</div>")
                .contains("may have been done. Check, and if it was not")
        );
        assert!(warned.text.contains("value=\"7\"") && runs.count() == 1);
        let again = submit(warned.between("name=\"_id\" value=\"", "\"")).send().await;
        assert_eq!((again.json_ld()["status"].take(), runs.count()), (json!("ok"), 2));
    }
}

#[tokio::test]
async fn a_handler_can_tell_bad_input_from_a_repeat_and_a_refusal() {
    type Seen = Arc<std::sync::Mutex<Vec<Option<(usize, bool, bool)>>>>;

    let seen = Seen::default();
    let order = async |Extension(seen): Extension<Seen>, input: Result<Input<Order>, Invalid<Order>>| {
        let facts =
            input.err().map(|invalid| (invalid.errors().len(), invalid.is_repeat(), invalid.is_refusal()));
        seen.lock().unwrap().push(facts);
        Outcome::ok(format!("{facts:?}"))
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order).layer(Extension(seen.clone())));
    for (values, status) in [("count=1", 200), ("count=1", 200), ("count=0", 422), ("count=%", 400)] {
        let page = form(&app, "/order", &format!("{ID}&{values}")).send().await;
        assert!(page.status == status && !page.text.contains("Some("), "{values}: {}", page.text);
    }
    assert_eq!(
        *seen.lock().unwrap(),
        [None, Some((0, true, false)), Some((1, false, false)), Some((0, false, true))]
    );
}

#[tokio::test]
async fn no_shared_cache_may_keep_a_submission_id() {
    for (own, sent) in [("public, max-age=60", "private, no-cache"), ("no-store", "no-store")] {
        let page = move |page: Page<Order>| async move {
            ([("cache-control", own)], crate::fixture::home(page).await)
        };
        let (app, _) = serve(shop().page("/cached", page));
        assert_eq!(get(&app, "/cached").send().await.header("cache-control"), sent);
    }
}

#[tokio::test]
async fn an_answer_that_must_not_be_stored_is_given_once() {
    const NO_STORE: [(&str, &str); 1] = [("cache-control", "private, no-store")];

    let token =
        |runs: Runs| Reply::<Order>::new(format!("secret {}", runs.add())).page(maud::html! { "secret" });
    let by_handler = move |State(runs), _: Input<Order>| async move { (NO_STORE, token(runs)) };
    let by_layer = ToolRouter::new()
        .tool("/order", move |State(runs), _: Input<Order>| async move { token(runs) })
        .layer(axum::middleware::map_response(async |response: Response| (NO_STORE, response)));
    for routes in [ToolRouter::new().tool("/order", by_handler), by_layer] {
        let store = Watched::default();
        let (app, runs) = serve_with(routes, Settings::new().store(store.clone()));
        let submit = || form(&app, "/order", &format!("count=1&{ID}")).send();
        assert!(submit().await.text.contains("secret"));
        let reloaded = submit().await;
        assert!(
            reloaded.text.contains("done already") && !reloaded.text.contains("secret"),
            "{}",
            reloaded.text
        );
        assert_eq!((runs.count(), store.log().iter().any(|line| line.contains("secret"))), (1, false));
    }
}

#[tokio::test]
async fn a_write_that_its_layer_fails_to_commit_is_not_called_done() {
    let commit = axum::middleware::map_response_with_state(
        Runs::default(),
        async |State(seen): State<Runs>, response: Response| {
            if seen.add() == 1 { StatusCode::CONFLICT.into_response() } else { response }
        },
    );
    let (app, runs) = serve(shop().layer(commit));
    for _ in 0..2 {
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", KEY);
        assert_eq!((call.send().await.result()["status"].take(), runs.count()), (json!("unknown"), 1));
    }
}
