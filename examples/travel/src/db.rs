use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::civil::Date;
use rusqlite::{Connection, OptionalExtension, Row};
use webmcp_axum::Upload;

use crate::booking::Booking;
use crate::documents::Document;
use crate::error::{Error, Result};
use crate::party::Party;
use crate::trip::{Leg, Trip};

const FLIGHTS: &str = "SELECT number, a.city, b.city, departs, arrives, euros FROM flights
    JOIN airports a ON a.code = origin JOIN airports b ON b.code = destination";

#[derive(Clone)]
pub struct Db(Arc<Mutex<Connection>>);

impl Db {
    pub fn open(path: &str) -> rusqlite::Result<Self> {
        let mut connection = Connection::open(path)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        let transaction = connection.transaction()?;
        migrate(&transaction)?;
        transaction.commit()?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Each airport's code and city.
    pub(crate) async fn airports(&self) -> Result<Vec<(String, String)>> {
        self.run(|connection| {
            let mut query = connection.prepare_cached("SELECT code, city FROM airports ORDER BY city")?;
            query.query_and_then([], |row| Ok(row.try_into()?))?.collect()
        })
        .await
    }

    pub(crate) async fn legs(&self, from: &str, to: &str, date: Date) -> Result<Vec<Leg>> {
        let route = [from.to_owned(), to.to_owned()];
        self.run(move |connection| {
            let sql = format!("{FLIGHTS} WHERE origin = ? AND destination = ? ORDER BY departs");
            connection.prepare_cached(&sql)?.query_and_then(route, |row| leg(row, date))?.collect()
        })
        .await
    }

    pub(crate) async fn leg(&self, number: &str, date: Date) -> Result<Leg> {
        let number = [number.to_owned()];
        self.run(move |connection| {
            let mut query = connection.prepare_cached(&format!("{FLIGHTS} WHERE number = ?"))?;
            query.query_and_then(number, |row| leg(row, date))?.next().ok_or(Error::NotFound)?
        })
        .await
    }

    pub(crate) async fn book(&self, trip: Trip, party: Party) -> Result<Booking> {
        self.run(move |connection| {
            let sql = "INSERT INTO bookings (trip, party) VALUES (?, '') RETURNING id";
            let id = connection.query_row(sql, [serde_json::to_string(&trip)?], |row| row.get(0))?;
            save_party(connection, id, party)
        })
        .await
    }

    pub(crate) async fn booking(&self, id: String) -> Result<Booking> {
        self.run(move |connection| booking(connection, id)).await
    }

    /// Returns `None`, and changes nothing, if the booking is no longer at this revision.
    pub(crate) async fn change(&self, id: String, revision: u32, party: Party) -> Result<Option<Booking>> {
        self.run(move |connection| {
            let sql = "UPDATE bookings SET revision = revision + 1 WHERE id = ? AND revision = ?";
            let is_current = connection.execute(sql, (&id, revision))? == 1;
            is_current.then(|| save_party(connection, id, party)).transpose()
        })
        .await
    }

    pub(crate) async fn documents(&self, booking: String) -> Result<Vec<Document>> {
        self.run(move |connection| {
            let mut query = connection.prepare_cached(
                "SELECT d.id, ifnull(name, passenger_name), file_name FROM documents d
                 LEFT JOIN passengers p ON p.id = passenger WHERE d.booking = ? ORDER BY d.id",
            )?;
            let documents = query.query_and_then([booking], |row| {
                let (id, passenger, file_name) = row.try_into()?;
                Ok(Document { id, passenger, file_name })
            })?;
            documents.collect()
        })
        .await
    }

    pub(crate) async fn add_document(&self, booking: String, passenger: String, file: Upload) -> Result<()> {
        self.run(move |connection| {
            let sql = "INSERT INTO documents (booking, passenger, file_name, content)
                       SELECT booking, id, ?, ? FROM passengers WHERE booking = ? AND id = ?";
            let added = connection.execute(sql, (file.file_name(), &file.bytes()[..], booking, passenger))?;
            if added == 1 { Ok(()) } else { Err(Error::NotFound) }
        })
        .await
    }

    /// Returns whether the booking had this document.
    pub(crate) async fn delete_document(&self, booking: String, id: u32) -> Result<bool> {
        let sql = "DELETE FROM documents WHERE booking = ? AND id = ?";
        self.run(move |connection| Ok(connection.execute(sql, (booking, id))? == 1)).await
    }

    /// Runs `work` in one transaction, off the async threads.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = self.0.clone();
        tokio::task::spawn_blocking(move || {
            let mut connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
            let transaction = connection.transaction()?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
        .await?
    }
}

/// Creates the tables, or brings those of an earlier release up to date.
fn migrate(connection: &Connection) -> rusqlite::Result<()> {
    let has = |table, column| connection.column_exists(None, table, column);
    let has_documents_by_name = has("documents", "passenger")? && !has("documents", "id")?;
    if has_documents_by_name {
        connection.execute("ALTER TABLE documents RENAME TO documents_by_name", [])?;
    }
    connection.execute_batch(include_str!("schema.sql"))?;
    if has_documents_by_name {
        connection.execute_batch(include_str!("passenger_ids.sql"))?;
    }
    if !has("bookings", "revision")? {
        connection.execute("ALTER TABLE bookings ADD revision INTEGER NOT NULL DEFAULT 0", [])?;
    }
    Ok(())
}

fn booking(connection: &Connection, id: String) -> Result<Booking> {
    let sql = "SELECT revision, trip, party FROM bookings WHERE id = ?";
    let found = connection.query_row(sql, [&id], |row| row.try_into()).optional()?;
    let (revision, trip, party): (u32, String, String) = found.ok_or(Error::NotFound)?;
    let (trip, party): (Trip, Party) = (serde_json::from_str(&trip)?, serde_json::from_str(&party)?);
    Ok(Booking { id, revision, total_euros: party.cabin.total(&trip, party.passengers.len()), trip, party })
}

/// Gives new passengers their ids, and deletes those who are gone, with their documents.
fn save_party(connection: &Connection, id: String, mut party: Party) -> Result<Booking> {
    let mut query = connection.prepare_cached("SELECT id FROM passengers WHERE booking = ?")?;
    let mut gone: BTreeSet<u32> = query.query_map([&id], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for passenger in &mut party.passengers {
        // A client can write any id, so it counts only if it is this booking's, and only once.
        let own = passenger.id.filter(|id| gone.remove(id));
        let sql =
            "INSERT INTO passengers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?3 RETURNING id";
        passenger.id = connection.query_row(sql, (own, &id, &passenger.name), |row| row.get(0))?;
    }
    for passenger in gone {
        connection.execute("DELETE FROM passengers WHERE id = ?", [passenger])?;
    }
    connection
        .execute("UPDATE bookings SET party = ? WHERE id = ?", (serde_json::to_string(&party)?, &id))?;
    booking(connection, id)
}

fn leg(row: &Row<'_>, date: Date) -> Result<Leg> {
    let (flight, from, to, departs, arrives, euros) = row.try_into()?;
    Ok(Leg { flight, date, from, to, departs, arrives, euros })
}
