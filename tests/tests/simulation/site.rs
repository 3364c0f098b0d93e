//! A site whose handlers are slow, refuse and break, and count what they really do.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use maud::html;
use tokio::time::sleep;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors, Mcp, MemoryStore, Tool, Visit};

use crate::store::Flaky;
use crate::world::World;

/// Pay a bill.
#[webmcp_tool(consequential)]
struct Pay {
    job: usize,
}

/// Add a comment.
#[webmcp_tool(autosubmit)]
struct Comment {
    job: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mood {
    Works,
    Refuses,
    Rejects,
    BreaksBefore,
    BreaksAfter,
    Panics,
}

async fn work<T: Tool>(world: &World, job: usize) -> Response {
    use Mood::*;

    let is_moody = !world.job(job).is_calm && world.chance(30);
    let mood =
        if is_moody { world.pick([Refuses, Rejects, BreaksBefore, BreaksAfter, Panics]) } else { Works };
    sleep(world.millis(0..world.pick([5, 500, 5000]))).await;
    world.note(format!("job {job}: the handler {mood:?}"));
    world.change(job, |job| {
        job.runs += u32::from(matches!(mood, Works | BreaksAfter | Panics));
        job.runs_at_refusal = matches!(mood, Refuses | Rejects).then_some(job.runs).or(job.runs_at_refusal);
        job.has_broken |= matches!(mood, BreaksBefore | BreaksAfter | Panics);
    });
    match mood {
        Works => Reply::<T>::new("Done.").fragment(html! { "Done." }).into_response(),
        Refuses => Outcome::failed("Closed today.").into_response(),
        Rejects => Outcome::invalid("is not possible now").into_response(),
        BreaksBefore | BreaksAfter => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        // This panic prints nothing.
        Panics => std::panic::resume_unwind(Box::new(())),
    }
}

/// The first job's payment makes its own repeat invalid, as booking the last table does.
async fn is_unpaid(State(world): State<World>, pay: Candidate<Pay>) -> Errors {
    let is_paid = pay.get::<usize>("job") == Some(0) && world.job(0).runs > 0;
    if is_paid { FieldError::from("is paid").at("job").into() } else { Errors::new() }
}

/// Any of a user's tokens names them.
async fn sign_in(mut request: Request, next: Next) -> Response {
    if request
        .headers()
        .get("authorization")
        .is_some_and(|token| token.as_bytes().starts_with(b"Bearer user"))
        || request.headers().contains_key("signed-in")
    {
        Visit::of(&mut request).visitor("user");
    }
    next.run(request).await
}

/// Now and then it turns a program away, or gives up on its handler.
async fn limits(State(world): State<World>, request: Request, next: Next) -> Response {
    if !request.headers().contains_key("limited") {
        return next.run(request).await;
    }
    if world.chance(50) {
        return StatusCode::TOO_MANY_REQUESTS.into_response();
    }
    let answer = tokio::time::timeout(world.millis(0..1000), next.run(request)).await;
    answer.map_err(|_| StatusCode::REQUEST_TIMEOUT).into_response()
}

pub(crate) fn replicas(world: &World) -> [Router; 2] {
    let store = Flaky(world.clone(), MemoryStore::new());
    let mcp = Mcp::new("http://localhost").tools::<(Pay, Comment)>();
    [(); 2].map(|()| {
        ToolRouter::new()
            .page("/pay-form", async |page: Page<Pay>| html! { (page.form::<Pay>()) })
            .page("/comment-form", async |page: Page<Comment>| html! { (page.form::<Comment>()) })
            .tool("/pay", async |State(world), input: Input<Pay>| work::<Pay>(&world, input.job).await)
            .check(is_unpaid)
            .tool("/comment", async |State(world), input: Input<Comment>| {
                work::<Comment>(&world, input.job).await
            })
            .layer(from_fn(sign_in))
            .layer(from_fn_with_state(world.clone(), limits))
            .build_with(Settings::new().store(store.clone()).mcp("/mcp", mcp.clone()))
            .unwrap()
            .with_state(world.clone())
    })
}
