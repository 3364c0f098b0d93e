//! For a person whose browser navigates. An agent without the runtime finds the outcome in the page.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use maud::{Markup, PreEscaped, html};
use webmcp_core::server::{Sent, translate};
use webmcp_core::{Locale, Status};

use super::{Content, HTML, Handled, document, htmx};
use crate::Outcome;
use crate::request::flash;

pub(super) fn respond(mut handled: Handled<'_>) -> Response {
    if handled.returns_form && handled.outcome.url.is_none() {
        return form_again(handled);
    }
    let is_stated = !handled.outcome.is_guessed;
    if is_stated && handled.parts.status.is_redirection() {
        flash::set(handled.context, handled.call, &handled.outcome, &mut handled.parts.headers);
        return Content::Empty.into_response(handled.parts);
    }
    match &handled.content {
        Content::Empty if is_stated && handled.parts.status != StatusCode::NO_CONTENT => {
            let fragment = PreEscaped(handled.outcome.take_fragment().unwrap_or_default());
            let content = html! { (status_line(&handled.outcome)) (fragment) };
            in_shell(handled, content)
        }
        Content::Html(html) if is_stated || document::is_document(html) => with_outcome(handled),
        Content::HtmlStream(_) => with_outcome(handled),
        _ => handled.content.into_response(handled.parts),
    }
}

fn form_again(mut handled: Handled<'_>) -> Response {
    if handled.outcome.status == Status::Invalid {
        let has_errors = !handled.outcome.errors.is_empty() || !handled.was_sent(Sent::Nothing);
        handled.parts.status = if has_errors { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK };
    }
    // The handler's own page is sent unless it would hide the errors.
    let shows_errors = handled.outcome.errors.is_empty() || handled.context.scope.has_shown_bound();
    match handled.content {
        Content::Html(_) if shows_errors => with_outcome(handled),
        Content::HtmlStream(_) => with_outcome(handled),
        _ => {
            let mut form = PreEscaped(handled.take_form());
            if let Some(approvals) = handled.context.approvals() {
                form = approvals.around_form(handled.context, form);
            }
            in_shell(handled, form)
        }
    }
}

fn in_shell(mut handled: Handled<'_>, content: Markup) -> Response {
    let context = handled.context;
    let html = document::tool_shell(context, handled.call, htmx::in_turbo_frame(context, content));
    handled.content = Content::Html(html);
    let element = document::page_element(context, document::may_be_shared(&handled.parts.headers));
    handled.content.append(move || element);
    handled.parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(HTML));
    with_outcome(handled)
}

/// Sends a document with this call's outcome, or, if nothing was submitted, with the redirect's that led here.
fn with_outcome(handled: Handled<'_>) -> Response {
    let is_visit = handled.was_sent(Sent::Nothing)
        && (handled.context.route_info.role.page.is_some() || handled.returns_form);
    let Handled { context, call, outcome, mut parts, mut content, .. } = handled;
    if is_visit {
        document::show_flash(context, &mut parts, &mut content);
    } else {
        flash::spend(context, &mut parts.headers);
        let json = outcome.json_ld(call.tool, context.result_bytes(), context.locale());
        content.append(move || document::outcome_element(&json));
    }
    content.into_response(parts)
}

pub(crate) fn status_line(outcome: &Outcome) -> Markup {
    html! { p.webmcp-status role="status" { (outcome.text) } }
}

/// A page for a response that would otherwise be blank, if there is something to tell a person.
pub(super) fn explanation(outcome: &Outcome, status: StatusCode, locale: Option<&Locale>) -> Option<String> {
    let text = if status == StatusCode::METHOD_NOT_ALLOWED {
        translate(locale, "This address receives a form, and has no page of its own. Go back to the form.")
    } else if outcome.is_guessed || status.is_redirection() {
        return None;
    } else {
        outcome.text.as_str().into()
    };
    Some(document::message_page(&text, locale))
}
