//! For the library's script. `docs/protocol.md` has the format.

use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::Response;
use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::Status;
use webmcp_core::server::{Filling, Sent, to_html_safe_json};

use super::{Content, Handled, document, htmx, json, with_html};
use crate::call::Htmx;
use crate::outcome::Reason;
use crate::request::flash;
use crate::{Outcome, headers};

#[derive(Default, Serialize)]
pub(super) struct Answer<'a> {
    #[serde(skip)]
    markup: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    show: Option<Show>,
    #[serde(skip_serializing_if = "Option::is_none")]
    redirect: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'a RawValue>,
    #[serde(flatten)]
    filling: Option<Filling<'a>>,
}

/// What the markup of an answer is.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Show {
    Page,
    Fragment,
    Form,
}

pub(super) async fn respond(mut handled: Handled<'_>, htmx: Option<Htmx>) -> Response {
    let is_file = !matches!(handled.content, Content::Empty) && headers::is_file(&handled.parts.headers);
    if is_file && handled.parts.status.is_success() && !handled.returns_form {
        return with_file(handled);
    }
    let (show, markup) = what_to_show(&mut handled, htmx).await.unzip();
    let Handled { context, call, mut outcome, mut parts, form, returns_form, .. } = handled;
    let valid = form.filter(|form| form.errors().is_empty() && !returns_form);
    // A read's stored values are only for a caller whom its handler has served.
    let is_served =
        parts.status.is_success() || parts.status.is_redirection() && outcome.status == Status::Ok;
    let valid = valid.filter(|valid| is_served || !valid.is_edit());

    // A guard's redirect leads to a page such as the sign-in, which the visitor did not ask for.
    let is_handlers = !outcome.is_guessed || outcome.reason == Some(Reason::NoOutcome);
    let redirect = outcome.url.clone().filter(|_| is_handlers && show.is_none());
    if redirect.is_some() && outcome.status == Status::Ok {
        flash::set(context, call, &outcome, &mut parts.headers);
    }
    let mut url = None;
    if show.is_some() {
        outcome.url = None;
    }
    if let Some(valid) = valid.as_ref().filter(|_| show == Some(Show::Page) && call.tool.info.is_get()) {
        url = Some(address(context.urls.path(), &valid.query(true)));
        // Agents never see the application's hidden fields.
        outcome.url = Some(address(context.urls.path(), &valid.query(false)));
    }

    let filling = valid.as_ref().filter(|valid| valid.sent() == Sent::Arguments).map(|valid| valid.filling());
    let (markup, state) = (markup.unwrap_or_default(), outcome.state());
    let result = RawValue::from_string(outcome.call_result(context.result_bytes(), context.locale())).ok();
    Answer { markup, result, show, redirect, url, state, filling }.send(&outcome, parts, htmx)
}

/// A file goes out as the handler made it, so the result travels in a header.
fn with_file(Handled { context, outcome, mut parts, content, .. }: Handled<'_>) -> Response {
    let result = headers::encode_within_limit(|limit| outcome.call_result(limit, context.locale()));
    if let Some(result) = result.and_then(|result| HeaderValue::try_from(result).ok()) {
        parts.headers.insert("webmcp-result", result);
    }
    parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    content.into_response(parts)
}

/// What a submission by hand would have shown.
async fn what_to_show(handled: &mut Handled<'_>, htmx: Option<Htmx>) -> Option<(Show, String)> {
    if handled.returns_form {
        // An agent's own arguments and a live check leave the page alone.
        if handled.was_sent(Sent::Arguments) || handled.call.is_background {
            return None;
        }
        if htmx.is_some() {
            htmx::retarget_form(handled);
        }
        return Some((Show::Form, handled.take_form()));
    }
    if handled.outcome.status == Status::Invalid
        || handled.outcome.is_guessed && !handled.parts.status.is_success()
    {
        return None;
    }
    if !(htmx == Some(Htmx::Boost) && handled.has_page())
        && let Some(fragment) = handled.outcome.take_fragment()
    {
        return Some((Show::Fragment, fragment));
    }
    if handled.outcome.url.is_some() {
        return None;
    }
    let html = std::mem::take(&mut handled.content).into_html().await?;
    if !document::is_document(&html) {
        return Some((Show::Fragment, html));
    }
    // A page about a failure must not take the place of a part of this one.
    let has_failed = !handled.outcome.is_guessed && handled.outcome.status != Status::Ok;
    (!has_failed || htmx != Some(Htmx::Swap)).then_some((Show::Page, html))
}

pub(super) fn address(path: String, query: &str) -> String {
    if query.is_empty() { path } else { format!("{path}?{query}") }
}

impl Answer<'_> {
    pub(super) fn new(result: String) -> Self {
        Self { result: RawValue::from_string(result).ok(), ..Self::default() }
    }

    pub(super) fn send(self, outcome: &Outcome, mut parts: Parts, htmx: Option<Htmx>) -> Response {
        json::prepare(outcome, &mut parts);
        // Browsers log any 4xx as an error, and htmx 2 ignores its body.
        if matches!(outcome.status, Status::Ok | Status::Invalid) || self.show == Some(Show::Form) {
            parts.status = StatusCode::OK;
        }
        if htmx.is_some() {
            htmx::set_destination(&mut parts.headers, self.redirect.as_deref());
            if self.redirect.is_none() && self.show.is_none() {
                parts.headers.insert("hx-reswap", HeaderValue::from_static("none"));
            }
        }
        self.into_response(parts)
    }

    /// The markup is followed by JSON for the runtime. A minifier would remove that from a comment.
    fn into_response(self, mut parts: Parts) -> Response {
        parts.headers.insert("webmcp-answer", HeaderValue::from_static("1"));
        let (members, script) =
            (to_html_safe_json(&self), r#"<script type="application/json" data-webmcp-answer>"#);
        with_html(parts, self.markup + script + &members + "</script>")
    }
}

/// For a fragment that a person asked for, and that changes the page's state.
pub(super) fn with_state(parts: Parts, markup: String, state: &RawValue) -> Response {
    Answer { markup, state: Some(state), ..Answer::default() }.into_response(parts)
}
