//! Editing a stored record: what nobody changes stays as it is.

use serde_json::{Value as Json, json};
use webmcp_axum::prelude::*;

use crate::document::encode;
use crate::site::{Answer, Site, routes};

#[derive(Choice, Clone, Copy, Debug, Default)]
enum Cabin {
    #[default]
    Economy,
    Business,
    #[serde(skip)]
    First,
}

#[derive(Fields, Clone, Debug)]
struct Passenger {
    name: String,
    #[webmcp(choices)]
    meal: Option<String>,
    child: bool,
}

/// Edits a booking.
#[webmcp_tool]
#[derive(Clone, Debug)]
struct Booking {
    email: Email,
    #[serde(default)]
    cabin: Cabin,
    insured: bool,
    phone: Option<Phone>,
    #[webmcp(widget = "textarea")]
    requests: Option<String>,
    #[webmcp(choices)]
    lounge: Option<u32>,
    #[webmcp(items(min = 1))]
    passengers: Vec<Passenger>,
}

fn passenger(name: &str, meal: Option<&str>, child: bool) -> Passenger {
    Passenger { name: name.into(), meal: meal.map(Into::into), child }
}

fn ann() -> Passenger {
    passenger("Ann", Some("fish"), false)
}

fn bo() -> Passenger {
    passenger("Bo", Some("pasta"), true)
}

fn booking() -> Booking {
    Booking {
        email: "ann@example.com".parse().unwrap(),
        cabin: Cabin::Business,
        insured: true,
        phone: "555-0100".parse().ok(),
        requests: Some("Aisle".into()),
        lounge: Some(1),
        passengers: vec![ann(), bo()],
    }
}

fn offers(setup: Setup<Booking>) -> Setup<Booking> {
    setup
        .choices("lounge", [(1, "North"), (2, "South")])
        .choices("passengers.meal", ["fish", "pasta", "vegan"])
}

fn editor(record: fn() -> Booking) -> Site {
    Site::new(routes::<Booking>().loader(move || async move { offers(Setup::new().stored(&record())) }))
}

/// A call through the runtime, with the controls that the visitor has changed.
fn call(site: &Site, typed: &str, arguments: Json) -> Answer {
    site.form(&format!("{typed}&{}", encode([("_args", arguments.to_string().as_str())])))
}

fn nulls() -> Json {
    json!({
        "email": "new@example.com", "cabin": null, "insured": null, "phone": null, "requests": null,
        "lounge": null, "passengers": null,
    })
}

#[test]
fn null_leaves_what_is_stored_and_what_the_visitor_typed() {
    let site = editor(booking);
    site.json(nulls()).is(&Booking { email: "new@example.com".parse().unwrap(), ..booking() });
    call(&site, "phone=555-0199&cabin=economy&insured=", nulls())
        .gave("phone", "555-0199".parse::<Phone>().ok())
        .gave("cabin", Cabin::Economy)
        .gave("insured", false)
        .gave("requests", Some("Aisle"));
    call(&site, "phone=555-0199", json!({ "phone": "" })).gave("phone", None::<()>);
}

#[test]
fn a_rows_secret_stays_with_that_row() {
    #[derive(Fields, Debug)]
    struct Card {
        name: String,
        #[webmcp(human_only)]
        code: Option<String>,
    }
    /// Edits cards.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Cards {
        cards: Vec<Card>,
    }
    let card = |code: Option<&str>| Card { name: "Visa".into(), code: code.map(Into::into) };
    let load = move || async move { Setup::new().stored(&Cards { cards: vec![card(Some("123"))] }) };
    let site = Site::new(routes::<Cards>().loader(load));
    site.json(json!({ "cards": [{ "row_number": 0, "name": "Visa", "move_to": 1 }] }))
        .gave("cards", [card(None), card(Some("123"))]);
    site.page().assert_connected();
    site.form(&site.page().body(&[])).gave("cards", [card(Some("123"))]);
    site.form(&site.page().body(&[("_clear.cards[0].code", "true")])).gave("cards", [card(None)]);
}

#[test]
fn a_stored_choice_that_is_not_offered_any_more_is_kept() {
    let old = || {
        let passengers = vec![ann(), passenger("Bo", Some("goulash"), true)];
        Booking { lounge: Some(9), cabin: Cabin::First, passengers, ..booking() }
    };
    let site = editor(old);
    let expected = Booking { insured: false, ..old() };
    site.json(json!({ "insured": false })).is(&expected);
    site.json(json!({ "insured": false, "lounge": "9", "cabin": "first" })).is(&expected);
    site.form(&site.page().body(&[])).is(&old());
    assert_eq!(site.property("lounge")["enum"], json!(["1", "2", "9"]));

    let other = editor(booking);
    other.json(json!({ "lounge": 9 })).refused("lounge", "choice", "");
    other.json(json!({ "cabin": "first" })).refused("cabin", "choice", "");
}

#[test]
fn a_single_value_does_not_get_around_the_choices() {
    let load = async || offers(Setup::new().stored(&booking()).value("lounge", 9));
    Site::new(routes::<Booking>().loader(load)).json("{}").refused("lounge", "choice", "");
}

#[test]
fn stored_text_that_is_not_touched_comes_back_as_it_is() {
    let records: [fn() -> Booking; 3] = [
        || Booking { requests: Some("    indented\nsecond line\n".into()), ..booking() },
        || Booking { requests: Some("\nWindows\r\nlines".into()), ..booking() },
        || Booking { passengers: vec![ann(), passenger(" Bo ", None, true)], ..booking() },
    ];
    for record in records {
        let site = editor(record);
        site.form(&site.page().body(&[])).is(&record());
        let again = site.form(&site.page().body(&[("email", "x")])).document();
        site.form(&again.body(&[("email", "ann@example.com")])).is(&record());
        site.form(&site.page().body(&[("requests", "  new ")])).gave("requests", Some("new"));
    }
}
