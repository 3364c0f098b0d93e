//! One tool of each kind, and their handlers.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Serialize;
use serde_json::json;
use webmcp_axum::Tool;
use webmcp_axum::prelude::*;

use crate::{Runs, setting};

/// Search the notes.
#[webmcp_tool(read_only)]
#[derive(Serialize)]
pub(crate) struct Search {
    pub(crate) query: Option<String>,
}

/// Repeat a text.
#[webmcp_tool(read_only, output = Vec<String>)]
#[derive(Serialize)]
pub(crate) struct Echo {
    text: String,
    times: Option<u16>,
}

/// Find a ticket by its number.
#[webmcp_tool(read_only, output = Vec<u64>)]
pub(crate) struct FindTicket {
    /// As on the café's receipt.
    id: u64,
}

/// Add a note.
#[webmcp_tool(autosubmit)]
#[derive(Serialize)]
pub(crate) struct AddNote {
    #[webmcp(length(min = 2))]
    text: String,
}

/// Add a short note.
#[webmcp_tool(name = "add_note", autosubmit)]
#[derive(Serialize)]
pub(crate) struct AddShortNote {
    #[webmcp(length(max = 20))]
    text: String,
}

/// Send a message.
#[webmcp_tool(consequential, submit = "Send")]
#[derive(Serialize)]
pub(crate) struct SendMessage {
    #[webmcp(length(min = 2))]
    to: String,
    #[webmcp(widget = "textarea")]
    body: Option<String>,
    day: Option<jiff::civil::Date>,
    urgent: bool,
    /// Fields of these names hide the form's own properties.
    action: Option<String>,
    reset: Option<String>,
    submit: Option<String>,
}

/// Place the order.
#[webmcp_tool(consequential, submit = "Order")]
#[derive(Serialize)]
pub(crate) struct PlaceOrder {
    item: String,
    #[webmcp(autocomplete = "cc-number")]
    card: String,
}

/// End without saying how.
#[webmcp_tool(autosubmit)]
#[derive(Serialize)]
pub(crate) struct Misbehave {
    status: u16,
}

#[derive(Fields, Serialize)]
pub(crate) struct Address {
    #[webmcp(label = "Street and number")]
    street: String,
}

/// Ship a parcel.
#[webmcp_tool(title = "Ship a parcel")]
#[derive(Serialize)]
pub(crate) struct Ship {
    #[webmcp(range(max = 9))]
    boxes: u8,
    address: Address,
    marks: Vec<String>,
    insured: bool,
}

/// Erase every note.
#[webmcp_tool(consequential, phrase = "erase all")]
#[derive(Serialize)]
pub(crate) struct Erase {}

/// Approve the draft.
#[webmcp_tool(wait, submit = "Approve")]
#[derive(Serialize)]
pub(crate) struct Approve {
    remark: String,
    elements: Option<String>,
}

/// Point at a line.
#[webmcp_tool(script, read_only, annotations("x-source" = "fixture"))]
pub(crate) struct Highlight {
    #[webmcp(range(min = 1, max = 9))]
    line: u8,
}

/// Change the page's colour.
#[webmcp_tool(script)]
pub(crate) struct Paint {
    colour: String,
}

/// Look a word up.
#[webmcp_tool(native, read_only)]
#[derive(Serialize)]
pub(crate) struct Define {
    #[webmcp(length(min = 2))]
    word: String,
}

/// Sign the guest book.
#[webmcp_tool(native, submit = "Sign")]
#[derive(Serialize)]
pub(crate) struct Sign {
    name: String,
}

/// Put a product in the cart.
#[webmcp_tool(autosubmit)]
#[derive(Serialize)]
pub(crate) struct AddToCart {
    quantity: u8,
}

/// Bid for a lot.
#[webmcp_tool(consequential, submit = "Bid")]
#[derive(Serialize)]
pub(crate) struct Bid {
    amount: u32,
}

#[derive(Fields, Serialize)]
pub(crate) struct Guest {
    name: String,
    #[webmcp(items(max = 2))]
    allergies: Vec<String>,
}

/// Invite guests.
#[webmcp_tool(submit = "Invite")]
#[derive(Serialize)]
pub(crate) struct Invite {
    occasion: Option<String>,
    #[webmcp(items(min = 1, max = 3))]
    guests: Vec<Guest>,
}

/// Choose a plan.
#[webmcp_tool(autosubmit)]
#[derive(Serialize)]
pub(crate) struct ChoosePlan {
    plan: String,
}

/// Name the team.
#[webmcp_tool(autosubmit)]
#[derive(Serialize)]
pub(crate) struct NameTeam {
    team: String,
}

/// Close the account.
#[webmcp_tool(unlisted, autosubmit)]
#[derive(Serialize)]
pub(crate) struct CloseAccount {}

/// Answers with a fragment for the element `#status`.
async fn count<T: Tool + Serialize>(State(runs): State<Runs>, input: Input<T>) -> Reply<T> {
    let count = runs.record(&input);
    let text = format!("{} ran {count} times.", T::NAME);
    Reply::new(&text).fragment(html! { p #status { (text) } }).state(&json!({ "runs": count }))
}

async fn echo(State(runs): State<Runs>, input: Input<Echo>) -> Reply<Echo> {
    runs.record(&input);
    let copies = vec![input.text.clone(); input.times.unwrap_or(1).into()];
    Reply::new("Echoed.").data(&copies).fragment(html! { p #status { (input.text) } })
}

async fn find_ticket(input: Input<FindTicket>) -> Reply<FindTicket> {
    Reply::new("Found.").data(&vec![input.id]).state(&json!({ "id": input.id }))
}

async fn send_message(runs: State<Runs>, input: Input<SendMessage>) -> Reply<SendMessage> {
    if input.to == "nobody" {
        return Reply::invalid(FieldError::new("unknown", "is not in the address book").at("to"));
    }
    count(runs, input).await
}

async fn ship(runs: State<Runs>, input: Input<Ship>) -> Response {
    let breaks = input.marks == ["break"];
    let reply = count(runs, input).await;
    if breaks { StatusCode::INTERNAL_SERVER_ERROR.into_response() } else { reply.into_response() }
}

async fn place_order(State(runs): State<Runs>, input: Input<PlaceOrder>) -> Reply<PlaceOrder> {
    runs.record(&input);
    Reply::new("Ordered.").redirect(setting("PREFIX").unwrap_or_default() + "/account")
}

async fn misbehave(State(runs): State<Runs>, input: Input<Misbehave>) -> Response {
    runs.record(&input);
    match StatusCode::from_u16(input.status).unwrap_or_default() {
        StatusCode::SEE_OTHER => Redirect::to("/account").into_response(),
        status => (status, "postgres://internal").into_response(),
    }
}

async fn for_row<T: Tool + Serialize>(
    State(runs): State<Runs>,
    Path(key): Path<String>,
    input: Input<T>,
) -> Reply<T> {
    runs.record(&input);
    Reply::new(format!("Done for {key}.")).fragment(html! { p #status { (key) } })
}

async fn choose_plan(
    page: Page<NameTeam>,
    State(runs): State<Runs>,
    input: Input<ChoosePlan>,
) -> Reply<ChoosePlan> {
    runs.record(&input);
    Reply::new("Now name the team.").fragment(html! { div #step { (page.form::<NameTeam>()) } })
}

pub(crate) fn routes() -> ToolRouter<Runs> {
    ToolRouter::new()
        .tool("/echo", echo)
        .tool("/tickets", find_ticket)
        .tool("/notes", count::<AddNote>)
        .tool("/messages", send_message)
        .tool("/orders", place_order)
        .tool("/misbehave", misbehave)
        .tool("/ship", ship)
        .tool("/erase", count::<Erase>)
        .tool("/approve", count::<Approve>)
        .script_tool::<Highlight>("/highlight")
        .script_tool::<Paint>("/paint")
        .tool("/define", count::<Define>)
        .tool("/sign", count::<Sign>)
        .tool("/products/{key}", for_row::<AddToCart>)
        .tool("/lots/{key}", for_row::<Bid>)
        .tool("/invite", count::<Invite>)
        .tool("/plan", choose_plan)
        .tool("/team", count::<NameTeam>)
        .tool("/close", count::<CloseAccount>)
}

/// The whole site after a deploy that changed `add_note`.
pub(crate) fn redeployed() -> ToolRouter<Runs> {
    ToolRouter::new().tool("/notes", count::<AddShortNote>)
}
