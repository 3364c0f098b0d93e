//! Feeds a request's query or body to the reader.

use std::collections::BTreeMap;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::value::RawValue;
use webmcp_core::server::{QueryFrom, ReadRejection, ReadRejectionKind, Reader, Submission};

use crate::call::{Caller, Htmx};
use crate::{Outcome, headers};

const ACCEPTED: &str = if cfg!(feature = "multipart") {
    "application/x-www-form-urlencoded, multipart/form-data or application/json"
} else {
    "application/x-www-form-urlencoded or application/json"
};

pub(super) async fn read(
    reader: Reader<'_>,
    caller: Caller,
    parts: &Parts,
    body: Body,
) -> Result<Submission, Response> {
    let submission = match parts.method {
        Method::POST => read_body(reader, &parts.headers, body).await,
        _ => reader.query(super::query::as_sent(parts), query_from(caller, &parts.headers)),
    };
    submission.map_err(|ReadRejection { kind, error }| {
        let status = match kind {
            ReadRejectionKind::Malformed => StatusCode::BAD_REQUEST,
            ReadRejectionKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ReadRejectionKind::MediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            ReadRejectionKind::TooComplex => StatusCode::UNPROCESSABLE_ENTITY,
            ReadRejectionKind::Storage => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Outcome::invalid(error)).into_response()
    })
}

fn query_from(caller: Caller, headers: &HeaderMap) -> QueryFrom {
    match caller {
        Caller::Browser | Caller::Turbo | Caller::Htmx(Htmx::Boost) => {
            QueryFrom::Link { is_same_origin: headers::text(headers, "sec-fetch-site") == "same-origin" }
        }
        Caller::Htmx(Htmx::Swap) => QueryFrom::Htmx,
        Caller::Runtime(_) => QueryFrom::Runtime,
        Caller::Json => QueryFrom::Program,
        Caller::Mcp => QueryFrom::Mcp,
    }
}

async fn read_body(reader: Reader<'_>, headers: &HeaderMap, body: Body) -> Result<Submission, ReadRejection> {
    #[cfg(feature = "multipart")]
    if headers::has_media_type(headers, "multipart/form-data") {
        return Box::pin(super::multipart::read(reader, headers, body)).await;
    }
    let bytes = collect(headers, body, reader.body_limit(false)).await?;
    if headers::has_json_body(headers) {
        match headers.contains_key("hx-request").then(|| JsonForm::parse(&bytes)).flatten() {
            Some(form) => form.read(reader),
            None => reader.json(&bytes),
        }
    } else if bytes.trim_ascii_start().starts_with(b"{") {
        Err(ReadRejection::media_type("application/json for a JSON body"))
    } else if headers::has_media_type(headers, "application/x-www-form-urlencoded") || bytes.is_empty() {
        reader.form(&bytes)
    } else {
        Err(ReadRejection::media_type(ACCEPTED))
    }
}

async fn collect(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes, ReadRejection> {
    if announces_more_than(headers, limit) {
        return Err(ReadRejection::too_large(limit));
    }
    match Limited::new(body, limit).collect().await {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(ReadRejection::too_large(limit)),
        Err(error) => Err(ReadRejection::unreadable(&error)),
    }
}

pub(crate) fn announces_more_than(headers: &HeaderMap, limit: usize) -> bool {
    headers::text(headers, header::CONTENT_LENGTH).parse().is_ok_and(|length: u64| length > limit as u64)
}

/// A form that htmx's `json-enc` has written as a JSON object of its controls' names and values.
struct JsonForm<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> JsonForm<'a> {
    /// `None` unless one of the names is a control's that no argument could have.
    fn parse(body: &'a [u8]) -> Option<Self> {
        let controls: BTreeMap<String, _> = serde_json::from_slice(body).ok()?;
        let is_controls = |name: &String| name.starts_with('_') || name.contains(['.', '[']);
        controls.keys().any(is_controls).then_some(Self(controls))
    }

    fn read(self, mut reader: Reader<'_>) -> Result<Submission, ReadRejection> {
        for (name, json) in self.0 {
            // Controls that share a name make an array.
            let values = serde_json::from_str(json.get()).unwrap_or_else(|_| vec![json]);
            for value in values {
                reader.text(&name, text(value).as_bytes())?;
            }
        }
        reader.finish()
    }
}

/// Values from `hx-vals` keep their JSON types, and a number keeps its digits.
fn text(value: &RawValue) -> String {
    let string = serde_json::from_str::<Option<String>>(value.get());
    string.map_or_else(|_| value.get().into(), Option::unwrap_or_default)
}
