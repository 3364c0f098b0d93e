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
fn null_clears_only_what_the_schema_says_it_clears() {
    let site = editor(booking);
    let email = "new@example.com".parse().unwrap();
    site.json(nulls()).is(&Booking { email, phone: None, requests: None, lounge: None, ..booking() });
    let schema = site.schema();
    let says_so = |name: &&str| schema["properties"][name].to_string().contains("null clears it");
    let fields = ["email", "cabin", "insured", "phone", "requests", "lounge"];
    assert_eq!(fields.into_iter().filter(says_so).collect::<Vec<_>>(), ["phone", "requests", "lounge"]);
    assert!(schema["description"].as_str().unwrap().contains("null clears"));
}

#[test]
fn null_leaves_what_the_visitor_typed() {
    let site = editor(booking);
    call(&site, "phone=555-0199&cabin=economy&insured=", nulls())
        .gave("phone", "555-0199".parse::<Phone>().ok())
        .gave("cabin", Cabin::Economy)
        .gave("insured", false)
        .gave("requests", None::<()>);
    call(&site, "phone=555-0199", json!({ "phone": "" })).gave("phone", None::<()>);
}

#[test]
fn a_row_keeps_the_fields_that_a_call_omits() {
    let site = editor(booking);
    let vegan_bo = Passenger { meal: Some("vegan".into()), ..bo() };
    let cy = passenger("Cy", None, false);
    let cases = [
        (json!([{}, { "meal": "vegan" }]), vec![ann(), vegan_bo.clone()]),
        (json!([null, { "name": null, "meal": "vegan", "child": null }]), vec![ann(), vegan_bo.clone()]),
        (json!([{ "name": "Ann" }, { "name": "Bo", "meal": "vegan" }]), vec![ann(), vegan_bo]),
        (json!([{}, { "name": "Bob" }]), vec![ann(), Passenger { name: "Bob".into(), ..bo() }]),
        (json!([{ "meal": null }, {}]), vec![Passenger { meal: None, ..ann() }, bo()]),
        (json!([{ "name": "Bo" }, { "name": "Ann" }]), vec![bo(), ann()]),
        (json!([{ "name": "Bo" }]), vec![bo()]),
        (json!([{}, {}, { "name": "Cy" }]), vec![ann(), bo(), cy.clone()]),
        (json!([{ "name": "Cy" }, { "name": "Ann" }, { "name": "Bo" }]), vec![cy.clone(), ann(), bo()]),
        (json!([{ "name": "Cy" }]), vec![cy]),
    ];
    for (rows, passengers) in cases {
        site.json(json!({ "passengers": rows })).is(&Booking { passengers, ..booking() });
    }
    // Nothing says which of the two rows this is, and guessing would drop the other.
    site.json(json!({ "passengers": [{ "meal": "vegan" }] })).refused("passengers[0].name", "required", "");

    let rows = &site.schema()["properties"]["passengers"];
    assert!(rows["description"].as_str().unwrap().starts_with("Rows now: 2."));
    assert_eq!(rows["items"]["required"], json!(null));
}

#[test]
fn rows_that_the_visitor_changed_outrank_the_stored_ones() {
    let typed = "passengers[0].name=Bo&passengers[0].meal=fish";
    call(&editor(booking), typed, json!({ "passengers": [{ "meal": null }, { "name": "Cy" }] }))
        .gave("passengers", [passenger("Bo", Some("fish"), false), passenger("Cy", None, false)]);
}

#[test]
fn a_row_inherits_no_secret() {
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
    Site::new(routes::<Cards>().loader(load)).json(json!({ "cards": [{}] })).gave("cards", [card(None)]);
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
