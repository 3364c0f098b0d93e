use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use webmcp_axum::{Outcome, Page};

use crate::layout::{self, Common};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub(crate) enum Error {
    NotFound,
    Forbidden,
    /// An MCP client has no token for this tenant.
    BadToken,
    /// `next` is the page to come back to.
    SignedOut {
        next: Option<String>,
    },
    /// The wizard's second step, without its first.
    NoInvitation {
        first_step: String,
    },
    Internal(Box<dyn std::error::Error + Send + Sync>),
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Internal(error.into())
    }
}

impl Error {
    /// People get a page, which has the site's navigation and tools if there is a `page`. Agents get the `Outcome`.
    pub(crate) fn response(self, page: Option<&Page<Common>>) -> Response {
        let refuse = |status, title, text| {
            (status, Outcome::failed(text), layout::problem(page, title, text)).into_response()
        };
        match self {
            Self::NotFound => refuse(StatusCode::NOT_FOUND, "Not found", "There is nothing at this address."),
            Self::Forbidden => refuse(StatusCode::FORBIDDEN, "For admins", "Only an admin can do this."),
            Self::BadToken => StatusCode::UNAUTHORIZED.into_response(),
            Self::SignedOut { next } => {
                let next = next.filter(|next| next != "/").map(|next| format!("?next={}", escape(&next)));
                Redirect::to(&format!("/sign-in{}", next.unwrap_or_default())).into_response()
            }
            Self::NoInvitation { first_step } => {
                let outcome = Outcome::failed("Start the invitation with the person's address.");
                (outcome, Redirect::to(&first_step)).into_response()
            }
            Self::Internal(error) => {
                tracing::error!(error, "the request failed");
                let page = layout::problem(page, "Something went wrong", "Please try again in a moment.");
                (StatusCode::INTERNAL_SERVER_ERROR, page).into_response()
            }
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        self.response(None)
    }
}

pub(crate) async fn not_found(page: Page<Common>) -> Response {
    Error::NotFound.response(Some(&page))
}

/// Of what a request's address can hold, only these would change their meaning in a query's value.
fn escape(address: &str) -> String {
    address.replace('%', "%25").replace('&', "%26").replace('+', "%2B")
}
