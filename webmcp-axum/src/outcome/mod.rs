mod result;

use std::convert::Infallible;

use axum::http::StatusCode;
use axum::response::{IntoResponse, IntoResponseParts, Response, ResponseParts};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use webmcp_core::server::{Line, to_json, translate};
use webmcp_core::{Errors, FieldError, Locale, Status};

pub(crate) use self::result::RESULT_BYTES;

/// How a call ended, as a part of any axum response.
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
pub struct Outcome {
    pub(crate) status: Status,
    pub(crate) text: String,
    pub(crate) reason: Option<Reason>,
    /// In seconds.
    pub(crate) retry_after: Option<u64>,
    /// Where the response sends the visitor.
    pub(crate) url: Option<String>,
    pub(crate) errors: Errors,
    /// Boxed, so that an outcome is small enough to be an application's error type.
    pub(crate) payload: Option<Box<Payload>>,
    /// The application gave no outcome, so this one comes from its response's status.
    pub(crate) is_guessed: bool,
}

/// What a [`Reply`](crate::Reply) adds to an outcome.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Payload {
    pub(crate) data: Option<Box<RawValue>>,
    /// The tool whose output type the data has.
    #[serde(skip)]
    pub(crate) tool: Option<&'static str>,
    pub(crate) fragment: Option<String>,
    /// The page's new state, for `get_page_context`.
    pub(crate) state: Option<Box<RawValue>>,
    /// A dry run's.
    #[serde(skip)]
    pub(crate) preview: Vec<Line>,
    /// The store could keep only part of the reply for this repeat.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_cut: bool,
}

/// Why a call is `failed` or `unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    SignIn,
    Redirected,
    Forbidden,
    NotFound,
    TooLarge,
    RateLimited,
    Refused,
    Stale,
    ServerError,
    Timeout,
    NoOutcome,
}

impl Reason {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::SignIn => "sign_in",
            Self::Redirected => "redirected",
            Self::Forbidden => "forbidden",
            Self::NotFound => "not_found",
            Self::TooLarge => "too_large",
            Self::RateLimited => "rate_limited",
            Self::Refused => "refused",
            Self::Stale => "stale",
            Self::ServerError => "server_error",
            Self::Timeout => "timeout",
            Self::NoOutcome => "no_outcome",
        }
    }
}

impl Outcome {
    /// It was done. [`Reply`](crate::Reply) can also carry typed data.
    pub fn ok(text: impl Into<String>) -> Self {
        Self::new(Status::Ok, text)
    }

    /// Nothing was done, because of these errors. The form shows them beside their fields.
    pub fn invalid(errors: impl Into<Errors>) -> Self {
        Self { errors: errors.into(), ..Self::new(Status::Invalid, "") }
    }

    /// Nothing was done, for the reason in the text. Alone, it has the HTTP status 409.
    pub fn failed(text: impl Into<String>) -> Self {
        Self::new(Status::Failed, text)
    }

    /// It may have been done, so an agent should check before trying again. Alone, it has the HTTP status 500.
    pub fn unknown(text: impl Into<String>) -> Self {
        Self::new(Status::Unknown, text)
    }

    /// How it ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The sentence that an agent is told.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why it is `failed` or `unknown`, as a result spells that: `forbidden`, `stale` and so on.
    pub fn reason(&self) -> Option<&'static str> {
        self.reason.map(Reason::as_str)
    }

    /// Where the response sends the visitor.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// What was wrong with the input.
    pub fn errors(&self) -> &[FieldError] {
        &self.errors
    }

    pub(crate) fn new(status: Status, text: impl Into<String>) -> Self {
        Self {
            status,
            text: text.into(),
            reason: None,
            retry_after: None,
            url: None,
            errors: Errors::new(),
            payload: None,
            is_guessed: false,
        }
    }

    /// An invalid outcome whose text lists its errors, which are translated already.
    pub(crate) fn listing(errors: Errors, locale: Option<&Locale>) -> Self {
        let errors = errors.for_agents(locale);
        let mut text = translate(locale, "Not submitted.").into_owned();
        for error in errors.iter() {
            let mut sentence = error.to_string();
            if let Some(initial) = sentence.get_mut(..1).filter(|_| error.field().is_empty()) {
                initial.make_ascii_uppercase();
            }
            text.extend([" ", &sentence, if sentence.ends_with(['.', '?', '!']) { "" } else { "." }]);
        }
        Self { errors, ..Self::new(Status::Invalid, text) }
    }

    pub(crate) fn because(self, reason: Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// The status of a response that has nothing but this outcome.
    pub(crate) fn http_status(&self) -> StatusCode {
        match self.status {
            Status::Ok => StatusCode::OK,
            Status::Invalid => StatusCode::UNPROCESSABLE_ENTITY,
            Status::Unknown => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CONFLICT,
        }
    }

    pub(crate) fn data(&self) -> Option<&RawValue> {
        self.payload.as_ref()?.data.as_deref()
    }

    pub(crate) fn preview(&self) -> &[Line] {
        self.payload.as_ref().map_or(&[], |payload| &payload.preview)
    }

    pub(crate) fn set_preview(&mut self, lines: &[Line]) {
        if !lines.is_empty() {
            self.payload.get_or_insert_default().preview = lines.to_vec();
        }
    }

    pub(crate) fn state(&self) -> Option<&RawValue> {
        self.payload.as_ref()?.state.as_deref()
    }

    pub(crate) fn has_fragment(&self) -> bool {
        self.payload.as_ref().is_some_and(|payload| payload.fragment.is_some())
    }

    pub(crate) fn take_fragment(&mut self) -> Option<String> {
        self.payload.as_mut()?.fragment.take()
    }
}

/// An application's value as JSON. A failure is only logged, because the work has been done by then.
pub(crate) fn raw_json(what: &str, value: &(impl Serialize + ?Sized)) -> Option<Box<RawValue>> {
    to_json(value).inspect_err(|error| tracing::error!(%error, "{what} is not JSON")).ok()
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
        (self.http_status(), self, ()).into_response()
    }
}
