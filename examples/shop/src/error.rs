use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use webmcp_axum::Outcome;

use crate::layout;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Error {
    NotFound,
    SignedOut,
    /// The request was understood, and this is why nothing was done.
    Refused(String),
    Internal(Box<dyn std::error::Error + Send + Sync>),
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Internal(error.into())
    }
}

/// People get a page. Agents get the `Outcome`, or else what the library reads from the status.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::NotFound => {
                let page = layout::problem("Not found", "There is nothing at this address.");
                (StatusCode::NOT_FOUND, page).into_response()
            }
            Self::SignedOut => Redirect::to("/account").into_response(),
            Self::Refused(reason) => (StatusCode::CONFLICT, Outcome::failed(reason)).into_response(),
            Self::Internal(error) => {
                tracing::error!(error, "the request failed");
                let page = layout::problem("Something went wrong", "Please try again in a moment.");
                (StatusCode::INTERNAL_SERVER_ERROR, page).into_response()
            }
        }
    }
}
