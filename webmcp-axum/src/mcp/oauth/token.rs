//! How a code or a token is spelled. Clients treat it as opaque.

use std::time::{Duration, SystemTime};

use super::digest;
use crate::digest::Digest;

pub(super) const PREFIX: &str = "wmcp_";

pub(super) const CODE: &str = "code";
pub(super) const ACCESS: &str = "access";
pub(super) const REFRESH: &str = "refresh";

/// Its text ends with a signature, which is made with its grant's salt.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: &'a str,
    /// It is random, and the same in all of a grant's tokens. The store has only its digest.
    pub(super) secret: &'a str,
    /// For a refresh token, how many the grant has had. For an access token, the second at which it expires.
    pub(super) number: u64,
    /// Tells apart access tokens that expire in the same second.
    pub(super) nonce: &'a str,
}

impl<'a> Token<'a> {
    /// The signature is not checked.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix(PREFIX)?.split('_');
        let (kind, secret, number, nonce) = (parts.next()?, parts.next()?, parts.next()?, parts.next()?);
        Some(Self { kind, secret, number: number.parse().ok()?, nonce })
    }

    pub(super) fn sign(&self, salt: &str) -> String {
        let Self { kind, secret, number, nonce } = self;
        let text = format!("{PREFIX}{kind}_{secret}_{number}_{nonce}");
        format!("{text}_{}", Digest::new("signed token").add(salt).add(&text).finish())
    }

    pub(super) fn grant_id(&self) -> String {
        digest(self.secret)
    }
}

pub(super) fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or(Duration::ZERO).as_secs()
}
