//! The endpoint's own tool, with which a client learns what became of a hand-over.

use axum::BoxError;
use webmcp_core::server::{Declaration, translate};
use webmcp_core::{FieldError, Locale, Status};

use super::link::HandOver;
use super::{address, awaiting, id_in};
use crate::Outcome;
use crate::mcp::call::{McpResult, cannot_tell, declined};
use crate::mcp::dispatch::{Step, Target};
use crate::mcp::exchange::Exchange;
use crate::mcp::own_tools::GetCallOutcome;
use crate::once::{Record, State};
use crate::outcome::Reason;

pub(in crate::mcp) async fn report(exchange: &Exchange, arguments: &str) -> McpResult {
    let found = match exchange.decode(arguments) {
        Ok(GetCallOutcome { url }) => Found::at(exchange, &url).await,
        Err(errors) => return exchange.invalid(errors),
    };
    match found {
        Ok(found) => found.respond(exchange, found.hand_over.record(&exchange.site).await),
        Err(answer) => answer,
    }
}

/// A hand-over that is the asking client's.
pub(super) struct Found {
    pub(super) hand_over: HandOver,
    pub(super) tool: &'static Declaration,
    pub(super) locale: Option<Locale>,
}

impl Found {
    /// An error is the answer for a client that may not know of it.
    pub(super) async fn at(exchange: &Exchange, url: &str) -> Result<Self, McpResult> {
        let locale = exchange.locale();
        let malformed = || FieldError::new("format", "must be the link that a call gave").at("url");
        let id = id_in(url).ok_or_else(|| exchange.invalid(malformed().into()))?;
        let found = HandOver::find(&exchange.site.records.store, id).await;
        let found = found.map_err(|error| exchange.respond(&cannot_tell(error, locale), locale))?;
        let found = found.filter(|found| {
            found.call.endpoint.trim_end_matches('/') == exchange.urls.path().trim_end_matches('/')
        });
        let found = found.and_then(|found| Some((exchange.mcp.tool(&found.call.tool)?, found)));
        let (tool, hand_over) = found.ok_or_else(|| exchange.respond(&not_known(locale), locale))?;

        // Only the tool's layers can say who is asking.
        let target = Target { tool, path: hand_over.call.path.clone(), arguments: "{}".into() };
        let mut asker = exchange.dispatch(&target, Step::Listing).await;
        if asker.context.is_none() || exchange.needs_sign_in(tool, &asker) {
            let Outcome { status, text, .. } = not_told(asker.locale(exchange));
            (asker.outcome.status, asker.outcome.text) = (status, text);
            return Err(exchange.relay(tool, asker).await);
        }
        let locale = asker.locale(exchange);
        if !hand_over.is_for(asker.visitor()) {
            return Err(exchange.respond(&not_known(locale), locale));
        }
        Ok(Self { hand_over, tool, locale: locale.cloned() })
    }

    /// Tells the client what the link's record says.
    pub(super) fn respond(&self, exchange: &Exchange, record: Result<Option<Record>, BoxError>) -> McpResult {
        let (origin, path, locale) = (&exchange.mcp.origin, &self.hand_over.call.path, self.locale.as_ref());
        let outcome = match record {
            Ok(Some(record)) => {
                let outcome = of_record(&self.hand_over, &record, locale);
                Outcome { url: outcome.url.as_ref().map(|url| origin.resolve(path, url)), ..outcome }
            }
            Ok(None) => awaiting(address(&[origin.as_str(), path].concat(), &self.hand_over.id), locale),
            Err(error) => cannot_tell(error, locale),
        };
        exchange.respond(&outcome, locale)
    }
}

fn of_record(hand_over: &HandOver, record: &Record, locale: Option<&Locale>) -> Outcome {
    let is_from_card = hand_over.call.card.as_ref().is_some_and(|card| record.is_from(None, &card.digest));
    let (status, text) = match (&record.state, record.outcome()) {
        (State::Declined, _) => return declined(locale),
        (State::Expired, _) => (Status::Cancelled, "The link has expired unused. Nothing was done."),
        (State::Running, _) => (
            Status::Unknown,
            "The visitor has submitted the form, and no outcome is known yet. Ask again shortly.",
        ),
        (_, Some(outcome)) if hand_over.call.visitor.is_some() || is_from_card => return outcome,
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

fn not_known(locale: Option<&Locale>) -> Outcome {
    let text = "This link is not one of yours, or is too old to tell what became of it. Check before repeating the call.";
    Outcome::unknown(translate(locale, text)).because(Reason::NotFound)
}

/// For a question that a layer has turned away. Its own "Not done" would be taken for the outcome of the write.
fn not_told(locale: Option<&Locale>) -> Outcome {
    let text = "The site has not said what became of the call, which may have been done. Ask again before repeating it.";
    Outcome::unknown(translate(locale, text))
}
