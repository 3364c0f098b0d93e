use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{self, PasswordHasher, PasswordVerifier};
use rusqlite::Row;
use webmcp_axum::{Choice, Search};

use super::{Store, choice};
use crate::error::Result;

#[derive(Choice, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Member,
    Admin,
}

/// A person, as a member of one tenant.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) id: u32,
    pub(crate) name: String,
    pub(crate) tenant: String,
    pub(crate) tenant_name: String,
    role: Role,
}

impl Member {
    pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            tenant: row.get("tenant")?,
            tenant_name: row.get("tenant_name")?,
            role: choice(row, "role")?,
        })
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.role == Role::Admin
    }

    /// The address of a page of this member's tenant.
    pub(crate) fn url(&self, path: &str) -> String {
        format!("/t/{}{path}", self.tenant)
    }
}

pub(super) fn hash(password: &str) -> password_hash::Result<String> {
    Ok(Argon2::default().hash_password(password.as_bytes())?.to_string())
}

impl Store {
    pub(crate) async fn member(&self, id: u32) -> Result<Option<Member>> {
        self.one("SELECT * FROM members WHERE id = ?", [id], Member::read).await
    }

    /// Shorter names come first, so that one which is typed in full is never crowded out.
    pub(crate) async fn colleagues(&self, member: &Member, search: &Search) -> Result<Vec<Choice>> {
        let sql = match search.value() {
            Some(_) => "SELECT id, name, email FROM people WHERE tenant = ? AND id = ? LIMIT ?",
            None => {
                "SELECT id, name, email FROM people WHERE tenant = ? AND instr(plain(name), plain(?))
                 ORDER BY length(plain(name)), name LIMIT ?"
            }
        };
        let values = (member.tenant.clone(), search.text().to_owned(), u32::try_from(search.limit())?);
        self.all(sql, values, |row| {
            let (id, name, email): (u32, String, String) = row.try_into()?;
            Ok(Choice::new(id, name).help(email))
        })
        .await
    }

    /// The accounts with this email address and password.
    pub(crate) async fn authenticate(&self, email: String, password: String) -> Result<Vec<Member>> {
        let sql = "SELECT * FROM members WHERE email = ? AND password_hash IS NOT NULL ORDER BY id";
        let read = |row: &Row<'_>| Ok((Member::read(row)?, row.get::<_, String>("password_hash")?));
        let accounts = self.all(sql, [email], read).await?;
        tokio::task::spawn_blocking(move || {
            if accounts.is_empty() {
                // As slow as a check, so that the time does not tell who has an account.
                hash(&password)?;
            }
            let is_right = |hash: &str| {
                PasswordHash::new(hash)
                    .is_ok_and(|hash| Argon2::default().verify_password(password.as_bytes(), &hash).is_ok())
            };
            Ok(accounts.into_iter().filter(|(_, hash)| is_right(hash)).map(|(member, _)| member).collect())
        })
        .await?
    }
}
