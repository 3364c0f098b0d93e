//! Whether a reservation fits.

use axum::extract::State;
use webmcp_axum::{Candidate, Errors, FieldError};

use crate::Reserve;
use crate::db::{Db, DbError};

/// Tells an agent that the slot is full before the visitor is asked to confirm.
pub(crate) async fn check(State(db): State<Db>, reserve: Candidate<Reserve>) -> Result<Errors, DbError> {
    let slot = reserve.get("date").zip(reserve.get("time"));
    let Some(((date, time), guests)) = slot.zip(reserve.get::<u8>("guests")) else {
        return Ok(Errors::new());
    };
    let seats = db.seats_left(date, time).await?;
    Ok(if guests > seats { too_few(seats).into() } else { Errors::new() })
}

pub(crate) fn too_few(seats: u8) -> FieldError {
    let message = match seats {
        0 => "no seats left at that time",
        1 => "only 1 seat left at that time",
        _ => "only {max} seats left at that time",
    };
    FieldError::new("full", message).with("max", seats).at("guests")
}
