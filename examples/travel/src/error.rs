use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::html;
use webmcp_axum::Page;

use crate::layout::{self, Common};

pub(crate) enum Error {
    NotFound,
    Internal(Box<dyn std::error::Error + Send + Sync>),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self::Internal(Box::new(error))
    }
}

impl Error {
    /// For a handler with a `Page`, so that a wrong address has the site's layout and language.
    pub(crate) fn page(self, page: &Page<Common>) -> Response {
        let Self::NotFound = self else { return self.into_response() };
        let content = html! {
            section.card {
                p { (page.translate("There is no such page, trip or booking.")) }
                a href="/" { (page.translate("Search flights")) }
            }
        };
        (StatusCode::NOT_FOUND, layout::shell(page, "Page not found", content)).into_response()
    }
}

pub(crate) async fn not_found(page: Page<Common>) -> Response {
    Error::NotFound.page(&page)
}

/// The visitor's language is not known here, so the text is in both.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::NotFound => {
                let text = "There is no such trip or booking.\nDiese Reise oder Buchung gibt es nicht.";
                (StatusCode::NOT_FOUND, text).into_response()
            }
            Self::Internal(error) => {
                tracing::error!(error, "a request failed");
                let text = "Something went wrong on our side.\nBei uns ist etwas schiefgegangen.";
                (StatusCode::INTERNAL_SERVER_ERROR, text).into_response()
            }
        }
    }
}
