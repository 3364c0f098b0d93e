use std::convert::Infallible;

use axum::http::StatusCode;
use axum::response::{IntoResponse, IntoResponseParts, Response, ResponseParts};
use webmcp_core::server::Report;
use webmcp_core::{Errors, Status};

/// The handler's word on how a call ended, for any axum response.
///
/// It is how an application's error type speaks to agents. People get the response that it is
/// attached to, or a page with its text if that has no body.
///
/// ```
/// use axum::http::StatusCode;
/// use axum::response::{IntoResponse, Response};
/// use webmcp_axum::Outcome;
///
/// struct Closed;
///
/// impl IntoResponse for Closed {
///     fn into_response(self) -> Response {
///         (StatusCode::CONFLICT, Outcome::failed("The kitchen is closed today.")).into_response()
///     }
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Outcome(pub(crate) Box<Word>);

#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub(crate) report: Report,
    pub(crate) fragment: Option<String>,
    /// JSON for `get_page_context`.
    pub(crate) state: Option<String>,
    /// The tool whose output type the data has.
    pub(crate) tool: Option<&'static str>,
}

impl Outcome {
    fn new(report: Report) -> Self {
        Self(Box::new(Word { report, fragment: None, state: None, tool: None }))
    }

    /// It was done. [`Reply`](crate::Reply) can also carry typed data.
    pub fn ok(text: impl Into<String>) -> Self {
        Self::new(Report::new(Status::Ok, text))
    }

    /// Nothing was done, because of these errors. The form shows them beside their fields.
    pub fn invalid(errors: impl Into<Errors>) -> Self {
        Self::new(Report { errors: errors.into(), ..Report::new(Status::Invalid, "") })
    }

    /// Nothing was done, for the reason in the text. Alone, it has the HTTP status 409.
    pub fn failed(text: impl Into<String>) -> Self {
        Self::new(Report::new(Status::Failed, text))
    }

    /// It may have been done, so an agent should check before trying again. Alone, it has the HTTP status 500.
    pub fn unknown(text: impl Into<String>) -> Self {
        Self::new(Report::new(Status::Unknown, text))
    }
}

impl IntoResponseParts for Outcome {
    type Error = Infallible;

    fn into_response_parts(self, mut parts: ResponseParts) -> Result<ResponseParts, Infallible> {
        parts.extensions_mut().insert(self);
        Ok(parts)
    }
}

impl IntoResponse for Outcome {
    fn into_response(self) -> Response {
        let status = match self.0.report.status {
            Status::Ok => StatusCode::OK,
            Status::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Status::Unknown => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        };
        (status, self, ()).into_response()
    }
}
