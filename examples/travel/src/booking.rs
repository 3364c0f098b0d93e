//! A booking's page, and the form that edits it, starting from the stored record.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Preview};

use crate::Db;
use crate::error::Result;
use crate::layout::{self, Common};
use crate::party::{self, Party};
use crate::trip::Trip;

/// Change this booking. Omitted fields stay as they are, in each passenger too. Removing a passenger deletes their
/// documents.
#[webmcp_tool(live, title = "Save changes", output = Booking)]
pub struct ChangeBooking {
    #[webmcp(version)]
    revision: u32,
    #[serde(flatten)]
    party: Party,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Booking {
    pub id: String,
    #[serde(skip)]
    pub(crate) revision: u32,
    /// For all legs and passengers, in their cabin.
    pub total_euros: u32,
    #[serde(flatten)]
    pub trip: Trip,
    #[serde(flatten)]
    pub party: Party,
}

impl Booking {
    pub(crate) fn url(&self) -> String {
        format!("/bookings/{}", self.id)
    }
}

pub(crate) async fn load(State(db): State<Db>, Path(id): Path<String>) -> Result<Setup<ChangeBooking>> {
    let Booking { revision, party, .. } = db.booking(id).await?;
    Ok(Setup::new().stored(&ChangeBooking { revision, party }))
}

pub(crate) async fn preview(
    State(db): State<Db>,
    Path(id): Path<String>,
    change: Candidate<ChangeBooking>,
) -> Result<Preview> {
    Ok(party::total(&db.booking(id).await?.trip, &change))
}

pub(crate) async fn show(
    page: Page<(Common, ChangeBooking)>,
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<Markup, Response> {
    let booking = db.booking(id).await.map_err(|error| error.page(&page.subset()))?;
    Ok(render(&page, &booking))
}

pub(crate) async fn change(
    page: Page<(Common, ChangeBooking)>,
    State(db): State<Db>,
    Path(id): Path<String>,
    input: Result<Input<ChangeBooking>, Invalid<ChangeBooking>>,
) -> Result<Reply<ChangeBooking>> {
    let booking = db.booking(id.clone()).await?;
    let input = match input {
        Ok(input) => input,
        Err(invalid) => return Ok(invalid.page(render(&page, &booking))),
    };
    let Some(booking) = db.change(id, input.revision, input.party.clone()).await? else {
        return Ok(input.reject(FieldError::conflict()).page(render(&page, &booking)));
    };
    Ok(Reply::new(page.translate("The booking is changed.")).data(&booking).redirect(booking.url()))
}

fn render(page: &Page<(Common, ChangeBooking)>, booking: &Booking) -> Markup {
    page.describe(page.translate("One booking, with the form that changes it.")).state(booking);
    let Booking { trip, party, total_euros, .. } = booking;
    let content = html! {
        @if let Some(notice) = page.notice() { p.card.saved role="status" tabindex="-1" autofocus { (notice) } }
        .columns {
            section.card {
                h2 { (page.translate("Booked")) }
                (trip.render(&page.subset()))
                ul.names { @for passenger in &party.passengers { li { (passenger.name) } } }
                p.price { b { "€" (total_euros) } (page.translate("to pay at the airport")) }
                a href={ (booking.url()) "/documents" } { (page.translate("Travel documents")) }
                p.note { (page.translate("Removing a passenger deletes their documents.")) }
            }
            (party::form(page.form::<ChangeBooking>()))
        }
    };
    layout::shell(&page.subset(), "Your booking", content)
}
