use axum::extract::{Path, State};
use axum::http::StatusCode;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;

use crate::db::{Db, DbError};
use crate::{CheckAvailability, Reserve, layout};

#[derive(Clone, Copy, Debug, PartialEq, Choice, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Seating {
    Indoor,
    /// Heated in winter.
    Terrace,
    Bar,
    /// A room of your own.
    Private,
}

#[derive(Clone, Copy, Debug, PartialEq, Choice, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Extra {
    HighChair,
    Cake,
    Flowers,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Booking {
    pub id: String,
    #[serde(flatten)]
    pub details: Reserve,
}

impl Booking {
    pub(crate) fn url(&self) -> String {
        format!("/bookings/{}", self.id)
    }

    pub(crate) fn summary(&self) -> String {
        let Reserve { guests, date, time, .. } = self.details;
        format!("Booked a table for {guests} on {date} at {}.", time.strftime("%H:%M"))
    }
}

pub(crate) async fn show(
    page: Page<CheckAvailability>,
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<(StatusCode, Markup), DbError> {
    let Some(booking) = db.booking(id).await? else {
        let content = html! { p { "Check the link, or " a href="/#reserve" { "reserve a table" } "." } };
        return Ok((StatusCode::NOT_FOUND, layout::shell(&page, "No such booking", content)));
    };
    page.describe("A confirmed booking.").state(&booking);
    let details = &booking.details;
    let extras: Vec<_> = details.extras.iter().map(|extra| Choice::from(*extra).label().to_owned()).collect();
    let content = html! {
        p { "We look forward to seeing you, " (details.name) ". Keep this page's address: it is your booking." }
        dl.booking {
            dt { "When" }
            dd { (details.date.strftime("%A %-d %B %Y")) " at " (details.time.strftime("%H:%M")) }
            dt { "Guests" } dd { (details.guests) }
            dt { "Seating" } dd { (Choice::from(details.seating).label()) }
            @if !extras.is_empty() { dt { "Extras" } dd { (extras.join(", ")) } }
            @if let Some(notes) = &details.notes { dt { "Notes" } dd { (notes) } }
            dt { "Email" } dd { (details.email) }
            @if let Some(phone) = &details.phone { dt { "Phone" } dd { (phone) } }
        }
        (page.tool::<CheckAvailability>())
    };
    Ok((StatusCode::OK, layout::shell(&page, "Your table is booked", content)))
}
