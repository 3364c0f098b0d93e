//! A site that guests may use, with a tool of each risk.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use maud::html;
use serde_json::{Value, json};
use webmcp_axum::prelude::*;
use webmcp_axum::testing::{Answer, Client, McpClient};
use webmcp_axum::{Call, Candidate, Errors, Grant, Mcp, Visit};

/// Find things.
#[webmcp_tool(read_only, output = Vec<String>)]
pub(crate) struct Search {
    /// What to look for.
    query: String,
    /// How many to list.
    count: Option<u32>,
}

/// Order something.
#[webmcp_tool(consequential, title = "Place an order", output = usize)]
pub(crate) struct Order {
    /// How many.
    #[webmcp(range(min = 1, max = 9))]
    pub(crate) count: u8,
    /// Which size.
    #[webmcp(choices)]
    size: Option<String>,
    /// For the courier.
    #[webmcp(widget = "textarea")]
    note: Option<String>,
}

/// Pay the bill.
#[webmcp_tool(consequential)]
pub(crate) struct Pay {
    /// In euros.
    amount: u32,
    /// The card's number.
    #[webmcp(human_only, length(min = 16, max = 16))]
    card: String,
}

/// Like the shop.
#[webmcp_tool(autosubmit)]
pub(crate) struct Like;

/// Close the account.
#[webmcp_tool(consequential, phrase = "close it")]
pub(crate) struct Close;

/// Give everything away.
#[webmcp_tool(autosubmit)]
pub(crate) struct GiveAway;

/// What the handlers have done.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub(crate) fn add(&self, line: impl Into<String>) -> usize {
        let mut lines = self.0.lock().unwrap();
        lines.push(line.into());
        lines.len()
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

#[derive(Clone)]
pub(crate) struct User(pub(crate) String);

/// MCP clients have a token and browsers a cookie. Each holds the user's name.
pub(crate) async fn identify(mut request: Request, next: Next) -> Response {
    let is_mcp = Call::of(request.extensions()).is_some_and(|call| call.is_mcp());
    let (header, prefix) = if is_mcp { ("authorization", "Bearer ") } else { ("cookie", "user=") };
    let name = request.headers().get(header).and_then(|value| value.to_str().ok()?.strip_prefix(prefix));
    if let Some(name) = Grant::of(&request).map(Grant::visitor).or(name).map(str::to_owned) {
        if name == "revoked" {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        Visit::of(&mut request).visitor(&name);
        request.extensions_mut().insert(User(name));
    }
    next.run(request).await
}

async fn search(input: Input<Search>) -> Reply<Search> {
    let found: Vec<_> =
        (0..input.count.unwrap_or(1)).map(|number| format!("{} {number}", input.query)).collect();
    Reply::new("Found.").data(&found).page(html! { (found.len()) })
}

async fn sizes() -> Setup<Order> {
    Setup::new().choices("size", [Choice::new("s", "Small"), Choice::new("l", "Large")])
}

/// There is only one lot of nine.
async fn in_stock(State(log): State<Log>, order: Candidate<Order>) -> Errors {
    if order.get::<u8>("count") == Some(9) && log.lines().contains(&"order 9".into()) {
        return FieldError::new("sold_out", "is more than is left").at("count").into();
    }
    Errors::new()
}

async fn order(State(log): State<Log>, input: Input<Order>) -> Result<Reply<Order>, Outcome> {
    match input.note.as_deref() {
        Some("refuse") => return Err(Outcome::failed("The courier is away.")),
        Some("panic") => panic!("the handler broke"),
        Some("slow") => tokio::time::sleep(Duration::from_millis(100)).await,
        _ => {}
    }
    let number = log.add(format!("order {}", input.count));
    Ok(Reply::new(format!("Ordered {}.", input.count)).data(&number).redirect("/thanks"))
}

async fn pay(State(log): State<Log>, input: Input<Pay>) -> Reply<Pay> {
    log.add(format!("pay {} with {}", input.amount, input.card));
    Reply::new(format!("Paid {}.", input.amount))
}

async fn note<T: webmcp_axum::Tool>(State(log): State<Log>, _: Input<T>) -> Reply<T> {
    log.add(T::NAME);
    Reply::new("Done.")
}

pub(crate) fn router() -> ToolRouter<Log> {
    ToolRouter::new()
        .page("/", async |page: Page<Order>| html! { (page.script()) (page.form::<Order>()) })
        .page("/thanks", async |page: Page| html! { (page.script()) h1 { "Thank you" } })
        .tool("/search", search)
        .tool("/order", order)
        .loader(sizes)
        .check(in_stock)
        .tool("/pay", pay)
        .tool("/like", note::<Like>)
        .tool("/close", note::<Close>)
        .tool("/give-away", note::<GiveAway>)
        .layer(from_fn(identify))
}

pub(crate) fn mcp() -> Mcp {
    Mcp::new("http://localhost").tools::<(Search, Order, Pay, Like, Close)>()
}

pub(crate) struct Shop {
    pub(crate) app: Router,
    pub(crate) log: Log,
}

impl Shop {
    pub(crate) fn new() -> Self {
        Self::with(Settings::new(), mcp())
    }

    pub(crate) fn with(settings: Settings, mcp: Mcp) -> Self {
        let log = Log::default();
        Self { app: router().build_with(settings.mcp("/mcp", mcp)).unwrap().with_state(log.clone()), log }
    }
}

pub(crate) fn assistant(app: &Router, path: &str, user: Option<&str>) -> McpClient {
    let mut mcp = Client::new(app.clone()).mcp(path);
    if let Some(user) = user {
        mcp.set_header("authorization", &format!("Bearer {user}"));
    }
    mcp
}

pub(crate) fn browser(app: &Router, user: Option<&str>) -> Client {
    let mut client = Client::new(app.clone());
    if let Some(user) = user {
        client.set_header("cookie", &format!("user={user}"));
    }
    client
}

pub(crate) async fn link(mcp: &McpClient, tool: &str, arguments: Value) -> String {
    let answer = mcp.call(tool, arguments).await;
    assert_eq!(answer.status(), webmcp_axum::Status::AwaitingUser, "{answer}");
    answer.json()["url"].as_str().unwrap().into()
}

pub(crate) async fn outcome(mcp: &McpClient, link: &str) -> Answer {
    mcp.call("get_call_outcome", json!({ "url": link })).await
}
