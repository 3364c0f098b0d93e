//! When a table can be had, by the server's clock and time zone.

use jiff::civil::{Date, Time};
use jiff::{ToSpan, ZonedDateTime};
use webmcp_axum::{Setup, Tool};

/// A loader for any tool with a `date`.
pub(crate) async fn within_a_year<T: Tool>() -> Setup<T> {
    let today = ZonedDateTime::now().date();
    Setup::new().min("date", today).max("date", today.saturating_add(1.year()))
}

pub(crate) fn still_to_come(time: &Time, date: &Date) -> Result<(), &'static str> {
    let has_passed = date.to_datetime(*time) < ZonedDateTime::now().datetime();
    if has_passed { Err("has already passed today") } else { Ok(()) }
}
