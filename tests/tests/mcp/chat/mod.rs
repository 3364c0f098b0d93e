//! A job in the chat, on a site where Ada has an invoice and Eve may not see it.

mod card;
mod pages;
mod records;
mod summary;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::middleware::{from_fn, map_request};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::get;
use axum::{Extension, Router};
use maud::{Markup, html};
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{CallRecord, Candidate, Mcp, Preview};

use crate::shop::{User, identify};
use crate::wire::Wire;

/// Change an invoice.
#[webmcp_tool(live)]
struct EditInvoice {
    client: String,
    note: Option<String>,
    #[webmcp(item_label = "Line")]
    lines: Vec<Item>,
    receipt: Option<Upload>,
}

#[derive(Fields)]
struct Item {
    name: String,
    quantity: u32,
}

/// Pay an invoice.
#[webmcp_tool(consequential)]
struct Pay {
    reference: String,
    #[webmcp(human_only)]
    card: String,
}

/// Delete an invoice.
#[webmcp_tool(consequential, phrase = "delete it")]
struct Delete;

/// Tag invoices.
#[webmcp_tool(autosubmit)]
struct Tag {
    #[webmcp(choices)]
    invoices: Vec<u32>,
    #[webmcp(lookup)]
    owner: Option<u32>,
}

/// Export the invoices.
#[webmcp_tool(read_only)]
struct Export {
    bytes: u32,
    binary: bool,
}

/// Break.
#[webmcp_tool(autosubmit)]
struct Crash;

#[derive(Clone, Default)]
struct Books {
    runs: Arc<Mutex<Vec<String>>>,
    records: Arc<Mutex<Vec<CallRecord>>>,
    surcharge: Arc<AtomicU32>,
}

impl Books {
    fn runs(&self) -> Vec<String> {
        self.runs.lock().unwrap().clone()
    }

    fn take_records(&self) -> Vec<CallRecord> {
        std::mem::take(&mut self.records.lock().unwrap())
    }
}

async fn load(_: Path<(String, u32)>) -> Setup<EditInvoice> {
    let lines =
        [("Tea", 1), ("Cups", 2), ("Spoons", 3)].map(|(name, quantity)| Item { name: name.into(), quantity });
    Setup::new().stored(&EditInvoice {
        client: "Acme".into(),
        note: Some("Urgent".into()),
        lines: lines.into(),
        receipt: None,
    })
}

async fn total(State(books): State<Books>, invoice: Candidate<EditInvoice>) -> Preview {
    let Some(lines) = invoice.get::<Vec<Item>>("lines") else { return Preview::new() };
    let total =
        lines.iter().map(|line| 10 * line.quantity).sum::<u32>() + books.surcharge.load(Ordering::Relaxed);
    Preview::new().line("Total", format!("€{total}"))
}

/// Only this handler's body knows whose invoice it is.
async fn invoice(
    page: Page<EditInvoice>,
    Extension(User(name)): Extension<User>,
) -> Result<Markup, StatusCode> {
    if name != "ada" {
        return Err(StatusCode::NOT_FOUND);
    }
    page.describe("One invoice.").state(&json!({ "number": 1 }));
    Ok(
        html! { (page.script()) h1 { "Invoice" } p data-webmcp-private { "SECRET" } (page.form::<EditInvoice>()) },
    )
}

async fn run<T: webmcp_axum::Tool>(State(books): State<Books>, input: Input<T>) -> Reply<T> {
    books.runs.lock().unwrap().push(format!("{} {}", T::NAME, input.is_agent()));
    Reply::new("Saved.")
}

async fn export(input: Input<Export>) -> impl IntoResponse {
    let (media_type, byte) =
        if input.binary { ("application/pdf", 0xff) } else { ("text/csv; charset=utf-8", b'a') };
    (Outcome::ok("Exported."), [(header::CONTENT_TYPE, media_type)], vec![byte; input.bytes as usize])
}

async fn crash(_: Input<Crash>) -> Reply<Crash> {
    panic!("the handler broke")
}

async fn owners(search: webmcp_axum::Search) -> Vec<Choice> {
    let all = [(1, "sales"), (2, "support")].map(|(id, team)| Choice::new(id, "Sam Lee").help(team));
    all.into_iter().filter(|one| search.value().is_none_or(|id| id == one.value())).collect()
}

async fn members(request: axum::extract::Request) -> Result<axum::extract::Request, StatusCode> {
    match request.extensions().get::<User>() {
        Some(User(name)) if name == "mallory" => Err(StatusCode::FORBIDDEN),
        Some(_) => Ok(request),
        None => Err(StatusCode::UNAUTHORIZED),
    }
}

fn site_with(change: impl FnOnce(Mcp) -> Mcp) -> (Router, Books) {
    let tenant = ToolRouter::new()
        .page("/invoices/{id}", invoice)
        .tool("/invoices/{id}", run::<EditInvoice>)
        .loader(load)
        .preview(total)
        .tool("/invoices/{id}/pay", run::<Pay>)
        .tool("/invoices/{id}/delete", run::<Delete>)
        .route("/invoices/purge", get(async || -> () { panic!("a plain route ran") }))
        .tool("/tag", run::<Tag>)
        .loader(async || Setup::<Tag>::new().choices("invoices", (1..=14).map(|id| (id, id))))
        .lookup("owner", owners)
        .tool("/export", export)
        .tool("/crash", crash)
        .route_layer(map_request(members));
    let router = ToolRouter::new()
        .page("/care", async |_: Page| Html(include_str!("../../../read-page.html")))
        .page("/long", async |_: Page| html! { @for number in 0..4000 { p { "Línea \"" (number) } } })
        .page("/deep", async |_: Page| Html("<p>Top</p>".to_owned() + &"<blockquote>".repeat(3000)))
        .page("/old", async |_: Page| Redirect::to("/care"))
        .nest("/t/{tenant}", tenant)
        .layer(from_fn(identify));

    let mcp = Mcp::new("http://localhost")
        .tools::<(EditInvoice, Pay, Delete, Tag, Export, Crash)>()
        .read_page(true);
    let (books, mcp) = (Books::default(), change(mcp));
    let records = books.records.clone();
    let settings = Settings::new().mcp("/t/{tenant}/mcp", mcp).on_call(move |record| {
        records.lock().unwrap().push(record);
        async {}
    });
    (router.build_with(settings).unwrap().with_state(books.clone()), books)
}

fn site() -> (Router, Books) {
    site_with(|mcp| mcp.path_argument::<u32>("/invoices/{id}", "The invoice's number."))
}

fn client(app: &Router, user: &str) -> Wire {
    Wire::new(app, "/t/acme/mcp").token(user)
}

fn person(app: &Router, user: &str) -> Client {
    let mut person = Client::new(app.clone());
    person.set_header("cookie", &format!("user={user}"));
    person
}

/// The result of a call from a client that sends `initialize`, and so cannot ask.
async fn call(client: &Wire, name: &str, arguments: Value) -> Value {
    client.legacy("tools/call", json!({ "name": name, "arguments": arguments })).await.json["result"].take()
}

fn card(result: &Value) -> &Value {
    &result["_meta"]["webmcp/card"]
}

/// Answers as the card of this result does.
async fn answer(client: &Wire, result: &Value, mut choice: Value) -> Value {
    choice["url"] = result["structuredContent"]["url"].clone();
    if choice["secret"].is_null() {
        choice["secret"] = card(result)["secret"].clone();
    }
    call(client, "confirm_call", choice).await["structuredContent"].take()
}

fn rename() -> Value {
    json!({ "id": 1, "client": "Globex" })
}
