use std::env;

use webmcp_axum::{FileStore, Writes};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    tracing_subscriber::fmt::init();
    let database = env::var("DATABASE").unwrap_or("bistro.sqlite".into());
    let db = bistro::Db::open(&database)?;
    let submissions = FileStore::open(format!("{database}.redb"))?;
    let port = env::var("PORT").unwrap_or("3000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    let address = format!("http://{}", listener.local_addr()?);

    let writes = Writes::new();
    let origin = env::var("ORIGIN").unwrap_or(address.clone());
    let settings = bistro::settings(&origin).store(submissions).writes(&writes);
    let app = bistro::router().build_with(settings)?.with_state(db);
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
