//! One form of each sort that business software needs. Each reply is its input as JSON.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, State};
use maud::{DOCTYPE, Markup, html};
use serde::Serialize;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors, Form, Search, Tool};

/// Open a ticket.
#[webmcp_tool]
#[derive(Serialize)]
struct Ticket {
    #[webmcp(length(min = 2))]
    title: String,
    #[serde(flatten)]
    category: Category,
    urgent: bool,
    #[webmcp(when = urgent)]
    reason: Option<String>,
}

/// What it is about.
#[derive(Fields, Serialize)]
#[serde(tag = "category", rename_all = "snake_case")]
enum Category {
    Hardware {
        #[webmcp(length(min = 4))]
        serial: String,
        on_site: bool,
        #[webmcp(when = on_site)]
        contact: Option<Email>,
    },
    Software {
        #[webmcp(widget = "radios")]
        product: Product,
    },
    Other,
}

#[derive(Choice, Serialize)]
#[serde(rename_all = "snake_case")]
enum Product {
    Mail,
    Chat,
}

/// Edit a ticket.
#[webmcp_tool]
#[derive(Serialize)]
struct Edit {
    #[serde(flatten)]
    ticket: Ticket,
}

async fn stored_ticket() -> Setup<Edit> {
    let category = Category::Hardware { serial: "SN-1".into(), on_site: false, contact: None };
    let ticket = Ticket { title: "Printer".into(), category, urgent: true, reason: Some("Payroll".into()) };
    Setup::new().stored(&Edit { ticket })
}

/// Pay, in one part or several.
#[webmcp_tool]
#[derive(Serialize)]
struct Pay {
    #[webmcp(items(min = 1, max = 3), item_label = "Part")]
    parts: Vec<Method>,
}

#[derive(Fields, Serialize)]
#[serde(tag = "method", rename_all = "snake_case")]
#[webmcp(widget = "radios")]
enum Method {
    Transfer {
        iban: String,
    },
    Voucher {
        code: String,
        #[webmcp(human_only, label = "PIN")]
        pin: String,
    },
    Cash,
}

/// Decide on a request.
#[webmcp_tool]
#[derive(Serialize)]
struct Decide {
    #[serde(flatten)]
    verdict: Verdict,
}

#[derive(Fields, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[webmcp(widget = "buttons")]
enum Verdict {
    Approve,
    Reject { why: String },
}

/// Claim expenses.
#[webmcp_tool]
#[derive(Serialize)]
struct Claim {
    title: String,
    receipts: Vec<String>,
    #[serde(flatten)]
    verdict: Verdict,
}

/// Ship an order.
#[webmcp_tool(view = by_parts)]
#[derive(Serialize)]
struct Ship {
    same_address: bool,
    #[webmcp(when(same_address = false))]
    address: Option<Address>,
}

#[derive(Fields, Serialize)]
struct Address {
    street: String,
}

fn by_parts(form: Form<'_, Ship>) -> Markup {
    form.layout(|fields| {
        let address = fields.get("address");
        html! { div { (fields.get("same_address")) } div { (address.section(address.control())) } (fields.submit()) }
    })
}

/// Describe an asset.
#[webmcp_tool]
#[derive(Serialize)]
struct Asset {
    #[webmcp(label = "Details")]
    custom: Dynamic,
}

async fn tenants_fields(Path(tenant): Path<String>) -> Setup<Asset> {
    let fields = vec![
        DynamicField::new::<u32>("seats").help("How many people use it.").min(1).max(500),
        DynamicField::new::<String>("plan").choices([("s", "Starter"), ("p", "Pro")]).required(false),
        DynamicField::new::<String>("sites").choices(["Leeds", "York"]).multiple().required(false),
        DynamicField::new::<bool>("leased"),
    ];
    let record = json!({ "seats": 7, "plan": "p", "sites": ["York"], "leased": true });
    match tenant.as_str() {
        "acme" => Setup::new().fields("custom", fields),
        "stored" => Setup::new()
            .stored(&Asset { custom: serde_json::from_value(record).unwrap() })
            .fields("custom", fields),
        _ => Setup::new().fields("custom", []),
    }
}

/// Rename the note.
#[webmcp_tool]
#[derive(Serialize)]
struct Rename {
    name: String,
    #[webmcp(version)]
    version: u32,
    #[webmcp(hidden)]
    next: String,
}

/// By the note's key, so that each run of a scenario has its own.
type Versions = Arc<Mutex<HashMap<String, u32>>>;

async fn stored_note(State(versions): State<Versions>, Path(key): Path<String>) -> Setup<Rename> {
    let version = *versions.lock().unwrap().entry(key).or_insert(1);
    Setup::new().stored(&Rename { name: "Note".into(), version, next: "inbox".into() })
}

async fn rename(
    State(versions): State<Versions>,
    Path(key): Path<String>,
    input: Input<Rename>,
) -> Reply<Rename> {
    versions.lock().unwrap().insert(key, input.version + 1);
    echo(input).await
}

/// Join the team.
#[webmcp_tool]
#[derive(Serialize)]
struct Join {
    handle: String,
    #[webmcp(range(min = 18))]
    age: u8,
}

async fn is_free(Path(taken): Path<String>, join: Candidate<Join>) -> Errors {
    tokio::task::yield_now().await;
    let clash = join.get::<String>("handle").filter(|handle| *handle == taken);
    clash.map(|_| FieldError::new("taken", "is taken").at("handle")).into_iter().collect()
}

/// List the tickets, three at a time.
#[webmcp_tool(read_only)]
#[derive(Serialize)]
struct List {
    #[webmcp(agent_only, range(min = 1))]
    page: Option<u8>,
}

/// Close the ticked tickets.
#[webmcp_tool]
#[derive(Serialize)]
struct Close {
    #[webmcp(choices, items(min = 1))]
    tickets: Vec<u32>,
}

async fn list(page: Page<(List, Close)>, input: Input<List>) -> Reply<List> {
    let last = u32::from(input.page.unwrap_or(1)) * 3;
    let content = html! { (page.form::<List>()) (page.form::<Close>().offer("tickets", last - 2..=last)) };
    Reply::new(json!(*input).to_string()).page(shell(&page.subset(), "Tickets", content))
}

async fn all_tickets() -> Setup<Close> {
    Setup::new().choices("tickets", (1..100).map(|id| (id, format!("Ticket {id}"))))
}

/// Lend equipment to someone.
#[webmcp_tool(live)]
#[derive(Serialize)]
struct Lend {
    #[webmcp(lookup)]
    person: u32,
    #[webmcp(choices)]
    vendor: String,
    #[webmcp(choices_by = "vendor")]
    product: u32,
}

async fn equipment() -> Setup<Lend> {
    Setup::new()
        .choices("vendor", [("acme", "Acme"), ("globex", "Globex")])
        .choices_by("product", [("acme", 1, "Anvil"), ("globex", 2, "Laser")])
}

async fn find_people(search: Search) -> Vec<(u32, &'static str)> {
    let is_wanted = |(id, name): &(u32, &str)| match search.value() {
        Some(value) => id.to_string() == value,
        None => name.to_lowercase().contains(&search.text().to_lowercase()),
    };
    (1..).zip(["Ada Lovelace", "Sam Lee", "Sam Lee"]).filter(is_wanted).collect()
}

fn shell(page: &Page, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta name="viewport" content="width=device-width";
                title { (title) } (page.stylesheet()) (page.script())
            }
            body.webmcp-shell { main { h1 { (title) } (content) } }
        }
    }
}

async fn form<T: Tool>(page: Page<T>) -> Markup {
    shell(&page.subset(), T::NAME, html! { (page.form::<T>()) })
}

async fn echo<T: Tool + Serialize>(input: Input<T>) -> Reply<T> {
    Reply::new(json!(*input).to_string())
}

pub(crate) fn app() -> Router {
    ToolRouter::new()
        .page("/ticket", form::<Ticket>)
        .tool("/ticket/send", echo::<Ticket>)
        .page("/edit", form::<Edit>)
        .tool("/edit/send", echo::<Edit>)
        .loader(stored_ticket)
        .page("/pay", form::<Pay>)
        .tool("/pay/send", echo::<Pay>)
        .page("/decide", form::<Decide>)
        .tool("/decide/send", echo::<Decide>)
        .page("/claim", form::<Claim>)
        .tool("/claim/send", echo::<Claim>)
        .page("/ship", form::<Ship>)
        .tool("/ship/send", echo::<Ship>)
        .page("/asset/{tenant}", form::<Asset>)
        .tool("/asset/{tenant}/send", echo::<Asset>)
        .loader(tenants_fields)
        .page("/note/{key}", form::<Rename>)
        .tool("/note/{key}/send", rename)
        .loader(stored_note)
        .page("/join/{taken}", form::<Join>)
        .tool("/join/{taken}/send", echo::<Join>)
        .check(is_free)
        .tool_page("/list", list)
        .tool("/close", echo::<Close>)
        .loader(all_tickets)
        .page("/lend", form::<Lend>)
        .tool("/lend/send", echo::<Lend>)
        .loader(equipment)
        .lookup("person", find_people)
        .build_with(Settings::new().shell(shell).inspector(true))
        .unwrap()
        .with_state(Versions::default())
}
