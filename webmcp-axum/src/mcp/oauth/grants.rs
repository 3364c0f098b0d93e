//! What the store holds for OAuth.
//!
//! A store cannot list its keys, so each visitor has a fixed number of slots, and each slot holds one [`Grant`]. A
//! grant is never overwritten, so removing it is final. Its [`State`] is in a second record, under its id,
//! which is a digest of the secret in its tokens.

use std::fmt::{self, Display};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use axum::BoxError;
use axum::body::Bytes;
use axum::http::Request;
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::digest;
use super::token::{ACCESS, CODE, Token, seconds};
use crate::digest::Digest;
use crate::mcp::random_id;
use crate::once::now;
use crate::store::SharedStore;

const FORMAT: &[u8] = b"1 ";

/// How many connections a visitor can have. One more takes the place of the one that was used longest ago.
const SLOTS: usize = 16;

const DAY: Duration = Duration::from_secs(24 * 3600);
pub(super) const CODE_LIFETIME: Duration = Duration::from_secs(300);
const REFRESH_LIFETIME: Duration = DAY.saturating_mul(30);
const GRANT_LIFETIME: Duration = DAY.saturating_mul(365);

/// The assistants that people have connected through [`Mcp::oauth`](crate::Mcp::oauth).
///
/// Clones share their connections, which are in the [`Store`](crate::Store) of the site that was built with them.
/// Each method takes the id that middleware gives to [`Visit::visitor`](crate::Visit::visitor), and fails if the
/// store does.
#[derive(Clone, Default)]
pub struct Grants(Arc<OnceLock<SharedStore>>);

/// One person's permission for one client to use one endpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub(super) id: String,
    pub(super) visitor: String,
    /// A digest of its `client_id`.
    pub(super) client: String,
    pub(super) client_name: String,
    pub(super) client_host: String,
    /// The endpoint's URL.
    pub(super) resource: String,
    pub(super) can_write: bool,
    pub(super) created: SystemTime,
}

/// What a grant's code and tokens are checked against.
#[derive(Serialize, Deserialize)]
pub(super) struct State {
    slot: String,
    pub(super) salt: String,
    pub(super) challenge: String,
    pub(super) redirect_uri: String,
    /// The number of the latest refresh token.
    pub(super) latest: u64,
    /// The numbers of those that were replaced a moment ago, and when.
    pub(super) replaced: Vec<(u64, SystemTime)>,
    /// When the client last fetched tokens.
    pub(super) last_used: Option<SystemTime>,
}

pub(super) struct Connection {
    pub(super) grant: Grant,
    pub(super) state: State,
}

impl Grant {
    /// The grant whose token an MCP call came with. No other request has one.
    pub fn of<B>(request: &Request<B>) -> Option<&Self> {
        request.extensions().get()
    }

    /// Names it for [`Grants::revoke`]. It is no secret.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The id that [`Visit::visitor`](crate::Visit::visitor) had when the person allowed it.
    pub fn visitor(&self) -> &str {
        &self.visitor
    }

    /// What the client calls itself. Anyone can choose any name, so show [`client_host`](Self::client_host) too.
    pub fn client_name(&self) -> &str {
        &self.client_name
    }

    /// Where the person was sent back to, such as `claude.ai`.
    pub fn client_host(&self) -> &str {
        &self.client_host
    }

    /// Whether it allows more than `read_only` tools. The endpoint enforces this.
    pub fn can_write(&self) -> bool {
        self.can_write
    }

    /// When the person allowed it.
    pub fn created(&self) -> SystemTime {
        self.created
    }
}

impl Grants {
    /// For one site. Give it to [`Mcp::oauth`](crate::Mcp::oauth).
    pub fn new() -> Self {
        Self::default()
    }

    /// A person's connections, the newest first.
    pub async fn list(&self, visitor: impl Display) -> Result<Vec<Grant>, BoxError> {
        let slots = self.slots(&visitor.to_string()).await?.into_iter();
        let mut grants: Vec<_> =
            slots.filter(|slot| slot.last_used.is_some()).filter_map(|slot| slot.grant).collect();
        grants.sort_by_key(|grant| std::cmp::Reverse(grant.created));
        Ok(grants)
    }

    /// Ends one of a person's connections at once, and says whether they had it.
    pub async fn revoke(&self, visitor: impl Display, id: &str) -> Result<bool, BoxError> {
        let slots = self.slots(&visitor.to_string()).await?;
        let Some(slot) = slots.iter().find(|slot| slot.grant.as_ref().is_some_and(|grant| grant.id == id))
        else {
            return Ok(false);
        };
        self.remove(&slot.key, id).await.map(|()| true)
    }

    /// Ends all of a person's connections, for a changed password or a deleted account.
    pub async fn revoke_all(&self, visitor: impl Display) -> Result<(), BoxError> {
        for Slot { key, grant, .. } in self.slots(&visitor.to_string()).await? {
            if let Some(grant) = grant {
                self.remove(&key, &grant.id).await?;
            }
        }
        Ok(())
    }

    pub(super) fn use_store(&self, store: &SharedStore) {
        self.0.get_or_init(|| store.clone());
    }

    /// Saves a grant under a new id, and gives its code.
    pub(super) async fn create(
        &self,
        mut grant: Grant,
        challenge: &str,
        redirect_uri: &str,
    ) -> Result<String, BoxError> {
        let code = Token { kind: CODE, secret: &random_id(), number: 0, nonce: "0" };
        grant.id = code.grant_id();
        let mut slots = self.slots(&grant.visitor).await?;
        // Empty ones come first, and then those whose tokens were never fetched or have expired.
        slots.sort_by_key(|slot| (slot.last_used, slot.grant.as_ref().map(|grant| grant.created)));
        for Slot { key, grant: old, .. } in slots {
            if let Some(old) = old {
                self.remove(&key, &old.id).await?;
            }
            // Another request may have taken it since.
            if self.store()?.insert(&key, encode(&grant)?, GRANT_LIFETIME).await? {
                let state = State {
                    slot: key,
                    salt: random_id(),
                    challenge: challenge.into(),
                    redirect_uri: redirect_uri.into(),
                    latest: 0,
                    replaced: Vec::new(),
                    last_used: None,
                };
                self.store()?.put(&state_key(&grant.id), encode(&state)?, CODE_LIFETIME).await?;
                return Ok(code.sign(&state.salt));
            }
        }
        Err("all of a visitor's slots were taken at the same time".into())
    }

    /// What a code or a token says, and its connection, if it is genuine and that has not ended.
    pub(super) async fn find<'a>(&self, text: &'a str) -> Result<Option<(Token<'a>, Connection)>, BoxError> {
        let Some(token) = Token::parse(text) else { return Ok(None) };
        let state = self.get::<State>(&state_key(&token.grant_id())).await?;
        // How long it takes to compare two digests says nothing about the signature.
        let Some(state) = state.filter(|state| digest(&token.sign(&state.salt)) == digest(text)) else {
            return Ok(None);
        };
        let grant = self.get::<Grant>(&state.slot).await?.filter(|grant| grant.id == token.grant_id());
        Ok(grant.map(|grant| (token, Connection { grant, state })))
    }

    /// The grant of an access token that still works.
    pub(super) async fn verify(&self, text: &str) -> Result<Option<Grant>, BoxError> {
        let found =
            self.find(text).await?.filter(|(token, _)| token.kind == ACCESS && seconds(now()) < token.number);
        Ok(found.map(|(_, connection)| connection.grant))
    }

    /// Gives `true` only once for each grant.
    pub(super) async fn spend_code(&self, grant: &Grant) -> Result<bool, BoxError> {
        self.store()?.insert(&spent_key(&grant.id), FORMAT.into(), 2 * CODE_LIFETIME).await
    }

    pub(super) async fn save(&self, Connection { grant, state }: &Connection) -> Result<(), BoxError> {
        self.store()?.put(&state_key(&grant.id), encode(state)?, REFRESH_LIFETIME).await
    }

    pub(super) async fn end(&self, Connection { grant, state }: &Connection) -> Result<(), BoxError> {
        self.remove(&state.slot, &grant.id).await
    }

    async fn remove(&self, slot: &str, id: &str) -> Result<(), BoxError> {
        // A newer grant may have the slot by now.
        if self.get::<Grant>(slot).await?.is_some_and(|grant| grant.id == id) {
            self.store()?.remove(slot).await?;
        }
        self.store()?.remove(&state_key(id)).await?;
        self.store()?.remove(&spent_key(id)).await
    }

    async fn slots(&self, visitor: &str) -> Result<Vec<Slot>, BoxError> {
        let key = |number: usize| {
            ["webmcp:grant:", &Digest::new("grant").add(visitor).add(number.to_string()).finish()].concat()
        };
        try_join_all((0..SLOTS).map(|number| self.slot(key(number)))).await
    }

    async fn slot(&self, key: String) -> Result<Slot, BoxError> {
        let Some(grant) = self.get::<Grant>(&key).await? else {
            return Ok(Slot { key, grant: None, last_used: None });
        };
        let state = self.get::<State>(&state_key(&grant.id)).await?;
        Ok(Slot { key, grant: Some(grant), last_used: state.and_then(|state| state.last_used) })
    }

    async fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, BoxError> {
        let Some(bytes) = self.store()?.get(key).await? else { return Ok(None) };
        Ok(Some(serde_json::from_slice(bytes.strip_prefix(FORMAT).ok_or("a grant has an unknown format")?)?))
    }

    fn store(&self) -> Result<&SharedStore, BoxError> {
        Ok(self.0.get().ok_or("no site has been built with these `Grants`; give them to `Mcp::oauth`")?)
    }
}

impl fmt::Debug for Grants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grants").finish_non_exhaustive()
    }
}

struct Slot {
    key: String,
    grant: Option<Grant>,
    /// When its client last fetched tokens, unless they have expired.
    last_used: Option<SystemTime>,
}

fn state_key(id: &str) -> String {
    ["webmcp:tokens:", id].concat()
}

fn spent_key(id: &str) -> String {
    ["webmcp:code:", id].concat()
}

fn encode(record: &impl Serialize) -> Result<Bytes, BoxError> {
    Ok([FORMAT, &serde_json::to_vec(record)?].concat().into())
}
