use std::env;
use std::net::SocketAddr;

use shop::Store;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    tracing_subscriber::fmt::init();
    let setting = |name, default: &str| env::var(name).unwrap_or(default.into());

    let store = Store::open(&setting("DATABASE", "shop.sqlite"))?;
    let calls_per_minute = setting("AGENT_CALLS_PER_MINUTE", "120").parse()?;
    let app = shop::router(store, calls_per_minute).build_with(shop::settings())?;

    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{}", setting("PORT", "3000"))).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app.into_make_service_with_connect_info::<SocketAddr>()).await?)
}
