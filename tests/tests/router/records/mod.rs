//! Edits of a stored record, on a site that sets no option and checks ownership in its handlers' bodies.

mod arguments;
mod conflicts;
mod privacy;
mod saving_again;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use maud::{Markup, html};
use serde_json::Value;
use webmcp_axum::prelude::*;
use webmcp_axum::testing::Client;
use webmcp_axum::{Layout, Mcp};

use crate::fixture::document;
use crate::http::{self, Received};

/// Edit the invoice.
#[webmcp_tool]
#[derive(Clone, Debug, PartialEq)]
struct Invoice {
    #[webmcp(length(max = 20))]
    title: String,
    phone: Option<String>,
    paid: bool,
    #[webmcp(choices)]
    office: Option<String>,
    #[webmcp(human_only)]
    pin: Option<String>,
    /// The page leaves this out.
    rating: Option<String>,
    lines: Vec<Line>,
    custom: Dynamic,
}

#[derive(Clone, Debug, Default, Fields, PartialEq)]
struct Line {
    item: Option<String>,
    quantity: Option<u32>,
    tax: Option<u8>,
    /// The page leaves this out.
    cost: Option<String>,
}

fn line(item: &str, tax: Option<u8>) -> Line {
    Line { item: Some(item.into()), quantity: Some(1), tax, cost: Some(format!("cost of {item}")) }
}

fn new_line(item: &str) -> Line {
    Line { item: Some(item.into()), ..Line::default() }
}

fn invoice() -> Invoice {
    let custom = serde_json::json!({ "seats": 4, "retired": { "kept": [1.5, true] } });
    Invoice {
        title: "Oslo".into(),
        phone: Some("555-0100".into()),
        paid: true,
        office: Some("closed-office".into()),
        pin: Some("pin-4711".into()),
        rating: Some("pays late".into()),
        lines: vec![line("Anvil", Some(19)), line("Bucket", None), line("Chain", Some(7))],
        custom: serde_json::from_value(custom).unwrap(),
    }
}

/// The first invoice with a change.
fn invoice_with(change: impl FnOnce(&mut Invoice)) -> Invoice {
    let mut invoice = invoice();
    change(&mut invoice);
    invoice
}

type Stored = Arc<Mutex<Invoice>>;

struct Site {
    app: Router,
    stored: Stored,
}

const OWNER: &str = "Bearer owner";

fn is_owner(headers: &HeaderMap) -> bool {
    headers.get("authorization").is_some_and(|token| token == OWNER)
}

fn layout(fields: &Layout<'_>) -> Markup {
    let _left_out = fields.get("rating");
    let lines = fields
        .get("lines")
        .layout(|line| html! { (line.get("item")) (line.get("quantity")) (line.get("tax")) });
    html! { (lines) (fields.rest()) (fields.submit()) }
}

impl Site {
    fn new() -> Self {
        Self::storing(|invoice| invoice)
    }

    /// With a handler that stores what this makes of its input.
    fn storing(store: fn(Invoice) -> Invoice) -> Self {
        let page = async |page: Page<Invoice>, headers: HeaderMap| {
            is_owner(&headers)
                .then(|| document(&page, page.form::<Invoice>().layout(layout)))
                .ok_or(StatusCode::FORBIDDEN)
        };
        let load = async |State(stored): State<Stored>| {
            let setup = Setup::new().stored(&*stored.lock().unwrap()).choices("office", ["north", "south"]);
            setup.fields("custom", [DynamicField::new::<u32>("seats")])
        };
        let save = move |State(stored): State<Stored>, headers: HeaderMap, input: Input<Invoice>| async move {
            if !is_owner(&headers) {
                return StatusCode::FORBIDDEN.into_response();
            }
            *stored.lock().unwrap() = store(input.into_inner());
            Reply::<Invoice>::new("Saved.").into_response()
        };
        let stored = Stored::new(invoice().into());
        let routes = ToolRouter::new().page("/", page).tool("/save", save).loader(load);
        let settings = Settings::new().mcp("/mcp", Mcp::new("http://localhost").tools::<Invoice>());
        Self { app: routes.build_with(settings).unwrap().with_state(stored.clone()), stored }
    }

    fn stored(&self) -> Invoice {
        self.stored.lock().unwrap().clone()
    }

    /// A colleague's save.
    fn change(&self, change: impl FnOnce(&mut Invoice)) {
        change(&mut self.stored.lock().unwrap());
    }

    /// The owner's tab, with the form.
    async fn tab(&self) -> Client {
        let mut client = Client::new(self.app.clone());
        client.set_header("authorization", OWNER);
        assert_eq!(client.open("/").await, 200);
        client
    }

    async fn json(&self, arguments: Value) -> Value {
        http::json(&self.app, "/save", arguments).header("authorization", OWNER).send().await.result()
    }

    async fn page(&self) -> Received {
        http::get(&self.app, "/").header("authorization", OWNER).send().await
    }
}

/// What a browser would send of a page's form, after these changes. Its controls are inputs and selects.
fn body(page: &Received, changes: &[(&str, &str)]) -> String {
    let html = scraper::Html::parse_document(&page.text);
    let controls =
        scraper::Selector::parse("input:not([type=checkbox]:not([checked])), option[selected]").unwrap();
    let mut body = url::form_urlencoded::Serializer::new(String::new());
    for control in html.select(&controls) {
        let owner =
            control.parent().and_then(scraper::ElementRef::wrap).and_then(|select| select.attr("name"));
        let name = control.attr("name").or(owner).unwrap();
        if !name.contains("[_]") && name != "_id" && changes.iter().all(|(changed, _)| *changed != name) {
            body.append_pair(name, control.attr("value").unwrap_or_default());
        }
    }
    body.extend_pairs(changes).finish()
}
