//! A conversation whose forms are inside the part of the page that their answers replace.

use axum::extract::{Path, State};
use axum::http::header::COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Serialize;
use webmcp_axum::Outcome;
use webmcp_axum::prelude::*;

use crate::Runs;
use crate::pages::{layout, posted};

/// Comment, or save a draft. The text decides how the handler answers.
#[webmcp_tool]
#[derive(Serialize)]
pub(crate) struct Comment {
    #[webmcp(widget = "textarea")]
    text: String,
    tags: Vec<String>,
    #[webmcp(widget = "buttons")]
    step: Step,
}

#[derive(Choice, PartialEq, Serialize)]
enum Step {
    Draft,
    Send,
}

/// Name the conversation.
#[webmcp_tool(autosubmit, submit = "Rename")]
#[derive(Serialize)]
pub(crate) struct Rename {
    subject: String,
}

/// Take someone off the conversation.
#[webmcp_tool(autosubmit, submit = "Drop")]
pub(crate) struct DropReader;

type Thread = (Comment, Rename, DropReader);

fn thread(page: &Page<Thread>, runs: &Runs, draft: &str) -> Markup {
    let runs = runs.0.lock().unwrap();
    let readers =
        ["Ann", "Bob", "Cy"].into_iter().filter(|name| !runs.iter().any(|run| run["reader"] == *name));
    let comment = page.form::<Comment>().setup(Setup::new().value("text", draft));
    let subject = runs.iter().rev().find_map(|run| run["input"]["subject"].as_str()).unwrap_or_default();
    let rename = page.form::<Rename>().setup(Setup::new().value("subject", subject));
    let rename = rename.hidden("revision", runs.len().to_string());
    html! {
        section #thread {
            @for name in readers {
                @let form = page.form::<DropReader>().param("name", name).row("name", name, name);
                div.reader { (name) (posted(form, "#thread").attr("hx-swap", "outerHTML")) }
            }
            (posted(rename, "#thread").attr("hx-swap", "outerHTML"))
            (posted(comment, "#thread").attr("hx-swap", "outerHTML"))
            p #count { (runs.len()) }
        }
    }
}

fn changed<T: webmcp_axum::Tool>(thread: Markup, text: &str) -> Reply<T> {
    let fragment = html! { (thread) div #said role="status" hx-swap-oob="true" { p { (text) } } };
    Reply::new(text).fragment(fragment).redirect("/thread")
}

async fn show(page: Page<Thread>, State(runs): State<Runs>) -> Markup {
    let said = html! { div #said role="status" { @if let Some(text) = page.notice() { p { (text) } } } };
    layout(&page, "Thread", html! { (thread(&page, &runs, "")) (said) })
}

/// The cookie `session=ended` turns the visitor away.
async fn signed_in(headers: HeaderMap) -> Result<Setup<Comment>, Redirect> {
    let cookies = headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    if cookies.contains("session=ended") { Err(Redirect::to("/account")) } else { Ok(Setup::new()) }
}

async fn comment(page: Page<Thread>, State(runs): State<Runs>, input: Input<Comment>) -> Response {
    runs.record(&input);
    let (draft, text) = if input.step == Step::Draft { (&*input.text, "Saved.") } else { ("", "Sent.") };
    match input.text.as_str() {
        "Closed" => (StatusCode::CONFLICT, Outcome::failed("The conversation is closed.")).into_response(),
        "Page" => {
            let page = layout(&page, "For admins", html! {});
            (StatusCode::FORBIDDEN, Outcome::failed("Only an admin can do this."), page).into_response()
        }
        "Plain" => Redirect::to("/booked").into_response(),
        "Away" => (Outcome::failed("Book first."), Redirect::to("/booked")).into_response(),
        "Rude" => Reply::<Comment>::invalid(FieldError::from("is rude").at("text")).into_response(),
        _ => changed::<Comment>(thread(&page, &runs, draft), text).into_response(),
    }
}

async fn rename(page: Page<Thread>, State(runs): State<Runs>, input: Input<Rename>) -> Reply<Rename> {
    runs.record(&input);
    changed(thread(&page, &runs, ""), "Renamed.")
}

async fn drop_reader(
    page: Page<Thread>,
    State(runs): State<Runs>,
    Path(name): Path<String>,
    _: Input<DropReader>,
) -> Reply<DropReader> {
    runs.0.lock().unwrap().push(serde_json::json!({ "reader": name }));
    changed(thread(&page, &runs, ""), "Dropped.")
}

pub(crate) fn routes() -> ToolRouter<Runs> {
    ToolRouter::new()
        .page("/thread", show)
        .tool("/subject", rename)
        .loader(async || Setup::<Rename>::new())
        .tool("/readers/{name}", drop_reader)
        .tool("/comments", comment)
        .loader(signed_in)
}
