use std::sync::Arc;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::response::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::Status;

use super::{Content, Source, document, guess};
use crate::outcome::Payload;
use crate::request::{Context, Received, Sent, Verdict};
use crate::{Call, Outcome};

/// A call's outcome, and the response that came with it.
pub(super) struct Handled<'a> {
    pub(super) context: &'a Arc<Context>,
    pub(super) call: Call,
    pub(super) outcome: Outcome,
    pub(super) parts: Parts,
    pub(super) content: Content,
    /// `None` if the input was never checked.
    pub(super) sent: Option<Sent>,
    /// The form has to be shown again, with what was typed.
    pub(super) returns_form: bool,
}

impl<'a> Handled<'a> {
    pub(super) async fn new(context: &'a Arc<Context>, call: Call, response: Response) -> Self {
        let received = context.received.get();
        let verdict = received.map(|received| &received.verdict);
        let (mut parts, body) = match verdict {
            Some(Verdict::Refused(own) | Verdict::Repeated(own)) => own.clone().map(Body::from),
            _ => response,
        }
        .into_parts();
        if let Some(other) = other_tool(call, &parts) {
            let mistake =
                format!("its handler returns the data of `{other}`; correct the type of its `Reply`");
            context.scope.mistake(call.tool, mistake);
        }
        let mut content = Content::new(&parts, body).await;
        if document::has_mistakes(context) {
            (parts, content) =
                (StatusCode::INTERNAL_SERVER_ERROR.into_response().into_parts().0, Content::Empty);
        }
        // A repeat's page has its element from the first time.
        if !matches!(verdict, Some(Verdict::Repeated(_))) {
            content.add_page_element(context);
        }

        let mut outcome = match parts.extensions.remove::<Outcome>() {
            Some(outcome) => guess::explain(outcome, parts.status, &parts.headers),
            None => guess(parts.status, &parts.headers, source(call, verdict), context.locale()),
        };
        if let Some(attempt) = context.attempt.as_ref().filter(|_| received.is_none()) {
            outcome = attempt.qualify(outcome, context.locale()).await;
        }
        let sent = received.and_then(|received| received.sent);
        let mut handled = Self { context, call, outcome, parts, content, sent, returns_form: false };
        match received {
            Some(Received { sent: Some(_), verdict }) => handled.settle_form(verdict),
            _ if handled.outcome.status == Status::Invalid => {
                handled.outcome = guess::list_errors(handled.outcome, context.locale());
            }
            _ => {}
        }
        handled
    }

    /// Makes the outcome and the submitted form agree on the errors.
    fn settle_form(&mut self, verdict: &Verdict) {
        let context = self.context;
        context.scope.reject(std::mem::take(&mut self.outcome.errors));
        let is_unfinished = context.scope.submitted().is_some_and(|submitted| submitted.is_unfinished());
        let has_failed =
            self.parts.status.as_u16() >= 400 && self.parts.status != StatusCode::UNPROCESSABLE_ENTITY;
        let is_invalid = match verdict {
            Verdict::Refused(_) | Verdict::Repeated(_) => {
                self.returns_form = is_unfinished;
                false
            }
            _ if self.outcome.status == Status::Invalid => true,
            Verdict::Accepted(_) if is_unfinished && self.outcome.status == Status::Ok => {
                tracing::warn!(
                    tool = self.call.tool(),
                    "the handler rejected its input, then reported success"
                );
                false
            }
            // The handler's own page shows the errors, without an outcome that says so.
            Verdict::Accepted(_) | Verdict::Invalid => is_unfinished && !has_failed,
        };
        if is_invalid {
            let (url, fragment) = (self.outcome.url.take(), self.outcome.take_fragment());
            let payload =
                fragment.map(|fragment| Box::new(Payload { fragment: Some(fragment), ..Payload::default() }));
            self.outcome = Outcome { url, payload, ..Outcome::listing(context.errors(), context.locale()) };
            self.returns_form = true;
        }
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

fn source(call: Call, verdict: Option<&Verdict>) -> Source {
    match verdict {
        Some(Verdict::Accepted(_) | Verdict::Repeated(_)) => {
            Source::Handler { may_have_written: call.is_write() }
        }
        Some(Verdict::Invalid) => Source::Handler { may_have_written: false },
        Some(Verdict::Refused(_)) | None => Source::Guard,
    }
}

/// The tool whose data the response has, unless that is the one that was called.
fn other_tool(call: Call, parts: &Parts) -> Option<&'static str> {
    parts.extensions.get::<Outcome>()?.payload.as_ref()?.tool.filter(|name| *name != call.tool())
}
