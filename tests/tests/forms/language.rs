//! One request's language, in the form, the schema and the results.

use axum::extract::Request;
use axum::middleware::map_request;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Visit};

use crate::site::{Site, routes};

#[derive(Choice, Debug)]
enum Room {
    Single,
}

/// Book a room.
#[webmcp_tool(submit = "Book")]
#[derive(Debug)]
struct Book {
    /// How many.
    #[webmcp(range(min = 1, max = 4))]
    guests: u8,
    room: Room,
}

const GERMAN: &[(&str, &str)] = &[
    ("Book a room.", "Ein Zimmer buchen."),
    ("Book", "Buchen"),
    ("Guests", "Gäste <alle>"),
    ("How many.", "Wie viele."),
    ("Single", "Einzelzimmer"),
    ("must be from {min} to {max}", "muss zwischen {min} und {max} liegen"),
    ("Not submitted.", "Nicht gesendet."),
];

/// German, unless the query is `en`.
fn site() -> Site {
    Site::new(routes::<Book>().layer(map_request(async |mut request: Request| {
        if request.uri().query() != Some("en") {
            let lookup = |text: &str| GERMAN.iter().find(|entry| entry.0 == text).map(|entry| entry.1.into());
            Visit::of(&mut request).locale(Locale::new("de", lookup));
        }
        request
    })))
}

#[test]
fn requests_do_not_share_a_language() {
    let site = site();
    for _ in 0..2 {
        let (english, german) = (site.get("/?en").document(), site.page());
        assert_eq!(
            english.texts("label, p, option[value=single], button"),
            ["Guests", "How many.", "Room", "Single", "Book"]
        );
        let expected = ["Gäste <alle>", "Wie viele.", "Room", "Einzelzimmer", "Buchen"];
        assert_eq!(german.texts("label, p, option[value=single], button"), expected);
        assert_eq!(german.attrs("form", "tooldescription"), ["Ein Zimmer buchen."]);
    }
}

#[test]
fn the_schema_is_translated_but_not_its_names_or_values() {
    let properties = site().schema()["properties"].take();
    assert_eq!(
        [&properties["guests"]["title"], &properties["guests"]["description"]],
        ["Gäste <alle>", "Wie viele."]
    );
    assert_eq!(properties["room"]["enum"], json!(["single"]));
    assert_eq!(properties["room"]["description"], "single: Einzelzimmer.");
}

#[test]
fn messages_are_translated_and_codes_are_not() {
    let site = site();
    let answers =
        [site.form("guests=9&room=single"), site.json(json!({ "guests": 9, "room": "Einzelzimmer" }))];
    for answer in &answers {
        answer.refused("guests", "range", "muss zwischen 1 und 4 liegen");
        assert_eq!(answer.outcome()["text"], "Nicht gesendet. guests: muss zwischen 1 und 4 liegen.");
    }
    let page = answers[0].document();
    page.has("html[lang=de]");
    assert_eq!(page.texts(".webmcp-summary a"), ["Gäste <alle>: muss zwischen 1 und 4 liegen"]);
}

#[test]
fn a_form_with_a_loader_is_translated_only_once() {
    let loader = async || Setup::<Book>::new().max("guests", 2);
    let site = Site::new(routes::<Book>().loader(loader).layer(map_request(async |mut request: Request| {
        Visit::of(&mut request).locale(Locale::new("xx", |text| Some(format!("{text}!"))));
        request
    })));
    for page in [site.page(), site.form("guests=9").document()] {
        assert_eq!(page.texts("label, option[value=single]"), ["Guests!", "Room!", "Single!"]);
    }
}
