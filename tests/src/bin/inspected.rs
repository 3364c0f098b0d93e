//! A site for the inspector's browser test: nested beneath a parameter, behind a token, under a strict CSP.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use jiff::civil::{Date, Time};
use maud::{DOCTYPE, Markup, html};
use webmcp_axum::Visit;
use webmcp_axum::prelude::*;

const HOSTILE: &str = "</pre></template>'\"><img src=x onerror=\"window.pwned=1\">-->";

/// What the writes have done.
type Log = Arc<Mutex<Vec<String>>>;

/// Repeat some words. </template>'"><img src=x onerror="window.pwned=1">
#[webmcp_tool(read_only, example(prompt = "Say hello", arguments = r#"{"words": "hello"}"#))]
struct Echo {
    /// What to repeat. <img src=x onerror="window.pwned=1">
    #[webmcp(length(max = 80))]
    words: String,
}

#[derive(Choice)]
enum Tag {
    Urgent,
    Quiet,
    Late,
}

#[derive(Fields)]
struct Guest {
    /// Where to write.
    email: Email,
}

/// Book a room.
#[webmcp_tool(consequential)]
struct Book {
    /// One of this tenant's rooms.
    #[webmcp(choices)]
    room: String,
    /// How many will come.
    #[webmcp(range(min = 4, max = 12))]
    people: u8,
    /// The day.
    #[webmcp(range(min = "2090-01-01"))]
    day: Date,
    /// The start.
    #[webmcp(range(min = "08:00", max = "17:00"))]
    start: Time,
    /// The budget's code.
    #[webmcp(pattern = r"[A-Z]{2}-(\d+|none)(/[a-f])?", length(min = 7))]
    code: String,
    /// The deposit.
    #[webmcp(range(min = 2.5, max = 10), step = 0.5)]
    deposit: f64,
    /// Who to call.
    phone: Phone,
    /// The agenda.
    link: WebUrl,
    /// At least two.
    #[webmcp(items(min = 2))]
    tags: Vec<Tag>,
    /// Who is invited.
    #[webmcp(items(min = 1))]
    guests: Vec<Guest>,
    /// The house rules are accepted.
    #[webmcp(ticked)]
    agreed: bool,
}

/// Close a ticket.
#[webmcp_tool(autosubmit)]
struct Close {
    action: String,
}

/// Open the safe.
#[webmcp_tool(phrase = "open (really)")]
struct Unlock {
    #[webmcp(widget = "password")]
    password: String,
    badge: Upload,
}

/// Ring the bell. It has no form.
#[webmcp_tool]
struct Ring;

/// Snooze the alarm. Its form is in a closed dialog.
#[webmcp_tool]
struct Snooze;

/// Water the plants. No page offers this.
#[webmcp_tool]
struct WaterThePlantsInEveryRoomOfTheHouse;

/// Nothing routes this.
#[webmcp_tool]
struct Forgotten;

fn layout(script: Markup, body: Markup) -> Markup {
    html! { (DOCTYPE) head { (script) } body { (body) } }
}

async fn home(page: Page<(Echo, Book, Close, Unlock, Ring, Snooze)>) -> Markup {
    let body = html! {
        (page.tool::<Echo>()) (page.form::<Book>()) (page.form::<Unlock>()) (page.tool::<Ring>())
        dialog { (page.form::<Snooze>()) }
        @for id in [7, 8] { (page.form::<Close>().param("id", id).row("ticket", id, "A ticket")) }
    };
    layout(page.script(), body)
}

async fn ticket(page: Page<Close>) -> Markup {
    layout(page.script(), html! { (page.form::<Close>()) })
}

async fn rooms(Path(tenant): Path<String>) -> Setup<Book> {
    Setup::new().choices("room", [format!("{tenant} hall"), HOSTILE.into()])
}

fn done<T: webmcp_axum::Tool>(log: &Log, text: String) -> Reply<T> {
    log.lock().unwrap().push(text.clone());
    Reply::new(text)
}

async fn echo(input: Input<Echo>) -> Reply<Echo> {
    Reply::new(format!("You said {}.", input.words))
}

async fn book(State(log): State<Log>, input: Input<Book>) -> Reply<Book> {
    done(&log, format!("Booked {} for {}.", input.room, input.people))
}

async fn close(
    State(log): State<Log>,
    Path((_, id)): Path<(String, String)>,
    input: Input<Close>,
) -> Reply<Close> {
    done(&log, format!("Closed {id}: {}.", input.action))
}

async fn unlock(State(log): State<Log>, input: Input<Unlock>) -> Reply<Unlock> {
    done(&log, format!("Unlocked with {} and {}.", input.password, input.badge.file_name()))
}

async fn ring(State(log): State<Log>, _: Input<Ring>) -> Reply<Ring> {
    done(&log, "Rang.".into())
}

async fn snooze(State(log): State<Log>, _: Input<Snooze>) -> Reply<Snooze> {
    done(&log, "Snoozed.".into())
}

async fn water(
    State(log): State<Log>,
    _: Input<WaterThePlantsInEveryRoomOfTheHouse>,
) -> Reply<WaterThePlantsInEveryRoomOfTheHouse> {
    done(&log, "Watered.".into())
}

/// The token comes from the session's cookie, and a POST needs it in both its body and a header.
async fn guard(headers: HeaderMap, mut request: Request, next: Next) -> Response {
    let cookie = headers.get(header::COOKIE).and_then(|cookie| cookie.to_str().ok()).unwrap_or("guest");
    let token = format!("token{}", cookie.len());
    Visit::of(&mut request).hidden("csrf", &token).header("x-csrf", &token);
    let (parts, body) = request.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let has_token = String::from_utf8_lossy(&body).contains(&token)
        && headers.get("x-csrf").is_some_and(|sent| *sent == token);
    if parts.method == "POST" && (!has_token || cookie.contains("banned")) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let mut response = next.run(Request::from_parts(parts, body.into())).await;
    response
        .headers_mut()
        .insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'self'"));
    response
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let site = ToolRouter::new()
        .page("/", home)
        .page("/tickets/{id}", ticket)
        .tool("/echo", echo)
        .tool("/book", book)
        .loader(rooms)
        .tool("/tickets/{id}/close", close)
        .tool("/unlock", unlock)
        .tool("/ring", ring)
        .tool("/snooze", snooze)
        .tool("/water", water);
    let app = Router::new()
        .nest("/t/{tenant}", site.clone().build_with(Settings::new().inspector(true))?)
        .nest("/off/{tenant}", site.build()?)
        .route("/log", get(async |State(log): State<Log>| axum::Json(log.lock().unwrap().split_off(0))))
        .layer(from_fn(guard))
        .with_state(Log::default());
    let port: u16 = std::env::var("PORT").map_or(Ok(3000), |port| port.parse())?;
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    println!("http://{}/t/acme/_webmcp/", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
