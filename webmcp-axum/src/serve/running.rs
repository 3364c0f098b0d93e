use std::pin::Pin;
use std::task::{Context, Poll};

use super::BoxFuture;

/// A request at work. A write goes on when it is dropped, as it is when its connection drops, because
/// the browser then sends it again, and that request must find the first one's answer.
pub(crate) struct Running<T: Send + 'static> {
    future: Option<BoxFuture<T>>,
    is_write: bool,
}

impl<T: Send> Running<T> {
    pub(super) fn new(future: BoxFuture<T>, is_write: bool) -> Self {
        Self { future: Some(future), is_write }
    }
}

impl<T: Send> Future for Running<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        // Taken out, so that a future which has ended or panicked is not spawned.
        let Some(mut future) = self.future.take() else { return Poll::Pending };
        let poll = future.as_mut().poll(cx);
        self.future = poll.is_pending().then_some(future);
        poll
    }
}

impl<T: Send> Drop for Running<T> {
    fn drop(&mut self) {
        if let Some(future) = self.future.take_if(|_| self.is_write) {
            detach(Box::pin(async { _ = future.await }));
        }
    }
}

/// Not generic, so that applications need not compile tokio's tasks again.
fn detach(future: BoxFuture<()>) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(future);
    }
}
