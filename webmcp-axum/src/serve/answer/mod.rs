//! Turns what a tool's handler returned into the answer that its caller can use.

mod agent;
mod person;

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{Declaration, Reason, Report, translate};
use webmcp_core::{Errors, Status};

pub(super) use agent::Answer;

use super::exchange::Progress;
use super::{Exchange, document, is_html, judge, read_text};
use crate::call::{Client, WEBMCP_CALL};
use crate::{Call, Outcome};

const VARY: &str = "Accept, HX-Boosted, HX-History-Restore-Request, HX-Request, Webmcp-Call";

/// Marks a response that needs no more work.
#[derive(Clone, Copy)]
pub(crate) struct Answered(pub(crate) Status);

/// How a call ended, before it is put in any caller's terms.
struct Ending<'a> {
    exchange: &'a Arc<Exchange>,
    tool: &'static Declaration,
    call: Call,
    report: Report,
    parts: Parts,
    content: Content,
    fragment: Option<String>,
    state: Option<String>,
    input: Read,
    /// The application or the library has said how it ended; it is not guessed from the status.
    is_stated: bool,
}

enum Content {
    Empty,
    Html(String),
    Other(Body),
}

#[derive(Clone, Copy, PartialEq)]
enum Read {
    Nothing,
    /// A person opened the route without submitting anything, or asked for another row.
    Browsing,
    Form,
    Arguments,
}

pub(super) async fn respond(
    exchange: &Arc<Exchange>,
    tool: &'static Declaration,
    call: Call,
    response: Response,
) -> Response {
    let (progress, ticket) = {
        let mut notes = exchange.notes();
        (std::mem::take(&mut notes.progress), notes.ticket.take())
    };
    let locale = exchange.scope.locale.as_ref();
    let (response, input) = match progress {
        Progress::Repeated(response) => return response,
        Progress::Unread => (response, Read::Nothing),
        Progress::Refused(response) => (response, Read::Nothing),
        Progress::Unreadable(refusal) => {
            let status = StatusCode::from_u16(refusal.status).unwrap_or(StatusCode::BAD_REQUEST);
            ((status, Outcome::invalid(refusal.error)).into_response(), Read::Nothing)
        }
        Progress::Browsing | Progress::Read { is_submitted: false, .. } => (response, Read::Browsing),
        Progress::Read { has_arguments, .. } => {
            (response, if has_arguments { Read::Arguments } else { Read::Form })
        }
    };
    let may_have_written = exchange.place.role.is_write() && matches!(input, Read::Form | Read::Arguments);
    let (mut parts, body) = response.into_parts();
    let word = parts.extensions.remove::<Outcome>().map(|outcome| *outcome.0);
    let is_stated = word.is_some();
    if let Some(other) = word.as_ref().and_then(|word| word.tool).filter(|name| *name != tool.info.name) {
        exchange.scope.mistake(
            tool,
            format_args!("its handler returns the data of `{other}`; correct the type of its `Reply`"),
        );
    }
    let (report, fragment, state) = match word {
        Some(word) => (judge::explained(word.report, &parts), word.fragment, word.state),
        None => (judge::bare(&parts, may_have_written, input != Read::Nothing, locale), None, None),
    };
    let content = match body.size_hint().exact() {
        Some(0) => Content::Empty,
        _ if is_html(&parts) => read_text(body).await.map_or(Content::Empty, Content::Html),
        _ => Content::Other(body),
    };
    let mut ending =
        Ending { exchange, tool, call, report, parts, content, fragment, state, input, is_stated };
    ending.settle_errors();

    let mut status = ending.report.status;
    let mut response = if call.client == Client::Browser { ending.for_person() } else { ending.for_agent() };
    if document::has_mistakes(exchange) {
        let (parts, _) = StatusCode::INTERNAL_SERVER_ERROR.into_response().into_parts();
        let report = judge::bare(
            &parts,
            may_have_written && matches!(status, Status::Ok | Status::Unknown),
            true,
            locale,
        );
        status = report.status;
        response = match call.client {
            Client::Browser => Response::from_parts(parts, Body::empty()),
            _ => Answer::new(report).send(parts, call, locale),
        };
    }
    response.extensions_mut().insert(Answered(status));
    if tool.info.is_get() {
        response.headers_mut().append(header::VARY, HeaderValue::from_static(VARY));
    }
    match ticket {
        Some(ticket) if matches!(status, Status::Ok | Status::Unknown) && may_have_written => {
            ticket.keep(response).await
        }
        Some(ticket) => {
            ticket.release();
            response
        }
        None => response,
    }
}

impl Ending<'_> {
    /// Input that is unfinished is invalid whatever the handler answered, unless that was a failure of its own.
    fn settle_errors(&mut self) {
        let locale = self.exchange.scope.locale.as_ref();
        let mut own = std::mem::take(&mut self.report.errors);
        if self.input == Read::Nothing {
            if self.report.status == Status::Invalid {
                own.translate(locale);
                self.report = Report::invalid(own, locale);
            }
            return;
        }
        if !own.is_empty() {
            self.exchange.reject(own);
        }
        let errors: Errors = self.exchange.errors();
        let is_unfinished =
            self.exchange.scope.state().submitted.as_ref().is_some_and(|submitted| submitted.is_unfinished());
        let is_failure =
            self.parts.status.as_u16() >= 400 && self.parts.status != StatusCode::UNPROCESSABLE_ENTITY;
        if self.report.status == Status::Invalid || is_unfinished && !is_failure {
            self.report = Report { url: self.report.url.take(), ..Report::invalid(errors, locale) };
            self.is_stated = true;
        }
    }

    fn title(&self) -> String {
        let info = &self.tool.info;
        let title = if info.title.is_empty() {
            webmcp_core::generated::humanize(info.name)
        } else {
            info.title.into()
        };
        translate(self.exchange.scope.locale.as_ref(), &title).into()
    }

    /// The markup that holds the submitted form: the handler's page if it has one, else the tool's view.
    fn form(&mut self) -> String {
        let is_shown = self.exchange.scope.state().shown;
        match (self.fragment.take(), std::mem::replace(&mut self.content, Content::Empty)) {
            (Some(html), _) | (_, Content::Html(html)) if is_shown => html,
            _ => {
                self.exchange.scope.state().forget_forms();
                self.tool.render(&self.exchange.scope).0
            }
        }
    }

    /// Makes htmx put the form's new children in place of the old, whatever the form's own target is.
    fn retarget_form(&mut self) {
        let id =
            self.exchange.scope.state().submitted.as_ref().map(|submitted| submitted.form_id().to_owned());
        let Some(id) =
            id.filter(|id| id.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte)))
        else {
            return;
        };
        let form = format!("form[id=\"{id}\"]");
        for (name, value) in
            [("hx-reselect", format!("{form} > *")), ("hx-retarget", form), ("hx-reswap", "innerHTML".into())]
        {
            self.parts.headers.extend(
                HeaderValue::try_from(value)
                    .ok()
                    .map(|value| (axum::http::HeaderName::from_static(name), value)),
            );
        }
        self.parts.headers.insert("hx-push-url", HeaderValue::from_static("false"));
    }
}

/// Refuses a call from a tab that was rendered before a deploy changed the tool.
pub(super) fn if_stale(exchange: &Exchange, headers: &HeaderMap) -> Option<Response> {
    let (tool, call) = exchange.place.role.tool.zip(exchange.call).filter(|(_, call)| call.is_agent())?;
    if headers.get(WEBMCP_CALL)? == &tool.descriptor().version {
        return None;
    }
    let locale = exchange.scope.locale.as_ref();
    let text = translate(locale, "Not done. This page is out of date. Reload it, then try again.");
    let report = Report { reason: Some(Reason::Stale), ..Report::new(Status::Failed, text) };
    Some(Answer::new(report).send(StatusCode::CONFLICT.into_response().into_parts().0, call, locale))
}

fn is_document(html: &str) -> bool {
    let start = html.trim_ascii_start().as_bytes();
    [&b"<!doctype"[..], b"<html", b"<head>", b"<body"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)))
}
