//! One of several processes that share a Redis store. Each run of its write adds a line to the file `RUNS`.

use std::env;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use webmcp_axum::RedisStore;
use webmcp_axum::prelude::*;

/// Pay an invoice.
#[webmcp_tool(consequential, output = u32)]
struct Pay {
    /// The invoice's number.
    invoice: u32,
    /// A file that must exist before the payment ends.
    until: Option<String>,
}

async fn pay(input: Input<Pay>) -> Result<Reply<Pay>, Outcome> {
    let note_run = || {
        let path = env::var("RUNS").map_err(std::io::Error::other)?;
        let mut runs = std::fs::File::options().create(true).append(true).open(path)?;
        runs.write_all(format!("{}\n", input.invoice).as_bytes())
    };
    note_run().map_err(|error| Outcome::failed(error.to_string()))?;
    while input.until.as_ref().is_some_and(|file| !Path::new(file).exists()) {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(Reply::new("Paid.").data(&std::process::id()))
}

#[tokio::main]
async fn main() -> Result<(), axum::BoxError> {
    let store = RedisStore::connect(&env::var("REDIS_URL")?).await?;
    let app = ToolRouter::new().tool("/pay", pay).build_with(Settings::new().store(store))?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
