//! Rendering and decoding the ten-field form, below HTTP.

use std::hint::black_box;
use std::sync::Arc;

use jiff::civil::Date;
use maud::{Render, html};
use webmcp_axum::Form;

use crate::by_hand::{self, Faults, Marker, Typed};
use crate::library::{Mounted, Reserve, from_today};
use crate::sample::{FORM, INVALID_FORM, JSON, TODAY, assert_same};
use crate::timing::{Target, compare, heading};

pub fn run() {
    heading("The ten-field form", "by hand", "library");
    rows(&Mounted::at("/reserve"), None, [0.5, 1.0, 0.6, 0.8].map(Target::AtMost));
    heading("With a loader that sets the earliest date", "by hand", "library");
    rows(&Mounted::at("/reserve").loader(from_today), Some(TODAY), [Target::None; 4]);

    let tool = Mounted::<Reserve>::at("/reserve");
    let finished = tool.blank().0;
    heading("The blank form's cache", "cached", "other");
    compare("A copy of the finished string", Target::None, || tool.blank(), || black_box(&finished).clone());
    compare(
        "With an attribute",
        Target::None,
        || tool.blank(),
        || tool.styled(|form| form.class("wide").render()),
    );
    let layout = |form: Form<'_, Reserve>| form.layout(|form| html! { (form.rest()) (form.submit()) });
    compare("With its own layout", Target::None, || tool.blank(), || tool.styled(layout));
    compare(
        "With its own id",
        Target::None,
        || tool.blank(),
        || tool.styled(|form| form.id("second").render()),
    );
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
