//! Run-time values: stored records, choices, bounds, fixed and hidden fields.

use axum::http::StatusCode;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::document::encode;
use crate::site::{Site, routes};

#[derive(Fields, Debug, Clone)]
struct Place {
    city: String,
    floor: Option<u8>,
}

/// Edits a profile.
#[webmcp_tool]
#[derive(Debug, Clone)]
struct Profile {
    name: String,
    bio: Option<String>,
    public: bool,
    tags: Vec<String>,
    home: Place,
    work: Option<Place>,
    trips: Vec<Place>,
}

fn place(city: &str, floor: Option<u8>) -> Place {
    Place { city: city.into(), floor }
}

fn profile() -> Profile {
    Profile {
        name: "Ann".into(),
        bio: Some("Hello".into()),
        public: true,
        tags: vec!["a".into(), "b".into()],
        home: place("Oslo", Some(2)),
        work: Some(place("Bergen", Some(3))),
        trips: vec![place("Rome", Some(4))],
    }
}

fn editor() -> Site {
    Site::new(routes::<Profile>().loader(async || Setup::new().stored(&profile())))
}

#[test]
fn an_edit_form_starts_from_the_record() {
    let site = editor();
    site.form(&site.page().body(&[])).is(&profile());
    assert!(!site.schema_text().replace(r#""required":["row_number"]"#, "").contains("required"));
    assert_eq!(site.property("home")["required"], json!(null));
}

#[test]
fn an_agent_changes_only_what_it_names() {
    let site = editor();
    site.json("{}").is(&profile());
    site.json(json!({ "name": "Bo" })).is(&Profile { name: "Bo".into(), ..profile() });
    site.json(json!({ "home": { "floor": 9 }, "work": { "city": "Moss" } })).is(&Profile {
        home: place("Oslo", Some(9)),
        work: Some(place("Moss", Some(3))),
        ..profile()
    });
    site.json(json!({ "trips": [{ "row_number": 1, "city": "Pisa" }] }))
        .is(&Profile { trips: vec![place("Pisa", Some(4))], ..profile() });
}

#[test]
fn a_stored_value_can_be_cleared() {
    let site = editor();
    let cleared = Profile { bio: None, public: false, tags: vec![], work: None, trips: vec![], ..profile() };
    site.json(json!({ "public": false, "clear_fields": ["bio", "tags", "work", "trips"] })).is(&cleared);
    site.json(json!({ "bio": "", "public": "", "tags": [], "work": "", "trips": [] })).is(&cleared);
    let shown = site.page().pairs().into_iter().find(|(name, _)| name == "_shown").unwrap().1;
    let emptied = "name=Ann&bio=&tags[0]=&home.city=Oslo&home.floor=2&work.city=&work.floor=";
    site.form(&format!("{emptied}&{}", encode([("_shown", shown.as_str())]))).is(&cleared);
    site.json(json!({ "name": "" })).refused("name", "required", "");
}

#[test]
fn removing_the_last_stored_row_leaves_none() {
    let site = editor();
    let page = site.form(&site.page().body(&[("_remove", "trips[0]")])).document();
    site.form(&page.body(&[])).is(&Profile { trips: vec![], ..profile() });
}

#[test]
fn the_loader_can_limit_a_list() {
    let site =
        Site::new(routes::<Profile>().loader(async || Setup::new().stored(&profile()).max_items("trips", 1)));
    site.page().has("[name=_add][value=trips][hidden]");
    assert_eq!(site.schema()["properties"]["trips"]["description"], "The most rows that it can have: 1.");
    site.json(json!({ "trips": [{ "row_number": 0, "city": "B" }] })).refused(
        "trips",
        "items",
        "only 1 item",
    );
}

/// Orders a product.
#[webmcp_tool]
#[derive(Debug)]
struct Order {
    #[webmcp(fixed)]
    product: u32,
    #[webmcp(choices)]
    shop: u32,
    #[webmcp(range(min = 1, max = 10))]
    quantity: Option<u8>,
}

fn order() -> Setup<Order> {
    let shops = [(1, "Harbour"), (2, "Old <town>"), (3, "Airport"), (4, "airport")];
    Setup::new().fixed("product", 7).choices("shop", shops).min("quantity", 0).max("quantity", 4)
}

fn shop(setup: fn() -> Setup<Order>) -> Site {
    Site::new(routes::<Order>().loader(move || async move { setup() }))
}

#[test]
fn one_list_feeds_the_form_the_schema_and_the_check() {
    let site = shop(order);
    assert_eq!(site.page().texts("option"), ["", "Harbour", "Old <town>", "Airport", "airport"]);
    assert_eq!(site.property("shop"), json!({ "type": "string", "enum": ["1", "2", "3", "4"] }));
    for shop in [json!(2), json!("2"), json!("old <town>")] {
        site.json(json!({ "shop": shop })).gave("shop", 2);
    }
    site.form("shop=5").refused("shop", "choice", "must be one of 1 (Harbour), 2 (Old <town>), 3");
    site.form("shop=AIRPORT").refused("shop", "ambiguous", "3 (Airport), 4 (airport)");
}

#[test]
fn a_hyphen_that_joins_no_words_is_part_of_a_choice() {
    let site = shop(|| order().choices("shop", [(1, "A-"), (2, "1-2"), (3, "Old town")]));
    site.form("shop=OldTown").gave("shop", 3);
    for shop in ["shop=A", "shop=12"] {
        site.form(shop).refused("shop", "choice", "");
    }
}

#[test]
fn a_list_too_long_for_the_schema_is_still_enforced() {
    let site = shop(|| order().choices("shop", (0..5000).map(|id| (id, format!("Shop {id}")))));
    assert_eq!(site.property("shop"), json!({ "type": "string" }));
    assert_eq!(site.page().all("option").len(), 5001);
    site.form("shop=4999").gave("shop", 4999);
    site.form("shop=5000").refused("shop", "choice", "such as 0 (Shop 0), 1");
}

#[test]
fn run_time_bounds_only_narrow() {
    let site = shop(order);
    site.page().has("[name=quantity][min='1'][max='4']");
    assert_eq!(site.property("quantity"), json!({ "type": "integer", "minimum": 1, "maximum": 4 }));
    site.form("shop=1&quantity=5").refused("quantity", "range", "from 1 to 4");
}

#[test]
fn a_fixed_field_comes_from_the_loader_alone() {
    let site = shop(|| order().stored(&Order { product: 9, shop: 1, quantity: None }));
    site.page().lacks("[name=product]");
    assert!(!site.schema_text().contains("product"));
    site.form("shop=1&product=8").gave("product", 7);
    site.json(json!({ "product": 8 })).refused("product", "fixed", "set by the page");
}

#[test]
fn hidden_fields_stay_in_the_form_and_out_of_the_schema() {
    let site = shop(|| order().hidden("token", "a\"b"));
    site.page().shows("token", &["a\"b"]);
    site.form("shop=9").document().shows("token", &["a\"b"]);
    assert!(!site.schema_text().contains("token"));
}

#[test]
fn a_loader_can_refuse() {
    let site = Site::new(routes::<Order>().loader(async || Err::<Setup<Order>, _>(StatusCode::FORBIDDEN)));
    site.page().lacks("form");
    let answer = site.json(json!({ "shop": 1 }));
    assert_eq!((answer.status, &answer.outcome()["reason"]), (StatusCode::FORBIDDEN, &json!("forbidden")));
}

#[test]
fn a_faulty_setup_fails_the_request() {
    let faults: [fn() -> Setup<Order>; 3] = [
        || order().max("amount", 1),
        || order().max("quantity", "many"),
        || Setup::new().fixed("product", 7),
    ];
    for site in faults.map(shop) {
        assert_eq!([site.get("/").status, site.form("shop=1").status], [500; 2]);
    }
    assert!(routes::<Order>().build().unwrap_err().to_string().contains("loader"));
}
