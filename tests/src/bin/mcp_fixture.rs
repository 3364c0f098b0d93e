//! Two MCP endpoints: a tenant's, whose visitors sign in, and one with the tools that the conformance suite calls.
//!
//! `ORIGIN` is the address of a proxy in front, `REDIS_URL` a store to share, and `EXPIRES_MS` how long a
//! person has to answer. With `CLIENT_APPROVAL` nobody is asked. `/runs` lists the writes that this process has made.

use std::env;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use webmcp_axum::prelude::*;
use webmcp_axum::{Mcp, RedisStore, Visit};

type Runs = Arc<Mutex<Vec<String>>>;

#[derive(Clone)]
struct User(String);

/// Pay an invoice from the account.
#[webmcp_tool(consequential, submit = "Pay")]
struct Pay {
    /// The invoice's number.
    invoice: u32,
}

/// Pay an invoice by card.
#[webmcp_tool(consequential, submit = "Pay by card")]
struct PayByCard {
    /// The invoice's number.
    invoice: u32,
    #[webmcp(human_only)]
    card: String,
}

/// Read the books. <img src=x onerror="window.pwned=1">
#[webmcp_tool(read_only)]
struct Audit;

/// Return some text.
#[webmcp_tool(read_only)]
struct TestSimpleText;

/// Fail.
#[webmcp_tool(read_only)]
struct TestErrorHandling;

/// Write, once a person agrees.
#[webmcp_tool]
struct TestInputRequiredResultElicitation;

/// Write, once a person agrees.
#[webmcp_tool]
struct TestInputRequiredResultRequestState;

/// Write, once a person agrees.
#[webmcp_tool]
struct TestInputRequiredResultTamperedState;

/// Write, once a person agrees.
#[webmcp_tool]
struct TestStreamingElicitation;

/// Return some text.
#[webmcp_tool(read_only)]
struct TestLoggingTool;

type ForConformance = (
    TestSimpleText,
    TestErrorHandling,
    TestInputRequiredResultElicitation,
    TestInputRequiredResultRequestState,
    TestInputRequiredResultTamperedState,
    TestStreamingElicitation,
    TestLoggingTool,
);

async fn done<T: webmcp_axum::Tool>(_: Input<T>) -> Reply<T> {
    Reply::new("Done.")
}

async fn pay(State(runs): State<Runs>, Extension(user): Extension<User>, input: Input<Pay>) -> Reply<Pay> {
    runs.lock().unwrap().push(format!("{} paid {}", user.0, input.invoice));
    Reply::new("Paid.")
}

async fn pay_by_card(State(runs): State<Runs>, input: Input<PayByCard>) -> Reply<PayByCard> {
    runs.lock().unwrap().push(format!("{} paid {}", input.card, input.invoice));
    Reply::new("Paid.")
}

/// A client's token and a browser's cookie are both the user's name.
fn user(headers: &HeaderMap) -> Option<User> {
    let after = |name, prefix| headers.get(name)?.to_str().ok()?.strip_prefix(prefix);
    let name = after(header::AUTHORIZATION, "Bearer ").or(after(header::COOKIE, "user="))?;
    ["ada", "bob"].contains(&name).then(|| User(name.into()))
}

async fn signed_in(mut request: Request, next: Next) -> Response {
    let Some(user) = user(request.headers()) else {
        return (StatusCode::UNAUTHORIZED, "Sign in first.").into_response();
    };
    Visit::of(&mut request).visitor(&user.0);
    request.extensions_mut().insert(user);
    next.run(request).await
}

async fn only_ada(Extension(user): Extension<User>, request: Request, next: Next) -> Response {
    if user.0 == "ada" { next.run(request).await } else { StatusCode::FORBIDDEN.into_response() }
}

async fn tenant(origin: &str) -> Result<Router<Runs>, axum::BoxError> {
    let mut mcp = Mcp::new(origin).tools::<(Pay, PayByCard, Audit)>();
    mcp = mcp.client_approval(env::var("CLIENT_APPROVAL").is_ok());
    if let Ok(milliseconds) = env::var("EXPIRES_MS") {
        mcp = mcp.expires_after(Duration::from_millis(milliseconds.parse()?));
    }
    let mut settings = Settings::new().inspector(true).mcp("/mcp", mcp);
    if let Ok(url) = env::var("REDIS_URL") {
        settings = settings.store(RedisStore::connect(&url).await?);
    }
    let site = ToolRouter::new()
        .tool("/audit", done::<Audit>)
        .layer(from_fn(only_ada))
        .tool("/pay", pay)
        .tool("/pay-by-card", pay_by_card)
        .layer(from_fn(signed_in));
    Ok(site.build_with(settings)?)
}

fn conformance(origin: &str) -> Result<Router<Runs>, axum::BoxError> {
    let site = ToolRouter::new()
        .tool("/text", done::<TestSimpleText>)
        .tool("/error", async |_: Input<TestErrorHandling>| Outcome::failed("It failed."))
        .tool("/elicitation", done::<TestInputRequiredResultElicitation>)
        .tool("/state", done::<TestInputRequiredResultRequestState>)
        .tool("/tampered", done::<TestInputRequiredResultTamperedState>)
        .tool("/streaming", done::<TestStreamingElicitation>)
        .tool("/logging", done::<TestLoggingTool>);
    Ok(site.build_with(Settings::new().mcp("/mcp", Mcp::new(origin).tools::<ForConformance>()))?)
}

#[tokio::main]
async fn main() -> Result<(), axum::BoxError> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let address = format!("http://{}", listener.local_addr()?);
    let origin = env::var("ORIGIN").unwrap_or(address.clone());
    let app = conformance(&origin)?
        .nest("/t/{tenant}", tenant(&origin).await?)
        .route("/runs", get(async |State(runs): State<Runs>| Json(runs.lock().unwrap().clone())))
        .with_state(Runs::default());
    println!("{address}");
    Ok(axum::serve(listener, app).await?)
}
