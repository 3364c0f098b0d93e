//! Who is flying and how: the fields that booking and changing share.

use jiff::civil::Date;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Form, Preview, Tool};

use crate::trip::{Trip, on_sale};

const MAX_PASSENGERS: usize = 6;

#[derive(Fields, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Party {
    #[webmcp(items(min = 1, max = MAX_PASSENGERS), item_label = "Passenger", reorder)]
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
    // It keeps a passenger's documents theirs when they are renamed or moved. A new passenger has none yet.
    #[webmcp(hidden)]
    pub id: Option<u32>,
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

impl Cabin {
    pub(crate) fn total(self, trip: &Trip, passengers: usize) -> u32 {
        let fare = match self {
            Self::Economy => trip.euros(),
            Self::Business => trip.euros() * 2,
        };
        std::iter::repeat_n(fare, passengers).sum()
    }
}

/// The preview of both tools that have a party. It is empty until the passengers are complete.
pub(crate) fn total<T: Tool>(trip: &Trip, party: &Candidate<T>) -> Preview {
    match party.get::<Cabin>("cabin").zip(party.get::<Vec<Passenger>>("passengers")) {
        Some((cabin, passengers)) => {
            Preview::new().line("Total", format!("€{}", cabin.total(trip, passengers.len())))
        }
        None => Preview::new(),
    }
}

pub(crate) fn form<T: Tool>(form: Form<'_, T>) -> Markup {
    form.class("card").layout(|fields| {
        html! {
            (fields.get("passengers").layout(|row| html! { (row.get("name")) .pair { (row.rest()) } }))
            (fields.get("cabin"))
            (fields.get("contact").layout(|contact| html! { .pair { (contact.rest()) } }))
            (fields.rest())
            (fields.submit())
        }
    })
}
