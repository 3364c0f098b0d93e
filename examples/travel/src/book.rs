//! The booking form: rows of passengers, and a box that only the visitor can tick.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Preview};

use crate::Db;
use crate::booking::Booking;
use crate::error::Error;
use crate::layout::{self, Common};
use crate::party::{self, Party};
use crate::trip::Trip;

/// Book the flights on this page. The fare is paid at the airport.
#[webmcp_tool(consequential, live, title = "Book these flights", output = Booking)]
pub struct BookTrip {
    #[serde(flatten)]
    party: Party,
    #[webmcp(ticked, human_only, label = "The names are as in the passports")]
    names_checked: bool,
}

pub(crate) async fn preview(
    State(db): State<Db>,
    Path(key): Path<String>,
    book: Candidate<BookTrip>,
) -> Result<Preview, Error> {
    Ok(party::total(&Trip::find(&db, &key).await?, &book))
}

pub(crate) async fn show(
    page: Page<(Common, BookTrip)>,
    State(db): State<Db>,
    Path(key): Path<String>,
) -> Result<Markup, Response> {
    let trip = Trip::find(&db, &key).await.map_err(|error| error.page(&page.subset()))?;
    Ok(render(&page, &trip))
}

pub(crate) async fn book(
    page: Page<(Common, BookTrip)>,
    State(db): State<Db>,
    Path(key): Path<String>,
    input: Result<Input<BookTrip>, Invalid<BookTrip>>,
) -> Result<Reply<BookTrip>, Response> {
    let trip = Trip::find(&db, &key).await.map_err(|error| error.page(&page.subset()))?;
    let party = match input {
        Ok(input) => input.into_inner().party,
        Err(invalid) => return Ok(invalid.page(render(&page, &trip))),
    };
    let booking = db.book(trip, party).await.map_err(|error| error.page(&page.subset()))?;
    Ok(Reply::new(page.translate("The flights are booked.")).data(&booking).redirect(booking.url()))
}

fn render(page: &Page<(Common, BookTrip)>, trip: &Trip) -> Markup {
    page.describe(page.translate(
        "One offer, with the form that books it. Each passenger pays for each leg, twice as much in business.")).state(trip);
    let content = html! {
        .columns {
            section.card {
                h2 { (page.translate("Your flights")) }
                (trip.render(&page.subset()))
                p.price { b { "€" (trip.euros()) } (page.translate("per passenger")) }
            }
            (party::form(page.form::<BookTrip>()))
        }
    };
    layout::shell(&page.subset(), "Who is flying?", content)
}
