//! A booking's page, and the form that edits it, starting from the stored record.

use axum::extract::{Path, State};
use jiff::civil::Date;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Layout};

use crate::error::Error;
use crate::trip::{Trip, on_sale};
use crate::{Db, layout};

/// Change this booking. Omitted fields stay as they are; a list of passengers replaces the whole list.
#[webmcp_tool(title = "Save changes", output = Booking, view = view)]
pub struct ChangeBooking {
    #[serde(flatten)]
    party: Party,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Booking {
    pub id: String,
    #[serde(flatten)]
    pub trip: Trip,
    #[serde(flatten)]
    pub party: Party,
}

#[derive(Fields, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Party {
    #[webmcp(items(min = 1, max = 6), item_label = "Passenger")]
    pub passengers: Vec<Passenger>,
    #[serde(default)]
    #[webmcp(widget = "radios")]
    pub cabin: Cabin,
    pub contact: Contact,
    /// A wheelchair, an allergy, or anything else the crew should know.
    #[webmcp(widget = "textarea", length(max = 300))]
    pub requests: Option<String>,
}

#[derive(Fields, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Passenger {
    #[webmcp(label = "Full name", length(min = 2, max = 80))]
    pub name: String,
    #[webmcp(label = "Date of birth", range(min = "1900-01-01"), check = in_the_past)]
    #[schemars(with = "String")]
    pub born: Date,
    #[webmcp(placeholder = "No meal")]
    pub meal: Option<Meal>,
}

#[derive(Fields, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Contact {
    #[webmcp(autocomplete = "email")]
    pub email: Email,
    /// For news of delays.
    #[webmcp(autocomplete = "tel")]
    pub phone: Option<Phone>,
}

#[derive(Choice, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cabin {
    /// One cabin bag.
    #[default]
    Economy,
    /// A wide seat and a checked bag, at twice the fare.
    Business,
}

#[derive(Choice, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Meal {
    Standard,
    Vegetarian,
    #[webmcp(label = "Gluten-free")]
    GlutenFree,
}

fn in_the_past(born: &Date) -> Result<(), &'static str> {
    let (tomorrow, _) = on_sale();
    if *born < tomorrow { Ok(()) } else { Err("must not be in the future") }
}

impl Booking {
    pub(crate) fn url(&self) -> String {
        format!("/bookings/{}", self.id)
    }

    fn euros(&self) -> u32 {
        let fare = match self.party.cabin {
            Cabin::Economy => self.trip.euros(),
            Cabin::Business => self.trip.euros() * 2,
        };
        self.party.passengers.iter().map(|_| fare).sum()
    }
}

/// The booking form has the same fields, so it shares this layout.
pub(crate) fn party_layout(fields: &Layout<'_>) -> Markup {
    html! {
        (fields.get("passengers").layout(|row| html! { (row.get("name")) .pair { (row.rest()) } }))
        (fields.get("cabin"))
        (fields.get("contact").layout(|contact| html! { .pair { (contact.rest()) } }))
        (fields.rest())
        (fields.submit())
    }
}

fn view(form: Form<'_, ChangeBooking>) -> Markup {
    form.class("card").layout(party_layout)
}

pub(crate) async fn load(
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<Setup<ChangeBooking>, Error> {
    Ok(Setup::new().stored(&ChangeBooking { party: db.booking(id).await?.party }))
}

pub(crate) async fn show(
    page: Page<ChangeBooking>,
    State(db): State<Db>,
    Path(id): Path<String>,
) -> Result<Markup, Error> {
    Ok(render(&page, &db.booking(id).await?))
}

pub(crate) async fn change(
    page: Page<ChangeBooking>,
    State(db): State<Db>,
    Path(id): Path<String>,
    input: Result<Input<ChangeBooking>, Invalid<ChangeBooking>>,
) -> Result<Reply<ChangeBooking>, Error> {
    let mut booking = db.booking(id.clone()).await?;
    booking.party = match input {
        Ok(input) => input.into_inner().party,
        Err(invalid) => return Ok(invalid.page(render(&page, &booking))),
    };
    db.change(id, &booking.party).await?;
    Ok(Reply::new(page.translate("The booking is changed.")).data(&booking).redirect(booking.url()))
}

fn render(page: &Page<ChangeBooking>, booking: &Booking) -> Markup {
    page.describe("One booking, with the form that changes it.").state(booking);
    let content = html! {
        .columns {
            section.card {
                h2 { (page.translate("Booked")) }
                (booking.trip.render(&page.subset()))
                ul.names { @for passenger in &booking.party.passengers { li { (passenger.name) } } }
                p.price { b { "€" (booking.euros()) } (page.translate("to pay at the airport")) }
                a href={ (booking.url()) "/documents" } { (page.translate("Travel documents")) }
            }
            (page.form::<ChangeBooking>())
        }
    };
    layout::shell(&page.subset(), "Your booking", content)
}
