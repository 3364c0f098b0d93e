//! What a link stands for: a call that never changes, and the record of the one write that it allows.

use std::time::{Duration, SystemTime};

use axum::BoxError;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use webmcp_core::Locale;
use webmcp_core::server::{BoundForm, Declaration, translate};

use super::LARGEST_ARGUMENTS;
use super::quota::Link;
use crate::digest::Digest;
use crate::mcp::question::shown;
use crate::mcp::{Mcp, random_id};
use crate::once::{self, Key, Record, State, WriteRejection, now};
use crate::request::Context;
use crate::site::Site;
use crate::store::SharedStore;
use crate::{Outcome, headers};

const FORMAT: &[u8] = b"1 ";

/// An id is this many digits, which name the call in the store, and then a secret.
const NAME_LENGTH: usize = 16;

/// How long after its link has expired a client can still learn what became of a call.
const KEPT_AFTER: Duration = Duration::from_secs(30 * 60);

const LINKS_OF_A_VISITOR: usize = 100;

/// About what a link costs the store beside its arguments.
const OVERHEAD: usize = 512;

/// Tells the browser that has submitted a guest's link from others who have the link.
pub(super) const COOKIE: &str = "webmcp_link";

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCall {
    pub(super) tool: String,
    pub(super) path: String,
    pub(super) arguments: String,
    /// The path of the endpoint that was called, which may be one tenant's.
    pub(super) endpoint: String,
    pub(super) visitor: Option<String>,
    pub(super) expires: SystemTime,
    /// What the client calls itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) client: Option<String>,
    /// `None` unless the call can be confirmed on its card.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) card: Option<CardKey>,
}

/// What an answer from the card is checked against.
#[derive(Serialize, Deserialize)]
pub(super) struct CardKey {
    /// A digest of the card's secret.
    pub(super) digest: String,
    /// A digest of what the card shows.
    pub(super) shown: String,
    /// As the card spells it.
    pub(super) phrase: String,
}

impl CardKey {
    pub(super) fn new(secret: &str, tool: &Declaration, form: &BoundForm, locale: Option<&Locale>) -> Self {
        Self {
            digest: digest(secret),
            shown: shown(form, secret.as_bytes()),
            phrase: translate(locale, tool.info.phrase).into(),
        }
    }

    pub(super) fn opens_with(&self, secret: &str) -> bool {
        self.digest == digest(secret)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct HandOver {
    pub(super) id: String,
    pub(super) call: StoredCall,
}

/// Why a link is not this request's to use.
pub(super) enum LinkRejection {
    Unknown,
    OtherVisitor,
    StoreFailed(BoxError),
}

impl From<BoxError> for LinkRejection {
    fn from(error: BoxError) -> Self {
        Self::StoreFailed(error)
    }
}

impl LinkRejection {
    pub(super) fn explain(self, context: &Context) -> (StatusCode, Outcome) {
        let say = |text| translate(context.locale(), text);
        match self {
            Self::Unknown => {
                let text = "This link has expired or is incomplete, and may have been used. Check that before you ask your assistant for a new one.";
                (StatusCode::GONE, Outcome::unknown(say(text)))
            }
            Self::OtherVisitor => {
                let text = "This link is for another account. Sign in to that one first.";
                (StatusCode::FORBIDDEN, Outcome::failed(say(text)))
            }
            Self::StoreFailed(error) => WriteRejection::from(error).explain(context.locale()),
        }
    }
}

impl HandOver {
    /// Gives the id.
    pub(super) async fn save(store: &SharedStore, mcp: &Mcp, call: StoredCall) -> Result<String, BoxError> {
        let id = [&random_id()[..NAME_LENGTH], &random_id()].concat();
        let (name, ends) = (call_name(&id), call.expires + KEPT_AFTER);
        let links = if call.visitor.is_some() { LINKS_OF_A_VISITOR } else { mcp.guest_hand_overs };
        let limit = links.saturating_mul(LARGEST_ARGUMENTS + OVERHEAD);
        let link =
            Link { name: name.clone(), bytes: call.arguments.len() + call.path.len() + OVERHEAD, ends };
        for old in mcp.links.add(call.visitor.as_deref(), link, limit) {
            store.remove(&old).await?;
        }
        let hand_over = Self { id, call };
        let bytes = [FORMAT, &serde_json::to_vec(&hand_over)?].concat();
        store.put(&name, bytes.into(), ends.duration_since(now())?).await?;
        Ok(hand_over.id)
    }

    pub(super) async fn find(store: &SharedStore, id: &str) -> Result<Option<Self>, BoxError> {
        if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Ok(None);
        }
        let Some(bytes) = store.get(&call_name(id)).await? else { return Ok(None) };
        let json = bytes.strip_prefix(FORMAT).ok_or("a hand-over has an unknown format")?;
        // Comparing digests takes no longer for a guess that is nearly right.
        Ok(Some(serde_json::from_slice::<Self>(json)?).filter(|found| digest(&found.id) == digest(id)))
    }

    /// The hand-over with this id, if it is for this request's tool, path and visitor.
    pub(super) async fn of_request(context: &Context, id: &str) -> Result<Self, LinkRejection> {
        let tool = context.call.ok_or(LinkRejection::Unknown)?.tool;
        let hand_over = Self::find(&context.site().records.store, id).await?.ok_or(LinkRejection::Unknown)?;
        let StoredCall { tool: name, path, .. } = &hand_over.call;
        if name != tool.info.name || context.action().as_ref() != Some(path) {
            return Err(LinkRejection::Unknown);
        }
        if !hand_over.is_for(context.visitor()) {
            return Err(LinkRejection::OtherVisitor);
        }
        Ok(hand_over)
    }

    /// A link that was made for a guest is anyone's.
    pub(super) fn is_for(&self, visitor: Option<&str>) -> bool {
        self.call.visitor.as_deref().is_none_or(|own| Some(own) == visitor)
    }

    /// `None` while the link is waiting.
    pub(super) async fn record(&self, site: &Site) -> Result<Option<Record>, BoxError> {
        match once::find(&site.records, &write_key(&self.id)).await? {
            // Closing it stops a submission that is still on its way, so that "nothing was done" stays true.
            None if self.call.expires <= now() => self.close(site, State::Expired).await.map(Some),
            found => Ok(found),
        }
    }

    /// Ends the link without a write, unless it has ended already.
    pub(super) async fn close(&self, site: &Site, state: State) -> Result<Record, BoxError> {
        let record = once::close(&site.records, &write_key(&self.id), state).await?;
        if let Some(mcp) = Mcp::of(&site.settings).filter(|_| !matches!(record.state, State::Running)) {
            mcp.links.finish(self.call.visitor.as_deref(), &call_name(&self.id));
        }
        Ok(record)
    }
}

/// Gives a rejection for a write that is about to run, if its form's link is not this visitor's for this tool.
pub(in crate::mcp) async fn check_link(
    context: &Context,
    id: &str,
) -> Result<Option<Response>, WriteRejection> {
    let found = HandOver::of_request(context, id).await;
    if let Some((audit, hand_over)) = context.audit().zip(found.as_ref().ok()) {
        audit.note(|record| record.client.clone_from(&hand_over.call.client));
    }
    match found {
        // The write then finds the link closed, or finds its own first try.
        Ok(hand_over) if hand_over.call.expires <= now() => _ = hand_over.record(context.site()).await?,
        Ok(_) => {}
        Err(LinkRejection::StoreFailed(error)) => return Err(error.into()),
        Err(closed) => return Ok(Some(closed.explain(context).into_response())),
    }
    Ok(None)
}

/// Finds the record of a link's write.
pub(in crate::mcp) fn write_key(id: &str) -> Key {
    Key::single_use(["webmcp:hand-over:", &digest(id)].concat())
}

/// A digest of the cookie that a link's page has set, or `""`.
pub(in crate::mcp) fn cookie_digest(headers: &HeaderMap) -> String {
    Digest::of_secrets(headers::cookies_from(headers, COOKIE).take(1).map(|(_, secret)| secret))
}

/// Where the store has the call.
pub(in crate::mcp) fn call_name(id: &str) -> String {
    ["webmcp:hand-over:", id.get(..NAME_LENGTH).unwrap_or_default()].concat()
}

fn digest(id: &str) -> String {
    Digest::new("hand-over").add(id).finish()
}
