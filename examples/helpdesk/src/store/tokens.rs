use sha2::{Digest, Sha256};

use super::{Member, Store, secret};
use crate::error::{Error, Result};

pub(crate) struct Token {
    pub(crate) id: u32,
    pub(crate) name: String,
    pub(crate) created_on: String,
}

/// Only this is stored. A random secret needs no slow hash.
fn digest(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}

impl Store {
    /// Returns the secret, which cannot be read again.
    pub(crate) async fn create_token(&self, member: &Member, name: String) -> Result<String> {
        let secret = format!("hd_{}", secret());
        let sql = "INSERT INTO tokens (person, name, digest) VALUES (?, ?, ?)";
        self.change(sql, (member.id, name, digest(&secret))).await?;
        Ok(secret)
    }

    pub(crate) async fn token_owner(&self, secret: &str) -> Result<Option<Member>> {
        let sql = "SELECT * FROM members WHERE id = (SELECT person FROM tokens WHERE digest = ?)";
        self.one(sql, [digest(secret)], Member::read).await
    }

    pub(crate) async fn tokens(&self, member: &Member) -> Result<Vec<Token>> {
        let sql = "SELECT id, name, created_on FROM tokens WHERE person = ? ORDER BY id DESC";
        self.all(sql, [member.id], |row| {
            Ok(Token { id: row.get(0)?, name: row.get(1)?, created_on: row.get(2)? })
        })
        .await
    }

    pub(crate) async fn revoke_token(&self, member: &Member, id: u32) -> Result<()> {
        let sql = "DELETE FROM tokens WHERE person = ? AND id = ?";
        self.change(sql, [member.id, id]).await?.then_some(()).ok_or(Error::NotFound)
    }
}
