//! The shop's data, in SQLite. Nothing here knows of agents.

mod carts;
mod orders;
mod products;
mod users;

use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::Connection;

pub(crate) use carts::{Added, Cart, CartId, Line};
pub(crate) use orders::{NewOrder, Order};
pub(crate) use products::Product;
pub(crate) use users::{DEMO_EMAIL, DEMO_PASSWORD, User};

use crate::error::Result;

/// A handle to the database.
#[derive(Clone)]
pub struct Store(Arc<Mutex<Connection>>);

impl Store {
    /// Opens a file, or `:memory:`, and adds the tables, products and demo account that it lacks.
    pub fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let db = Connection::open(path)?;
        db.execute_batch(include_str!("schema.sql"))?;
        // A file from an earlier release lacks these columns.
        if !db.column_exists(None::<&str>, "orders", "coupon")? {
            db.execute_batch(
                "BEGIN;
                 ALTER TABLE orders ADD coupon TEXT;
                 ALTER TABLE orders ADD discount_cents INTEGER NOT NULL DEFAULT 0;
                 COMMIT;",
            )?;
        }
        users::add_demo_account(&db)?;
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
}
