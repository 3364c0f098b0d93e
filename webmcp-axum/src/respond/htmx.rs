//! For a person whose request htmx sent.

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;

use super::{Content, Handled, browser, runtime, with_html};
use crate::call::Htmx;
use crate::request::Sent;
use crate::request::flash;

pub(super) fn respond(mut handled: Handled<'_>, htmx: Htmx) -> Response {
    let follows_link =
        htmx == Htmx::Boost && handled.call.tool.info.is_get() && handled.sent == Sent::Nothing;
    if handled.returns_form && handled.outcome.url.is_none() && !follows_link {
        // htmx 2 ignores the body of a 4xx.
        handled.parts.status = StatusCode::OK;
        retarget_form(&mut handled);
        let form = handled.take_form();
        return with_html(handled.parts, form);
    }
    match htmx {
        Htmx::Boost => browser::respond(handled),
        Htmx::Swap => swap(handled),
    }
}

fn swap(mut handled: Handled<'_>) -> Response {
    let fragment = handled.outcome.take_fragment();
    let Handled { context, call, outcome, mut parts, content, .. } = handled;
    if let Some(fragment) = fragment {
        parts.status = StatusCode::OK;
        parts.headers.remove(header::LOCATION);
        // The page stays, and its context must not fall behind what the visitor did.
        return match outcome.state() {
            Some(state) => runtime::with_state(parts, fragment, state),
            None => with_html(parts, fragment),
        };
    }
    if outcome.is_guessed {
        return content.into_response(parts);
    }
    if parts.status.is_redirection() {
        flash::set(context, call, &outcome, &mut parts.headers);
        // htmx would follow the redirect unseen, and put the whole page into the form's target.
        parts.status = StatusCode::OK;
        parts.headers.remove(header::LOCATION);
        set_destination(&mut parts.headers, outcome.url.as_deref());
        return Content::Empty.into_response(parts);
    }
    match content {
        Content::Empty if parts.status != StatusCode::NO_CONTENT => {
            with_html(parts, browser::status_line(&outcome).0)
        }
        content => content.into_response(parts),
    }
}

/// Makes htmx go to this address, or to none.
pub(super) fn set_destination(headers: &mut HeaderMap, url: Option<&str>) {
    match url.and_then(|url| HeaderValue::from_str(url).ok()) {
        // The application's own header leads there already, with options of its own.
        Some(_) if headers.contains_key("hx-location") => {}
        Some(url) => _ = headers.insert("hx-redirect", url),
        None => {
            headers.remove("hx-location");
            headers.remove("hx-redirect");
        }
    }
}

/// Makes htmx put the form's new children in place of the old, whatever the form's own target is.
pub(super) fn retarget_form(handled: &mut Handled<'_>) {
    let Some(submitted) = handled.context.scope.submitted() else { return };
    let id = submitted.form_id();
    if !id.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte)) {
        return;
    }
    let form = format!("form[id=\"{id}\"]");
    let headers = [
        ("hx-reselect", &*format!("{form} > *")),
        ("hx-retarget", &form),
        ("hx-reswap", "innerHTML"),
        ("hx-push-url", "false"),
    ];
    for (name, value) in headers {
        if let Ok(value) = HeaderValue::from_str(value) {
            handled.parts.headers.insert(name, value);
        }
    }
}
