//! Turns what a tool's handler returned into the answer that its caller can use.

mod agent;
mod person;

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::Status;
use webmcp_core::server::{Reason, Report, translate};

pub(super) use agent::Answer;

use super::exchange::{Progress, Read};
use super::{Exchange, document, is_html, judge, read_html};
use crate::call::{Client, WEBMCP_CALL};
use crate::{Call, Outcome};

const VARY: &str = "Accept, HX-Boosted, HX-History-Restore-Request, HX-Request, Webmcp-Call";

/// Marks a response that needs no more work.
#[derive(Clone, Copy)]
pub(crate) struct Answered(pub(crate) Status);

/// How a call ended, before it is put in any caller's terms.
struct Ending<'a> {
    exchange: &'a Arc<Exchange>,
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

pub(super) async fn respond(exchange: &Arc<Exchange>, call: Call, response: Response) -> Response {
    let (progress, ticket) = {
        let mut notes = exchange.notes();
        (std::mem::take(&mut notes.progress), notes.ticket.take())
    };
    let ((parts, body), input) = match progress {
        Progress::Repeated(response) => return *response,
        Progress::Refused(response) => (response.into_parts(), Read::Nothing),
        Progress::Read(input) => (response.into_parts(), input),
    };
    let content = match body.size_hint().exact() {
        Some(0) => Content::Empty,
        _ if is_html(&parts) => {
            let html = read_html(body).await.and_then(|html| String::from_utf8(html).ok());
            html.map_or(Content::Empty, Content::Html)
        }
        _ => Content::Other(body),
    };
    let (response, may_have_written) = Ending::new(exchange, call, parts, content, input).answer();
    match ticket {
        Some(ticket) if may_have_written => Box::pin(ticket.keep(response)).await,
        Some(ticket) => {
            ticket.release();
            response
        }
        None => response,
    }
}

impl<'a> Ending<'a> {
    fn new(exchange: &'a Arc<Exchange>, call: Call, mut parts: Parts, content: Content, input: Read) -> Self {
        let word = parts.extensions.remove::<Outcome>().map(|outcome| outcome.0);
        let is_stated = word.is_some();
        if let Some(other) = word.as_ref().and_then(|word| word.tool).filter(|name| *name != call.tool()) {
            let mistake =
                format_args!("its handler returns the data of `{other}`; correct the type of its `Reply`");
            exchange.scope.mistake(call.tool, mistake);
        }
        let (report, fragment, state) = match word {
            Some(word) => (judge::explained(word.report, &parts), word.fragment, word.state),
            None => {
                let (is_write, locale) =
                    (call.is_write() && input.is_submitted(), exchange.scope.locale.as_ref());
                (judge::bare(&parts, is_write, input != Read::Nothing, locale), None, None)
            }
        };
        Self { exchange, call, report, parts, content, fragment, state, input, is_stated }
    }

    /// The response, and whether something may have been written.
    fn answer(mut self) -> (Response, bool) {
        self.settle_errors();
        let Self { exchange, call, input, .. } = self;
        let mut status = self.report.status;
        let may_have_written =
            call.is_write() && input.is_submitted() && matches!(status, Status::Ok | Status::Unknown);
        let mut response = if call.client == Client::Browser { self.for_person() } else { self.for_agent() };
        if document::has_mistakes(exchange) {
            let locale = exchange.scope.locale.as_ref();
            let (parts, _) = StatusCode::INTERNAL_SERVER_ERROR.into_response().into_parts();
            let report = judge::bare(&parts, may_have_written, true, locale);
            status = report.status;
            response = match call.client {
                Client::Browser => Response::from_parts(parts, Body::empty()),
                _ => Answer::new(report).send(parts, call, locale),
            };
        }
        response.extensions_mut().insert(Answered(status));
        if call.tool.info.is_get() {
            response.headers_mut().append(header::VARY, const { HeaderValue::from_static(VARY) });
        }
        (response, may_have_written)
    }

    /// Input that is unfinished is invalid whatever the handler answered, unless that was a failure of its own.
    fn settle_errors(&mut self) {
        let locale = self.exchange.scope.locale.as_ref();
        let own = std::mem::take(&mut self.report.errors);
        if self.input == Read::Nothing {
            if self.report.status == Status::Invalid {
                self.report = judge::invalid(own, locale);
            }
            return;
        }
        if !own.is_empty() {
            self.exchange.reject(own);
        }
        let is_unfinished =
            self.exchange.scope.submitted().is_some_and(|submitted| submitted.is_unfinished());
        let is_failure =
            self.parts.status.as_u16() >= 400 && self.parts.status != StatusCode::UNPROCESSABLE_ENTITY;
        if self.report.status == Status::Invalid || is_unfinished && !is_failure {
            self.report =
                Report { url: self.report.url.take(), ..Report::invalid(self.exchange.errors(), locale) };
            self.is_stated = true;
        }
    }

    /// The markup that holds the submitted form: the handler's page if it has one, else the tool's view.
    fn form(&mut self) -> String {
        let is_shown = self.exchange.scope.has_shown_submission();
        match (self.fragment.take(), std::mem::replace(&mut self.content, Content::Empty)) {
            (Some(html), _) | (_, Content::Html(html)) if is_shown => html,
            _ => {
                self.exchange.scope.forget_forms();
                self.call.tool.render(&self.exchange.scope).0
            }
        }
    }

    /// Makes htmx put the form's new children in place of the old, whatever the form's own target is.
    fn retarget_form(&mut self) {
        let id = self.exchange.scope.submitted().map(|submitted| submitted.form_id().to_owned());
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
        let Some(id) = id.filter(|id| id.bytes().all(is_plain)) else { return };
        let form = format!("form[id=\"{id}\"]");
        let headers = [
            ("hx-reselect", &*format!("{form} > *")),
            ("hx-retarget", &form),
            ("hx-reswap", "innerHTML"),
            ("hx-push-url", "false"),
        ];
        for (name, value) in headers {
            if let Ok(value) = HeaderValue::from_str(value) {
                self.parts.headers.insert(name, value);
            }
        }
    }
}

/// Refuses a call from a tab that was rendered before a deploy changed the tool.
pub(super) fn if_stale(exchange: &Exchange, headers: &HeaderMap) -> Option<Response> {
    let call = exchange.call.filter(Call::is_agent)?;
    if headers.get(&WEBMCP_CALL)? == &call.tool.descriptor().version {
        return None;
    }
    let locale = exchange.scope.locale.as_ref();
    let text = translate(locale, "Not done. This page is out of date. Reload it, then try again.");
    let report = Report { reason: Some(Reason::Stale), ..Report::new(Status::Failed, text) };
    let (mut parts, _) = StatusCode::CONFLICT.into_response().into_parts();
    parts.extensions.insert(Answered(Status::Failed));
    Some(Answer::new(report).send(parts, call, locale))
}

fn is_document(html: &str) -> bool {
    let start = html.trim_ascii_start().as_bytes();
    [&b"<!doctype"[..], b"<html", b"<head>", b"<body"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)))
}
