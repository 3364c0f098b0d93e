//! `confirm_call`, with which the card sends the person's answer. Its secret was in a result's `_meta`, which a model
//! is not shown.

use webmcp_core::Status;
use webmcp_core::server::translate;

use super::link::{call_name, write_key};
use super::outcome::Found;
use crate::Outcome;
use crate::digest::Digest;
use crate::mcp::call::{McpResult, declined};
use crate::mcp::dispatch::{Step, Target};
use crate::mcp::exchange::Exchange;
use crate::mcp::own_tools::ConfirmCall;
use crate::mcp::question::Confirmation;
use crate::once::State;
use crate::outcome::Reason;

pub(in crate::mcp) async fn confirm(exchange: &Exchange, arguments: &str) -> McpResult {
    let answer: ConfirmCall = match exchange.decode(arguments) {
        Ok(answer) => answer,
        Err(errors) => return exchange.invalid(errors),
    };
    let found = match Found::at(exchange, &answer.url).await {
        Ok(found) => found,
        Err(refusal) => return refusal,
    };
    let (Found { hand_over, tool, locale }, call) = (&found, &found.hand_over.call);
    let record = hand_over.record(&exchange.site).await;
    if !matches!(record, Ok(None)) {
        return found.respond(exchange, record);
    }
    if !exchange.may_call(tool) {
        return exchange.refuse_write(tool).await;
    }
    let refuse = async |text| {
        let outcome = Outcome::failed(translate(locale.as_ref(), text)).because(Reason::Forbidden);
        exchange.end(tool, Some(&call.path), &outcome).await
    };
    let Some(card) = call.card.as_ref().filter(|card| card.opens_with(&answer.secret)) else {
        return refuse("Not done. Only the visitor can confirm this, on the card or at the link.").await;
    };
    if answer.declined {
        let record = hand_over.close(&exchange.site, State::Declined).await;
        if record.as_ref().is_ok_and(|record| matches!(record.state, State::Declined)) {
            return exchange.end(tool, Some(&call.path), &declined(locale.as_ref())).await;
        }
        return found.respond(exchange, record.map(Some));
    }
    if answer.phrase.unwrap_or_default() != card.phrase {
        return refuse("The visitor did not type the phrase that confirms this. Nothing was done.").await;
    }

    let confirmation = Confirmation {
        visitor: call.visitor.clone(),
        shown: card.shown.clone(),
        secret: answer.secret.into(),
        has_other_credential: false,
        has_expired: false,
        card: Some(card.digest.clone()),
    };
    let id = format!("{:.32}", Digest::new("card").add(&hand_over.id).finish());
    let step = Step::RunOnce { id, key: write_key(&hand_over.id).into(), confirmation: Some(confirmation) };
    let target = Target { tool, path: call.path.clone(), arguments: call.arguments.clone() };
    let ran = exchange.dispatch(&target, step).await;
    if ran.outcome.status == Status::Ok {
        exchange.mcp.links.finish(call.visitor.as_deref(), &call_name(&hand_over.id));
        return exchange.relay(tool, ran).await;
    }
    // The link may have been used meanwhile, and then "not done" would be untrue of the call.
    match hand_over.record(&exchange.site).await {
        Ok(None) => exchange.relay(tool, ran).await,
        record => found.respond(exchange, record),
    }
}
