//! Writes whose client has gone.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::{Extension, Router};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tower::limit::GlobalConcurrencyLimitLayer;
use webmcp_axum::Writes;
use webmcp_axum::prelude::*;

use crate::fixture::{ID, Order, Runs, serve_with};
use crate::http::{Sending, form};

/// A tool whose every run waits for a permit of the gate.
fn gated(gate: &Arc<Semaphore>) -> ToolRouter<Runs> {
    let order =
        async |State(runs): State<Runs>, Extension(gate): Extension<Arc<Semaphore>>, _: Input<Order>| {
            let run = runs.add();
            gate.acquire().await.unwrap().forget();
            Outcome::ok(format!("Run {run}."))
        };
    ToolRouter::new().tool("/order", order).layer(Extension(gate.clone()))
}

fn submission(app: &Router, number: usize) -> Sending {
    form(app, "/order", &format!("count=1&{ID}{number}"))
}

/// The clock is paused, so the time passes only once the request has got as far as it can.
async fn give_up_on(sending: Sending) {
    assert!(timeout(Duration::from_millis(100), sending.send()).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn the_application_can_wait_for_them() {
    let (gate, writes) = (Arc::new(Semaphore::new(0)), Writes::new());
    let (app, _) = serve_with(gated(&gate), Settings::new().writes(&writes));
    writes.finished().await;
    give_up_on(submission(&app, 0)).await;
    assert!(timeout(Duration::from_secs(3600), writes.finished()).await.is_err());
    gate.add_permits(1);
    writes.finished().await;
    assert_eq!(gate.available_permits(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_write_that_a_layer_gives_up_on_is_still_recorded() {
    let gate = Arc::new(Semaphore::new(0));
    let impatient = from_fn(async |request: Request, next: Next| {
        timeout(Duration::from_secs(1), next.run(request)).await.map_err(|_| StatusCode::REQUEST_TIMEOUT)
    });
    let (app, runs) = serve_with(gated(&gate).layer(impatient), Settings::new());
    assert_eq!(submission(&app, 0).send().await.status, 408);
    gate.add_permits(1);
    let repeat = submission(&app, 0).send().await;
    assert_eq!((repeat.json_ld()["text"].as_str(), runs.count()), (Some("Run 1."), 1));
}

#[tokio::test(start_paused = true)]
async fn they_are_bounded_although_a_concurrency_limit_has_let_go_of_them() {
    let gate = Arc::new(Semaphore::new(0));
    let (app, runs) = serve_with(gated(&gate), Settings::new());
    let app = app.layer(GlobalConcurrencyLimitLayer::new(2));
    for number in 0..10 {
        give_up_on(submission(&app, number)).await;
    }
    assert_eq!(runs.count(), 4);

    let refused = submission(&app, 10).send().await;
    assert!(refused.status == 503 && refused.text.contains("Try again shortly"));
    let waiting = tokio::spawn(submission(&app, 11).send());
    sleep(Duration::from_secs(1)).await;
    gate.add_permits(5);
    assert_eq!((waiting.await.unwrap().status, runs.count()), (200, 5));
}

#[tokio::test(start_paused = true)]
async fn an_abandoned_repeat_holds_nothing() {
    let gate = Arc::new(Semaphore::new(0));
    let (app, runs) = serve_with(gated(&gate), Settings::new());
    give_up_on(submission(&app, 0)).await;
    // Each request holds the gate through its extensions.
    let holders = Arc::strong_count(&gate);
    for _ in 0..200 {
        give_up_on(submission(&app, 0)).await;
    }
    assert_eq!((Arc::strong_count(&gate), runs.count()), (holders, 1));
}
