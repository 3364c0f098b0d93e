use axum::extract::State;
use jiff::civil::{Date, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;

use crate::db::{Db, DbError};
use crate::hours;

/// Find out how many seats are free at a date and time.
#[webmcp_tool(read_only, title = "Check availability", output = Availability)]
pub struct CheckAvailability {
    /// Day of the visit.
    date: Date,
    /// Time of arrival.
    #[webmcp(range(min = "12:00", max = "21:30"), check = hours::still_to_come(date))]
    time: Time,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Availability {
    pub seats_left: u8,
}

pub(crate) async fn check(
    State(db): State<Db>,
    input: Input<CheckAvailability>,
) -> Result<Reply<CheckAvailability>, DbError> {
    let CheckAvailability { date, time } = *input;
    let seats_left = db.seats_left(date, time).await?;
    let text = format!("Seats free on {date} at {}: {seats_left}.", time.strftime("%H:%M"));
    Ok(Reply::new(text).data(&Availability { seats_left }))
}
