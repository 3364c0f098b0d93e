//! The booking form: rows of passengers, and a box that only the visitor can tick.

use axum::extract::{Path, State};
use maud::{Markup, html};
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::booking::{self, Booking, Party};
use crate::error::Error;
use crate::trip::Trip;
use crate::{Db, layout};

/// Book the flights on this page. The fare is paid at the airport.
#[webmcp_tool(consequential, title = "Book these flights", output = Booking, view = view)]
pub struct BookTrip {
    #[serde(flatten)]
    party: Party,
    #[webmcp(ticked, human_only, label = "The names are as in the passports")]
    names_checked: bool,
}

fn view(form: Form<'_, BookTrip>) -> Markup {
    form.class("card").layout(booking::party_layout)
}

pub(crate) async fn show(
    page: Page<BookTrip>,
    State(db): State<Db>,
    Path(key): Path<String>,
) -> Result<Markup, Error> {
    Ok(render(&page, &Trip::find(&db, &key).await?))
}

pub(crate) async fn book(
    page: Page<BookTrip>,
    State(db): State<Db>,
    Path(key): Path<String>,
    input: Result<Input<BookTrip>, Invalid<BookTrip>>,
) -> Result<Reply<BookTrip>, Error> {
    let trip = Trip::find(&db, &key).await?;
    let party = match input {
        Ok(input) => input.into_inner().party,
        Err(invalid) => return Ok(invalid.page(render(&page, &trip))),
    };
    let booking = db.book(trip, party).await?;
    Ok(Reply::new(page.translate("The flights are booked.")).data(&booking).redirect(booking.url()))
}

fn render(page: &Page<BookTrip>, trip: &Trip) -> Markup {
    page.describe("One offer, with the form that books it.").state(trip);
    let content = html! {
        .columns {
            section.card {
                h2 { (page.translate("Your flights")) }
                (trip.render(&page.subset()))
                p.price { b { "€" (trip.euros()) } (page.translate("per passenger")) }
            }
            (page.form::<BookTrip>())
        }
    };
    layout::shell(&page.subset(), "Who is flying?", content)
}
