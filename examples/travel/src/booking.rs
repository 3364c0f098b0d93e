//! A booking's page, and the form that edits it, starting from the stored record.

use axum::extract::{Path, State};
use axum::response::Response;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::Cookie;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;

use crate::Db;
use crate::error::Result;
use crate::layout::{self, Common};
use crate::party::{self, Party};
use crate::trip::Trip;

const CHANGED: &str = "The booking is changed.";

/// Change this booking. Omitted fields stay as they are, in each passenger too.
#[webmcp_tool(title = "Save changes", output = Booking)]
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
    #[serde(flatten)]
    pub trip: Trip,
    #[serde(flatten)]
    pub party: Party,
}

impl Booking {
    pub(crate) fn url(&self) -> String {
        format!("/bookings/{}", self.id)
    }

    /// Tells the page after the redirect to say that the change was saved.
    fn saved_cookie(&self) -> Cookie<'static> {
        Cookie::build(("saved", "1")).path(self.url()).http_only(true).build()
    }
}

pub(crate) async fn load(State(db): State<Db>, Path(id): Path<String>) -> Result<Setup<ChangeBooking>> {
    let Booking { revision, party, .. } = db.booking(id).await?;
    Ok(Setup::new().stored(&ChangeBooking { revision, party }))
}

pub(crate) async fn show(
    page: Page<(Common, ChangeBooking)>,
    State(db): State<Db>,
    Path(id): Path<String>,
    cookies: CookieJar,
) -> Result<(CookieJar, Markup), Response> {
    let booking = db.booking(id).await.map_err(|error| error.page(&page.subset()))?;
    let saved = booking.saved_cookie();
    let notice = cookies.get(saved.name()).map(|_| CHANGED);
    Ok((cookies.remove(saved), render(&page, &booking, notice)))
}

pub(crate) async fn change(
    page: Page<(Common, ChangeBooking)>,
    State(db): State<Db>,
    Path(id): Path<String>,
    cookies: CookieJar,
    input: Result<Input<ChangeBooking>, Invalid<ChangeBooking>>,
) -> Result<(CookieJar, Reply<ChangeBooking>)> {
    let mut booking = db.booking(id.clone()).await?;
    let input = match input {
        Ok(input) => input,
        Err(invalid) => return Ok((cookies, invalid.page(render(&page, &booking, None)))),
    };
    if !db.change(id, input.revision, &input.party).await? {
        return Ok((cookies, input.reject(FieldError::conflict()).page(render(&page, &booking, None))));
    }
    booking.party = input.into_inner().party;
    let reply = Reply::new(page.translate(CHANGED)).data(&booking).redirect(booking.url());
    Ok((cookies.add(booking.saved_cookie()), reply))
}

fn render(page: &Page<(Common, ChangeBooking)>, booking: &Booking, notice: Option<&str>) -> Markup {
    page.describe(page.translate("One booking, with the form that changes it.")).state(booking);
    let Booking { trip, party, .. } = booking;
    let total = party.cabin.total(trip, party.passengers.len());
    let content = html! {
        @if let Some(notice) = notice { p.card.saved role="status" tabindex="-1" autofocus { (page.translate(notice)) } }
        .columns {
            section.card {
                h2 { (page.translate("Booked")) }
                (trip.render(&page.subset()))
                ul.names { @for passenger in &party.passengers { li { (passenger.name) } } }
                p.price { b { "€" (total) } (page.translate("to pay at the airport")) }
                a href={ (booking.url()) "/documents" } { (page.translate("Travel documents")) }
            }
            (party::form(page.form::<ChangeBooking>(), &page.subset(), trip))
        }
    };
    layout::shell(&page.subset(), "Your booking", content)
}
