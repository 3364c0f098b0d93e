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

use crate::fixture::{ID, KEY, Order, Runs, serve, shop};
use crate::http::{agent, form, get, json};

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
async fn a_key_that_a_client_chose_is_its_own() {
    let order = async |State(runs): State<Runs>, input: Input<Order>| {
        Reply::<Order>::new(input.submission_id().unwrap()).data(&runs.add())
    };
    let (app, _) = serve(ToolRouter::new().tool("/order", order));
    for (session, run) in [("s=a", 1), ("s=a", 1), ("s=b", 2)] {
        let call = json(&app, "/order", json!({ "count": 1 }))
            .header("idempotency-key", "k1")
            .header("cookie", session);
        assert_eq!(call.send().await.json()["content"][0]["text"], format!("k1\n{run}"));
    }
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
    assert_eq!((submit().await.status, runs.count()), (500, 1));
}

#[tokio::test]
async fn strangers_who_choose_the_same_id_each_get_their_own_write() {
    let order = async |State(runs): State<Runs>, _: Input<Order>| {
        ([("set-cookie", format!("session={}", runs.add()))], Reply::<Order>::new("Ordered."))
    };
    let (app, runs) = serve(ToolRouter::new().tool("/order", order));
    for id in [
        "1",
        &"a".repeat(32),
        "order-2026-0000000001",
        "order-2027-03-04-0001",
        "2027-03-04T19:30:15Z",
        &"ab".repeat(40),
    ] {
        let by_header = || json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", id);
        let by_form = || form(&app, "/order", &format!("count=1&_id={id}"));
        for sending in [by_header(), by_header(), by_form(), by_form()] {
            let expected = format!("session={}", runs.count() + 1);
            assert_eq!(sending.send().await.header("set-cookie"), expected, "{id}");
        }
    }
}

#[tokio::test]
async fn a_guessable_id_reaches_the_handler_and_never_brings_back_a_cookie() {
    let order = async |State(runs): State<Runs>, input: Input<Order>| {
        runs.add();
        ([("set-cookie", "session=1")], Outcome::ok(input.submission_id().unwrap()))
    };
    let (app, runs) = serve(ToolRouter::new().tool("/order", order));
    let call = || json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", "1042");
    assert!(call().send().await.text.contains("1042"));
    for cookie in ["session=1", ""] {
        assert_eq!(call().header("cookie", "lang=en").send().await.header("set-cookie"), cookie);
    }
    assert_eq!(runs.count(), 2);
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
    for (wait, expected) in [(0, 1), (592, 2), (11, 2), (588, 2), (2, 3)] {
        tokio::time::advance(Duration::from_secs(wait)).await;
        form(&app, "/order", &format!("count=1&{ID}")).send().await;
        assert_eq!(runs.count(), expected, "after another {wait} s");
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
