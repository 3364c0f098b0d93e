//! Feeds a request's query or body to the reader.

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use webmcp_core::server::{Reader, Refusal, RefusalKind, Submission};

use super::json_form::JsonForm;
use crate::{Outcome, headers};

const ACCEPTED: &str = if cfg!(feature = "multipart") {
    "application/x-www-form-urlencoded, multipart/form-data or application/json"
} else {
    "application/x-www-form-urlencoded or application/json"
};

pub(super) async fn read(reader: Reader<'_>, parts: &Parts, body: Body) -> Result<Submission, Response> {
    let submission = match parts.method {
        Method::POST => read_body(reader, &parts.headers, body).await.map(|mut submission| {
            // A posted form is a submission even if it names no field.
            submission.is_whole = !submission.has_arguments;
            submission
        }),
        _ => read_pairs(reader, super::query::as_sent(parts).as_bytes()),
    };
    submission.map_err(|Refusal { kind, error }| {
        let status = match kind {
            RefusalKind::Malformed => StatusCode::BAD_REQUEST,
            RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            RefusalKind::MediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            RefusalKind::TooComplex => StatusCode::UNPROCESSABLE_ENTITY,
        };
        (status, Outcome::invalid(error)).into_response()
    })
}

async fn read_body(reader: Reader<'_>, headers: &HeaderMap, body: Body) -> Result<Submission, Refusal> {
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
        Err(Refusal::media_type("application/json for a JSON body"))
    } else if headers::has_media_type(headers, "application/x-www-form-urlencoded") || bytes.is_empty() {
        read_pairs(reader, &bytes)
    } else {
        Err(Refusal::media_type(ACCEPTED))
    }
}

fn read_pairs(mut reader: Reader<'_>, pairs: &[u8]) -> Result<Submission, Refusal> {
    reader.urlencoded(pairs)?;
    reader.finish()
}

async fn collect(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes, Refusal> {
    if announces_more_than(headers, limit) {
        return Err(Refusal::too_large(limit));
    }
    match Limited::new(body, limit).collect().await {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Refusal::too_large(limit)),
        Err(error) => Err(Refusal::unreadable(&error)),
    }
}

pub(crate) fn announces_more_than(headers: &HeaderMap, limit: usize) -> bool {
    headers::text(headers, header::CONTENT_LENGTH).parse().is_ok_and(|length: u64| length > limit as u64)
}
