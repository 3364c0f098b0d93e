//! Asks for a person's confirmation through their client, which MCP calls elicitation.
//!
//! The client sends the call again, with the reply and with signed state. That state has the submission id, so
//! a write that needs no confirmation is given it too, without a question.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::BoxError;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, InputRequiredResult, RequestStateCodec, SealOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webmcp_core::Status;
use webmcp_core::server::{BoundForm, Declaration, Line, SUBMISSION_ID_START, fill, translate};

use super::call::{McpResult, cannot_tell, declined, store_failed};
use super::dispatch::{Step, Target};
use super::exchange::Exchange;
use super::members::sorted;
use super::path::summary;
use super::random_id;
use super::server::internal;
use crate::Outcome;
use crate::digest::Digest;
use crate::once::{self, Key, REMEMBERED, WriteRejection, close, find, now};
use crate::outcome::Reason;
use crate::request::Context;
use crate::store::SharedStore;

const QUESTION: &str = "confirm";
const DAY: Duration = Duration::from_secs(24 * 3600);

/// The signature also covers the tool, its path and its arguments.
#[derive(Serialize, Deserialize)]
struct State {
    id: String,
    expires: SystemTime,
    /// Until when the store can say whether its write has run. Without it, that is until it expires.
    remembered: Option<SystemTime>,
    #[serde(flatten)]
    question: Option<Question>,
}

#[derive(Serialize, Deserialize)]
struct Question {
    visitor: Option<String>,
    /// Tells callers apart if the application names no visitor.
    credential: String,
    /// As the question spelt it.
    phrase: String,
    shown: String,
}

pub(super) enum Decision {
    /// The client has no state yet, or the person has yet to be asked.
    None,
    Run(Step),
    Ended(Outcome),
}

/// Finds the record of the write with this id.
fn key(id: &str) -> Key {
    Key::single_use(["webmcp:", &Digest::new("confirmation").add(id).finish()].concat())
}

fn run_once(id: String, confirmation: Option<Confirmation>) -> Step {
    Step::RunOnce { key: key(&id).into(), id, confirmation }
}

/// All that the person agrees to, with a line for each value.
fn message(tool: &Declaration, context: &Context) -> String {
    let mut message = format!("{}\n", translate(context.locale(), tool.info.description));
    for Line { label, text } in summary(context) {
        // Indented, so that a value cannot pass for another field's line.
        let text = text.replace(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'], "\n    ");
        message += &format!("\n{label}: {text}");
    }
    message.trim_end().into()
}

pub(super) async fn ask(
    exchange: &Exchange,
    target: &Target,
    context: &Context,
    form: &BoundForm,
) -> McpResult {
    let locale = context.locale();
    let (key, secret) = match todays_key(&exchange.site.records.store).await {
        Ok(key) => key,
        Err(error) => return exchange.respond(&store_failed(&error, locale), locale),
    };
    let phrase = translate(locale, target.tool.info.phrase);
    let mut schema = json!({ "type": "object", "properties": {} });
    if !phrase.is_empty() {
        let title = fill(&translate(locale, "Type “{phrase}” to confirm"), &[("phrase", &phrase)]);
        schema["properties"]["phrase"] = json!({ "type": "string", "title": title, "description": phrase });
        schema["required"] = json!(["phrase"]);
    }
    let message = message(target.tool, context);
    let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
    let requests = json!({ QUESTION: { "method": "elicitation/create", "params": params } });
    let requests = serde_json::from_value(requests).map_err(internal)?;
    let question = Question {
        visitor: context.visitor().map(Into::into),
        credential: credential(exchange),
        phrase: phrase.into(),
        shown: shown(form, &secret),
    };
    Ok(InputRequiredResult::new(Some(requests), Some(seal(exchange, target, &key, Some(question))?)).into())
}

/// Has the client send the call again at once, with a submission id.
pub(super) async fn give_id(exchange: &Exchange, target: &Target) -> McpResult {
    match todays_key(&exchange.site.records.store).await {
        Ok((key, _)) => Ok(InputRequiredResult::new(None, Some(seal(exchange, target, &key, None)?)).into()),
        Err(error) => exchange.respond(&store_failed(&error, exchange.locale()), exchange.locale()),
    }
}

fn seal(
    exchange: &Exchange,
    target: &Target,
    key: &RequestStateCodec,
    question: Option<Question>,
) -> Result<String, ErrorData> {
    let state = State {
        id: format!("{SUBMISSION_ID_START}{}", &random_id()[1..]),
        expires: now() + exchange.mcp.lifetime,
        remembered: Some(now() + REMEMBERED),
        question,
    };
    key.seal_json_with(&state, &SealOptions::new().associated_data(subject(target).as_bytes()))
        .map_err(internal)
}

pub(super) async fn decision(
    exchange: &Exchange,
    target: &Target,
    request: &CallToolRequestParams,
) -> Result<Decision, ErrorData> {
    let Some(sealed) = &request.request_state else { return Ok(Decision::None) };
    let (site, locale) = (&exchange.site, exchange.locale());
    let (state, secret) = match open(&site.records.store, sealed, &subject(target)).await {
        Ok(Some((state, secret))) if state.remembered.unwrap_or(state.expires) > now() => (state, secret),
        Ok(_) => {
            let message = "The requestState is not from this call, or the server has forgotten it. \
                           If it was sent before, the call may have been done. Check before repeating it.";
            return Err(ErrorData::invalid_params(message, None));
        }
        Err(error) => return Ok(Decision::Ended(cannot_tell(error, locale))),
    };
    let Some(question) = state.question else { return Ok(Decision::Run(run_once(state.id, None))) };

    let reply = request.input_responses.as_ref().and_then(|replies| replies.get(QUESTION));
    let reply = reply.unwrap_or(&Value::Null);
    let typed = reply["content"]["phrase"].as_str().unwrap_or_default().trim();
    let (earlier, otherwise) = match reply["action"].as_str() {
        Some("accept") if question.phrase.is_empty() || typed == question.phrase => {
            let confirmation = Confirmation {
                has_other_credential: question.visitor.is_none()
                    && question.credential != credential(exchange),
                has_expired: state.expires <= now(),
                visitor: question.visitor,
                shown: question.shown,
                secret,
                card: None,
            };
            return Ok(Decision::Run(run_once(state.id, Some(confirmation))));
        }
        Some("accept") => {
            let text = "The visitor did not type the phrase that confirms this. Nothing was done.";
            let cancelled = Outcome::new(Status::Cancelled, translate(locale, text));
            (find(&site.records, &key(&state.id)).await, Decision::Ended(cancelled))
        }
        Some("decline" | "cancel") => (
            close(&site.records, &key(&state.id), once::State::Declined).await.map(Some),
            Decision::Ended(declined(locale)),
        ),
        _ => (find(&site.records, &key(&state.id)).await, Decision::None),
    };
    // The same state may have come with a confirmation before.
    Ok(match earlier.map(|earlier| earlier.map(|record| record.state)) {
        Ok(None) => otherwise,
        Ok(Some(once::State::Declined)) => Decision::Ended(declined(locale)),
        Ok(Some(_)) => Decision::Ended(WriteRejection::Sent.explain(locale).1),
        Err(error) => Decision::Ended(cannot_tell(error, locale)),
    })
}

/// A client may write the same arguments in another order the second time.
fn subject(target: &Target) -> String {
    Digest::new("question")
        .add(target.tool.info.name)
        .add(&target.path)
        .add(sorted(&target.arguments))
        .finish()
}

fn credential(exchange: &Exchange) -> String {
    Digest::new("credential").add(exchange.authorization().map_or(&[][..], |value| value.as_bytes())).finish()
}

/// Each day has its own key. It is in the store, so that replicas share it without being configured.
fn key_name(days_ago: u64) -> String {
    let today = now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / DAY.as_secs();
    format!("webmcp:signing:{}", today.saturating_sub(days_ago))
}

/// With the secret that it is made of.
async fn signing_key(
    store: &SharedStore,
    name: &str,
) -> Result<Option<(RequestStateCodec, Bytes)>, BoxError> {
    let Some(secret) = store.get(name).await? else { return Ok(None) };
    Ok(Some((RequestStateCodec::try_new(secret.clone())?, secret)))
}

async fn todays_key(store: &SharedStore) -> Result<(RequestStateCodec, Bytes), BoxError> {
    let name = key_name(0);
    if let Some(key) = signing_key(store, &name).await? {
        return Ok(key);
    }
    store.insert(&name, Bytes::from([random_id(), random_id()].concat()), 2 * DAY).await?;
    // Another replica may have been first.
    Ok(signing_key(store, &name).await?.ok_or("the store did not keep the signing key")?)
}

async fn open(store: &SharedStore, sealed: &str, subject: &str) -> Result<Option<(State, Bytes)>, BoxError> {
    for days_ago in [0, 1] {
        let key = signing_key(store, &key_name(days_ago)).await?;
        if let Some(state) =
            key.and_then(|(key, secret)| Some((key.open_json_with(sealed, subject.as_bytes()).ok()?, secret)))
        {
            return Ok(Some(state));
        }
    }
    Ok(None)
}

/// The user's confirmation, which is verified after the middleware and the loader have run. Only then is it
/// known who the visitor is, and what the handler would be given.
#[derive(Clone)]
pub(super) struct Confirmation {
    pub(super) visitor: Option<String>,
    /// What [`shown`] gave for the question.
    pub(super) shown: String,
    pub(super) secret: Bytes,
    pub(super) has_other_credential: bool,
    pub(super) has_expired: bool,
    /// A digest of the card's secret, if it was given there.
    pub(super) card: Option<String>,
}

/// A digest of what a person is asked about: the preview, the values, of which some may be stored ones, and their version.
/// The client can read it, so without the secret it could try out values that it was not shown.
pub(super) fn shown(form: &BoundForm, secret: &[u8]) -> String {
    let mut digest = Digest::new("shown");
    digest.add(secret);
    form.fingerprint(&mut |text| _ = digest.add(text));
    digest.finish()
}

impl Confirmation {
    /// Refuses a confirmation that is too old, was asked of someone else, or is for other values than the handler would get.
    pub(super) fn rejection(&self, context: &Context, form: &BoundForm) -> Option<Response> {
        let text = if self.has_other_credential || self.visitor.as_deref() != context.visitor() {
            "Not done. Someone else was asked to confirm this. Call again to ask anew."
        } else if self.has_expired {
            "Not done. The confirmation has expired. Call again to ask anew."
        } else if self.shown != shown(form, &self.secret) {
            "Not done. This has changed since the visitor was asked. Check it, then call again to ask anew."
        } else {
            return None;
        };
        let outcome = Outcome::failed(translate(context.locale(), text)).because(Reason::Stale);
        Some((StatusCode::CONFLICT, outcome).into_response())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_of_an_earlier_release_still_needs_a_yes() {
        let json = r#"{"id":"9f","expires":{"secs_since_epoch":1,"nanos_since_epoch":0},
                       "visitor":null,"credential":"c","phrase":"","shown":"s"}"#;
        let state: State = serde_json::from_str(json).unwrap();
        assert_eq!((state.question.unwrap().shown.as_str(), state.remembered), ("s", None));
    }
}
