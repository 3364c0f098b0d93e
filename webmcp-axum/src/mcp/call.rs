//! Takes a call from its arguments to its result, asking a person where the tool needs that.

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use serde_json::json;
use webmcp_core::server::{Declaration, translate};
use webmcp_core::{Errors, Locale, Status};

use super::dispatch::{Dispatched, Step, Target};
use super::exchange::{Exchange, PathArguments};
use super::question::{self, Decision};
use super::sign_in::Challenge;
use super::{hand_over, list};
use crate::Outcome;
use crate::once::WriteRejection;
use crate::outcome::Reason;
use crate::respond::list_errors;

pub(super) type McpResult = Result<CallToolResponse, ErrorData>;

/// What a client can do with a result that asks for input.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    /// It sends the call again, with the result's state.
    pub(super) retry: bool,
    /// It can show its user a question.
    pub(super) ask: bool,
}

pub(super) async fn call(exchange: &Exchange, request: &CallToolRequestParams, can: Abilities) -> McpResult {
    let Some(arguments) = &exchange.arguments else {
        return Err(ErrorData::invalid_params("The call must have one object of arguments.", None));
    };
    if request.name == hand_over::OUTCOME_TOOL {
        return hand_over::report(exchange, arguments).await;
    }
    let Some(tool) = exchange.mcp.tool(&request.name) else {
        let name: String = request.name.chars().take(64).collect();
        return Err(ErrorData::invalid_params(format!("There is no tool `{name}`."), None));
    };
    if !exchange.may_call(tool) {
        exchange.challenge.get_or_init(|| Challenge::Scope(String::new()));
        let text =
            translate(exchange.locale(), "Not done. The visitor has allowed this assistant only to read.");
        return exchange.respond(&Outcome::failed(text).because(Reason::Forbidden), exchange.locale());
    }
    let (target, path_arguments) = match exchange.target(tool, arguments) {
        Ok(found) => found,
        Err(errors) => return exchange.invalid(errors),
    };
    if !tool.info.confirms() && !tool.info.is_write() {
        return exchange.run(&target, Step::Run).await;
    }
    let runs_at_once =
        !tool.info.confirms() || exchange.mcp.trusts_client_with(tool) && !tool.has_human_only_field();
    match question::decision(exchange, &target, request).await? {
        Decision::None if runs_at_once => run_at_once(exchange, &target, can).await,
        Decision::None => ask_or_hand_over(exchange, target, path_arguments, can).await,
        Decision::Run(step) => exchange.run(&target, step).await,
        Decision::Ended(outcome) => exchange.respond(&outcome, exchange.locale()),
    }
}

/// A client that must send a call again after a broken stream is first given an id to send with it.
async fn run_at_once(exchange: &Exchange, target: &Target, can: Abilities) -> McpResult {
    let has_id = exchange.parts.headers.contains_key("idempotency-key");
    if can.retry && !has_id && target.tool.info.is_write() {
        return question::give_id(exchange, target).await;
    }
    exchange.run(target, Step::Run).await
}

/// Checks a call that nobody has agreed to yet, and finds a way to ask.
async fn ask_or_hand_over(
    exchange: &Exchange,
    target: Target,
    path_arguments: PathArguments,
    can: Abilities,
) -> McpResult {
    let checked = exchange.dispatch(&target, Step::DryRun).await;
    let Some(form) = checked.form().filter(|_| checked.outcome.status == Status::Ok) else {
        return exchange.relay(target.tool, checked).await;
    };
    let (visitor, locale) = (checked.visitor(), checked.locale(exchange));
    let needs_form = form.needs_visitor();
    if exchange.mcp.trusts_client_with(target.tool) && !needs_form {
        return run_at_once(exchange, &target, can).await;
    }
    if can.ask && !needs_form {
        return question::ask(exchange, &target, &path_arguments, &form, visitor, locale).await;
    }
    exchange.respond(&hand_over::begin(exchange, target, visitor, locale).await, locale)
}

impl Exchange {
    async fn run(&self, target: &Target, step: Step) -> McpResult {
        self.relay(target.tool, self.dispatch(target, step).await).await
    }

    pub(super) fn invalid(&self, errors: Errors) -> McpResult {
        self.respond(&list_errors(errors, self.locale()), self.locale())
    }

    /// Gives the client what a tool's route answered.
    pub(super) async fn relay(&self, tool: &'static Declaration, mut dispatched: Dispatched) -> McpResult {
        if let Some(challenge) = dispatched.challenge.take() {
            self.challenge.get_or_init(|| challenge);
        } else if self.needs_sign_in(tool, &dispatched) {
            if self.mcp.has_sign_in() || self.authorization().is_some() {
                self.ask_to_sign_in();
            } else {
                // A client has nowhere to sign in, so a 401 only helps if it has no tool at all.
                list::check_credentials(self).await;
            }
        }
        self.respond(&dispatched.outcome, dispatched.locale(self))
    }

    pub(super) fn respond(&self, outcome: &Outcome, locale: Option<&Locale>) -> McpResult {
        self.finish(outcome.remote_result(self.mcp.result_bytes, locale))
    }

    /// rmcp gets an empty result, which the endpoint fills with this one.
    pub(super) fn finish(&self, result: String) -> McpResult {
        self.result.get_or_init(|| result);
        let mut empty = CallToolResult::success(Vec::new());
        empty.is_error = None;
        if let Some(challenge) = self.challenge.get().filter(|_| self.mcp.has_sign_in()) {
            // ChatGPT reads the challenge from here.
            let challenge = challenge.header(&self.mcp, &self.urls, &self.parts.headers);
            empty.meta.get_or_insert_default().insert("mcp/www_authenticate".into(), json!([challenge]));
        }
        Ok(empty.into())
    }
}

pub(super) fn store_failed(error: &axum::BoxError, locale: Option<&Locale>) -> Outcome {
    tracing::error!(%error, "refused a step of an MCP call, because the store failed");
    let text = translate(locale, "The server cannot take this at the moment. Try again shortly.");
    Outcome { retry_after: Some(5), ..Outcome::failed(text).because(Reason::ServerError) }
}

/// For a step that may come after a write, so that `failed` would be read as the outcome of that.
pub(super) fn cannot_tell(error: axum::BoxError, locale: Option<&Locale>) -> Outcome {
    let (_, outcome) = WriteRejection::from(error).explain(locale);
    Outcome { retry_after: Some(5), ..outcome.because(Reason::ServerError) }
}

pub(super) fn declined(locale: Option<&Locale>) -> Outcome {
    Outcome::new(Status::Cancelled, translate(locale, "The visitor declined. Nothing was done."))
}
