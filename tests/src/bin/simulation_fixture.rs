//! Ann's order, for the simulation. The site has default settings and no `version`, and it checks who owns the
//! order in its handlers' bodies. `/state` gives the order and counts the saves, and a PUT there replaces the order.
//!
//! | Variable | Effect |
//! |---|---|
//! | `HTMX` | the path of htmx, which then sends the form |
//! | `REPLY` | besides its redirect, a save has a fragment: `notice` leaves the form alone, and `form` renders it again |
//! | `VISITORS` | the site tells the library who is signed in |

use std::sync::{Arc, Mutex};

use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn, map_request};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::{DOCTYPE, Markup, html};
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Visit};

/// Change the order.
#[webmcp_tool(view = view, submit = "Save")]
#[derive(Clone, Default, Serialize, Deserialize)]
struct EditOrder {
    #[webmcp(check = allowed)]
    title: String,
    #[webmcp(widget = "textarea")]
    remarks: Option<String>,
    urgent: bool,
    #[webmcp(human_only)]
    door_code: Option<String>,
    margin: Option<String>,
    #[webmcp(item_label = "Line")]
    lines: Vec<Line>,
}

#[derive(Fields, Clone, Serialize, Deserialize)]
struct Line {
    item: String,
    note: Option<String>,
    gift: bool,
    cost: Option<String>,
}

/// A rule that the browser does not know, so that an invalid form reaches the server.
fn allowed(title: &str) -> Result<(), &'static str> {
    if title.starts_with("banned") { Err("is not allowed here") } else { Ok(()) }
}

/// Leaves out `margin` and each line's `cost`.
fn view(form: Form<'_, EditOrder>) -> Markup {
    let action = form.action();
    let target = if replies_with("form") { "#order" } else { "#notice" };
    let form = match setting("HTMX") {
        Some(_) => form.attr("hx-post", action).attr("hx-target", target).attr("hx-swap", "outerHTML"),
        None => form,
    };
    form.layout(|fields| {
        html! {
            @for name in ["title", "remarks", "urgent", "door_code"] { (fields.get(name)) }
            (fields.get("lines").layout(|row| html! { @for name in ["item", "note", "gift"] { (row.get(name)) } }))
            (fields.submit())
        }
    })
}

#[derive(Clone, Default, Serialize)]
struct Data {
    order: EditOrder,
    saves: usize,
}

type Shared = Arc<Mutex<Data>>;

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok()
}

fn replies_with(kind: &str) -> bool {
    setting("REPLY").is_some_and(|reply| reply == kind)
}

fn user(headers: &HeaderMap) -> Option<&str> {
    headers.get(COOKIE)?.to_str().ok()?.split("; ").find_map(|cookie| cookie.strip_prefix("user="))
}

async fn name_visitor(mut request: Request) -> Request {
    if let Some(user) = setting("VISITORS").and(user(request.headers()).map(String::from)) {
        Visit::of(&mut request).visitor(user);
    }
    request
}

async fn require_sign_in(request: Request, next: Next) -> Response {
    match user(request.headers()) {
        Some(_) => next.run(request).await,
        // Back would otherwise follow a stored redirect, even after signing in.
        None => ([(CACHE_CONTROL, "no-store")], Redirect::to("/sign-in")).into_response(),
    }
}

fn require_owner(headers: &HeaderMap) -> Result<(), (StatusCode, Markup)> {
    match user(headers) {
        Some("ann") => Ok(()),
        _ => Err((StatusCode::FORBIDDEN, document("This order is not yours", html! {}, html! {}))),
    }
}

fn document(title: &str, head: Markup, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { (title) }
                link rel="icon" href="data:,";
                @if setting("HTMX").is_some() { script src="/htmx.js" {} }
                (head)
            }
            body { main { h1 { (title) } (body) } }
        }
    }
}

fn notice(text: Option<&str>) -> Markup {
    html! { p #notice role="status" { @if let Some(text) = text { (text) } } }
}

async fn home(page: Page) -> Markup {
    document("Home", page.script(), html! {})
}

async fn sign_in_page(page: Page) -> Markup {
    let forms = html! {
        @for name in ["ann", "bob"] { form method="post" action={ "/sign-in/" (name) } { button { (name) } } }
    };
    document("Sign in", page.script(), forms)
}

async fn sign_in(Path(name): Path<String>) -> impl IntoResponse {
    ([(SET_COOKIE, format!("user={name}; Path=/; HttpOnly"))], Redirect::to("/"))
}

async fn load(State(data): State<Shared>) -> Setup<EditOrder> {
    Setup::new().stored(&data.lock().unwrap().order)
}

async fn show(page: Page<EditOrder>, headers: HeaderMap) -> Result<Markup, (StatusCode, Markup)> {
    require_owner(&headers)?;
    let body = html! { #order { (notice(page.notice())) (page.form::<EditOrder>()) } };
    Ok(document("Order", html! { (page.stylesheet()) (page.script()) }, body))
}

async fn save(
    State(data): State<Shared>,
    headers: HeaderMap,
    input: Input<EditOrder>,
) -> Result<Reply<EditOrder>, (StatusCode, Markup)> {
    require_owner(&headers)?;
    let text = {
        let mut data = data.lock().unwrap();
        data.order = EditOrder::clone(&input);
        data.saves += 1;
        format!("Save number {} is done.", data.saves)
    };
    let (reply, notice) = (Reply::new(&text).redirect("/orders/1"), notice(Some(&text)));
    Ok(match setting("REPLY").as_deref() {
        Some("notice") => reply.fragment(notice),
        Some("form") => reply.fragment(html! { #order { (notice) (input.form()) } }),
        _ => reply,
    })
}

fn controls() -> Router<Shared> {
    let read = async |State(data): State<Shared>| Json(data.lock().unwrap().clone());
    let replace = async |State(data): State<Shared>, Json(order)| data.lock().unwrap().order = order;
    Router::new().route("/state", get(read).put(replace))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let htmx = setting("HTMX").map(std::fs::read_to_string).transpose()?.unwrap_or_default();
    let app = ToolRouter::new()
        .page("/orders/{id}", show)
        .tool("/orders/{id}/edit", save)
        .loader(load)
        .layer(from_fn(require_sign_in))
        .page("/", home)
        .page("/sign-in", sign_in_page)
        .route("/sign-in/{name}", post(sign_in))
        .route("/htmx.js", get(([(CONTENT_TYPE, "text/javascript")], htmx)))
        .layer(map_request(name_visitor))
        .build()?
        .merge(controls())
        .with_state(Shared::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
