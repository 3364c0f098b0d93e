use std::fmt;

use axum::body::{Body, Bytes};
use axum::http;
use axum::response::{IntoResponse, Response};

/// The response with which a loader refused the visitor, from [`Page::require`](crate::Page::require).
#[derive(Clone)]
#[must_use]
pub struct Refused(Box<http::Response<Bytes>>);

impl Refused {
    pub(crate) async fn new(response: Response) -> Self {
        let (parts, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        Self(Box::new(http::Response::from_parts(parts, body)))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (*self.0).map(Body::from)
    }
}

impl fmt::Debug for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Refused").field(&self.0.status()).finish()
    }
}
