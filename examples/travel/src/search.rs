//! The search: airports and dates from a loader, checks across fields, and a layout of its own.

use axum::extract::State;
use jiff::civil::Date;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::Db;
use crate::error::Error;
use crate::layout::{self, Common};
use crate::trip::{Trip, on_sale};

/// Find flights, one way or return. Each offer has the address of the page that books it.
#[webmcp_tool(read_only, title = "Search flights", output = Vec<Offer>, view = view)]
pub struct SearchFlights {
    #[webmcp(choices, placeholder = "Choose a city")]
    from: String,
    #[webmcp(choices, placeholder = "Choose a city", check = elsewhere(from))]
    to: String,
    outbound: Date,
    /// Leave empty for one way.
    #[serde(rename = "return")]
    #[webmcp(label = "Return", check = not_before(outbound))]
    back: Option<Date>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Offer {
    pub url: String,
    /// For all legs, for one passenger in economy.
    pub total_euros: u32,
    #[serde(flatten)]
    pub trip: Trip,
}

fn elsewhere(to: &str, from: &str) -> Result<(), &'static str> {
    if to == from { Err("must differ from where you start") } else { Ok(()) }
}

fn not_before(back: &Option<Date>, outbound: &Date) -> Result<(), FieldError> {
    if back.is_some_and(|back| back < *outbound) {
        let message = "must not be before the outbound date, {date}";
        return Err(FieldError::new("before_outbound", message).with("date", outbound));
    }
    Ok(())
}

pub(crate) async fn load(State(db): State<Db>) -> Result<Setup<SearchFlights>, Error> {
    let (airports, (first, last)) = (db.airports().await?, on_sale());
    let setup = Setup::new().choices("from", airports.clone()).choices("to", airports);
    Ok(setup.min("outbound", first).max("outbound", last).min("return", first).max("return", last))
}

fn view(form: Form<'_, SearchFlights>) -> Markup {
    form.class("card").layout(|fields| {
        html! {
            .search {
                .pair { (fields.get("from")) (fields.get("to")) }
                .pair { (fields.get("outbound")) (fields.get("return")) }
                (fields.submit())
            }
        }
    })
}

pub(crate) async fn home(page: Page<(Common, SearchFlights)>, State(db): State<Db>) -> Result<Markup, Error> {
    page.describe(page.translate("The start page, with the flight search."));
    let content = html! {
        (page.form::<SearchFlights>())
        h2 { (page.translate("Where we fly")) }
        ul.cities {
            @for (code, city) in db.airports().await? { li.card { b { (code) } (page.translate(&city)) } }
        }
    };
    Ok(layout::shell(&page.subset(), "Europe, twice a day", content))
}

pub(crate) async fn search(
    page: Page<(Common, SearchFlights)>,
    State(db): State<Db>,
    input: Result<Input<SearchFlights>, Invalid<SearchFlights>>,
) -> Result<Reply<SearchFlights>, Error> {
    let input = match input {
        Ok(input) => input,
        Err(invalid) => return Ok(invalid.page(results(&page, None))),
    };
    let mut routes: Vec<_> =
        db.legs(&input.from, &input.to, input.outbound).await?.into_iter().map(|leg| vec![leg]).collect();
    if let Some(date) = input.back {
        let backs = db.legs(&input.to, &input.from, date).await?;
        routes = routes
            .iter()
            .flat_map(|out| backs.iter().map(|back| [&out[..], std::slice::from_ref(back)].concat()))
            .collect();
    }
    let offers: Vec<_> = routes
        .into_iter()
        .filter_map(Trip::new)
        .map(|trip| Offer { url: trip.url(), total_euros: trip.euros(), trip })
        .collect();
    let text = page.translate("Offers found: {count}.").replace("{count}", &offers.len().to_string());
    Ok(Reply::new(text).data(&offers).page(results(&page, Some(&offers))))
}

fn results(page: &Page<(Common, SearchFlights)>, offers: Option<&[Offer]>) -> Markup {
    let content = html! {
        (page.form::<SearchFlights>())
        @if let Some(offers) = offers {
            h2 { (page.translate(if offers.is_empty() { "No flights fit these dates" } else { "Choose your flights" })) }
            ul.offers {
                @for Offer { url, total_euros, trip } in offers {
                    li.card {
                        (trip.render(&page.subset()))
                        p.price { b { "€" (total_euros) } (page.translate("per passenger")) }
                        a.button href=(url) { (page.translate("Select")) }
                    }
                }
            }
        }
    };
    layout::shell(&page.subset(), "Search flights", content)
}
