use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use rusqlite::{Connection, OptionalExtension, Row};
use serde::Serialize;

use super::{CartId, Store};
use crate::error::Result;

pub(crate) const DEMO_EMAIL: &str = "demo@example.com";
pub(crate) const DEMO_PASSWORD: &str = "linen-and-oak";

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct User {
    #[serde(skip)]
    pub(crate) id: i64,
    pub(crate) email: String,
}

impl User {
    /// The account's cart is the same in each browser and for each assistant. A guest's has a random id.
    pub(crate) fn cart_id(&self) -> CartId {
        self.id
    }

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { id: row.get("id")?, email: row.get("email")? })
    }
}

pub(super) fn add_demo_account(db: &Connection) -> Result<(), Box<dyn std::error::Error>> {
    let hash = Argon2::default().hash_password(DEMO_PASSWORD.as_bytes())?.to_string();
    db.execute("INSERT OR IGNORE INTO users (email, password_hash) VALUES (?, ?)", (DEMO_EMAIL, hash))?;
    Ok(())
}

impl Store {
    pub(crate) async fn user(&self, id: i64) -> Result<Option<User>> {
        self.run(move |db| {
            Ok(db.query_row("SELECT * FROM users WHERE id = ?", [id], User::read).optional()?)
        })
        .await
    }

    /// The user with this email address and password.
    pub(crate) async fn authenticate(&self, email: String, password: String) -> Result<Option<User>> {
        let found = self.run(move |db| {
            let read = |row: &Row<'_>| Ok((User::read(row)?, row.get::<_, String>("password_hash")?));
            Ok(db.query_row("SELECT * FROM users WHERE email = ?", [email], read).optional()?)
        });
        let found = found.await?;
        tokio::task::spawn_blocking(move || {
            let Some((user, hash)) = found else {
                // As slow as a check, so that the time does not tell who has an account.
                Argon2::default().hash_password(password.as_bytes())?;
                return Ok(None);
            };
            let is_right =
                Argon2::default().verify_password(password.as_bytes(), &PasswordHash::new(&hash)?).is_ok();
            Ok(is_right.then_some(user))
        })
        .await?
    }

    /// Deletes the user's orders and cart too.
    pub(crate) async fn delete_user(&self, id: i64) -> Result<()> {
        self.run(move |db| {
            db.execute("DELETE FROM users WHERE id = ?", [id])?;
            db.execute("DELETE FROM cart_lines WHERE cart = ?", [id])?;
            Ok(())
        })
        .await
    }
}
