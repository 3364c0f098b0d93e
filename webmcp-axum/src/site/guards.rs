//! Asks a handler's extractors whether they admit a request, without running the handler.

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use futures_util::future::BoxFuture;

use super::AnyState;

/// [`Extractors::admit`], without the types.
pub(crate) type Guards = for<'a> fn(&'a mut Parts, &'a AnyState, Probe) -> BoxFuture<'a, Verdict>;

/// An error is the status of the first rejection that counts.
pub(crate) type Verdict = Result<(), StatusCode>;

/// It is in the request's extensions while its extractors are asked, so that `Page` runs no loaders.
#[derive(Clone, Copy)]
pub struct Probe {
    /// A parameter in the path is made up, so it need not name a record.
    pub(crate) has_placeholder: bool,
}

impl Probe {
    /// A rejection of the query, or of a parameter that was made up, says nothing about the visitor.
    fn judge<T>(self, extracted: Result<T, impl IntoResponse>) -> Verdict {
        let Err(rejection) = extracted else { return Ok(()) };
        match rejection.into_response().status() {
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY => Ok(()),
            StatusCode::NOT_FOUND if self.has_placeholder => Ok(()),
            status => Err(status),
        }
    }
}

/// A tuple of extractors that read no body, or a [`ThenLast`].
pub trait Extractors<S> {
    /// Runs them in order. It goes on past a rejection that does not count, since a guard may follow.
    fn admit(parts: &mut Parts, state: &S, probe: Probe) -> impl Future<Output = Verdict> + Send;
}

pub(crate) fn guards<E: Extractors<S>, S: Send + Sync + 'static>() -> Guards {
    |parts, state, probe| {
        Box::pin(async move {
            let state = state.downcast_ref().ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
            parts.extensions.insert(probe);
            let verdict = E::admit(parts, state, probe).await;
            parts.extensions.remove::<Probe>();
            verdict
        })
    }
}

/// Some extractors and then a handler's last, which may read the body.
pub struct ThenLast<Others, Last, Via>(Others, Last, Via);

impl<S: Sync, Others: Extractors<S>, Last: FromRequest<S, Via>, Via> Extractors<S>
    for ThenLast<Others, Last, Via>
{
    async fn admit(parts: &mut Parts, state: &S, probe: Probe) -> Verdict {
        Others::admit(parts, state, probe).await?;
        probe.judge(Last::from_request(Request::from_parts(parts.clone(), Body::empty()), state).await)
    }
}

impl<S: Sync> Extractors<S> for () {
    async fn admit(_: &mut Parts, _: &S, _: Probe) -> Verdict {
        Ok(())
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<S: Sync, $first: FromRequestParts<S>, $($rest: FromRequestParts<S>),*> Extractors<S> for ($first, $($rest,)*) {
            async fn admit(parts: &mut Parts, state: &S, probe: Probe) -> Verdict {
                probe.judge($first::from_request_parts(parts, state).await)?;
                $(probe.judge($rest::from_request_parts(parts, state).await)?;)*
                Ok(())
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O);
