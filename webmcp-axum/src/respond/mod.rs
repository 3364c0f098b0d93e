//! A response's way out. What a tool's handler returned is first made into a [`Handled`], which is the
//! same for every caller. Then the [`Caller`] picks the responder that puts it in that caller's terms.

mod browser;
mod content;
mod document;
mod guess;
mod htmx;
mod json;
mod pages;
mod runtime;

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use webmcp_core::server::{BoundForm, Declaration, Sent, Tree, to_html_safe_json};
use webmcp_core::{Locale, Status};

use self::content::Content;
use crate::audit::Audit;
use crate::call::Caller;
use crate::once::Attempt;
use crate::outcome::{Payload, RESULT_BYTES};
use crate::request::{Context, Received, edit, receipt};
use crate::{Call, Channel, ConfirmedIn, Outcome};

pub(crate) use browser::status_line;
pub(crate) use document::{plain_page, shell, tool_shell};
pub(crate) use guess::{Source, guess, list_errors};
pub(crate) use pages::list_pages;

const HTML: &str = "text/html; charset=utf-8";
const VARY: &str = "Accept, HX-Boosted, HX-History-Restore-Request, HX-Request, Webmcp-Call";

pub(crate) async fn respond(context: Arc<Context>, response: Response) -> Response {
    let mut response = match context.call.filter(|_| !context.route_info.role.hand_over) {
        Some(call) => for_call(&context, call, response).await,
        None => for_page(&context, response).await,
    };
    if context.call.map_or(context.route_info.role.page.is_some(), |call| call.caller == Caller::Browser) {
        receipt::set_stayed_cookie(&mut response);
    }
    response
}

async fn for_page(context: &Arc<Context>, response: Response) -> Response {
    if document::log_mistakes(context) {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    let is_page = context.route_info.role.page.is_some();
    // A page that is streamed may render its script later.
    let may_get_script = is_page && response.body().size_hint().exact().is_none();
    let has_script = context.notes().has_script;
    let takes_flash = context.flash.is_some() && (is_page || context.notes().has_notice);
    let mut response = if has_script || may_get_script || takes_flash {
        let (mut parts, body) = response.into_parts();
        let mut content = Content::new(&parts, body).await;
        content.add_page_element(context, &parts);
        document::show_flash(context, &mut parts, &mut content);
        content.into_response(parts)
    } else {
        response
    };
    document::set_headers(context, &mut response);
    response
}

async fn for_call(context: &Arc<Context>, call: Call, response: Response) -> Response {
    let mut handled = Handled::new(context, call, response).await;
    record_write(&mut handled).await;
    if let Some(audit) = context.audit() {
        note_in_audit(&handled, audit);
    }
    htmx::mark_failure(&mut handled);
    let (mut status, reason) = (handled.outcome.status, handled.outcome.reason);
    let is_hand_over = handled.form.as_ref().is_some_and(|form| form.hand_over().is_some());
    let mut response = match call.caller {
        Caller::Browser => browser::respond(handled),
        Caller::Turbo => htmx::respond_to_turbo(handled),
        Caller::Htmx(htmx) => htmx::respond(handled, htmx),
        Caller::Runtime(htmx) => runtime::respond(handled, htmx).await,
        Caller::Mcp => json::respond_to_mcp(handled),
        Caller::Json => json::respond(&handled.outcome, handled.parts, context.locale()),
    };
    // The responder may have rendered the shell and the tool's view.
    if document::log_mistakes(context) {
        let may_have_written = call.is_write() && matches!(status, Status::Ok | Status::Unknown);
        let broken = StatusCode::INTERNAL_SERVER_ERROR.into_response();
        let outcome =
            guess(broken.status(), broken.headers(), Source::Handler { may_have_written }, context.locale());
        status = outcome.status;
        response = without_page(call, &outcome, broken, context.locale());
    }
    if call.caller.is_person() {
        document::set_headers(context, &mut response);
    }
    if call.tool.info.is_get() {
        response.headers_mut().append(header::VARY, HeaderValue::from_static(VARY));
    }
    response.extensions_mut().insert(status);
    // These are for the call's span.
    if let Some(reason) = reason {
        response.extensions_mut().insert(reason);
    }
    if is_hand_over {
        response.extensions_mut().insert(Channel::Mcp);
    }
    response
}

fn note_in_audit(handled @ Handled { context, call, outcome, form, .. }: &Handled<'_>, audit: &Audit) {
    let is_repeat = matches!(context.received.get(), Some(Received::Repeat(_)));
    if is_repeat
        || handled.was_sent(Sent::Nothing) && call.caller.is_person()
        || call.dry_run && outcome.status == Status::Ok
    {
        return audit.discard();
    }
    audit.note(|record| {
        record.outcome = Outcome { payload: None, ..outcome.clone() };
        record.arguments = form.as_deref().map(BoundForm::arguments);
        if context.is_hand_over() {
            (record.channel, record.confirmed_in) = (Channel::Mcp, Some(ConfirmedIn::Link));
        }
    });
}

/// Notes how a write has ended, for its repeats, its link and its form's next submission.
async fn record_write(Handled { context, call, outcome, parts, content, .. }: &mut Handled<'_>) {
    edit::remember(context, *call, outcome, &mut parts.headers).await;
    if let Some(attempt) = &context.attempt {
        attempt.note_end(outcome, parts, content.bytes(), context.locale());
        if let Some(approvals) = context.approvals().filter(|_| outcome.status == Status::Ok) {
            approvals.note_success(context);
        }
        match context.receipt.get() {
            Some(name) => receipt::set(name, outcome, context.locale(), &mut parts.headers),
            None => attempt.count_click(outcome, parts),
        }
    }
}

/// A call's outcome, and the response that came with it.
struct Handled<'a> {
    context: &'a Arc<Context>,
    call: Call,
    outcome: Outcome,
    parts: Parts,
    content: Content,
    /// `None` if the input was never checked.
    form: Option<Arc<BoundForm>>,
    /// The form has to be shown again, with what was typed.
    returns_form: bool,
}

impl<'a> Handled<'a> {
    async fn new(context: &'a Arc<Context>, call: Call, response: Response) -> Self {
        let received = context.received.get();
        // A repeat and a rejection get their own answers, whatever the handler has made of them.
        let (response, source) = match received {
            None => (response, Source::Guard),
            Some(Received::Valid { .. }) => (response, Source::Handler { may_have_written: call.is_write() }),
            Some(Received::Invalid) => (response, Source::Handler { may_have_written: false }),
            Some(own @ Received::Repeat(_)) => {
                (own.clone().into_response(), Source::Handler { may_have_written: true })
            }
            Some(own @ Received::Rejected(_)) => (own.clone().into_response(), Source::Guard),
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
        if !matches!(received, Some(Received::Repeat(_))) {
            content.add_page_element(context, &parts);
        }

        let mut outcome = match parts.extensions.remove::<Outcome>() {
            Some(outcome) => guess::explain(outcome, parts.status, &parts.headers),
            None => guess(parts.status, &parts.headers, source, context.locale()),
        };
        if let Some(attempt) = context.attempt.as_ref().filter(|_| source == Source::Guard) {
            outcome = attempt.unknown_if_maybe_run(outcome, context.locale()).await;
        }
        let mut handled = Self { context, call, outcome, parts, content, form: None, returns_form: false };
        handled.settle_errors();
        if let Some(form) = handled.form.as_ref().filter(|_| call.dry_run) {
            handled.outcome.set_preview(form.preview());
        }
        handled
    }

    /// Gives the form the handler's errors. If it comes back for its errors, the outcome lists them.
    fn settle_errors(&mut self) {
        let Self { context, outcome, .. } = self;
        if outcome.status == Status::Invalid && context.scope.bound().is_none() {
            // No form holds the errors, so only the outcome's text can tell them.
            *outcome = list_errors(std::mem::take(&mut outcome.errors), context.locale());
            return;
        }
        context.scope.add_errors(std::mem::take(&mut outcome.errors));
        self.form = context.scope.bound();
        let Some(form) = &self.form else { return };
        match context.received.get() {
            Some(Received::Repeat(_) | Received::Rejected(_)) => self.returns_form = form.must_come_back(),
            Some(Received::Valid { .. }) if outcome.status == Status::Ok => {
                if form.must_come_back() {
                    tracing::warn!(
                        tool = self.call.tool(),
                        "the handler rejected its input, then reported success"
                    );
                }
            }
            _ => {
                // A handler may show the errors in a page of its own, with no outcome. Its own failure outranks them.
                let status = self.parts.status;
                let has_failed = status.as_u16() >= 400 && status != StatusCode::UNPROCESSABLE_ENTITY;
                self.returns_form = outcome.status == Status::Invalid || form.must_come_back() && !has_failed;
                if self.returns_form {
                    let payload =
                        Some(Box::new(Payload { fragment: outcome.take_fragment(), ..Payload::default() }));
                    let listing = Outcome::listing(form.errors().clone(), context.locale());
                    *outcome = Outcome { url: outcome.url.take(), payload, ..listing };
                }
            }
        }
    }

    /// Whether the input was checked, and was this.
    fn was_sent(&self, sent: Sent) -> bool {
        self.form.as_ref().is_some_and(|form| form.sent() == sent)
    }

    /// Markup with the submitted form: the handler's if that shows it, and otherwise the tool's view.
    fn take_form(&mut self) -> String {
        let own = match std::mem::take(&mut self.content) {
            Content::Html(html) => self.outcome.take_fragment().or(Some(html)),
            _ => self.outcome.take_fragment(),
        };
        own.filter(|_| self.context.scope.has_shown_bound()).unwrap_or_else(|| {
            self.context.scope.forget_forms();
            self.call.tool.render(&self.context.scope).0
        })
    }

    /// Whether the reply has a whole page for the visitor, here or behind a redirect.
    fn has_page(&self) -> bool {
        self.outcome.url.is_some() || self.content.is_html()
    }
}

/// The tool whose data the response has, unless that is the one that was called.
fn other_tool(call: Call, parts: &Parts) -> Option<&'static str> {
    parts.extensions.get::<Outcome>()?.payload.as_ref()?.tool.filter(|name| *name != call.tool())
}

/// For what one of the application's layers answered in the tool's place. The response keeps its outcome.
pub(crate) async fn for_layer(
    mut response: Response,
    call: Call,
    attempt: Option<&Attempt>,
    locale: Option<&Locale>,
) -> Response {
    // Only the tool itself can say that it was done.
    let stated = response.extensions_mut().remove::<Outcome>().filter(|outcome| outcome.status != Status::Ok);
    let mut outcome = match stated {
        Some(outcome) if outcome.status == Status::Invalid => list_errors(outcome.errors, locale),
        Some(outcome) => guess::explain(outcome, response.status(), response.headers()),
        None => {
            guess(response.status(), response.headers(), Source::Layer { is_write: call.is_write() }, locale)
        }
    };
    if let Some(attempt) = attempt {
        outcome = attempt.unknown_if_maybe_run(outcome, locale).await;
    }
    let mut response = without_page(call, &outcome, response, locale);
    response.extensions_mut().insert(outcome);
    response
}

/// Sends an outcome without the site's shell or forms, which need a request that has passed its layers.
fn without_page(call: Call, outcome: &Outcome, response: Response, locale: Option<&Locale>) -> Response {
    let (mut parts, body) = response.into_parts();
    if matches!(call.caller, Caller::Turbo | Caller::Htmx(_)) && parts.status.as_u16() >= 400 {
        htmx::set_failure(outcome, locale, &mut parts.headers);
    }
    match call.caller {
        Caller::Mcp => json::pass_outcome(outcome.clone(), parts),
        Caller::Json => json::respond(outcome, parts, locale),
        Caller::Runtime(htmx) => {
            runtime::Answer::new(outcome.call_result(RESULT_BYTES, locale)).send(outcome, parts, htmx)
        }
        Caller::Browser | Caller::Turbo | Caller::Htmx(_) => {
            match browser::explanation(outcome, parts.status, locale) {
                Some(page) if body.size_hint().exact() == Some(0) => with_html(parts, page),
                _ => Response::from_parts(parts, body),
            }
        }
    }
}

/// A page's tools, with the same descriptors as its bundle.
pub(crate) fn manifest(context: &Context, set: Tree) -> Response {
    let tools = Declaration::descriptors(&set.tools(), context.site().settings.built_in_tools());
    let json = format!(r#"{{"route":{},"tools":{tools}}}"#, to_html_safe_json(&context.urls.pattern()));
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-cache")];
    (headers, axum::Extension(Status::Ok), json).into_response()
}

fn with_html(parts: Parts, html: String) -> Response {
    with_body(parts, HTML, html)
}

fn with_body(mut parts: Parts, content_type: &'static str, body: String) -> Response {
    forget_body(&mut parts.headers);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    Response::from_parts(parts, Body::from(body))
}

/// Removes the headers that a change of the body makes untrue.
fn forget_body(headers: &mut HeaderMap) {
    for name in [header::CONTENT_LENGTH, header::CONTENT_ENCODING, header::ETAG] {
        headers.remove(name);
    }
}
