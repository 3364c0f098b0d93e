//! What the store holds for a hand-over: the call, and under a second key, how far the person has come.
//!
//! A store cannot count its keys. So a call takes one of a fixed number of slots, and its id is the slot's
//! name followed by a secret.

use std::time::{Duration, SystemTime};

use axum::BoxError;
use axum::body::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::mcp::random_id;
use crate::store::{HAND_OVER_KEYS, SharedStore};

const FORMAT: &[u8] = b"1 ";
const SLOT_LENGTH: usize = 16;
const SLOTS_OF_A_VISITOR: usize = 100;

/// How many taken slots a call meets before it gives up.
const TRIES: usize = 16;

/// How long after its link has expired a client can still learn what became of a call.
const KEPT_AFTER: Duration = Duration::from_secs(30 * 60);

#[derive(Serialize, Deserialize)]
pub(super) struct Prepared {
    pub(super) tool: String,
    pub(super) path: String,
    pub(super) arguments: String,
    /// The path of the endpoint that was called, which may be one tenant's.
    pub(super) endpoint: String,
    pub(super) visitor: Option<String>,
    pub(super) expires: SystemTime,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Progress {
    /// The submission with this name has taken the link, and has not ended.
    Submitted(String),
    /// With the result for the client, as JSON.
    Ended(String),
    Declined,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HandOver {
    pub(super) id: String,
    pub(super) call: Prepared,
}

impl HandOver {
    /// Gives the id, unless the caller has no free slot.
    pub(super) async fn keep(
        store: &SharedStore,
        call: Prepared,
        slots_of_guests: usize,
    ) -> Result<Option<String>, BoxError> {
        let slots = if call.visitor.is_some() { SLOTS_OF_A_VISITOR } else { slots_of_guests };
        let mut owner = Digest::new("slot");
        owner.add(call.visitor.as_deref().unwrap_or_default());
        let mut hand_over = Self { id: String::new(), call };
        let first = rand::random::<u32>() as usize;
        for step in 0..TRIES.min(slots) {
            let mut slot = owner.clone().add(((first % slots + step) % slots).to_string()).finish();
            slot.truncate(SLOT_LENGTH);
            hand_over.id = slot.clone() + &random_id();
            if store.insert(&[HAND_OVER_KEYS, &slot].concat(), encode(&hand_over)?, hand_over.ttl()).await? {
                return Ok(Some(hand_over.id));
            }
        }
        Ok(None)
    }

    pub(super) async fn find(store: &SharedStore, id: &str) -> Result<Option<Self>, BoxError> {
        let is_hexadecimal = |slot: &&str| slot.bytes().all(|byte| byte.is_ascii_hexdigit());
        let Some(slot) = id.get(..SLOT_LENGTH).filter(is_hexadecimal) else { return Ok(None) };
        let found: Option<Self> = decode(store.get(&[HAND_OVER_KEYS, slot].concat()).await?)?;
        // Comparing digests takes no longer for a guess that is nearly right.
        Ok(found.filter(|found| digest(&found.id) == digest(id)))
    }

    pub(super) fn has_expired(&self) -> bool {
        self.call.expires <= SystemTime::now()
    }

    /// A link that was made for a guest is anyone's.
    pub(super) fn is_for(&self, visitor: Option<&str>) -> bool {
        self.call.visitor.as_deref().is_none_or(|own| Some(own) == visitor)
    }

    pub(super) async fn progress(&self, store: &SharedStore) -> Result<Option<Progress>, BoxError> {
        decode(store.get(&self.progress_key()).await?)
    }

    /// Uses the link up, unless another request on any replica has been first.
    pub(super) async fn start(&self, store: &SharedStore, progress: &Progress) -> Result<bool, BoxError> {
        store.insert(&self.progress_key(), encode(progress)?, self.ttl()).await
    }

    pub(super) async fn end(&self, store: &SharedStore, result: String) -> Result<(), BoxError> {
        store.put(&self.progress_key(), encode(&Progress::Ended(result))?, self.ttl()).await
    }

    pub(super) async fn reopen(&self, store: &SharedStore) -> Result<(), BoxError> {
        store.remove(&self.progress_key()).await
    }

    fn progress_key(&self) -> String {
        [HAND_OVER_KEYS, &digest(&self.id)].concat()
    }

    fn ttl(&self) -> Duration {
        (self.call.expires + KEPT_AFTER).duration_since(SystemTime::now()).unwrap_or_default()
    }
}

fn digest(id: &str) -> String {
    Digest::new("hand-over").add(id).finish()
}

fn encode(record: &impl Serialize) -> Result<Bytes, BoxError> {
    Ok([FORMAT, &serde_json::to_vec(record)?].concat().into())
}

fn decode<T: DeserializeOwned>(bytes: Option<Bytes>) -> Result<Option<T>, BoxError> {
    let Some(bytes) = bytes else { return Ok(None) };
    Ok(Some(serde_json::from_slice(bytes.strip_prefix(FORMAT).ok_or("a hand-over has an unknown format")?)?))
}
