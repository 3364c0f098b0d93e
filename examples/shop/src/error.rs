use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use webmcp_axum::{Outcome, Page};

use crate::layout::{self, Common};
use crate::visitor::Visitor;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

const NOTHING_HERE: &str = "There is nothing at this address.";

#[derive(Debug)]
pub(crate) enum Error {
    NotFound,
    SignedOut,
    /// An assistant has to sign in.
    NoToken,
    /// The request was understood, and this is why nothing was done.
    Refused(String),
    Internal(Box<dyn std::error::Error + Send + Sync>),
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Internal(error.into())
    }
}

impl Error {
    /// For a page's handler, so that a wrong address still has the search and the cart.
    pub(crate) fn page(self, page: &Page<Common>, visitor: &Visitor) -> Response {
        let Self::NotFound = self else { return self.into_response() };
        let content = layout::problem("Not found", NOTHING_HERE);
        (StatusCode::NOT_FOUND, layout::layout(page, visitor, "Not found", content)).into_response()
    }
}

pub(crate) async fn not_found(page: Page<Common>, visitor: Visitor) -> Response {
    Error::NotFound.page(&page, &visitor)
}

/// People get a page. Agents get the `Outcome`, or else what the library reads from the status.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::NotFound => (StatusCode::NOT_FOUND, Outcome::failed(NOTHING_HERE)).into_response(),
            Self::SignedOut => Redirect::to("/account").into_response(),
            Self::NoToken => StatusCode::UNAUTHORIZED.into_response(),
            Self::Refused(reason) => (StatusCode::CONFLICT, Outcome::failed(reason)).into_response(),
            Self::Internal(error) => {
                tracing::error!(error, "the request failed");
                (StatusCode::INTERNAL_SERVER_ERROR, layout::broken()).into_response()
            }
        }
    }
}
