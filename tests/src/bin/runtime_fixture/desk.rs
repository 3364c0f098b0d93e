//! A booking desk, where a search, a long form and an upload share a page.

use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Serialize;
use webmcp_axum::prelude::*;
use webmcp_axum::{Outcome, Upload};

use crate::Runs;
use crate::pages::layout;
use crate::tools::{AddNote, Echo, Search};

/// Book a room. The name decides how the handler answers.
#[webmcp_tool(consequential, submit = "Book")]
#[derive(Serialize)]
pub(crate) struct Book {
    name: String,
    #[webmcp(widget = "textarea")]
    wishes: Option<String>,
    breakfast: bool,
    diet: Option<String>,
    floors: Vec<Floor>,
    #[webmcp(human_only, label = "The name is as in the passport")]
    attested: bool,
    #[webmcp(autocomplete = "cc-number")]
    card: Option<String>,
}

#[derive(Choice, Serialize)]
enum Floor {
    Ground,
    Top,
}

/// Send a scan of the passport.
#[webmcp_tool(submit = "Upload")]
pub(crate) struct SendScan {
    caption: String,
    scan: Upload,
}

/// Sign out.
#[webmcp_tool(autosubmit)]
pub(crate) struct Leave {}

type Desk = (Search, Book, SendScan, AddNote, Echo, Leave);

async fn desk(page: Page<Desk>) -> Markup {
    let content = html! {
        (page.form::<Search>())
        section #booking { (page.form::<Book>()) }
        (page.form::<SendScan>())
        (page.tool::<AddNote>())
        (page.tool::<Echo>())
        (page.tool::<Leave>())
    };
    layout(&page, "Desk", content)
}

async fn booked(page: Page) -> Markup {
    layout(&page, "Booked", html! {})
}

async fn book(page: Page, State(runs): State<Runs>, input: Input<Book>) -> Response {
    runs.record(&input);
    match input.name.as_str() {
        "Page" => Reply::<Book>::new("Booked.").page(layout(&page, "Thank you", html! {})).into_response(),
        "Ticket" => {
            let disposition = "attachment; filename=ticket.bin; filename*=UTF-8''billet%20%C3%A9t%C3%A9.bin";
            let headers = [(CONTENT_TYPE, "application/octet-stream"), (CONTENT_DISPOSITION, disposition)];
            (headers, Outcome::ok("Voilà."), vec![0_u8, 159, 146, 150, 255]).into_response()
        }
        "Stream" => {
            let stream = r#"<turbo-stream action="update" target="status"><template>Streamed</template></turbo-stream>"#;
            ([(CONTENT_TYPE, "text/vnd.turbo-stream.html")], Outcome::ok("Booked."), stream).into_response()
        }
        "Taken" => Reply::<Book>::invalid(FieldError::from("has a room already").at("name")).into_response(),
        _ => Reply::<Book>::new("Booked.").redirect("/booked").into_response(),
    }
}

async fn send_scan(input: Input<SendScan>) -> Reply<SendScan> {
    Reply::new(format!("Got {}: {} bytes.", input.caption, input.scan.bytes().len()))
}

async fn leave(_input: Input<Leave>) -> impl IntoResponse {
    ([("set-cookie", "member=; Path=/; Max-Age=0")], Reply::<Leave>::new("Signed out.").redirect("/booked"))
}

pub(crate) fn routes() -> ToolRouter<Runs> {
    ToolRouter::new()
        .page("/desk", desk)
        .page("/booked", booked)
        .tool("/bookings", book)
        .tool("/scans", send_scan)
        .tool("/leave", leave)
}
