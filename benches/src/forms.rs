//! Rendering and decoding the ten-field form, below HTTP.

use std::hint::black_box;
use std::sync::Arc;

use jiff::civil::Date;
use maud::{Markup, Render, html};
use webmcp_axum::Setup;

use crate::by_hand::{self, Faults, Marker, Typed};
use crate::library::{Mounted, Reserve, from_today, german};
use crate::sample::{FORM, INVALID_FORM, JSON, TODAY, assert_same};
use crate::timing::{compare, heading};

pub fn run() {
    heading("The ten-field form", "by hand", "library");
    rows(&Mounted::at("/reserve"), None);
    heading("With a loader that sets the earliest date", "by hand", "library");
    rows(&Mounted::at("/reserve").loader(from_today), Some(TODAY));
    variations();
}

fn variations() {
    let mounted = || Mounted::<Reserve>::at("/reserve");
    let (plain, translated) = (mounted(), mounted().locale(german()));
    let record = plain.post(FORM).0.expect("the sample is valid");
    let editing = mounted().loader(move || Setup::new().stored(&record));

    heading("The blank form", "plain", "this");
    let cases: [(_, &dyn Fn() -> Markup); _] = [
        ("With an attribute", &|| plain.styled(|form| form.class("wide").render())),
        ("In a row of a list", &|| plain.styled(|form| form.row("table", 7, "Table 7").render())),
        ("With its own layout", &|| {
            plain.styled(|form| form.layout(|form| html! { (form.rest()) (form.submit()) }))
        }),
        ("With a stored record", &|| editing.blank()),
        ("Translated", &|| translated.blank()),
    ];
    for (name, work) in cases {
        compare(name, || plain.blank(), work);
    }
}

fn rows(tool: &Mounted<Reserve>, today: Option<Date>) {
    let marker = Marker::in_blank(&tool.blank().0);
    let form = |typed: &Typed<'_>, faults: &Faults<'_>| {
        by_hand::form(black_box(typed), black_box(faults), &marker, black_box(today))
    };

    let (typed, faults) = Default::default();
    assert_same(&tool.blank().0, &form(&typed, &faults).0);
    compare("Blank form", || form(&typed, &faults), || tool.blank());

    let (submitted, (typed, faults)) = (Arc::new(tool.post(INVALID_FORM).1), invalid_form());
    let filled = || tool.filled(submitted.clone());
    assert_same(&filled().0, &form(&typed, &faults).0);
    compare("Form with values and three errors", || form(&typed, &faults), filled);

    let theirs = |body: &str| by_hand::from_form(black_box(body.as_bytes()), today);
    let ours = |body| tool.post(black_box(body)).0;
    assert_same(&json(ours(FORM)), &json(theirs(FORM)));
    assert!(ours(INVALID_FORM).is_none() && theirs(INVALID_FORM).is_none());
    compare("Decode and validate a form post", || theirs(FORM), || ours(FORM));

    let theirs = || by_hand::from_json(black_box(JSON.as_bytes()), today);
    let ours = || tool.json(black_box(JSON));
    assert_same(&json(ours()), &json(theirs()));
    compare("Decode and validate JSON", theirs, ours);
}

fn json(decoded: Option<impl serde::Serialize>) -> String {
    serde_json::to_string(&decoded.expect("the sample is valid")).unwrap()
}

/// What `INVALID_FORM` decodes to.
pub fn invalid_form() -> (Typed<'static>, Faults<'static>) {
    let typed = Typed {
        name: "A",
        email: "ada.example.com",
        phone: "+44 20 7946 0123",
        date: "2027-03-04",
        time: "19:30",
        guests: "40",
        seating: "terrace",
        extras: &["cake", "flowers"],
        notes: "One of us has a nut allergy.",
        newsletter: true,
    };
    let faults = Faults {
        name: Some("must be from 2 to 80 characters long"),
        email: Some("must be one email address, such as name@example.com"),
        guests: Some("must be from 1 to 12"),
        ..Faults::default()
    };
    (typed, faults)
}
