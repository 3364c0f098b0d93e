use std::fmt;

use axum::body::{Body, Bytes};
use axum::http;
use axum::response::{IntoResponse, Response};

/// The response with which a loader refused the visitor, from [`Page::require`](crate::Page::require).
#[derive(Clone)]
#[must_use]
pub struct Refused(pub(crate) Box<http::Response<Bytes>>);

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
