//! An address in front of a server, as a host name or a load balancer is.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU16, AtomicUsize};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

pub(crate) struct Proxy {
    pub(crate) port: u16,
    target: AtomicU16,
    connections: AtomicUsize,
    silence: Notify,
}

impl Proxy {
    pub(crate) async fn start(target: u16) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let proxy = Self { port, target: target.into(), connections: 0.into(), silence: Notify::new() };
        let proxy = Arc::new(proxy);
        tokio::spawn(proxy.clone().serve(listener));
        proxy
    }

    /// Leads new connections to another port. The open ones stay where they are.
    pub(crate) fn lead_to(&self, target: u16) {
        self.target.store(target, SeqCst);
    }

    /// Stops forwarding on the open connections, without closing them.
    pub(crate) fn silence_open_connections(&self) {
        self.silence.notify_waiters();
    }

    /// How many connections have been made.
    pub(crate) fn connections(&self) -> usize {
        self.connections.load(SeqCst)
    }

    async fn serve(self: Arc<Self>, listener: TcpListener) {
        while let Ok((client, _)) = listener.accept().await {
            self.connections.fetch_add(1, SeqCst);
            tokio::spawn(self.clone().forward(client));
        }
    }

    async fn forward(self: Arc<Self>, mut client: TcpStream) -> std::io::Result<()> {
        let mut server = TcpStream::connect(("127.0.0.1", self.target.load(SeqCst))).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        tokio::select! {
            biased;
            () = self.silence.notified() => std::future::pending().await,
            copied = copy_bidirectional(&mut client, &mut server) => copied.map(drop),
        }
    }
}
