//! What the store holds for a submission: a format version, JSON, and a response's body.

use std::time::SystemTime;

use axum::body::Bytes;
use axum::http::response::Parts;
use axum::http::{HeaderName, HeaderValue, Response, StatusCode};
use serde::{Deserialize, Serialize};
use webmcp_core::Status;

use crate::Outcome;
use crate::outcome::Payload;

const FORMAT: &[u8] = b"1 ";

/// The most of an outcome's text that a brief record holds, in characters.
const BRIEF_TEXT: usize = 500;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Record {
    Running {
        since: SystemTime,
    },
    /// It ended with no answer that could be given again, and may have been done.
    Uncertain,
    Answered(Box<SavedResponse>),
    /// The `Set-Cookie` lines that left the application's layers. This has a key of its own.
    Cookies(Vec<String>),
}

/// What the handler returned, before it was put in any caller's terms.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedResponse {
    status: u16,
    headers: Vec<(String, String)>,
    /// The text of the outcome, which is `ok`. `None` if the handler gave no outcome.
    text: Option<String>,
    payload: Option<Box<Payload>>,
    #[serde(skip)]
    body: Bytes,
}

impl Record {
    pub(super) fn encode(&self) -> Bytes {
        let mut bytes = FORMAT.to_vec();
        // Writing these types to a vector cannot fail.
        _ = serde_json::to_writer(&mut bytes, self);
        if let Self::Answered(answer) = self {
            bytes.extend_from_slice(&answer.body);
        }
        bytes.into()
    }

    /// A record in an unknown format still shows that the submission was accepted.
    pub(super) fn decode(bytes: &Bytes) -> Self {
        let Some(json) = bytes.strip_prefix(FORMAT) else { return Self::Uncertain };
        let mut values = serde_json::Deserializer::from_slice(json).into_iter();
        let Some(Ok(mut record)) = values.next() else { return Self::Uncertain };
        if let Self::Answered(answer) = &mut record {
            answer.body = bytes.slice(FORMAT.len() + values.byte_offset()..);
        }
        record
    }

    pub(super) fn whole(outcome: &Outcome, parts: &Parts, body: Bytes) -> Self {
        // A handler that gives a page or a redirect without an outcome has not broken.
        let is_plain = outcome.is_guessed && parts.status.as_u16() < 400;
        if outcome.status != Status::Ok && !is_plain {
            return Self::Uncertain;
        }
        Self::Answered(Box::new(SavedResponse {
            status: parts.status.as_u16(),
            headers: parts.headers.iter().map(|(name, value)| (name.to_string(), to_text(value))).collect(),
            text: (!is_plain).then(|| outcome.text.clone()),
            payload: outcome.payload.clone(),
            body,
        }))
    }

    /// For a response whose page or headers cannot be kept. Its repeat still gets the whole result.
    pub(super) fn without_page(outcome: &Outcome) -> Self {
        if outcome.status != Status::Ok {
            return Self::Uncertain;
        }
        let payload = Payload { data: outcome.data().map(ToOwned::to_owned), ..Payload::default() };
        Self::done(outcome.text.clone(), outcome.url.clone(), payload)
    }

    /// For a result that cannot be kept either. Its repeat still learns that the write was done.
    pub(super) fn brief(outcome: &Outcome) -> Self {
        if outcome.status != Status::Ok {
            return Self::Uncertain;
        }
        let location = outcome.url.clone().filter(|url| url.len() <= BRIEF_TEXT);
        let text: String = outcome.text.chars().take(BRIEF_TEXT).collect();
        let is_cut = outcome.data().is_some() || text != outcome.text || location != outcome.url;
        let note = if is_cut { " [cut: the rest of the result was not kept]" } else { "" };
        Self::done(text + note, location, Payload { is_cut, ..Payload::default() })
    }

    fn done(text: String, location: Option<String>, payload: Payload) -> Self {
        Self::Answered(Box::new(SavedResponse {
            status: if location.is_some() { StatusCode::SEE_OTHER } else { StatusCode::OK }.as_u16(),
            headers: location.map(|url| ("location".into(), url)).into_iter().collect(),
            text: Some(text),
            payload: Some(Box::new(payload)),
            body: Bytes::new(),
        }))
    }
}

impl SavedResponse {
    pub(super) fn into_response(self) -> Response<Bytes> {
        let mut response = Response::new(self.body);
        *response.status_mut() = StatusCode::from_u16(self.status).unwrap_or_default();
        let header =
            |(name, value): &(String, String)| Some((name.parse::<HeaderName>().ok()?, from_text(value)?));
        response.headers_mut().extend(self.headers.iter().filter_map(header));
        if let Some(text) = self.text {
            response.extensions_mut().insert(Outcome { payload: self.payload, ..Outcome::ok(text) });
        }
        response
    }
}

/// One character for each byte, since a header need not be UTF-8.
pub(super) fn to_text(value: &HeaderValue) -> String {
    value.as_bytes().iter().copied().map(char::from).collect()
}

pub(super) fn from_text(text: &str) -> Option<HeaderValue> {
    let bytes: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
    HeaderValue::try_from(bytes.ok()?).ok()
}
