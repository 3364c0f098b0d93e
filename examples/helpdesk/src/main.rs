use std::env;

use helpdesk::Store;
use webmcp_axum::{FileStore, Grants, Writes};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    tracing_subscriber::fmt::init();
    let setting = |name, default: &str| env::var(name).unwrap_or(default.into());

    let database = setting("DATABASE", "helpdesk.sqlite");
    let store = Store::open(&database)?;
    let submissions = FileStore::open(format!("{database}.redb"))?;
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{}", setting("PORT", "3000"))).await?;
    let address = format!("http://{}", listener.local_addr()?);
    let origin = setting("ORIGIN", &address);
    let (grants, writes) = (Grants::new(), Writes::new());
    let settings = helpdesk::settings(store.clone(), &grants, &origin).store(submissions).writes(&writes);
    let app = helpdesk::router(store, &grants, &origin).build_with(settings)?;

    println!("{address}");
    axum::serve(listener, app).with_graceful_shutdown(stop_signal()).await?;
    // A write goes on after its client has gone, so no connection waits for it.
    writes.finished().await;
    Ok(())
}

/// Ctrl-C, or the SIGTERM with which a service manager stops the program.
async fn stop_signal() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate()).expect("SIGTERM can be handled");
        tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await.expect("Ctrl-C can be handled");
}
