use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::middleware::Next;
use serde_json::json;
use tokio::sync::Semaphore;
use webmcp_axum::prelude::*;

use crate::fixture::{Order, Runs, serve, shop};
use crate::http::{form, get, json};

const ID: &str = "_id=0123456789abcdef0123456789abcdef";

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
        if runs.count() == 0 { Ok(Setup::<Order>::new()) } else { Err(axum::http::StatusCode::GONE) }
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
        1 => Err(axum::http::StatusCode::SERVICE_UNAVAILABLE),
        _ => Ok(Setup::<Order>::new()),
    };
    let (app, _) = serve(shop().loader(loader));
    for status in ["failed", "ok"] {
        let call = json(&app, "/order", json!({ "count": 1 })).header("idempotency-key", "k");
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
async fn no_shared_cache_may_keep_a_submission_id() {
    for (own, sent) in [("public, max-age=60", "private, no-cache"), ("no-store", "no-store")] {
        let page = move |page: Page<Order>| async move {
            ([("cache-control", own)], crate::fixture::home(page).await)
        };
        let (app, _) = serve(shop().page("/cached", page));
        assert_eq!(get(&app, "/cached").send().await.header("cache-control"), sent);
    }
}
