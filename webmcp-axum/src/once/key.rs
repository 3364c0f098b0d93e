//! What makes two requests the same submission.

use std::borrow::Cow;
use std::time::Duration;

use axum::extract::{OriginalUri, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, Uri, header};
use webmcp_core::server::Submission;

use super::clicks::Click;
use super::format_1::Format1;
use super::record::{Record, Sender, State};
use super::{REMEMBERED, WriteRejection};
use crate::call::Caller;
use crate::digest::Digest;
use crate::{Call, headers};

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// Another client may choose the same id as one that is shorter than this.
const SHORTEST_ID: usize = 16;

/// How often the same submission can be tried, if each try ends with nothing done.
const TRIES: usize = 50;

/// For how long a person's repeat is taken for a double click or a resend, and gets the first answer.
const BRIEFLY: Duration = Duration::from_secs(10);
const IF_CONSEQUENTIAL: Duration = Duration::from_secs(600);

/// Finds a submission's record in the store.
#[derive(Clone, Default)]
pub(crate) struct Key {
    /// Where the first record with this id is. Only the id and the path count, so that it can be found for a
    /// request that a layer refuses.
    name: String,
    /// Tells this submission's later records from those of others with the same id.
    branch: String,
    /// A link or a confirmation allows one write, whatever is sent with it.
    is_single_use: bool,
    /// `None` if the request has not been read.
    pub(super) sender: Option<Sender>,
    /// For how long a repeat gets the first answer. After that, it gets a warning.
    answers_for: Option<Duration>,
    /// Whether no other client can have this key, so that a repeat may be given the first answer's cookies.
    is_private: bool,
    pub(super) click: Option<Click>,
    pub(super) format_1: Option<Format1>,
}

/// The id in the request's header, or else in its form.
pub(crate) fn submission_id(parts: &Parts, submission: &Submission) -> Option<String> {
    let of_form = submission.id().or(submission.hand_over());
    idempotency_key(&parts.headers).or(of_form.map(Into::into)).map(Into::into)
}

impl Key {
    /// `None` if the id is short and the client has no credential to tell it from others.
    pub(crate) fn new(
        id: &str,
        call: Call,
        parts: &Parts,
        submission: &Submission,
        visitor: Option<&str>,
    ) -> Option<Self> {
        let (headers, path) = (&parts.headers, path(&parts.uri, &parts.extensions));
        let is_known = visitor.is_some() || headers.contains_key(header::AUTHORIZATION);
        if id.len() < SHORTEST_ID && !is_known && !headers.contains_key(header::COOKIE) {
            return None;
        }
        let has_header = idempotency_key(headers).is_some();
        let is_from_page = !has_header || matches!(call.caller, Caller::Runtime(_));
        // Only one client has an id that the library has made. Cookies must not count for it, since page
        // script changes them.
        let is_ours = (is_from_page || parts.extensions.get::<Self>().is_some()) && has_our_shape(id);
        let is_unique = is_ours || is_uuid(id);
        let mut credentials: Vec<_> = headers.get_all(header::AUTHORIZATION).iter().collect();
        credentials.extend(headers.get_all(header::COOKIE).iter().filter(|_| !is_ours));

        // A form that is sent with other values is a new submission, although its id is the same.
        let mut sent = Digest::new("submission");
        submission.fingerprint(&mut |bytes| _ = sent.add(bytes));
        sent.add(id).add(path);
        // Two tenants' hosts may be sent the same key, but a proxy may also name each replica differently.
        if !is_unique {
            sent.add(host(parts));
        }
        let mut values = sent.finish();
        let click = (!has_header).then(|| Click::of(call, headers, &values)).flatten();
        values.extend(click.as_ref().and_then(Click::suffix));

        let visitor = submission.visitor().or(visitor);
        let answers_for =
            if has_header || call.tool.info.is_consequential() { IF_CONSEQUENTIAL } else { BRIEFLY };
        Some(Self {
            name: name(id, path),
            // A guest's form may sign them in, and be sent again.
            branch: [&values, visitor.filter(|_| !is_unique).unwrap_or_default()].concat(),
            is_single_use: false,
            sender: Some(Sender {
                values,
                visitor: visitor.map(Into::into),
                credentials: Digest::of_secrets(credentials),
            }),
            answers_for: is_from_page.then_some(answers_for),
            is_private: is_unique || is_known,
            click,
            format_1: Format1::of(id, call, parts, submission, is_ours, visitor),
        })
    }

    /// For a form that stays on its page with one id, what tells this submission from its others.
    pub(crate) fn id_of_click(&self) -> Option<&str> {
        self.click.as_ref().and(self.sender.as_ref()).map(|sender| sender.values.as_str())
    }

    /// Where the submission's record may be. Each try that did nothing leaves a record, and so does another
    /// submission with the same id, and then the next name is used.
    pub(super) fn names(&self) -> impl Iterator<Item = String> {
        let later = (1..TRIES).map(|n| {
            ["webmcp:", &Digest::new("try").add(&self.name).add(&self.branch).add(n.to_string()).finish()]
                .concat()
        });
        std::iter::once(self.name.clone()).chain(later)
    }

    /// Whether a record under one of those names keeps this submission from running.
    pub(super) fn is_stopped_by(&self, record: &Record) -> bool {
        if matches!(record.state, State::NotDone) || record.age() > REMEMBERED {
            return false;
        }
        let Some((own, other)) = self.sender.as_ref().zip(record.sender.as_ref()) else { return true };
        let are_two_people = own.visitor.is_some() && other.visitor.is_some() && own.visitor != other.visitor;
        self.is_single_use || own.values == other.values && !are_two_people
    }

    /// Whether the names after the first depend on values that this key does not have.
    pub(super) fn is_partial(&self) -> bool {
        self.sender.is_none() && !self.is_single_use
    }

    /// What a record that stops this submission means to its sender.
    pub(crate) fn rejection(&self, record: Record) -> WriteRejection {
        let senders = self.sender.as_ref().zip(record.sender.as_ref());
        let is_repeat = senders.map_or(!self.is_single_use, |(own, other)| own.values == other.values);
        let is_same_client = senders.is_none_or(|(own, other)| match other.visitor {
            Some(_) => own.visitor == other.visitor,
            None => own.credentials == other.credentials,
        });
        let is_late = self.answers_for.is_some_and(|time| record.age() > time);
        match record.state {
            State::Declined => WriteRejection::Declined,
            State::Expired => WriteRejection::Expired,
            State::Running | State::Uncertain(_) | State::NotDone => WriteRejection::Uncertain,
            State::Sent => WriteRejection::Sent,
            State::Done(_) if !is_repeat => WriteRejection::Used,
            State::Done(_) if !is_same_client => WriteRejection::OtherClient,
            State::Done(_) if is_late => WriteRejection::Sent,
            State::Done(answer) => {
                let mut response = answer.into_response();
                if !self.is_private {
                    response.headers_mut().remove(header::SET_COOKIE);
                }
                WriteRejection::Answered(response.into())
            }
        }
    }

    /// Finds the one write that a link or a confirmation allows.
    pub(crate) fn single_use(name: String) -> Self {
        Self { name, is_single_use: true, ..Self::default() }
    }

    /// Makes a submission the one write of a link. Whoever has these credentials may see its result.
    pub(crate) fn through_link(self, link: Self, credentials: String) -> Self {
        let sender = self.sender.map(|sender| Sender { credentials, ..sender });
        Self { sender, is_private: self.is_private, format_1: self.format_1, ..link }
    }

    /// Makes a submission the one write of a confirmation, whose signature covers its values.
    pub(crate) fn through_confirmation(self, confirmation: Self) -> Self {
        let sender = self.sender.map(|sender| Sender { values: String::new(), ..sender });
        Self { sender, is_private: self.is_private, format_1: self.format_1, ..confirmation }
    }
}

/// What can be known of a submission whose body has not been read.
pub(super) struct HeaderKey {
    id: HeaderValue,
    uri: Uri,
    confirmation: Option<Box<Key>>,
}

impl HeaderKey {
    pub(super) fn of(request: &Request) -> Option<Self> {
        let id = request.headers().get(IDEMPOTENCY_KEY).filter(|id| !id.is_empty())?.clone();
        let uri =
            request.extensions().get::<OriginalUri>().map_or(request.uri(), |original| &original.0).clone();
        Some(Self { id, uri, confirmation: request.extensions().get().cloned().map(Box::new) })
    }

    /// Finds any submission with this id.
    pub(super) fn key(&self) -> Key {
        let name = name(&String::from_utf8_lossy(self.id.as_bytes()), self.uri.path());
        self.confirmation.as_deref().cloned().unwrap_or(Key { name, ..Key::default() })
    }
}

/// Format 1 has its mark for an accepted `Idempotency-Key` under the same name.
fn name(id: &str, path: &str) -> String {
    ["webmcp:", &Digest::new("accepted").add(id).add(path).add("").finish()].concat()
}

pub(super) fn idempotency_key(headers: &HeaderMap) -> Option<Cow<'_, str>> {
    Some(String::from_utf8_lossy(headers.get(IDEMPOTENCY_KEY)?.as_bytes())).filter(|key| !key.is_empty())
}

/// As a page, the runtime and the MCP endpoint make one.
fn has_our_shape(id: &str) -> bool {
    id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_uuid(id: &str) -> bool {
    let digits = || id.trim_matches('"').bytes().filter(|byte| *byte != b'-');
    digits().count() == 32 && digits().all(|digit| digit.is_ascii_hexdigit())
}

pub(super) fn path<'a>(uri: &'a Uri, extensions: &'a Extensions) -> &'a str {
    extensions.get::<OriginalUri>().map_or(uri.path(), |original| original.path())
}

/// Without the port, which may differ between replicas.
pub(super) fn host(parts: &Parts) -> String {
    let named = || headers::text(&parts.headers, header::HOST).parse::<Authority>().ok();
    let authority = parts.uri.authority().cloned().or_else(named);
    authority.map(|authority| authority.host().to_owned()).unwrap_or_default()
}
