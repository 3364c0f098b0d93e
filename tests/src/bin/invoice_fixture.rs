//! An invoice with a table of lines, receipts, a time in Paris and a draft button. `/log` has what the server got.

use std::io;
use std::sync::Mutex;

use axum::extract::{Query, Request};
use axum::middleware::map_request;
use axum::routing::get;
use maud::{DOCTYPE, Markup, html};
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::{Call, FieldError, Visit};

/// Save an invoice.
#[webmcp_tool(live)]
struct Invoice {
    #[webmcp(check = is_client)]
    client: String,
    #[webmcp(item_label = "Line", reorder, items(min = 1))]
    lines: Vec<Line>,
    #[webmcp(required_for = "send")]
    due: Option<jiff::Timestamp>,
    receipts: Vec<TempFile>,
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Fields)]
#[webmcp(check = has_proof)]
struct Line {
    item: String,
    taxed: bool,
    photo: Option<Upload>,
}

#[derive(Choice, Clone, Copy)]
enum Action {
    Draft,
    Send,
}

fn is_client(client: &str) -> Result<(), &'static str> {
    if client == "Nobody" { Err("is not a client") } else { Ok(()) }
}

/// A dry run has no files, so this fails there even if one is chosen.
fn has_proof(line: &Line) -> Result<(), &'static str> {
    if line.item == "Damage" && line.photo.is_none() { Err("needs a photo") } else { Ok(()) }
}

static LOG: Mutex<Vec<Value>> = Mutex::new(Vec::new());

async fn home(page: Page<Invoice>, Query(query): Query<Vec<(String, String)>>) -> Markup {
    let form = page.form::<Invoice>();
    let form = match query.first() {
        Some(_) => form
            .attr("hx-post", "/invoice")
            .attr("hx-swap", "outerHTML")
            .attr("hx-encoding", "multipart/form-data"),
        None => form,
    };
    let form = form.layout(|fields| {
        let lines = fields.get("lines").table(html! { th { "Item" } th { "Taxed" } th { "Photo" } td {} }, |row| {
            html! { td { (row.get("item")) } td { (row.get("taxed")) } td { (row.get("photo")) } td { (row.row_buttons()) } }
        });
        html! { (fields.get("client")) (lines) (fields.rest()) (fields.submit()) }
    });
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Invoice" } (page.stylesheet()) (page.script())
            }
            body { main { h1 { "Invoice" } (form) } }
        }
    }
}

async fn save(input: Input<Invoice>) -> Reply<Invoice> {
    if input.client == "Overdrawn" {
        return Reply::invalid(FieldError::new("custom", "owes too much").at("client"));
    }
    let line = |line: &Line| json!([line.item, line.taxed, line.photo.as_ref().map(Upload::file_name)]);
    let text = |file: &TempFile| io::read_to_string(file.open().unwrap()).unwrap();
    LOG.lock().unwrap().push(json!({
        "lines": Vec::from_iter(input.lines.iter().map(line)),
        "due": input.due,
        "receipts": Vec::from_iter(input.receipts.iter().map(text)),
        "is_agent": input.is_agent(),
    }));
    Reply::new("Saved.").redirect("/")
}

async fn visit(mut request: Request) -> Request {
    Visit::of(&mut request).time_zone("Europe/Paris");
    let length =
        request.headers().get("content-length").and_then(|length| length.to_str().ok()?.parse::<u32>().ok());
    if length > Some(100_000) && Call::of(request.extensions()).is_some() {
        LOG.lock().unwrap().push("upload".into());
    }
    request
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let routes = ToolRouter::new().page("/", home).tool("/invoice", save).layer(map_request(visit));
    let log = get(async || json!(std::mem::take(&mut *LOG.lock().unwrap())).to_string());
    let app = routes.build()?.route("/log", log);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
