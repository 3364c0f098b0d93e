//! For a person whose request htmx or Turbo sent.

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use maud::{Markup, html};
use webmcp_core::server::{BoundForm, Sent};
use webmcp_core::{Locale, Status};

use super::{Content, Handled, browser, runtime, with_html};
use crate::call::{Caller, Htmx};
use crate::request::{Context, flash};
use crate::{Outcome, headers};

const FAILURE: &str = "webmcp-failure";

pub(super) fn respond(mut handled: Handled<'_>, htmx: Htmx) -> Response {
    let follows_link =
        htmx == Htmx::Boost && handled.call.tool.info.is_get() && handled.was_sent(Sent::Nothing);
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
    let Some(id) = handled.form.as_deref().map(BoundForm::form_id) else { return };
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

/// The visitor gets what a browser would, in a form that Turbo shows.
pub(super) fn respond_to_turbo(handled: Handled<'_>) -> Response {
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
pub(super) fn in_turbo_frame(context: &Context, content: Markup) -> Markup {
    match &context.turbo_frame {
        Some(id) if !content.0.contains("<turbo-frame") => html! { turbo-frame id=(id) { (content) } },
        _ => content,
    }
}

/// Tells the runtime that a person's request has failed, so that their form can stay.
pub(super) fn mark_failure(handled: &mut Handled<'_>) {
    let Handled { context, call, outcome, parts, content, returns_form, .. } = handled;
    let is_swap = match call.caller {
        Caller::Htmx(htmx) => htmx == Htmx::Swap,
        Caller::Turbo => false,
        _ => return,
    };
    let is_stated = !outcome.is_guessed;
    let has_failed = if is_stated { outcome.status != Status::Ok } else { parts.status.as_u16() >= 400 };
    if !has_failed {
        return;
    }
    // A handler may render its own errors with status 422. A Turbo stream counts as a file.
    let has_own_errors = parts.status == StatusCode::UNPROCESSABLE_ENTITY
        && (content.is_html() || headers::is_file(&parts.headers));
    let has_own_view = if is_swap { outcome.has_fragment() } else { is_stated && content.is_html() };
    let is_explained = *returns_form || has_own_errors || has_own_view;
    if is_explained {
        parts.headers.insert(FAILURE, HeaderValue::from_static("shown"));
    } else {
        set_failure(outcome, context.locale(), &mut parts.headers);
    }
}

/// The runtime shows this outcome's text in place of the response.
pub(super) fn set_failure(outcome: &Outcome, locale: Option<&Locale>, headers: &mut HeaderMap) {
    let result = headers::encode_within_limit(|limit| outcome.call_result(limit, locale));
    if let Some(result) = result.and_then(|result| HeaderValue::try_from(result).ok()) {
        headers.insert(FAILURE, result);
    }
}
