//! Writes that go on after their client has gone.

use std::collections::HashMap;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::Attempt;

/// How long a new write waits for abandoned ones. The runtime gives up on a call after ten seconds.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(8);

/// The writes that go on after their client has gone, or after a time-out layer has answered.
///
/// Once a write's handler has its input, it runs to its end, because the browser may send it again.
/// No connection waits for such a write, so a graceful shutdown has to wait for it here.
///
/// ```
/// use webmcp_axum::{Settings, ToolRouter, Writes};
///
/// # async fn serve(listener: tokio::net::TcpListener) -> Result<(), axum::BoxError> {
/// # let stop_signal = async {};
/// let writes = Writes::new();
/// let app = ToolRouter::new().build_with(Settings::new().writes(&writes))?;
/// axum::serve(listener, app).with_graceful_shutdown(stop_signal).await?;
/// writes.finished().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Writes {
    /// How many each tool has.
    abandoned: watch::Sender<HashMap<&'static str, usize>>,
    limit: usize,
}

impl Writes {
    /// Allows each tool four abandoned writes.
    pub fn new() -> Self {
        Self::with_limit(4)
    }

    /// While a tool has this many abandoned writes, its new ones wait. After eight seconds they are
    /// refused with status 503.
    ///
    /// A concurrency limit around the router no longer counts an abandoned write, so this bounds them.
    pub fn with_limit(limit: usize) -> Self {
        Self { abandoned: watch::Sender::default(), limit: limit.max(1) }
    }

    /// Waits until no abandoned write is running.
    pub async fn finished(&self) {
        _ = self.abandoned.subscribe().wait_for(|tools| tools.values().all(|count| *count == 0)).await;
    }

    pub(super) fn has_room(&self, tool: &str) -> bool {
        self.abandoned.borrow().get(tool).is_none_or(|count| *count < self.limit)
    }

    /// Whether there was room in time.
    pub(super) async fn wait_for_room(&self, tool: &str) -> bool {
        if self.has_room(tool) {
            return true;
        }
        tracing::warn!(tool, "a write waits for others whose clients have gone; see `Writes::with_limit`");
        let mut abandoned = self.abandoned.subscribe();
        let room = abandoned.wait_for(|tools| tools.get(tool).is_none_or(|count| *count < self.limit));
        tokio::time::timeout(WAIT_FOR_ROOM, room).await.is_ok()
    }

    /// Runs a write to its end in the background. With a tool, it counts towards that tool's limit.
    pub(super) fn adopt(&self, tool: Option<&'static str>, write: impl Future<Output = ()> + Send + 'static) {
        let tool = tool.unwrap_or_default();
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let abandoned = self.abandoned.clone();
        abandoned.send_modify(|tools| *tools.entry(tool).or_default() += 1);
        // In a task of its own, so that a panic is counted as an end too.
        let write = runtime.spawn(write);
        runtime.spawn(async move {
            _ = write.await;
            abandoned.send_modify(|tools| *tools.entry(tool).or_insert(1) -= 1);
        });
    }
}

impl Default for Writes {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Writes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writes").field("abandoned", &*self.abandoned.borrow()).finish_non_exhaustive()
    }
}

/// A request at work. If it is dropped once its write has begun, it goes on in the background.
pub(crate) struct Running<T: 'static> {
    future: Option<BoxFuture<'static, T>>,
    attempt: Option<Arc<Attempt>>,
}

impl<T> Running<T> {
    pub(crate) fn new(
        attempt: Option<Arc<Attempt>>,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Self {
        Self { future: Some(Box::pin(future)), attempt }
    }
}

impl<T> Future for Running<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        // Taken out, so that a future which has ended or panicked does not go on.
        let Some(mut future) = self.future.take() else { return Poll::Pending };
        let poll = future.as_mut().poll(cx);
        self.future = poll.is_pending().then_some(future);
        poll
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        if let Some((future, attempt)) = self.future.take().zip(self.attempt.as_ref()) {
            attempt.abandon(async { _ = future.await });
        }
    }
}
