//! Enums with data.

use axum::extract::Query;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors};

use crate::site::{Site, routes};

/// What it is about.
#[derive(Fields, Debug)]
#[serde(tag = "category")]
enum Category {
    /// Anything with a plug.
    Hardware {
        /// On the back.
        #[webmcp(length(min = 4))]
        serial: String,
        note: Option<String>,
    },
    #[webmcp(label = "A program")]
    Software {
        product: u32,
        #[serde(default = "one")]
        seats: u8,
        note: Option<String>,
    },
    Other,
}

fn one() -> u8 {
    1
}

/// Open a ticket.
#[webmcp_tool]
#[derive(Debug)]
struct Ticket {
    title: String,
    #[serde(flatten)]
    category: Category,
    last: Option<u8>,
}

fn hardware() -> Category {
    Category::Hardware { serial: "SN-1".into(), note: None }
}

fn editor() -> Site {
    let record = || Ticket { title: "Printer".into(), category: hardware(), last: Some(9) };
    Site::new(routes::<Ticket>().loader(move || async move { Setup::new().stored(&record()) }))
}

#[test]
fn the_tag_picks_the_variant_on_every_way_in() {
    let site = site!({
        #[serde(flatten)]
        category: Category,
        last: u8,
    });
    let by_json = site.json(json!({ "category": "A program", "product": 7, "note": "Hi", "last": 2 }));
    for answer in site.pairs("category=software&product=7&note=Hi&last=2").into_iter().chain([by_json]) {
        answer
            .gave("category", Category::Software { product: 7, seats: 1, note: Some("Hi".into()) })
            .gave("last", 2);
    }
    site.form("category=other&last=1").gave("category", Category::Other);
}

#[test]
fn a_variants_errors_come_with_the_others() {
    let site = Site::new(routes::<Ticket>());
    assert_eq!(
        site.form("category=hardware&serial=x&last=no").faults(),
        ["title required", "serial length", "last integer"]
    );
    // Until the variant is known, nothing can be said of its fields.
    site.json(json!({ "title": "a", "serial": "x" })).refused("category", "required", "");
    site.json(json!({ "title": "a", "category": "toaster", "serial": "x" }))
        .refused("category", "choice", "hardware");
}

#[test]
fn leftovers_are_ignored_and_kept_but_an_agents_are_refused() {
    let site = Site::new(routes::<Ticket>());
    let leftovers = "category=other&serial=x&product=many&note=Hi";
    site.form(&format!("title=a&{leftovers}")).gave("category", Category::Other);
    let again = site.form(leftovers).document();
    again.shows("product", &["many"]);
    again.lacks("[name=product][aria-invalid]");
    site.form(&format!("{leftovers}&_args=%7B%22title%22:%22a%22%7D")).gave("category", Category::Other);

    let message = "only applies if category is hardware / software; leave it out, or change category";
    site.json(json!({ "title": "a", "category": "other", "note": "Hi" })).refused(
        "note",
        "inapplicable",
        message,
    );
}

#[test]
fn the_schema_is_flat_and_says_when_each_field_applies() {
    let schema = Site::new(routes::<Ticket>()).schema();
    assert_eq!(schema["required"], json!(["title", "category"]));
    let described = |name: &str| schema["properties"][name]["description"].as_str().unwrap();
    assert_eq!(schema["properties"]["category"]["enum"], json!(["hardware", "software", "other"]));
    assert_eq!(
        described("category"),
        "What it is about. hardware: Anything with a plug. software: A program."
    );
    assert_eq!(described("serial"), "On the back. Only if category is hardware. Then it is required.");
    assert_eq!(described("seats"), "Only if category is software.");
    assert_eq!(described("note"), "Only if category is hardware or software.");
}

#[test]
fn no_control_that_may_be_hidden_is_required_without_script() {
    let page = Site::new(routes::<Ticket>()).page();
    page.assert_connected();
    assert_eq!(page.attrs("[required]", "name"), ["title", "category"]);
    assert_eq!(page.attrs("[data-webmcp-required]", "name"), ["serial", "product"]);
    assert_eq!(page.texts(".webmcp-when > legend")[1], "Only if Category is Hardware or A program.");
    assert_eq!(page.attrs(".webmcp-when", "data-webmcp-case"), ["1", "2", "3", "3"]);
    assert_eq!(page.attrs("option", "data-webmcp-shows"), ["1 2", "2 3"]);
    page.lacks("[toolname]");
}

#[test]
fn an_edit_keeps_or_switches_the_stored_variant() {
    let site = editor();
    let page = site.page();
    page.shows("serial", &["SN-1"]);
    page.shows("seats", &["1"]);
    page.shows("last", &["9"]);
    site.json("{}").gave("category", hardware());
    site.json(json!({ "category": "software" })).refused("product", "required", "");
    site.json(json!({ "product": 2 })).refused("product", "inapplicable", "software");
    let software = Category::Software { product: 2, seats: 1, note: None };
    site.json(json!({ "category": "software", "product": 2 })).gave("category", &software);
    site.form(&page.body(&[("category", "software"), ("product", "2")])).gave("category", &software);
}

#[test]
fn a_fixed_tag_leaves_only_its_variants_fields() {
    async fn load(Query(query): Query<Vec<(String, String)>>) -> Setup<Ticket> {
        Setup::new().fixed("category", query.first().map_or("hardware", |(name, _)| name))
    }
    let site = Site::new(routes::<Ticket>().loader(load));
    let page = site.page();
    assert_eq!(page.attrs("input:not([type=hidden]),select", "name"), ["title", "serial", "note", "last"]);
    page.lacks(".webmcp-when");
    assert_eq!(site.schema()["required"], json!(["title", "serial"]));
    site.form("title=a&serial=SN-1&category=other&product=1").gave("category", hardware());
    assert_eq!(site.get("/?software").document().attrs("[required]", "name"), ["title", "product"]);
}

#[test]
fn a_loader_can_narrow_the_variants_but_not_add_one() {
    let load = async || Setup::<Ticket>::new().choices("category", ["other", "toaster"]);
    let site = Site::new(routes::<Ticket>().loader(load));
    site.form("title=a&category=other").gave("category", Category::Other);
    site.form("title=a&category=hardware&serial=SN-1").refused("category", "choice", "other");
    site.form("title=a&category=toaster").refused("category", "choice", "");
}

#[test]
fn an_enum_can_be_a_group_an_option_or_a_row() {
    let site = site!({ first: Category, maybe: Option<Category>, rows: Vec<Category> });
    let body = "first.category=other&maybe.category=&maybe.serial=left\
        &rows[0].category=hardware&rows[0].serial=SN-1&rows[1].category=other&rows[1].serial=x";
    site.form(body).gave("maybe", None::<u8>).gave("rows", [hardware(), Category::Other]);
    let arguments = json!({
        "first": { "category": "hardware" },
        "maybe": { "serial": "SN-1" },
        "rows": [{ "category": "other" }, { "category": "other", "product": 1 }],
    });
    let faults = ["first.serial required", "maybe.serial inapplicable", "rows[1].product inapplicable"];
    assert_eq!(site.json(arguments).faults(), faults);
    // Two groups of one type must not follow each other's tags.
    assert_eq!(site.page().attrs("[value=hardware]", "data-webmcp-shows"), ["1 2", "4 5"]);
}

#[test]
fn a_row_that_moves_keeps_its_own_omitted_values() {
    /// List devices.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Devices {
        rows: Vec<Category>,
    }
    fn row(serial: &str) -> Category {
        Category::Hardware { serial: serial.into(), note: Some(format!("About {serial}")) }
    }
    let load = async || Setup::new().stored(&Devices { rows: vec![row("SN-1"), row("SN-2")] });
    let site = Site::new(routes::<Devices>().loader(load));
    site.json(json!({ "rows": [{ "row_number": 1, "remove_row": true }] })).gave("rows", [row("SN-2")]);
}

#[test]
fn variants_nest_and_honour_serde_and_checks() {
    #[derive(Fields, Debug)]
    struct Window {
        from_hour: u8,
        #[webmcp(check = is_later(from_hour))]
        to_hour: u8,
    }
    fn is_later(to: &u8, from: &u8) -> Result<(), &'static str> {
        if to > from { Ok(()) } else { Err("must be later") }
    }
    fn is_open(visit: &Visit) -> Result<(), &'static str> {
        if matches!(visit, Visit::Never) { Err("Pick a time.") } else { Ok(()) }
    }
    #[derive(Fields, Debug)]
    #[serde(tag = "visitKind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
    #[webmcp(check = is_open, label = "Visit", widget = "radios")]
    enum Visit {
        OnSite(Window),
        DropOff {
            bin_number: u8,
            #[serde(flatten)]
            what: Category,
            #[serde(skip)]
            seen: bool,
        },
        #[serde(rename = "no")]
        Never,
        #[serde(skip)]
        Retired,
    }
    let site = site!({
        #[serde(flatten)]
        visit: Visit,
    });
    assert_eq!(site.page().attrs("[type=radio]", "value"), ["on-site", "drop-off", "no"]);
    site.form("visitKind=on-site&from_hour=9&to_hour=8").refused("to_hour", "custom", "later");
    site.form("visitKind=on-site&from_hour=8&to_hour=9&category=hardware")
        .gave("visit", Visit::OnSite(Window { from_hour: 8, to_hour: 9 }));
    site.form("visitKind=drop-off&binNumber=3&category=hardware&serial=SN-1&from_hour=9&to_hour=8")
        .gave("visit", Visit::DropOff { bin_number: 3, what: hardware(), seen: false });
    site.form("visitKind=no").refused("", "custom", "Pick a time.");
    let description =
        "On the back. Only if visitKind is drop-off. Only if category is hardware. Then it is required.";
    assert_eq!(site.schema()["properties"]["serial"]["description"], description);
}

#[test]
fn a_check_gets_no_leftover() {
    async fn is_known(ticket: Candidate<Ticket>) -> Errors {
        ticket
            .get::<String>("serial")
            .map(|_| FieldError::from("is unknown").at("serial"))
            .into_iter()
            .collect()
    }
    let site = Site::new(routes::<Ticket>().check(is_known));
    site.form("title=a&category=other&serial=SN-1").gave("category", Category::Other);
    site.form("title=a&category=hardware&serial=SN-1").refused("serial", "custom", "is unknown");
}

#[test]
fn the_conditions_are_translated() {
    let catalogue = &[
        ("Only if {field} is {value}.", "Nur wenn {field} {value} ist."),
        ("{one} or {other}", "{one} oder {other}"),
        ("Then it is required.", "Dann ist es Pflicht."),
        ("Category", "Art"),
        ("A program", "Programm"),
        (
            "only applies if {field} is {value}; leave it out, or change {field}",
            "gilt nur bei {field} = {value}",
        ),
    ];
    let site = Site::new(crate::translated(routes::<Ticket>(), catalogue));
    assert_eq!(site.page().texts(".webmcp-when > legend")[1], "Nur wenn Art Hardware oder Programm ist.");
    let description = "Nur wenn category software ist. Dann ist es Pflicht.";
    assert_eq!(site.schema()["properties"]["product"]["description"], description);
    let answer = site.json(json!({ "title": "a", "category": "other", "product": 1 }));
    answer.refused("product", "inapplicable", "gilt nur bei category = software");
}
