use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;

use super::Attempt;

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
            attempt.abandon(Box::pin(async { _ = future.await }));
        }
    }
}
