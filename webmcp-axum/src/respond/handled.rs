use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::response::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::Status;

use super::{Content, Source, document, guess};
use crate::outcome::Payload;
use crate::request::{Context, Rejection, Sent};
use crate::{Call, Outcome};

/// A call's outcome, and the response that came with it.
pub(super) struct Handled<'a> {
    pub(super) context: &'a Arc<Context>,
    pub(super) call: Call,
    pub(super) outcome: Outcome,
    pub(super) parts: Parts,
    pub(super) content: Content,
    pub(super) sent: Sent,
    /// The form has to be shown again, with what was typed.
    pub(super) returns_form: bool,
}

impl<'a> Handled<'a> {
    pub(super) async fn new(context: &'a Arc<Context>, call: Call, response: Response) -> Self {
        let received = context.received.get();
        let rejection = received.and_then(|received| received.verdict.as_ref().err());
        let (response, source) = match rejection {
            None if received.is_none() => (response, Source::Guard),
            None => (response, Source::Handler { may_have_written: call.is_write() }),
            Some(Rejection::BadInput(_)) => (response, Source::Handler { may_have_written: false }),
            Some(refusal @ Rejection::Refusal(_)) => (refusal.clone().into_response(), Source::Guard),
            Some(repeat) => (repeat.clone().into_response(), Source::Handler { may_have_written: true }),
        };

        let (mut parts, body) = response.into_parts();
        if let Some(other) = other_tool(call, &parts) {
            let mistake =
                format!("its handler returns the data of `{other}`; correct the type of its `Reply`");
            context.scope.mistake(call.tool, mistake);
        }
        let mut content = Content::new(&parts, body).await;
        if document::log_mistakes(context) {
            (parts, content) =
                (StatusCode::INTERNAL_SERVER_ERROR.into_response().into_parts().0, Content::Empty);
        }
        // A repeat's page has its element from the first time.
        if !matches!(rejection, Some(Rejection::Repeat(_))) {
            content.add_page_element(context, &parts);
        }

        let mut outcome = match parts.extensions.remove::<Outcome>() {
            Some(outcome) => guess::explain(outcome, parts.status, &parts.headers),
            None => guess(parts.status, &parts.headers, source, context.locale()),
        };
        if let Some(attempt) = context.attempt.as_ref().filter(|_| source == Source::Guard) {
            outcome = attempt.unless_done(outcome, context.locale()).await;
        }
        let sent = received.map_or(Sent::Unchecked, |received| received.sent);
        // No form holds the errors, so only the outcome's text can tell them.
        if sent == Sent::Unchecked && outcome.status == Status::Invalid {
            outcome = guess::list_errors(outcome, context.locale());
        }
        let handled = Self { context, call, outcome, parts, content, sent, returns_form: false };
        if sent == Sent::Unchecked { handled } else { handled.with_form(rejection) }
    }

    /// Gives the form the handler's errors, and decides whether it is shown again.
    fn with_form(mut self, rejection: Option<&Rejection>) -> Self {
        let context = self.context;
        context.scope.reject(std::mem::take(&mut self.outcome.errors));
        let is_unfinished = context.scope.submitted().is_some_and(|submitted| submitted.is_unfinished());
        if let Some(Rejection::Refusal(_) | Rejection::Repeat(_)) = rejection {
            return Self { returns_form: is_unfinished, ..self };
        }
        if rejection.is_none() && self.outcome.status == Status::Ok {
            if is_unfinished {
                tracing::warn!(
                    tool = self.call.tool(),
                    "the handler rejected its input, then reported success"
                );
            }
            return self;
        }
        // A handler may show the errors in a page of its own, with no outcome. A failure of its own outranks them.
        let status = self.parts.status;
        let has_failed = status.as_u16() >= 400 && status != StatusCode::UNPROCESSABLE_ENTITY;
        if self.outcome.status != Status::Invalid && (has_failed || !is_unfinished) {
            return self;
        }
        let fragment = self.outcome.take_fragment();
        let payload = Some(Box::new(Payload { fragment, ..Payload::default() }));
        let outcome = Outcome {
            url: self.outcome.url,
            payload,
            ..Outcome::listing(context.errors(), context.locale())
        };
        Self { outcome, returns_form: true, ..self }
    }

    /// Markup with the submitted form: the handler's if that shows it, and otherwise the tool's view.
    pub(super) fn take_form(&mut self) -> String {
        let own = match std::mem::take(&mut self.content) {
            Content::Html(html) => self.outcome.take_fragment().or(Some(html)),
            _ => self.outcome.take_fragment(),
        };
        own.filter(|_| self.context.scope.has_shown_submission()).unwrap_or_else(|| {
            self.context.scope.forget_forms();
            self.call.tool.render(&self.context.scope).0
        })
    }

    /// Whether the reply has a whole page for the visitor, here or behind a redirect.
    pub(super) fn has_page(&self) -> bool {
        self.outcome.url.is_some() || self.content.is_html()
    }
}

/// The tool whose data the response has, unless that is the one that was called.
fn other_tool(call: Call, parts: &Parts) -> Option<&'static str> {
    parts.extensions.get::<Outcome>()?.payload.as_ref()?.tool.filter(|name| *name != call.tool())
}
