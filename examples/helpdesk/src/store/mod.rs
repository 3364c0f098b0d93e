//! The helpdesk's data, in SQLite. A method that takes a `Member` keeps to that member's tenant.

mod activity;
mod invitations;
mod people;
mod search;
mod tenants;
mod tickets;
mod tokens;

use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::functions::FunctionFlags;
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::de::DeserializeOwned;
use webmcp_axum::Scalar;

pub(crate) use activity::Activity;
pub(crate) use invitations::Invitation;
pub(crate) use people::{Member, Role};
pub(crate) use search::{Filter, Status, Summary};
pub(crate) use tenants::{CustomField, Rule};
pub(crate) use tickets::{Edit, Fact, NewTicket, Ticket};
pub(crate) use tokens::Token;

use crate::error::Result;

pub(crate) const DEMO_PASSWORD: &str = "demo-password";

/// A handle to the database.
#[derive(Clone)]
pub struct Store(Arc<Mutex<Connection>>);

impl Store {
    /// Opens a file, or `:memory:`. A new database gets two tenants to try.
    pub fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut db = Connection::open(path)?;
        db.create_scalar_function("plain", 1, FunctionFlags::SQLITE_DETERMINISTIC, |call| {
            Ok(call.get::<Option<String>>(0)?.as_deref().map(plain))
        })?;
        db.execute_batch(include_str!("schema.sql"))?;
        let seeding = db.transaction()?;
        if !seeding.prepare("SELECT * FROM tenants")?.exists([])? {
            seeding.execute_batch(include_str!("seed.sql"))?;
            let hash = people::hash(DEMO_PASSWORD)?;
            seeding.execute("UPDATE people SET password_hash = ? WHERE id IN (1, 2, 5001)", [hash])?;
        }
        seeding.commit()?;
        Ok(Self(Arc::new(Mutex::new(db))))
    }

    /// Runs `work` in one transaction, off the async threads.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let db = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let mut db = db.lock().unwrap_or_else(PoisonError::into_inner);
            let transaction = db.transaction()?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
        .await?
    }

    async fn one<T: Send + 'static>(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
        read: Read<T>,
    ) -> Result<Option<T>> {
        self.run(move |db| Ok(db.query_row(sql, params, read).optional()?)).await
    }

    async fn all<T: Send + 'static>(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
        read: Read<T>,
    ) -> Result<Vec<T>> {
        self.run(move |db| Ok(db.prepare(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)).await
    }

    /// Returns whether a row changed.
    async fn change(&self, sql: &'static str, params: impl Params + Send + 'static) -> Result<bool> {
        self.run(move |db| Ok(db.execute(sql, params)? > 0)).await
    }
}

type Read<T> = fn(&Row<'_>) -> rusqlite::Result<T>;

/// Without accents, capitals or extra spaces, for searching and sorting. SQLite's own `lower` knows only ASCII.
fn plain(text: &str) -> String {
    deunicode::deunicode(text).to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A choice is stored as its form spells it.
fn choice<T: Scalar>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    let text: String = row.get(column)?;
    T::parse(&text).map_err(|error| FromSqlError::Other(error.into()).into())
}

fn json<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    let text: String = row.get(column)?;
    serde_json::from_str(&text).map_err(|error| FromSqlError::Other(error.into()).into())
}

/// 128 random bits, in hexadecimal.
fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}
