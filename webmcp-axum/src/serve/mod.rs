//! A request's way through the router.
//!
//! `entry` runs outside the application's layers and `served` inside them, around the handler. The
//! handler's `Input` calls `receive`. Then `answer` or `document` finishes the response.

pub(crate) mod answer;
mod body;
mod document;
mod dry_run;
mod entry;
mod exchange;
mod flash;
pub(crate) mod judge;
mod receive;
mod running;
mod served;
mod submissions;

use std::pin::Pin;

use axum::body::Body;
use axum::http::response::Parts;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use http_body_util::BodyExt;

pub(crate) use dry_run::DryRun;
pub(crate) use entry::EntryLayer;
pub(crate) use exchange::Exchange;
pub(crate) use receive::receive;
pub(crate) use served::Served;
pub(crate) use submissions::Submissions;

type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub(crate) fn with_html(parts: Parts, html: String) -> Response {
    with_body(parts, "text/html; charset=utf-8", html)
}

/// Replaces a response's body, and keeps the headers that do not describe the old one.
fn with_body(mut parts: Parts, content_type: &'static str, body: String) -> Response {
    forget_body(&mut parts);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    Response::from_parts(parts, Body::from(body))
}

fn forget_body(parts: &mut Parts) {
    // A response has so few headers that looking through them is faster than looking these up.
    let describes =
        |name: &&_| matches!(**name, header::CONTENT_LENGTH | header::CONTENT_ENCODING | header::ETAG);
    while let Some(name) = parts.headers.keys().find(describes).cloned() {
        parts.headers.remove(name);
    }
}

fn is_html(parts: &Parts) -> bool {
    parts.headers.get(header::CONTENT_TYPE).is_some_and(|value| value.as_bytes().starts_with(b"text/html"))
        && !parts.headers.contains_key(header::CONTENT_ENCODING)
}

async fn read_html(body: Body) -> Option<Vec<u8>> {
    Some(body.collect().await.ok()?.to_bytes().into())
}
