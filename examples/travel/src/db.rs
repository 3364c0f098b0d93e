use std::sync::{Arc, Mutex, PoisonError};

use jiff::civil::Date;
use rusqlite::{Connection, OptionalExtension, Row};
use webmcp_axum::Upload;

use crate::booking::Booking;
use crate::error::{Error, Result};
use crate::party::Party;
use crate::trip::{Leg, Trip};

const FLIGHTS: &str = "SELECT number, a.city, b.city, departs, arrives, euros FROM flights
    JOIN airports a ON a.code = origin JOIN airports b ON b.code = destination";

#[derive(Clone)]
pub struct Db(Arc<Mutex<Connection>>);

impl Db {
    pub fn open(path: &str) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(include_str!("schema.sql"))?;
        // A file from the first release lacks this column.
        if !connection.column_exists(None::<&str>, "bookings", "revision")? {
            connection.execute("ALTER TABLE bookings ADD revision INTEGER NOT NULL DEFAULT 0", [])?;
        }
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// Each airport's code and city.
    pub(crate) async fn airports(&self) -> Result<Vec<(String, String)>> {
        self.pairs("SELECT code, city FROM airports ORDER BY city", None).await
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
            let sql = "INSERT INTO bookings (trip, party) VALUES (?, ?) RETURNING id";
            let row = [serde_json::to_string(&trip)?, serde_json::to_string(&party)?];
            Ok(Booking { id: connection.query_row(sql, row, |row| row.get(0))?, revision: 0, trip, party })
        })
        .await
    }

    pub(crate) async fn booking(&self, id: String) -> Result<Booking> {
        self.run(move |connection| {
            let sql = "SELECT revision, trip, party FROM bookings WHERE id = ?";
            let found = connection.query_row(sql, [&id], |row| row.try_into()).optional()?;
            let (revision, trip, party): (u32, String, String) = found.ok_or(Error::NotFound)?;
            Ok(Booking {
                id,
                revision,
                trip: serde_json::from_str(&trip)?,
                party: serde_json::from_str(&party)?,
            })
        })
        .await
    }

    /// Returns false, and changes nothing, if the booking is no longer at this revision.
    pub(crate) async fn change(&self, id: String, revision: u32, party: &Party) -> Result<bool> {
        let row = (serde_json::to_string(party)?, id, revision);
        let sql = "UPDATE bookings SET party = ?, revision = revision + 1 WHERE id = ? AND revision = ?";
        self.run(move |connection| Ok(connection.execute(sql, row)? == 1)).await
    }

    /// Each document's passenger and file name.
    pub(crate) async fn documents(&self, booking: String) -> Result<Vec<(String, String)>> {
        self.pairs(
            "SELECT passenger, file_name FROM documents WHERE booking = ? ORDER BY rowid",
            Some(booking),
        )
        .await
    }

    pub(crate) async fn add_document(&self, booking: String, passenger: String, file: Upload) -> Result<()> {
        self.run(move |connection| {
            let row = (booking, passenger, file.file_name(), &file.bytes()[..]);
            connection.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)?;
            Ok(())
        })
        .await
    }

    async fn pairs(&self, sql: &'static str, parameter: Option<String>) -> Result<Vec<(String, String)>> {
        self.run(move |connection| {
            let mut query = connection.prepare_cached(sql)?;
            query.query_and_then(rusqlite::params_from_iter(parameter), |row| Ok(row.try_into()?))?.collect()
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let connection = self.0.clone();
        tokio::task::spawn_blocking(move || work(&connection.lock().unwrap_or_else(PoisonError::into_inner)))
            .await?
    }
}

fn leg(row: &Row<'_>, date: Date) -> Result<Leg> {
    let (flight, from, to, departs, arrives, euros) = row.try_into()?;
    Ok(Leg { flight, date, from, to, departs, arrives, euros })
}
