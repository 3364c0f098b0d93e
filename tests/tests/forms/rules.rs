//! Each rule, on the server, in the HTML and in the schema.

use jiff::civil::{Date, Time, date, time};
use serde_json::json;
use webmcp_axum::Errors;
use webmcp_axum::prelude::*;

#[test]
fn length_and_pattern() {
    let site = site!({
        #[webmcp(length(min = 2, max = 4), pattern = r"\p{Lu}\w*|x-\d")]
        code: Option<String>,
    });
    site.reads("code", &["Éa_1"], "Éa_1");
    site.refuses("code", &["A", "Abcde"], "length", "must be from 2 to 4 characters long");
    site.refuses("code", &["Aé", "ax-1", "x-12"], "pattern", r"\p{Lu}\w*|x-\d");
    assert_eq!(site.page().attrs("[minlength='2']:not([maxlength])", "pattern"), [r"\p{Lu}\w*|x-\d"]);
    let schema = site.property("code");
    assert_eq!([&schema["minLength"], &schema["maxLength"]], [2, 4]);
    assert_eq!(site.page().attrs("input", "toolparamdescription"), ["Code. 2 to 4 characters."]);
}

#[test]
fn range_and_step_of_numbers() {
    let site = site!({
        #[webmcp(range(min = 1, max = 9), step = 2)]
        odd: Option<u8>,
        #[webmcp(step = 5)]
        fives: Option<i8>,
        #[webmcp(range(min = 0, max = 1.5), step = 0.1)]
        tenths: Option<f64>,
    });
    site.reads("odd", &["9"], 9);
    site.refuses("odd", &["0", "11"], "range", "must be from 1 to 9");
    site.refuses("odd", &["4"], "step", "must be in steps of 2 from 1");
    site.reads("fives", &["-125"], -125);
    site.refuses("fives", &["-128"], "step", "steps of 5 from 0");
    site.reads("tenths", &["0.3"], 0.3);
    site.refuses("tenths", &["0.35"], "step", "0.1");
    site.page().has("[name=odd][min='1'][max='9'][step='2']");
    site.page().has("[name=fives][min='-125'][step='5']");
    // `multipleOf` counts from zero, so it cannot state this step.
    assert_eq!(site.property("odd"), json!({ "type": "integer", "minimum": 1, "maximum": 9 }));
    assert_eq!(site.schema()["properties"]["odd"]["description"], "In steps of 2 from 1.");
    assert_eq!(site.property("tenths"), json!({ "type": "number", "minimum": 0, "maximum": 1.5 }));
    let error = site.json(r#"{"odd":11}"#).outcome()["errors"][0].take();
    assert_eq!([&error["min"], &error["max"]], [1, 9]);
}

#[test]
fn range_and_step_of_dates_and_times() {
    let site = site!({
        #[webmcp(range(min = "2027-01-01"))]
        day: Option<Date>,
        #[webmcp(range(max = "22:00"), step = 900)]
        at: Option<Time>,
    });
    site.reads("day", &["1 January 2027"], date(2027, 1, 1));
    site.refuses("day", &["2026-12-31"], "range", "must be 2027-01-01 or later");
    site.reads("at", &["10 pm"], time(22, 0, 0, 0));
    site.refuses("at", &["22:00:01"], "range", "must be 22:00 or earlier");
    site.refuses("at", &["19:07"], "step", "900 seconds");
    site.page().has("[name=day][min='2027-01-01']");
    // Without `min`, a browser would count steps from the refused value.
    site.form("at=19:07").document().has("[name=at][min='00:00'][max='22:00'][step='900']");
    assert_eq!(site.schema()["properties"]["day"]["description"], "2027-01-01 or later.");
}

#[test]
fn item_counts_and_rules_for_each_item() {
    let site = site!({
        #[webmcp(items(min = 2, max = 3), length(max = 2))]
        tags: Vec<String>,
    });
    site.form("tags=a&tags=&tags=b").gave("tags", ["a", "b"]);
    site.form("tags=a&tags=").refused("tags", "items", "must have from 2 to 3 items");
    site.json(json!({ "tags": ["a", "b", "c", "d"] })).refused("tags", "items", "from 2 to 3");
    site.json(json!({ "tags": ["a", "long"] })).refused("tags[1]", "length", "at most 2");
    let items = json!({ "type": "string", "maxLength": 2 });
    assert_eq!(
        site.property("tags"),
        json!({ "type": "array", "items": items, "minItems": 2, "maxItems": 3 })
    );
}

#[test]
fn a_box_that_must_be_ticked() {
    let site = site!({
        #[webmcp(ticked)]
        terms: bool,
    });
    site.form("terms=on").gave("terms", true);
    for answer in [site.form(""), site.json("{}"), site.json(r#"{"terms":false}"#)] {
        answer.refused("terms", "ticked", "must be ticked");
    }
    site.page().has("[type=checkbox][required]");
    assert_eq!(site.property("terms"), json!({ "type": "boolean" }));
    assert_eq!(site.schema()["required"], json!(["terms"]));
}

#[derive(Fields, Debug)]
#[webmcp(check = short)]
struct Stay {
    from: u8,
    #[webmcp(check = after(from))]
    until: u8,
}

fn after(until: &u8, from: &u8) -> Result<(), &'static str> {
    if until > from { Ok(()) } else { Err("must be after the first day") }
}

fn short(stay: &Stay) -> Result<(), Errors> {
    let error = FieldError::new("too_long", "must be within {days} days").with("days", 7).at("until");
    if stay.until.saturating_sub(stay.from) > 7 { Err(error.into()) } else { Ok(()) }
}

#[test]
fn custom_and_cross_field_checks_are_reported_with_the_rest() {
    fn not_admin(name: &str) -> Result<(), FieldError> {
        if name == "admin" { Err(FieldError::new("taken", "is taken")) } else { Ok(()) }
    }
    let site = site!({
        #[webmcp(check = not_admin)]
        name: String,
        stays: Vec<Stay>,
        guests: u8,
    });
    let stays =
        "stays[0].from=5&stays[0].until=5&stays[1].from=1&stays[1].until=20&stays[2].from=x&stays[2].until=1";
    let answer = site.form(&format!("name=admin&{stays}"));
    let mut faults = answer.faults();
    faults.sort();
    let expected = [
        "guests required",
        "name taken",
        "stays[0].until custom",
        "stays[1].until too_long",
        "stays[2].from integer",
    ];
    assert_eq!(faults, expected);
    let summary = answer.document().texts(".webmcp-summary a");
    assert_eq!(
        [&summary[0], &summary[2], &summary[4]],
        ["Name: is taken", "Stays 2, Until: must be within 7 days", "Guests: is required"]
    );
}
