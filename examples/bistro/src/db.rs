use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Time};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use rust_decimal::Decimal;

use crate::booking::Booking;
use crate::menu::Dish;
use crate::{Reserve, layout};

const SEATS: u8 = 40;

#[derive(Clone)]
pub struct Db(Arc<Mutex<Connection>>);

pub(crate) enum Booked {
    Yes(Booking),
    OnlyLeft(u8),
}

impl Db {
    pub fn open(path: &str) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    pub(crate) async fn dishes(&self) -> Result<Vec<Dish>, DbError> {
        self.run(|connection| {
            let mut query = connection.prepare_cached(
                "SELECT name, description, course, cents, vegetarian FROM dishes ORDER BY id",
            )?;
            let dishes = query.query_and_then([], |row| {
                Ok(Dish {
                    name: row.get(0)?,
                    description: row.get(1)?,
                    course: serde_json::from_value(row.get::<_, String>(2)?.into())?,
                    price: Decimal::new(row.get(3)?, 2),
                    vegetarian: row.get(4)?,
                })
            })?;
            dishes.collect()
        })
        .await
    }

    pub(crate) async fn seats_left(&self, date: Date, time: Time) -> Result<u8, DbError> {
        self.run(move |connection| seats_left(connection, date.to_datetime(time))).await
    }

    /// Counts and books under one write lock, so two bookings cannot both take the last seats.
    pub(crate) async fn book(&self, details: Reserve) -> Result<Booked, DbError> {
        self.run(move |connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let arrival = details.date.to_datetime(details.time);
            let left = seats_left(&transaction, arrival)?;
            if details.guests > left {
                return Ok(Booked::OnlyLeft(left));
            }
            let id = format!("{:032x}", rand::random::<u128>());
            let row = (&id, slot(arrival), details.guests, serde_json::to_string(&details)?);
            transaction
                .execute("INSERT INTO bookings (id, slot, guests, details) VALUES (?, ?, ?, ?)", row)?;
            transaction.commit()?;
            Ok(Booked::Yes(Booking { id, details }))
        })
        .await
    }

    pub(crate) async fn booking(&self, id: String) -> Result<Option<Booking>, DbError> {
        self.run(move |connection| {
            let query = "SELECT details FROM bookings WHERE id = ?";
            let json: Option<String> = connection.query_row(query, [&id], |row| row.get(0)).optional()?;
            json.map(|json| Ok(Booking { id, details: serde_json::from_str(&json)? })).transpose()
        })
        .await
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, DbError> + Send + 'static,
    ) -> Result<T, DbError> {
        let connection = self.0.clone();
        tokio::task::spawn_blocking(move || {
            work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner))
        })
        .await?
    }
}

fn slot(arrival: DateTime) -> String {
    arrival.strftime("%F %H:%M").to_string()
}

/// Everyone who arrives in the same half hour shares the seats.
fn seats_left(connection: &Connection, arrival: DateTime) -> Result<u8, DbError> {
    let start = arrival.saturating_sub((arrival.minute() % 30).minutes());
    let end = start.saturating_add(29.minutes());
    let query = "SELECT MAX(0, ? - COALESCE(SUM(guests), 0)) FROM bookings WHERE slot BETWEEN ? AND ?";
    Ok(connection.query_row(query, (SEATS, slot(start), slot(end)), |row| row.get(0))?)
}

pub(crate) struct DbError(Box<dyn std::error::Error + Send + Sync>);

impl<E: std::error::Error + Send + Sync + 'static> From<E> for DbError {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

impl IntoResponse for DbError {
    fn into_response(self) -> Response {
        tracing::error!(error = self.0, "the database failed");
        (StatusCode::INTERNAL_SERVER_ERROR, layout::broken()).into_response()
    }
}
