//! The endpoint's own tool, with which a client learns what became of a hand-over.

use serde_json::{Value, json};
use webmcp_core::server::translate;
use webmcp_core::{FieldError, Locale, Status};

use super::link::HandOver;
use super::{address, awaiting, id_in};
use crate::Outcome;
use crate::mcp::call::{McpResult, cannot_tell, declined};
use crate::mcp::dispatch::{Step, Target};
use crate::mcp::exchange::Exchange;
use crate::mcp::members::Members;
use crate::once::{Record, State};
use crate::outcome::Reason;

pub(in crate::mcp) const OUTCOME_TOOL: &str = "get_call_outcome";

pub(in crate::mcp) fn describe_outcome_tool(locale: Option<&Locale>) -> Value {
    let say = |text| translate(locale, text);
    let title = say("Get a call's outcome");
    json!({
        "name": OUTCOME_TOOL,
        "title": title,
        "description": say(
            "Find out what became of a call that answered awaiting_user with a link. Ask once the visitor has used it."
        ),
        "inputSchema": {
            "type": "object",
            "properties": { "url": { "type": "string", "description": say("The link that the call gave.") } },
            "required": ["url"],
            "additionalProperties": false,
        },
        "outputSchema": {
            "type": "object",
            "properties": { "status": { "type": "string" }, "text": { "type": "string" }, "url": { "type": "string" } },
            "required": ["status"],
        },
        "annotations": { "title": title, "readOnlyHint": true, "destructiveHint": false, "openWorldHint": false },
    })
}

pub(in crate::mcp) async fn report(exchange: &Exchange, arguments: &str) -> McpResult {
    let locale = exchange.locale();
    let id = match Members::of(arguments).and_then(|mut members| members.take("url", id_in_link)) {
        Ok(id) => id,
        Err(error) => return exchange.invalid(error.into()),
    };
    let found = match HandOver::find(&exchange.site.records.store, &id).await {
        Ok(found) => found.filter(|found| {
            found.call.endpoint.trim_end_matches('/') == exchange.urls.path().trim_end_matches('/')
        }),
        Err(error) => return exchange.respond(&cannot_tell(error, locale), locale),
    };
    let Some((tool, hand_over)) = found.and_then(|found| Some((exchange.mcp.tool(&found.call.tool)?, found)))
    else {
        return exchange.respond(&not_known(locale), locale);
    };

    // Only the tool's layers can say who is asking.
    let target = Target { tool, path: hand_over.call.path.clone(), arguments: "{}".into() };
    let mut asker = exchange.dispatch(&target, Step::DryRun).await;
    if asker.context.is_none() || exchange.needs_sign_in(tool, &asker) {
        let Outcome { status, text, .. } = not_told(asker.locale(exchange));
        (asker.outcome.status, asker.outcome.text) = (status, text);
        return exchange.relay(tool, asker).await;
    }
    let locale = asker.locale(exchange);
    if !hand_over.is_for(asker.visitor()) {
        return exchange.respond(&not_known(locale), locale);
    }
    let origin = &exchange.mcp.origin;
    let outcome = match hand_over.record(&exchange.site).await {
        Ok(Some(record)) => {
            let outcome = of_record(&hand_over, &record, locale);
            Outcome { url: outcome.url.as_ref().map(|url| origin.resolve(&target.path, url)), ..outcome }
        }
        Ok(None) => awaiting(address(&[origin.as_str(), &target.path].concat(), &id), locale),
        Err(error) => cannot_tell(error, locale),
    };
    exchange.respond(&outcome, locale)
}

fn of_record(hand_over: &HandOver, record: &Record, locale: Option<&Locale>) -> Outcome {
    let (status, text) = match (&record.state, record.outcome()) {
        (State::Declined, _) => return declined(locale),
        (State::Expired, _) => (Status::Cancelled, "The link has expired unused. Nothing was done."),
        (State::Running, _) => (
            Status::Unknown,
            "The visitor has submitted the form, and no outcome is known yet. Ask again shortly.",
        ),
        (_, Some(outcome)) if hand_over.call.visitor.is_some() => return outcome,
        // Anyone can make a guest's link and send it to someone, whose data they must not get.
        (_, Some(outcome)) => {
            (outcome.status, "The form was submitted. Only the person who submitted it can see the details.")
        }
        (_, None) => {
            (Status::Unknown, "The form was submitted, and may have been done. Check before repeating it.")
        }
    };
    Outcome::new(status, translate(locale, text))
}

fn id_in_link(json: &str) -> Result<String, FieldError> {
    let url: String = serde_json::from_str(json).unwrap_or_default();
    id_in(&url).map(Into::into).ok_or_else(|| FieldError::new("format", "must be the link that a call gave"))
}

fn not_known(locale: Option<&Locale>) -> Outcome {
    let text = "This link is not one of yours, or is too old to tell what became of it. Check before repeating the call.";
    Outcome::unknown(translate(locale, text)).because(Reason::NotFound)
}

/// For a question that a layer has turned away. Its own "Not done" would be taken for the outcome of the write.
fn not_told(locale: Option<&Locale>) -> Outcome {
    let text = "The site has not said what became of the call, which may have been done. Ask again before repeating it.";
    Outcome::unknown(translate(locale, text))
}
