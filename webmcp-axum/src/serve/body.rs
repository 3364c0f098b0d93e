//! Feeds a request's query or body to the reader.

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{Method, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use webmcp_core::server::{Reader, Refusal, Submission};

use crate::call::{is_json, media_type};

const ACCEPTED: &str = if cfg!(feature = "multipart") {
    "application/x-www-form-urlencoded, multipart/form-data or application/json"
} else {
    "application/x-www-form-urlencoded or application/json"
};

pub(super) async fn read(mut reader: Reader<'_>, parts: &Parts, body: Body) -> Result<Submission, Refusal> {
    if parts.method != Method::POST {
        reader.urlencoded(parts.uri.query().unwrap_or_default().as_bytes())?;
        return reader.finish();
    }
    let text = |name| parts.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let media_type = media_type(&parts.headers);
    let is_multipart = media_type.eq_ignore_ascii_case(b"multipart/form-data");
    let limit = reader.body_limit(is_multipart);
    if text(header::CONTENT_LENGTH).parse().is_ok_and(|length: u64| length > limit as u64) {
        return Err(Refusal::too_large(limit));
    }
    #[cfg(feature = "multipart")]
    if is_multipart {
        Box::pin(multipart(&mut reader, text(header::CONTENT_TYPE), body, limit)).await?;
        return reader.finish().map(posted);
    }
    let bytes = collect(body, limit).await?;
    if is_json(media_type) {
        reader.json(&bytes)
    } else if bytes.trim_ascii_start().starts_with(b"{") {
        Err(Refusal::media_type("application/json for a JSON body"))
    } else if media_type.eq_ignore_ascii_case(b"application/x-www-form-urlencoded") || bytes.is_empty() {
        reader.urlencoded(&bytes)?;
        reader.finish().map(posted)
    } else {
        Err(Refusal::media_type(ACCEPTED))
    }
}

/// A POST is a submission even if it names no field.
fn posted(mut submission: Submission) -> Submission {
    submission.is_whole = !submission.has_arguments;
    submission
}

async fn collect(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    match Limited::new(body, limit).collect().await {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Refusal::too_large(limit)),
        Err(error) => Err(Refusal::unreadable(&error)),
    }
}

#[cfg(feature = "multipart")]
async fn multipart(
    reader: &mut Reader<'_>,
    content_type: &str,
    body: Body,
    limit: usize,
) -> Result<(), Refusal> {
    use multer::{Constraints, Error, Multipart, SizeLimit};

    let refusal = |error| match error {
        Error::StreamSizeExceeded { .. } => Refusal::too_large(limit),
        error => Refusal::unreadable(&error),
    };
    let boundary = multer::parse_boundary(content_type).map_err(refusal)?;
    let constraints = Constraints::new().size_limit(SizeLimit::new().whole_stream(limit as u64));
    let mut parts = Multipart::with_constraints(body.into_data_stream(), boundary, constraints);
    let (text_limit, mut text_bytes) = (reader.body_limit(false), 0);
    while let Some(part) = parts.next_field().await.map_err(refusal)? {
        let name = part.name().unwrap_or_default().to_owned();
        let file_name = part.file_name().map(str::to_owned);
        let media_type =
            part.content_type().map_or_else(|| "application/octet-stream".into(), ToString::to_string);
        let bytes = part.bytes().await.map_err(refusal)?;
        match file_name {
            Some(file_name) => reader.file(&name, webmcp_core::Upload::new(file_name, media_type, bytes))?,
            None => {
                text_bytes += bytes.len();
                if text_bytes > text_limit {
                    return Err(Refusal::too_large(text_limit));
                }
                reader.text(&name, &bytes)?;
            }
        }
    }
    Ok(())
}
