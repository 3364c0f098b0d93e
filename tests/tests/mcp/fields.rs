//! Conditional fields, run-time fields, lookups, dependent choices, rows and buttons.

use axum::Router;
use axum::extract::State;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::{Mcp, Search, Status};

use crate::shop::{Log, assistant, browser, link, outcome};
use crate::wire::Wire;

/// File a ticket.
#[webmcp_tool]
struct FileTicket {
    #[serde(flatten)]
    category: Category,
    urgent: bool,
    #[webmcp(when = urgent)]
    reason: Option<String>,
    #[webmcp(lookup)]
    assignee: Option<u32>,
    #[webmcp(choices)]
    vendor: String,
    #[webmcp(choices_by = "vendor")]
    product: u32,
    custom: Dynamic,
    parts: Vec<Part>,
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Debug, Fields)]
#[serde(tag = "category", rename_all = "snake_case")]
enum Category {
    Hardware {
        serial: String,
    },
    Access {
        #[webmcp(human_only)]
        pin: String,
    },
    Other,
}

#[derive(Fields)]
struct Part {
    name: String,
}

#[derive(Debug, Choice)]
enum Action {
    Draft,
    Send,
}

const PEOPLE: [(u32, &str); 3] = [(1, "Ada Lovelace"), (2, "Sam Lee"), (3, "Sam Roe")];

async fn people(search: Search) -> Vec<(u32, &'static str)> {
    let fits = |(id, name): &(u32, &str)| match search.value() {
        Some(value) => id.to_string() == value,
        None => name.contains(search.text()),
    };
    PEOPLE.into_iter().filter(fits).collect()
}

async fn load() -> Setup<FileTicket> {
    Setup::new()
        .choices("vendor", [("acme", "Acme"), ("globex", "Globex")])
        .choices_by("product", [("acme", 1, "Anvil"), ("globex", 3, "Laser")])
        .fields("custom", [DynamicField::new::<u32>("seats").max(500)])
}

async fn file(State(log): State<Log>, input: Input<FileTicket>) -> Reply<FileTicket> {
    let FileTicket { category, urgent, reason, assignee, vendor, product, custom, parts, action } =
        input.into_inner();
    let category = match category {
        Category::Hardware { serial: detail } | Category::Access { pin: detail } => detail,
        Category::Other => "other".into(),
    };
    let (seats, parts) =
        (custom.get::<u32>("seats"), parts.into_iter().map(|part| part.name).collect::<Vec<_>>());
    log.add(format!(
        "{category} {urgent} {reason:?} {assignee:?} {vendor} {product} {seats:?} {parts:?} {action:?}"
    ));
    Reply::new("Filed.")
}

fn site(route: &str) -> (Router, Log) {
    let router = ToolRouter::new().tool(route, file).loader(load).lookup("assignee", people);
    let settings = Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<FileTicket>());
    let log = Log::default();
    (router.build_with(settings).unwrap().with_state(log.clone()), log)
}

fn ticket(changes: Value) -> Value {
    let mut ticket = json!({
        "category": "hardware", "serial": "SN-1", "urgent": true, "reason": "Smoke", "assignee": "Ada",
        "vendor": "globex", "product": "3", "custom": { "seats": 4 }, "parts": [{ "name": "Fan" }], "action": "send",
    });
    ticket.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    ticket
}

const FILED: &str = r#"SN-1 true Some("Smoke") Some(1) globex 3 Some(4) ["Fan"] Send"#;

#[tokio::test]
async fn the_question_has_labels_and_only_what_applies() {
    let (app, log) = site("/tickets");
    let wire = Wire::new(&app, "/mcp");
    let message = async |changes| {
        let asked = wire.call(&json!({ "name": "file_ticket", "arguments": ticket(changes) })).await;
        let message = asked.json["result"]["inputRequests"]["confirm"]["params"]["message"].as_str();
        message.unwrap_or_else(|| panic!("{}", asked.text)).lines().skip(2).collect::<Vec<_>>().join("; ")
    };
    let rest = "Assignee: Ada Lovelace; Vendor: Globex; Product: Laser; Custom, Seats: 4; Parts 1, Name: Fan; Action: Send";
    assert_eq!(
        message(json!({})).await,
        format!("Category: Hardware; Serial: SN-1; Urgent: Yes; Reason: Smoke; {rest}")
    );
    let other =
        json!({ "category": "other", "serial": null, "urgent": false, "reason": null, "assignee": 1 });
    assert_eq!(message(other).await, format!("Category: Other; Urgent: No; {rest}"));

    wire.call(&wire.yes("file_ticket", ticket(json!({}))).await).await;
    assert_eq!(log.lines(), [FILED]);
}

#[tokio::test]
async fn a_yes_holds_for_rows_in_another_spacing_but_not_in_another_order() {
    let (app, log) = site("/tickets");
    let wire = Wire::new(&app, "/mcp");
    let mut yes =
        wire.yes("file_ticket", ticket(json!({ "parts": [{ "name": "A" }, { "name": "B" }] }))).await;
    yes["arguments"]["parts"] = "HERE".into();
    let with = async |parts| wire.call_raw(&yes.to_string().replace(r#""HERE""#, parts)).await;

    assert_eq!(with(r#"[{"name":"B"},{"name":"A"}]"#).await.json["error"]["code"], -32602);
    assert_eq!(with(r#"[ { "name": "A" }, { "name": "B" } ]"#).await.members()["status"], "ok");
    assert_eq!(log.lines(), [FILED.replace(r#""Fan""#, r#""A", "B""#)]);
}

#[tokio::test]
async fn each_kind_of_field_reports_its_errors() {
    let mcp = assistant(&site("/tickets").0, "/mcp", None);
    let changes =
        json!({ "category": "other", "assignee": "Sam", "product": "1", "custom": { "seats": 501 } });
    let refused = mcp.call("file_ticket", ticket(changes)).await;
    let codes = ["serial", "assignee", "product", "custom.seats"].map(|field| refused.error(field).code());
    assert_eq!(codes, ["inapplicable", "ambiguous", "choice", "range"]);
    assert!(refused.text().contains("Sam Roe"), "{refused}");
}

#[tokio::test]
async fn the_form_that_is_handed_over_holds_every_kind_of_value() {
    let (app, log) = site("/tickets");
    let (mcp, mut client) = (assistant(&app, "/mcp", None), browser(&app, None));
    let link = link(&mcp, "file_ticket", ticket(json!({}))).await;
    client.open(&link).await;
    assert!(client.html().contains(r#"value="Ada Lovelace""#));
    assert!(client.text(".webmcp-notice").ends_with("Send"));
    assert_eq!(client.text("button[data-webmcp-filled]"), "Send");

    // Without script, the form goes to the server for a name that fits two people.
    let unclear = json!({ "assignee": "Sam", "action": "send" });
    assert_eq!(client.form("file_ticket").fill(unclear).submit().await.error("assignee").code(), "ambiguous");
    client.form("file_ticket").fill(json!({ "assignee": "Ada Lovelace", "action": "send" })).submit().await;
    assert_eq!(log.lines(), [FILED]);
    assert_eq!(outcome(&mcp, &link).await.status(), Status::Ok);
}

#[tokio::test]
async fn only_a_human_only_field_that_applies_needs_the_form() {
    let (app, log) = site("/tickets");
    let (mcp, mut client) = (assistant(&app, "/mcp", None), browser(&app, None));
    let handed =
        mcp.call_and_accept("file_ticket", ticket(json!({ "category": "access", "serial": null }))).await;
    client.open(handed.json()["url"].as_str().unwrap()).await;
    client.form("file_ticket").fill(json!({ "pin": "1234" })).submit().await;
    assert_eq!(log.lines(), [FILED.replace("SN-1", "1234")]);
}

#[tokio::test]
async fn the_schema_admits_run_time_fields_even_where_no_loader_can_name_them() {
    let known = assistant(&site("/tickets").0, "/mcp", None).schema("file_ticket").await;
    assert_eq!(known["properties"]["custom"]["properties"]["seats"]["maximum"], 500);
    jsonschema::validate(&known, &ticket(json!({}))).unwrap();

    let (app, log) = site("/queues/{queue}/tickets");
    let (mcp, arguments) = (assistant(&app, "/mcp", None), ticket(json!({ "queue": "7" })));
    jsonschema::validate(&mcp.schema("file_ticket").await, &arguments).unwrap();
    mcp.call_and_accept("file_ticket", arguments).await;
    assert_eq!(log.lines(), [FILED]);
}
