//! Fields that a loader defines.

use std::sync::{Arc, Mutex};

use axum::extract::RawQuery;
use jiff::civil::{Date, date};
use rust_decimal::Decimal;
use serde_json::{Value as Json, json};
use tracing_subscriber::util::SubscriberInitExt;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors};

use crate::site::{Site, routes};

/// Describe an asset.
#[webmcp_tool(example(prompt = "Five seats", arguments = r#"{"custom": {"seats": 5}}"#))]
#[derive(Debug)]
struct Asset {
    #[serde(default)]
    custom: Dynamic,
    name: Option<String>,
}

fn fields() -> Vec<DynamicField> {
    vec![
        DynamicField::new::<u32>("seats").label("Licences <all>").help("How many\npeople.").min(1).max(500),
        DynamicField::new::<Decimal>("price").step("0.05").required(false),
        DynamicField::new::<Date>("due").min("2027-01-01").required(false),
        DynamicField::new::<String>("notes").multiline().max_length(5).required(false),
        DynamicField::new::<u8>("tier").choices([(1, "Gold"), (2, "Silver")]).radios().required(false),
        DynamicField::new::<String>("sites").choices(["Leeds", "York"]).multiple().required(false),
        DynamicField::new::<bool>("leased").required(false),
    ]
}

fn dynamic(values: Json) -> Dynamic {
    serde_json::from_value(values).unwrap()
}

fn site_with(setup: impl Fn() -> Setup<Asset> + Clone + Send + Sync + 'static) -> Site {
    Site::new(routes::<Asset>().loader(move || std::future::ready(setup())))
}

fn site() -> Site {
    site_with(|| Setup::new().fields("custom", fields()))
}

#[test]
fn the_handler_gets_canonical_typed_values() {
    let expected = dynamic(json!({
        "seats": 5, "price": 1.25, "due": "2027-03-04", "tier": 2, "sites": ["York"], "leased": false,
    }));
    let body = "custom.seats=+5&custom.price=1.25&custom.due=2027-03-04&custom.notes=&custom.tier=2&custom.sites=York";
    site().form(body).gave("custom", &expected);
    let arguments =
        json!({ "seats": "5", "price": 1.25, "due": "2027-03-04", "tier": "silver", "sites": "york" });
    site().json(json!({ "custom": arguments })).gave("custom", &expected);

    assert_eq!(expected.get::<u32>("seats"), Some(5));
    assert_eq!(expected.get::<Decimal>("price"), Some(Decimal::new(125, 2)));
    assert_eq!(expected.get::<Date>("due"), Some(date(2027, 3, 4)));
    assert_eq!(expected.list::<String>("sites"), ["York"]);
    assert_eq!([expected.get::<u8>("notes"), expected.get("due"), expected.get("sites")], [None; 3]);
}

#[test]
fn numbers_keep_their_digits_through_json() {
    let mut values = Dynamic::new();
    values.insert("wide", u128::MAX);
    values.insert("long", Decimal::MAX);
    values.insert("small", 0.000_000_1);
    values.insert_list("both", [true, false]);
    let values: Dynamic = serde_json::from_str(&serde_json::to_string(&values).unwrap()).unwrap();
    assert_eq!((values.get("wide"), values.get("long")), (Some(u128::MAX), Some(Decimal::MAX)));
    assert_eq!(values.get("small"), Some(Decimal::new(1, 7)));
    assert_eq!(values.iter().filter(|(name, _)| *name == "both").count(), 2);
}

#[test]
fn every_rule_is_checked_and_all_errors_come_together() {
    let custom = json!({ "seats": 0, "price": 1.26, "due": "2026-01-01", "notes": "Too long", "tier": 3, "sites": ["Hull"], "leased": "so" });
    let faults = site().json(json!({ "custom": custom })).faults().join(", ").replace("custom.", "");
    assert_eq!(
        faults,
        "seats range, price step, due range, notes length, tier choice, sites choice, leased boolean"
    );
    site().json("{}").refused("custom.seats", "required", "");
    site().json(json!({ "custom": { "seats": 1, "seat": 1 } })).refused("custom.seat", "unknown", "seats");

    let page = site().form("custom.seats=0&custom.notes=Hi").document();
    page.assert_connected();
    page.shows("custom.notes", &["Hi"]);
    assert_eq!(page.texts(".webmcp-summary a"), ["Custom, Licences <all>: must be from 1 to 500"]);
}

#[test]
fn the_schema_has_a_nested_object() {
    let schema = site().schema();
    let custom = &schema["properties"]["custom"];
    assert_eq!((&schema["required"], &custom["required"]), (&json!(["custom"]), &json!(["seats"])));
    let seats = json!({ "type": "integer", "minimum": 1, "maximum": 500, "title": "Licences <all>", "description": "How many people." });
    assert_eq!(custom["properties"]["seats"], seats);
    assert_eq!(custom["properties"]["sites"]["items"]["enum"], json!(["Leeds", "York"]));

    let wordy =
        site_with(|| Setup::new().fields("custom", [DynamicField::new::<u8>("n").help("so ".repeat(200))]));
    let description = wordy.property("custom")["properties"]["n"]["description"].take();
    assert_eq!(description.as_str().unwrap().chars().count(), 256);
}

#[test]
fn without_fields_nothing_shows() {
    let site = site_with(|| Setup::new().fields("custom", []));
    site.page().lacks("fieldset");
    assert_eq!(site.schema()["properties"].as_object().unwrap().len(), 1);
    site.json(json!({ "custom": {} })).gave("custom", Dynamic::new());
    site.form("name=a&custom.seats=1").gave("custom", Dynamic::new());
}

#[test]
fn one_tenant_never_gets_anothers_form() {
    async fn load(RawQuery(tenant): RawQuery) -> Setup<Asset> {
        let text = DynamicField::new::<String>;
        let fields = match tenant.as_deref().unwrap_or_default() {
            "0" => vec![text("a")],
            "1" => vec![text("b").label("A")],
            "2" => vec![text("a").label("Other")],
            "3" => vec![text("a").help("Help")],
            "4" => vec![text("a").placeholder("Here")],
            "5" => vec![text("a").required(false)],
            "6" => vec![text("a").multiline()],
            "7" => vec![DynamicField::new::<Email>("a")],
            "8" => vec![text("a"), text("b")],
            _ => vec![],
        };
        Setup::new().fields("custom", fields)
    }
    let group = |site: &Site, tenant| {
        site.get(&format!("/?{tenant}")).document().all("fieldset").first().map(|group| group.html())
    };
    let shared = Site::new(routes::<Asset>().loader(load));
    for tenant in (0..10).chain(0..10) {
        assert_eq!(group(&shared, tenant), group(&Site::new(routes::<Asset>().loader(load)), tenant));
    }
}

#[test]
fn a_record_fills_the_form_even_if_its_fields_have_changed() {
    let record = || Asset {
        custom: dynamic(json!({ "seats": 7, "tier": 9, "sites": "York", "notes": ["a", "b"], "gone": 1 })),
        name: None,
    };
    let before = site_with(move || Setup::new().stored(&record()).fields("custom", fields()));
    let after = site_with(move || Setup::new().fields("custom", fields()).value("custom", record().custom));
    let page = before.page();
    page.shows("custom.seats", &["7"]);
    let kept = dynamic(
        json!({ "seats": 8, "tier": 9, "sites": ["York"], "notes": "a, b", "leased": false, "gone": 1 }),
    );
    before.form(&page.body(&[("custom.seats", "8")])).gave("custom", &kept);
    before.json(json!({ "custom": { "seats": 8 } })).gave("custom", &kept);
    // Only a record may keep a choice that is not offered.
    after.json("{}").refused("custom.tier", "choice", "");
}

#[test]
fn other_methods_of_a_setup_reach_the_fields() {
    let site = site_with(|| {
        Setup::new().fields("custom", fields()).fixed("custom.seats", 3).value("custom.notes", "Hi")
    });
    site.page().lacks("[name='custom.seats']");
    site.json("{}")
        .gave("custom", dynamic(json!({ "seats": 3, "notes": "Hi", "sites": [], "leased": false })));
}

#[test]
fn each_row_has_the_fields() {
    #[derive(Fields, Debug)]
    struct Line {
        custom: Dynamic,
    }
    /// Order.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Order {
        lines: Vec<Line>,
    }
    fn order() -> Order {
        Order { lines: [1, 2].map(|size| Line { custom: dynamic(json!({ "size": size })) }).into() }
    }
    let load =
        async || Setup::new().stored(&order()).fields("lines.custom", [DynamicField::new::<u8>("size")]);
    let site = Site::new(routes::<Order>().loader(load));
    site.form(&site.page().body(&[])).is(&order());
    site.json(json!({ "lines": [{ "row_number": 0 }] })).refused("lines[2].custom.size", "required", "");
}

#[test]
fn a_check_reads_them_and_they_are_translated() {
    async fn is_even(asset: Candidate<Asset>) -> Errors {
        let seats = asset.get::<Dynamic>("custom").and_then(|custom| custom.get::<u32>("seats"));
        let odd = seats.filter(|seats| seats % 2 == 1);
        odd.map(|_| FieldError::from("must be even").at("custom.seats")).into_iter().collect()
    }
    let routes =
        routes::<Asset>().loader(async || Setup::<Asset>::new().fields("custom", fields())).check(is_even);
    let site = Site::new(crate::translated(routes, &[("Price", "Preis")]));
    site.form("custom.seats=3").refused("custom.seats", "custom", "must be even");
    assert_eq!(site.page().texts("label")[1], "Preis");
    assert!(site.form("custom.seats=2&custom.price=1,5").received().contains("1.5"));
}

#[test]
fn a_bad_definition_is_logged_and_can_be_found_beforehand() {
    let (text, number) = (DynamicField::new::<String>, DynamicField::new::<u8>);
    let cases = [
        (text("two words"), "its name must start with an ASCII letter"),
        (text(""), "its name must"),
        (text("1st"), "its name must"),
        (text("a").min(1), "only a number, date or time can have bounds"),
        (text("a").min_length(3).max_length(2), "its minimum is above its maximum"),
        (text("a").ticked(), "`ticked` needs a `bool`"),
        (text("a").multiple(), "`multiple` needs `choices`"),
        (text("a").radios(), "`radios` needs `choices`"),
        (text("a").choices([""; 0]), "required but has no choices"),
        (text("a").choices(["x", "x"]), "is given twice"),
        (text("a").choices([" x"]), "has space around it"),
        (number("a").choices(["256"]), "is not a value of the field's type"),
        (number("a").max("many"), "the bound `many`"),
        (number("a").min(300), "its minimum is above its maximum"),
        (number("a").step(0), "its step must be above zero"),
        (number("a").step(0.5), "must be a whole number"),
        (number("a").multiline(), "only text"),
    ];
    for (field, expected) in cases {
        assert!(field.validate().unwrap_err().message().contains(expected), "{expected}");
        assert_logs(site_with(move || Setup::new().fields("custom", [field.clone()])), expected);
    }
    assert_logs(
        site_with(move || Setup::new().fields("custom", [text("a"), text("a")])),
        "two fields have the name",
    );
    assert_logs(site_with(|| Setup::new().fields("name", [])), "of the type `Dynamic`");
    assert_logs(site_with(Setup::new), "give them with `Setup::fields`");
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[track_caller]
fn assert_logs(site: Site, expected: &str) {
    let log = Log::default();
    let writer = log.clone();
    let _guard = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish().set_default();
    assert_eq!([site.get("/").status, site.json("{}").status], [500; 2], "{expected}");
    let log = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(log.contains("ERROR") && log.contains(expected), "{expected}: {log}");
}
