use axum::extract::State;
use jiff::civil::{Date, Time};
use maud::Markup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;

use crate::booking::{Booking, Extra, Seating};
use crate::db::{Booked, Db, DbError};
use crate::{CheckAvailability, SearchMenu, hours, layout, seats};

/// Reserve a table at the bistro.
#[webmcp_tool(name = "reserve_table", title = "Reserve a table", consequential, output = Booking)]
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reserve {
    /// Name the booking is held under.
    #[webmcp(length(min = 2, max = 80), autocomplete = "name")]
    pub name: String,
    /// Where we can reach you.
    pub email: Email,
    /// In case plans change on the day.
    #[webmcp(length(max = 40), autocomplete = "tel")]
    pub phone: Option<Phone>,
    /// Day of the visit.
    #[schemars(with = "String")]
    pub date: Date,
    /// Time of arrival.
    #[webmcp(range(min = "12:00", max = "21:30"), check = hours::still_to_come(date))]
    #[schemars(with = "String")]
    pub time: Time,
    /// Number of people.
    #[webmcp(range(min = 1, max = 12))]
    pub guests: u8,
    /// Where to sit.
    #[webmcp(widget = "radios")]
    pub seating: Seating,
    /// Anything we should have ready.
    pub extras: Vec<Extra>,
    /// Allergies, access needs or other wishes.
    #[webmcp(widget = "textarea", length(max = 500))]
    pub notes: Option<String>,
    /// One letter a season, with the new menu.
    pub newsletter: bool,
}

async fn home(page: Page<(SearchMenu, CheckAvailability, Reserve)>) -> Markup {
    page.describe("The bistro's home page, with the menu search and the reservation form.");
    layout::home(&page, page.form::<SearchMenu>(), page.tool::<CheckAvailability>(), page.form::<Reserve>())
}

async fn reserve(State(db): State<Db>, input: Input<Reserve>) -> Result<Reply<Reserve>, DbError> {
    Ok(match db.book(input.into_inner()).await? {
        Booked::Yes(booking) => Reply::new(booking.summary()).data(&booking).redirect(booking.url()),
        Booked::OnlyLeft(left) => Reply::invalid(seats::too_few(left)),
    })
}

pub(crate) fn routes() -> ToolRouter<Db> {
    ToolRouter::new()
        .page("/", home)
        .tool("/reserve", reserve)
        .loader(hours::within_a_year::<Reserve>)
        .check(seats::check)
}
