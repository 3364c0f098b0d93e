//! Asks for a person's yes through their client, which MCP calls elicitation.
//!
//! The server keeps nothing. The client sends the call again, with the reply and with signed state.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::BoxError;
use axum::body::Bytes;
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, InputRequiredResult, RequestStateCodec, SealOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webmcp_core::generated::humanize;
use webmcp_core::server::{Declaration, Submitted, fill, translate};
use webmcp_core::{Locale, Status};

use super::arguments::PathArguments;
use super::call::{Answer, declined, store_failed};
use super::consent::{Consent, shown};
use super::dispatch::Target;
use super::exchange::Exchange;
use super::members::sorted;
use super::random_id;
use super::server::internal;
use crate::Outcome;
use crate::digest::Digest;
use crate::once::REMEMBERED;
use crate::store::SharedStore;

const QUESTION: &str = "confirm";
const DAY: Duration = Duration::from_secs(24 * 3600);

/// The signature also covers the tool, its path and its arguments.
#[derive(Serialize, Deserialize)]
struct State {
    id: String,
    expires: SystemTime,
    visitor: Option<String>,
    /// Tells callers apart if the application names no visitor.
    credential: String,
    /// As the question spelt it.
    phrase: String,
    shown: String,
}

pub(super) enum Decision {
    /// The person has yet to be asked.
    None,
    Yes(Consent),
    Ended(Outcome),
}

/// All that the person agrees to, with a line for each value.
fn message(
    tool: &Declaration,
    path_arguments: &PathArguments,
    submitted: &Submitted,
    locale: Option<&Locale>,
) -> String {
    let mut message = format!("{}\n", translate(locale, tool.info.description));
    let in_path = path_arguments.iter().map(|(name, value)| (humanize(name), value.clone()));
    let fields = submitted.summary(locale).into_iter().map(|line| (line.label, line.text));
    for (label, text) in in_path.chain(fields) {
        // Indented, so that a value cannot pass for another field's line.
        let text = text.replace(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'], "\n    ");
        message += &format!("\n{label}: {text}");
    }
    message.trim_end().into()
}

pub(super) async fn ask(
    exchange: &Exchange,
    target: &Target,
    path_arguments: &PathArguments,
    submitted: &Submitted,
    visitor: Option<&str>,
    locale: Option<&Locale>,
) -> Answer {
    let (key, secret) = match todays_key(&exchange.site.store).await {
        Ok(key) => key,
        Err(error) => return exchange.say(&store_failed(&error, locale), locale),
    };
    let state = State {
        id: random_id(),
        // A yes must not outlast the record of its write, or sending it again would repeat that.
        expires: SystemTime::now() + exchange.mcp.lifetime.min(REMEMBERED),
        visitor: visitor.map(Into::into),
        credential: credential(exchange),
        phrase: translate(locale, target.tool.info.phrase).into(),
        shown: shown(submitted, &secret),
    };
    let subject = subject(target);
    let sealed = key.seal_json_with(&state, &SealOptions::new().associated_data(subject.as_bytes()));

    let mut schema = json!({ "type": "object", "properties": {} });
    if !state.phrase.is_empty() {
        let title = fill(&translate(locale, "Type “{phrase}” to confirm"), &[("phrase", &state.phrase)]);
        schema["properties"]["phrase"] =
            json!({ "type": "string", "title": title, "description": state.phrase });
        schema["required"] = json!(["phrase"]);
    }
    let message = message(target.tool, path_arguments, submitted, locale);
    let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
    let requests = json!({ QUESTION: { "method": "elicitation/create", "params": params } });
    let requests = serde_json::from_value(requests).map_err(internal)?;
    Ok(InputRequiredResult::new(Some(requests), Some(sealed.map_err(internal)?)).into())
}

pub(super) async fn decision(
    exchange: &Exchange,
    target: &Target,
    request: &CallToolRequestParams,
) -> Result<Decision, ErrorData> {
    let Some(sealed) = &request.request_state else { return Ok(Decision::None) };
    let locale = exchange.locale();
    let (state, secret) = match open(&exchange.site.store, sealed, &subject(target)).await {
        Ok(Some(state)) => state,
        Ok(None) => {
            let message = "The requestState is not from this call. Call again without it.";
            return Err(ErrorData::invalid_params(message, None));
        }
        Err(error) => {
            // The client may be sending a yes for the second time.
            return Ok(Decision::Ended(crate::once::maybe_done(store_failed(&error, locale), locale)));
        }
    };
    let reply = request.input_responses.as_ref().and_then(|replies| replies.get(QUESTION));
    let reply = reply.unwrap_or(&Value::Null);
    let typed = reply["content"]["phrase"].as_str().unwrap_or_default().trim();
    Ok(match reply["action"].as_str() {
        Some("accept") if !state.phrase.is_empty() && typed != state.phrase => {
            let text = translate(
                locale,
                "The visitor did not type the phrase that confirms this. Nothing was done.",
            );
            Decision::Ended(Outcome::new(Status::Cancelled, text))
        }
        Some("accept") => Decision::Yes(Consent {
            has_other_credential: state.visitor.is_none() && state.credential != credential(exchange),
            has_expired: state.expires <= SystemTime::now(),
            id: state.id,
            visitor: state.visitor,
            shown: state.shown,
            secret,
        }),
        Some("decline" | "cancel") => Decision::Ended(declined(locale)),
        _ => Decision::None,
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
    let today = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / DAY.as_secs();
    format!("webmcp:signing:{}", today.saturating_sub(days_ago))
}

/// With the secret that it is made of.
async fn key(store: &SharedStore, name: &str) -> Result<Option<(RequestStateCodec, Bytes)>, BoxError> {
    let Some(secret) = store.get(name).await? else { return Ok(None) };
    Ok(Some((RequestStateCodec::try_new(secret.clone())?, secret)))
}

async fn todays_key(store: &SharedStore) -> Result<(RequestStateCodec, Bytes), BoxError> {
    let name = key_name(0);
    if let Some(key) = key(store, &name).await? {
        return Ok(key);
    }
    store.insert(&name, Bytes::from([random_id(), random_id()].concat()), 2 * DAY).await?;
    // Another replica may have been first.
    Ok(key(store, &name).await?.ok_or("the store did not keep the signing key")?)
}

async fn open(store: &SharedStore, sealed: &str, subject: &str) -> Result<Option<(State, Bytes)>, BoxError> {
    for days_ago in [0, 1] {
        let key = key(store, &key_name(days_ago)).await?;
        if let Some(state) =
            key.and_then(|(key, secret)| Some((key.open_json_with(sealed, subject.as_bytes()).ok()?, secret)))
        {
            return Ok(Some(state));
        }
    }
    Ok(None)
}
