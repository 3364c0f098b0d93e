//! Rendering and decoding the ten-field form, below HTTP.

use std::hint::black_box;
use std::sync::Arc;

use jiff::civil::Date;
use maud::{Markup, Render, html};
use webmcp_axum::{Locale, Setup};

use crate::by_hand::{self, Faults, Marker, Typed};
use crate::library::{Mounted, Reserve, from_today};
use crate::sample::{FORM, INVALID_FORM, JSON, TODAY, assert_same};
use crate::timing::{Target, compare, heading};

pub fn run() {
    heading("The ten-field form", "by hand", "library");
    let targets = [Target::None, Target::None, Target::AtMost(0.7), Target::AtMost(1.6)];
    rows(&Mounted::at("/reserve"), None, targets);
    heading("With a loader that sets the earliest date", "by hand", "library");
    rows(&Mounted::at("/reserve").loader(from_today), Some(TODAY), [Target::None; 4]);
    variations();
}

fn german() -> Locale {
    Locale::new("de", |text| (text == "Guests").then(|| "Gäste".into()))
}

fn variations() {
    let mounted = || Mounted::<Reserve>::at("/reserve");
    let (plain, loaded) = (mounted(), mounted().loader(from_today));
    let once = || {
        let locale = german();
        mounted().locale(move || locale.clone())
    };
    let (translated, both, afresh) = (once(), once().loader(from_today), mounted().locale(german));
    let record = plain.post(FORM).0.expect("the sample is valid");
    let editing = mounted().loader(move || Setup::new().stored(&record));

    heading("The blank form", "plain", "this");
    compare("With a locale that is made once", Target::AtMost(2.0), || plain.blank(), || translated.blank());
    compare("The same, both with a loader", Target::AtMost(2.0), || loaded.blank(), || both.blank());
    let cases: [(_, &dyn Fn() -> Markup); _] = [
        ("With a locale made for each request", &|| afresh.blank()),
        ("With an attribute", &|| plain.styled(|form| form.class("wide").render())),
        ("In a row of a list", &|| plain.styled(|form| form.row("table", 7, "Table 7").render())),
        ("With its own layout", &|| {
            plain.styled(|form| form.layout(|form| html! { (form.rest()) (form.submit()) }))
        }),
        ("With a stored record", &|| editing.blank()),
    ];
    for (name, work) in cases {
        compare(name, Target::None, || plain.blank(), work);
    }
}

fn rows(tool: &Mounted<Reserve>, today: Option<Date>, targets: [Target; 4]) {
    let marker = Marker::in_blank(&tool.blank().0);
    let form = |typed: &Typed<'_>, faults: &Faults<'_>| {
        by_hand::form(black_box(typed), black_box(faults), &marker, black_box(today))
    };

    let (typed, faults) = Default::default();
    assert_same(&tool.blank().0, &form(&typed, &faults).0);
    compare("Blank form", targets[0], || form(&typed, &faults), || tool.blank());

    let (submitted, (typed, faults)) = (Arc::new(tool.post(INVALID_FORM).1), invalid_form());
    let filled = || tool.filled(submitted.clone());
    assert_same(&filled().0, &form(&typed, &faults).0);
    compare("Form with values and three errors", targets[1], || form(&typed, &faults), filled);

    let theirs = |body: &str| by_hand::from_form(black_box(body.as_bytes()), today);
    let ours = |body| tool.post(black_box(body)).0;
    assert_same(&json(ours(FORM)), &json(theirs(FORM)));
    assert!(ours(INVALID_FORM).is_none() && theirs(INVALID_FORM).is_none());
    compare("Decode and validate a form post", targets[2], || theirs(FORM), || ours(FORM));

    let theirs = || by_hand::from_json(black_box(JSON.as_bytes()), today);
    let ours = || tool.json(black_box(JSON));
    assert_same(&json(ours()), &json(theirs()));
    compare("Decode and validate JSON", targets[3], theirs, ours);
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
