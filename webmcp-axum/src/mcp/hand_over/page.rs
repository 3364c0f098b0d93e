//! The page behind a link. GET shows the form and never runs the tool, and POST declines.

use std::sync::Arc;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{Html, IntoResponse, Response};
use axum::{Extension, Router};
use futures_util::future::BoxFuture;
use maud::{Markup, html};
use webmcp_core::Status;
use webmcp_core::server::{BoundForm, translate};

use super::link::{COOKIE, HandOver, LinkRejection, cookie_digest, write_key};
use super::{address, id_in};
use crate::audit::Audit;
use crate::call::Caller;
use crate::mcp::call::declined;
use crate::mcp::path::summary;
use crate::mcp::{Mcp, random_id};
use crate::once::{Record, State, WriteRejection};
use crate::request::{Context, DryRun, Received, receive};
use crate::{Call, CallRecord, Channel, Outcome, headers, respond};

/// Like the dry run, it runs the handler's other extractors and cannot call the handler.
#[derive(Clone)]
pub(crate) struct HandOverPage<S>(pub(crate) DryRun<S>);

/// Keeps the page out of frames and caches, and tells the application's layers that a browser is asking.
pub(in crate::mcp) fn as_private_page<S: Clone + Send + Sync + 'static>(router: Router<S>) -> Router<S> {
    let protect = async |mut response: Response| {
        let headers = response.headers_mut();
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
        headers.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static("frame-ancestors 'none'"));
        headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        headers.insert("x-robots-tag", HeaderValue::from_static("noindex"));
        response
    };
    router.route_layer((map_response(protect), Extension(Caller::Browser)))
}

impl<S: Clone + Send + Sync + 'static> Handler<(), S> for HandOverPage<S> {
    type Future = BoxFuture<'static, Response>;

    fn call(self, request: Request, state: S) -> Self::Future {
        Box::pin(async move {
            let (parts, _) = request.into_parts();
            let Some((context, call)) = Context::of_call(&parts.extensions) else {
                return StatusCode::INTERNAL_SERVER_ERROR.into_response();
            };
            self.answer(&context, call, parts, &state)
                .await
                .unwrap_or_else(|closed| message(&context, call, closed.explain(&context)))
        })
    }
}

impl<S: Send + Sync + 'static> HandOverPage<S> {
    async fn answer(
        &self,
        context: &Arc<Context>,
        call: Call,
        mut parts: Parts,
        state: &S,
    ) -> Result<Response, LinkRejection> {
        let requested = parts.uri.to_string();
        let found = HandOver::of_request(context, id_in(&requested).unwrap_or_default()).await;
        // A guard that sends a guest to sign in is more use to them than hearing that the link is another's.
        if matches!(found, Err(LinkRejection::OtherVisitor))
            && let Err(rejection) = (self.0.admit)(&mut parts, state).await
        {
            return Ok(rejection);
        }
        let hand_over = found?;
        if let Some(record) = hand_over.record(context.site()).await? {
            return Ok(ended(context, call, &parts, &hand_over, record));
        }
        if let Err(rejection) = (self.0.admit)(&mut parts, state).await {
            return Ok(rejection);
        }
        if parts.method == Method::POST {
            let record = hand_over.close(context.site(), State::Declined).await?;
            let is_declined = matches!(record.state, State::Declined);
            if is_declined {
                record_decline(context, call, &hand_over).await;
            }
            let page = ended(context, call, &parts, &hand_over, record);
            return Ok((if is_declined { StatusCode::OK } else { page.status() }, page).into_response());
        }
        let secret = headers::cookies_from(&parts.headers, COOKIE)
            .next()
            .map_or_else(random_id, |(_, own)| own.into());
        let mut page = show(context, call, parts, state, &hand_over).await;
        if context.visitor().is_none() {
            headers::set_cookie(page.headers_mut(), COOKIE, &secret, "/", 86_400);
        }
        Ok(page)
    }
}

async fn record_decline(context: &Context, call: Call, hand_over: &HandOver) {
    let Some(on_call) = &context.site().settings.on_call else { return };
    let record = CallRecord {
        visitor: context.visit.visitor_id.clone(),
        client: hand_over.call.client.clone(),
        outcome: declined(context.locale()),
        ..CallRecord::new(call.tool(), hand_over.call.path.clone(), Channel::Mcp)
    };
    Audit::new(on_call, record).deliver().await;
}

/// What became of a link. Only whoever submitted it sees the result, since its client has the link too.
fn ended(
    context: &Arc<Context>,
    call: Call,
    parts: &Parts,
    hand_over: &HandOver,
    record: Record,
) -> Response {
    let (visitor, locale) = (context.visitor(), context.locale());
    let is_submitter =
        hand_over.call.visitor.is_some() || record.is_from(visitor, &cookie_digest(&parts.headers));
    let result = record.outcome().filter(|outcome| is_submitter && outcome.status == Status::Ok);
    if let Some((result, mcp)) = result.zip(Mcp::of(&context.site().settings)) {
        let content = html! {
            p { (WriteRejection::Used.explain(locale).1.text) }
            (respond::status_line(&result))
            @if let Some(url) = &result.url {
                p { a href=(mcp.origin.resolve(&hand_over.call.path, url)) { (translate(locale, "See the result")) } }
            }
        };
        return page(context, call, Status::Ok, content);
    }
    let (_, mut outcome) = write_key(&hand_over.id).rejection(record).explain(locale);
    if outcome.status == Status::Unknown {
        let text = "This form has been submitted, and may have been done. Check that before you ask your assistant for a new link.";
        outcome.text = translate(locale, text).into();
    }
    message(context, call, (StatusCode::GONE, outcome))
}

fn message(context: &Arc<Context>, call: Call, (status, outcome): (StatusCode, Outcome)) -> Response {
    (status, page(context, call, outcome.status, respond::status_line(&outcome))).into_response()
}

/// Checks the arguments again, so that the form has today's choices and errors.
async fn show<S: Send + Sync + 'static>(
    context: &Arc<Context>,
    call: Call,
    mut parts: Parts,
    state: &S,
    hand_over: &HandOver,
) -> Response {
    parts.method = Method::POST;
    parts.headers.remove("hx-request");
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    let request = Request::from_parts(parts, hand_over.call.arguments.clone().into());
    let received = receive(context, call, request, state, &mut { call.tool.check }).await;
    if let Received::Rejected(_) = received {
        return received.into_response();
    }
    let Some(mut form) = context.scope.bound() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    Arc::make_mut(&mut form).set_hand_over(&hand_over.id);
    context.scope.bind(form);

    let lines = summary(context);
    let content = html! {
        div.webmcp-notice {
            p { (translate(context.locale(), "An assistant prepared this form. Nothing has been done yet. Check it, then submit it.")) }
            @if !lines.is_empty() {
                dl { @for line in lines { dt { (line.label) } dd { (line.text) } } }
            }
        }
        (call.tool.render(&context.scope))
    };
    page(context, call, Status::AwaitingUser, with_decline(context, content))
}

/// Adds the Decline button if the form is a hand-over's, as it still is when it comes back with errors.
pub(in crate::mcp) fn with_decline(context: &Context, content: Markup) -> Markup {
    let form = context.scope.bound();
    let id = form.as_deref().and_then(BoundForm::hand_over);
    let Some((id, path)) = id.zip(context.action()) else { return content };
    html! {
        div.webmcp-hand-over {
            (content)
            form.webmcp-decline method="post" action=(address(&path, id)) {
                @for (name, value) in &context.scope.visit().hidden { input type="hidden" name=(name) value=(value); }
                button type="submit" { (translate(context.locale(), "Decline")) }
            }
        }
    }
}

fn page(context: &Arc<Context>, call: Call, status: Status, content: Markup) -> Response {
    let html = respond::tool_shell(context, call, content);
    // The status tells the entry layer that no other layer has answered in the page's place.
    (Extension(status), Html(html)).into_response()
}
