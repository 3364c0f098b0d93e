//! A store on the far side of a bad network.

use std::time::Duration;

use axum::BoxError;
use axum::body::Bytes;
use tokio::time::sleep;
use webmcp_axum::{MemoryStore, Store};

use crate::world::World;

const TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(crate) struct Flaky(pub(crate) World, pub(crate) MemoryStore);

#[derive(Clone, Copy, Debug)]
enum Fault {
    Slow,
    FailsBefore,
    FailsAfter,
    AnswersTooLate,
    AppliesTooLate,
    /// The connection breaks, and the store's client sends the operation again.
    AppliesTwice,
}

impl Flaky {
    /// An operation that has been sent is applied even if its caller has gone.
    async fn send<T: Send + 'static>(
        &self,
        name: &str,
        operation: impl Fn(MemoryStore) -> futures_util::future::BoxFuture<'static, Result<T, BoxError>>,
    ) -> Result<T, BoxError> {
        use Fault::*;

        let Self(world, store) = self;
        let apply_after = |delay| {
            let applying = operation(store.clone());
            tokio::spawn(async move {
                sleep(delay).await;
                applying.await
            })
        };
        if !world.has_trouble() {
            return apply_after(world.millis(0..3)).await?;
        }
        let fault = world.pick([Slow, FailsBefore, FailsAfter, AnswersTooLate, AppliesTooLate, AppliesTwice]);
        world.note(format!("store: {name} {fault:?}"));
        match fault {
            Slow => return apply_after(world.millis(0..1900)).await?,
            AppliesTwice => {
                apply_after(Duration::ZERO).await??;
                return apply_after(world.millis(0..1900)).await?;
            }
            FailsBefore => {}
            FailsAfter => drop(apply_after(Duration::ZERO).await),
            AnswersTooLate => drop((apply_after(Duration::ZERO), sleep(TIME_LIMIT).await)),
            AppliesTooLate => drop((apply_after(world.millis(2000..20_000)), sleep(TIME_LIMIT).await)),
        }
        Err("the store failed".into())
    }
}

macro_rules! send {
    ($self:ident.$operation:ident($key:ident $(, $argument:ident)*)) => {
        $self.send(stringify!($operation), move |store| {
            let ($key, $($argument),*) = ($key.to_owned(), $(Clone::clone(&$argument)),*);
            Box::pin(async move { store.$operation(&$key $(, $argument)*).await })
        })
    };
}

impl Store for Flaky {
    async fn insert(&self, key: &str, value: Bytes, ttl: Duration) -> Result<bool, BoxError> {
        send!(self.insert(key, value, ttl)).await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, BoxError> {
        send!(self.get(key)).await
    }

    async fn put(&self, key: &str, value: Bytes, ttl: Duration) -> Result<(), BoxError> {
        send!(self.put(key, value, ttl)).await
    }

    async fn remove(&self, key: &str) -> Result<(), BoxError> {
        send!(self.remove(key)).await
    }
}
