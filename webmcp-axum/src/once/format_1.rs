//! Reads the records of format 1, so that a submission which ran before an upgrade does not run again.

use axum::BoxError;
use axum::body::Bytes;
use axum::http::header;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use webmcp_core::Status;
use webmcp_core::server::{SUBMISSION_ID_START, Submission};

use super::key::{host, idempotency_key, path};
use super::record::{Answer, Record, State, split};
use crate::Call;
use crate::digest::Digest;
use crate::outcome::Payload;
use crate::store::SharedStore;

const FORMAT: &[u8] = b"1 ";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    Running(IgnoredAny),
    Uncertain,
    Answered(Box<Answer>),
    /// The `Set-Cookie` lines that left the application's layers. This has a key of its own.
    Cookies(Vec<String>),
    /// This and the next two are a link's.
    Submitted(IgnoredAny),
    /// With the client's `CallToolResult`.
    Ended(String),
    Declined,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallResult {
    structured_content: Members,
}

#[derive(Deserialize)]
struct Members {
    status: Status,
    text: String,
    url: Option<String>,
    data: Option<Box<RawValue>>,
    #[serde(default)]
    truncated: bool,
}

pub(super) fn decode(bytes: &Bytes) -> Option<State> {
    // The mark for an accepted key. The submission itself has another name.
    if bytes.is_empty() {
        return Some(State::NotDone);
    }
    Some(match split(FORMAT, bytes)? {
        (Stored::Answered(mut answer), body) => {
            answer.body = body;
            State::Done(answer)
        }
        (Stored::Ended(json), _) => {
            let Members { status, text, url, data, truncated } =
                serde_json::from_str::<CallResult>(&json).ok()?.structured_content;
            let payload = Payload { data, is_cut: truncated, ..Payload::default() };
            if status == Status::Ok {
                State::Done(Answer::of(text, url, payload).into())
            } else {
                State::Uncertain(Some(text))
            }
        }
        (Stored::Declined, _) => State::Declined,
        _ => State::Uncertain(None),
    })
}

/// Where format 1 has a submission.
#[derive(Clone)]
pub(super) struct Format1 {
    /// As a guest's, and as its visitor's.
    names: Vec<String>,
    /// If it is there, so is a mark under today's first name. Without that mark there is no need to look.
    pub(super) has_mark: bool,
}

impl Format1 {
    pub(super) fn of(
        id: &str,
        call: Call,
        parts: &Parts,
        submission: &Submission,
        is_ours: bool,
        visitor: Option<&str>,
    ) -> Option<Self> {
        if is_ours && id.starts_with(SUBMISSION_ID_START) {
            return None;
        }
        let mut sent = Digest::new("submission");
        sent.add(id).add(call.tool()).add(path(&parts.uri, &parts.extensions));
        submission.fingerprint_of_format_1(&mut |bytes| _ = sent.add(bytes));
        let mut credentials: Vec<_> = parts.headers.get_all(header::AUTHORIZATION).iter().collect();
        let has_mark = credentials.is_empty() && idempotency_key(&parts.headers).is_some() && !is_ours;
        if !is_ours {
            sent.add(host(parts));
            credentials.extend(parts.headers.get_all(header::COOKIE));
        }
        let name = |digest: &mut Digest| ["webmcp:", &digest.finish()].concat();
        let as_guest = (is_ours || visitor.is_none())
            .then(|| name(credentials.iter().fold(&mut sent.clone(), Digest::add)));
        let as_visitor = visitor.map(|visitor| name(sent.add("visitor").add(visitor)));
        Some(Self { names: as_guest.into_iter().chain(as_visitor).collect(), has_mark })
    }

    pub(super) async fn find(&self, store: &SharedStore) -> Result<Option<Record>, BoxError> {
        for name in &self.names {
            let Some(bytes) = store.get(name).await? else { continue };
            let mut record = Record::decode(&bytes);
            if let State::Done(answer) = &mut record.state
                && let Some(bytes) = store.get(&format!("{name}:cookies")).await?
                && let Some((Stored::Cookies(cookies), _)) = split(FORMAT, &bytes)
            {
                answer.add_cookies(cookies.into_iter());
            }
            return Ok(Some(record));
        }
        Ok(None)
    }
}
