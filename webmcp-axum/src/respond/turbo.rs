//! For a person whose request Turbo sent. They get what a browser would, in a form that Turbo shows.

use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};

use super::{Handled, browser};
use crate::headers;
use crate::request::Context;

pub(super) fn respond(handled: Handled<'_>) -> Response {
    let is_posted_page = !handled.call.tool.info.is_get() && handled.context.turbo_frame.is_none();
    let mut response = browser::respond(handled);
    // Turbo discards a page that answers a POST with 200, and shows one with any other status.
    if is_posted_page
        && response.status() == StatusCode::OK
        && headers::has_media_type(response.headers(), "text/html")
    {
        *response.status_mut() = StatusCode::CREATED;
    }
    response
}

/// A frame shows only the frame with its own id in the response.
pub(super) fn in_frame(context: &Context, content: Markup) -> Markup {
    match &context.turbo_frame {
        Some(id) if !content.0.contains("<turbo-frame") => html! { turbo-frame id=(id) { (content) } },
        _ => content,
    }
}
