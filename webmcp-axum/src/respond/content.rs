use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header;
use axum::http::response::Parts;
use axum::response::Response;
use futures_util::{StreamExt, stream};

use super::{document, forget_body};
use crate::headers;
use crate::request::{Context, collect};

/// A larger download is passed on unread, as it is too large to be kept for a repeat.
const LARGEST_HELD: u64 = 1 << 20;

/// The body of a handler's response.
#[derive(Default)]
pub(super) enum Content {
    #[default]
    Empty,
    Html(String),
    /// HTML that can only be added to at its end, because it is streamed or not in UTF-8.
    HtmlStream(Body),
    /// Something else that is all there.
    Bytes(Bytes),
    Stream(Body),
}

impl Content {
    /// Reads only a body whose size is known, so a stream goes on streaming.
    pub(super) async fn new(parts: &Parts, body: Body) -> Self {
        let is_html = headers::has_media_type(&parts.headers, "text/html")
            && !parts.headers.contains_key(header::CONTENT_ENCODING);
        match body.size_hint().exact() {
            Some(0) => Self::Empty,
            Some(_) if is_html => match String::from_utf8(collect(body).await.into()) {
                Ok(html) => Self::Html(html),
                Err(other) => Self::HtmlStream(other.into_bytes().into()),
            },
            Some(length) if length <= LARGEST_HELD => Self::Bytes(collect(body).await),
            _ if is_html => Self::HtmlStream(body),
            _ => Self::Stream(body),
        }
    }

    pub(super) fn is_html(&self) -> bool {
        matches!(self, Self::Html(_) | Self::HtmlStream(_))
    }

    /// The whole content, unless it is streamed.
    pub(super) fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Empty => Some(&[]),
            Self::Html(html) => Some(html.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            Self::HtmlStream(_) | Self::Stream(_) => None,
        }
    }

    /// The markup, for a caller that needs all of it at once.
    pub(super) async fn into_html(self) -> Option<String> {
        match self {
            Self::Html(html) => Some(html),
            Self::HtmlStream(body) => String::from_utf8(collect(body).await.into()).ok(),
            Self::Empty | Self::Bytes(_) | Self::Stream(_) => None,
        }
    }

    pub(super) fn add_page_element(&mut self, context: &Arc<Context>, response: &Parts) {
        let (context, may_be_shared) = (context.clone(), document::may_be_shared(&response.headers));
        self.append(move || {
            // A streamed page has sent its status, so its mistakes can only be logged.
            document::log_mistakes(&context);
            document::page_element(&context, may_be_shared)
        });
    }

    /// Adds markup at the end of the document's body. For a stream, it is made once that has ended.
    pub(super) fn append(&mut self, markup: impl FnOnce() -> String + Send + 'static) {
        match self {
            Self::Html(html) => html.insert_str(html.rfind("</body>").unwrap_or(html.len()), &markup()),
            // Browsers move whatever follows `</html>` into the body.
            Self::HtmlStream(body) => {
                let end = stream::once(async { Ok(Bytes::from(markup())) });
                *body = Body::from_stream(std::mem::take(body).into_data_stream().chain(end));
            }
            Self::Empty | Self::Bytes(_) | Self::Stream(_) => {}
        }
    }

    pub(super) fn into_response(self, mut parts: Parts) -> Response {
        if self.is_html() {
            forget_body(&mut parts.headers);
        }
        let body = match self {
            Self::Empty => Body::empty(),
            Self::Html(html) => html.into(),
            Self::Bytes(bytes) => bytes.into(),
            Self::HtmlStream(body) | Self::Stream(body) => body,
        };
        Response::from_parts(parts, body)
    }
}
