//! What the store holds for a submission: a format version, JSON, and a response's body.

use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header};
use serde::{Deserialize, Serialize};
use webmcp_core::Status;

use super::{format_1, now};
use crate::outcome::Payload;
use crate::{Outcome, headers};

const FORMAT: &[u8] = b"2 ";
pub(super) const LARGEST_RECORD: usize = 1 << 20;

/// The most of an outcome's text that a brief answer holds, in characters.
const BRIEF_TEXT: usize = 500;

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// A random number, by which a request knows its own record.
    pub(super) writer: u64,
    /// When it came into this state.
    pub(super) since: SystemTime,
    /// `None` if the record does not say, so that it may be anyone's.
    pub(super) sender: Option<Sender>,
    pub(crate) state: State,
}

/// Digests of what was sent, and of who sent it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sender {
    pub(super) values: String,
    pub(super) visitor: Option<String>,
    pub(super) credentials: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Running,
    Done(Box<Answer>),
    /// The handler has had it, and its answer is not kept.
    Sent,
    /// The handler broke, or said with this text that it does not know.
    Uncertain(Option<String>),
    /// Nothing ran, so it may be tried again.
    NotDone,
    /// A person said no to the confirmation or the link.
    Declined,
    /// The link was not used in time.
    Expired,
}

/// What the handler returned, before it was put in any caller's terms.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    /// The text of the outcome, which is `ok`. `None` if the handler gave no outcome.
    text: Option<String>,
    payload: Option<Box<Payload>>,
    #[serde(skip)]
    pub(super) body: Bytes,
}

impl Record {
    pub(super) fn anyones(state: State) -> Self {
        Self { writer: 0, since: now(), sender: None, state }
    }

    pub(super) fn age(&self) -> Duration {
        now().duration_since(self.since).unwrap_or_default()
    }

    pub(super) fn encode(&self) -> Bytes {
        let mut bytes = Vec::with_capacity(1024);
        bytes.extend_from_slice(FORMAT);
        // Writing these types to a vector cannot fail.
        _ = serde_json::to_writer(&mut bytes, self);
        if let State::Done(answer) = &self.state {
            bytes.extend_from_slice(&answer.body);
        }
        bytes.into()
    }

    /// A record that cannot be read, or that the store has dropped, still shows that something was sent.
    pub(super) fn decode(bytes: &Bytes) -> Self {
        let Some((mut record, body)) = split::<Self>(FORMAT, bytes) else {
            return Self::anyones(format_1::decode(bytes).unwrap_or(State::Sent));
        };
        if let State::Done(answer) = &mut record.state {
            answer.body = body;
        }
        record
    }

    /// The same with only a part of its answer.
    pub(super) fn with(&self, part: fn(&Answer) -> State) -> Self {
        let state = match &self.state {
            State::Done(answer) => part(answer),
            State::Uncertain(_) => State::Uncertain(None),
            other => other.clone(),
        };
        Self { sender: self.sender.clone(), state, ..*self }
    }
}

/// The JSON after a format's version, and the bytes after that.
pub(super) fn split<T: serde::de::DeserializeOwned>(format: &[u8], bytes: &Bytes) -> Option<(T, Bytes)> {
    let mut values = serde_json::Deserializer::from_slice(bytes.strip_prefix(format)?).into_iter();
    let value = values.next()?.ok()?;
    Some((value, bytes.slice(format.len() + values.byte_offset()..)))
}

impl State {
    /// How a handler has ended. `body` is `None` if its response is streamed.
    pub(super) fn of(outcome: &Outcome, parts: &Parts, body: Option<&[u8]>) -> Self {
        // A handler that gives a page or a redirect without an outcome has not broken.
        let is_plain = outcome.is_guessed && parts.status.as_u16() < 400;
        let text = (!outcome.is_guessed).then(|| outcome.text.clone());
        match outcome.status {
            Status::Unknown if !is_plain => return Self::Uncertain(text),
            Status::Ok | Status::Unknown => {}
            _ => return Self::NotDone,
        }
        let answer = Answer {
            status: parts.status.as_u16(),
            headers: parts.headers.iter().map(|(name, value)| (name.to_string(), to_text(value))).collect(),
            text,
            payload: outcome.payload.clone(),
            body: Bytes::new(),
        };
        match body.filter(|body| body.len() <= LARGEST_RECORD) {
            Some(body) => Self::Done(Answer { body: Bytes::copy_from_slice(body), ..answer }.into()),
            None => answer.without_page(),
        }
    }
}

impl Answer {
    /// A result with no page.
    pub(super) fn of(text: String, url: Option<String>, payload: Payload) -> Self {
        Self {
            status: if url.is_some() { StatusCode::SEE_OTHER } else { StatusCode::OK }.as_u16(),
            headers: url.map(|url| ("location".into(), url)).into_iter().collect(),
            text: Some(text),
            payload: Some(Box::new(payload)),
            body: Bytes::new(),
        }
    }

    /// A browser that lost the first answer needs the cookies that a session layer added to it.
    pub(super) fn add_cookies(&mut self, cookies: impl Iterator<Item = String>) {
        // The library sets its own again.
        for cookie in cookies.filter(|cookie| !cookie.starts_with("webmcp_")) {
            let line = (header::SET_COOKIE.to_string(), cookie);
            if !self.headers.contains(&line) {
                self.headers.push(line);
            }
        }
    }

    /// For a page or headers that are too large. A repeat still gets the whole result.
    pub(super) fn without_page(&self) -> State {
        let data = self.payload.as_ref().and_then(|payload| payload.data.clone());
        let is_cut = self.payload.as_ref().is_some_and(|payload| payload.is_cut);
        self.reduced(self.text.clone(), Payload { data, is_cut, ..Payload::default() })
    }

    /// For a result that is too large as well. A repeat still learns that the write was done.
    pub(super) fn brief(&self) -> State {
        let cut = |text: &String| text.chars().take(BRIEF_TEXT).collect::<String>();
        let text = self.text.as_ref().map(|text| cut(text) + " [cut: the rest of the result was not kept]");
        self.reduced(text, Payload { is_cut: true, ..Payload::default() })
    }

    /// For a response that must not be stored. A repeat gets this text in its place.
    pub(super) fn withheld(&self, text: &str) -> State {
        self.reduced(self.text.as_ref().map(|_| text.into()), Payload { is_cut: true, ..Payload::default() })
    }

    /// Keeps the redirect and the cookies.
    fn reduced(&self, text: Option<String>, payload: Payload) -> State {
        let url = self.destination();
        if text.is_none() && url.is_none() {
            return State::Sent;
        }
        let mut answer = Self { text, ..Self::of(String::new(), url, payload) };
        answer.headers.extend(self.headers.iter().filter(|(name, _)| name == "set-cookie").cloned());
        State::Done(answer.into())
    }

    pub(super) fn destination(&self) -> Option<String> {
        headers::destination(StatusCode::from_u16(self.status).ok()?, &self.header_map())
    }

    fn header_map(&self) -> HeaderMap {
        let header =
            |(name, value): &(String, String)| Some((name.parse::<HeaderName>().ok()?, from_text(value)?));
        self.headers.iter().filter_map(header).collect()
    }

    pub(super) fn into_response(self) -> Response<Bytes> {
        let mut response = Response::new(Bytes::new());
        *response.status_mut() = StatusCode::from_u16(self.status).unwrap_or_default();
        *response.headers_mut() = self.header_map();
        if let Some(text) = self.text {
            response.extensions_mut().insert(Outcome { payload: self.payload, ..Outcome::ok(text) });
        }
        response.map(|_| self.body)
    }
}

/// What a hand-over's link tells of its write.
impl Record {
    /// The handler's own outcome, if it is kept.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        match &self.state {
            State::Done(answer) => Some(Outcome {
                url: answer.destination(),
                payload: answer.payload.clone(),
                ..Outcome::ok(answer.text.as_ref()?)
            }),
            State::Uncertain(text) => text.as_ref().map(Outcome::unknown),
            _ => None,
        }
    }

    /// Whether this visitor, or a guest with these credentials, sent the write.
    pub(crate) fn is_from(&self, visitor: Option<&str>, credentials: &str) -> bool {
        self.sender.as_ref().is_some_and(|sender| match &sender.visitor {
            Some(own) => Some(own.as_str()) == visitor,
            None => !credentials.is_empty() && sender.credentials == credentials,
        })
    }
}

/// One character for each byte, since a header need not be UTF-8.
pub(super) fn to_text(value: &HeaderValue) -> String {
    value.as_bytes().iter().copied().map(char::from).collect()
}

fn from_text(text: &str) -> Option<HeaderValue> {
    let bytes: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
    HeaderValue::try_from(bytes.ok()?).ok()
}
