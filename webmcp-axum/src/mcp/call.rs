//! Takes a call from its arguments to its result, asking a person where the tool needs that.

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use serde_json::{Value, json};
use webmcp_core::server::{Declaration, translate};
use webmcp_core::{Errors, Locale, Status, Tool};

use super::dispatch::{Dispatched, Step, Target};
use super::exchange::Exchange;
use super::own_tools::{ConfirmCall, GetCallOutcome, ReadPage};
use super::question::{self, Decision};
use super::sign_in::Challenge;
use super::{card, hand_over, list, read_page};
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
    /// It may show the card. Earlier revisions say so only in `initialize`, so their clients all count.
    pub(super) show_card: bool,
}

pub(super) async fn call(exchange: &Exchange, request: &CallToolRequestParams, can: Abilities) -> McpResult {
    let Some(arguments) = &exchange.arguments else {
        return Err(ErrorData::invalid_params("The call must have one object of arguments.", None));
    };
    match &*request.name {
        GetCallOutcome::NAME => return Box::pin(hand_over::report(exchange, arguments)).await,
        ConfirmCall::NAME => return Box::pin(hand_over::confirm(exchange, arguments)).await,
        ReadPage::NAME if exchange.mcp.read_page => {
            return Box::pin(read_page::read(exchange, arguments)).await;
        }
        _ => {}
    }
    let Some(tool) = exchange.mcp.tool(&request.name) else {
        let name: String = request.name.chars().take(64).collect();
        return Err(ErrorData::invalid_params(format!("There is no tool `{name}`."), None));
    };
    if !exchange.may_call(tool) {
        return exchange.refuse_write(tool).await;
    }
    let target = match exchange.target(tool, arguments) {
        Ok(target) => target,
        Err(errors) => return exchange.end(tool, None, &list_errors(errors, exchange.locale())).await,
    };
    if !tool.info.confirms() && !tool.info.is_write() {
        return exchange.run(&target, Step::Run).await;
    }
    match question::decision(exchange, &target, request).await? {
        Decision::None if !exchange.mcp.may_ask_about(tool) => run_at_once(exchange, &target, can).await,
        Decision::None => ask_or_hand_over(exchange, target, can).await,
        Decision::Run(step) => exchange.run(&target, step).await,
        Decision::Ended(outcome) if outcome.status == Status::Cancelled => {
            exchange.end(tool, Some(&target.path), &outcome).await
        }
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
async fn ask_or_hand_over(exchange: &Exchange, target: Target, can: Abilities) -> McpResult {
    let checked = exchange.dispatch(&target, Step::DryRun).await;
    let valid = checked.context.clone().zip(checked.form()).filter(|_| checked.outcome.status == Status::Ok);
    let Some((context, form)) = valid else {
        return exchange.relay(target.tool, checked).await;
    };
    let needs_form = form.needs_visitor();
    if exchange.mcp.trusts_client_with(target.tool) && !needs_form {
        return run_at_once(exchange, &target, can).await;
    }
    if can.ask && !needs_form {
        return question::ask(exchange, &target, &context, &form).await;
    }
    hand_over::begin(exchange, target, &context, &form, can).await
}

impl Exchange {
    pub(super) async fn run(&self, target: &Target, step: Step) -> McpResult {
        self.relay(target.tool, self.dispatch(target, step).await).await
    }

    /// For a call that ends before it has reached its route.
    pub(super) async fn end(
        &self,
        tool: &'static Declaration,
        path: Option<&str>,
        outcome: &Outcome,
    ) -> McpResult {
        Box::pin(self.record(tool, path, outcome)).await;
        self.respond(outcome, self.locale())
    }

    pub(super) async fn refuse_write(&self, tool: &'static Declaration) -> McpResult {
        self.challenge.get_or_init(|| Challenge::Scope(String::new()));
        let text = translate(self.locale(), "Not done. The visitor has allowed this assistant only to read.");
        self.end(tool, None, &Outcome::failed(text).because(Reason::Forbidden)).await
    }

    pub(super) fn invalid(&self, errors: Errors) -> McpResult {
        self.respond(&list_errors(errors, self.locale()), self.locale())
    }

    /// Gives the client what a tool's route answered.
    pub(super) async fn relay(&self, tool: &'static Declaration, mut dispatched: Dispatched) -> McpResult {
        if let Some(challenge) = dispatched.challenge.take() {
            self.challenge.get_or_init(|| challenge);
        } else if self.needs_sign_in(tool, &dispatched) {
            self.offer_sign_in().await;
        }
        let locale = dispatched.locale(self);
        match dispatched.file.as_ref().filter(|_| dispatched.outcome.status == Status::Ok) {
            Some(file) => {
                self.finish(file.result(dispatched.outcome.clone(), self.mcp.result_bytes, locale), None)
            }
            None => self.respond(&dispatched.outcome, locale),
        }
    }

    pub(super) async fn offer_sign_in(&self) {
        if self.mcp.has_sign_in() || self.authorization().is_some() {
            self.ask_to_sign_in();
        } else {
            // A client has nowhere to sign in, so a 401 only helps if it has no tool at all.
            list::check_credentials(self).await;
        }
    }

    pub(super) fn respond(&self, outcome: &Outcome, locale: Option<&Locale>) -> McpResult {
        self.finish(outcome.remote_result(self.mcp.result_bytes, locale), None)
    }

    /// rmcp gets an empty result, which the endpoint fills with this one.
    pub(super) fn finish(&self, result: String, card: Option<Value>) -> McpResult {
        self.result.get_or_init(|| result);
        let mut empty = CallToolResult::success(Vec::new());
        empty.is_error = None;
        if let Some(card) = card {
            empty.meta.get_or_insert_default().insert(card::META.into(), card);
        }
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
