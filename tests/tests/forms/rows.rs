//! Lists of rows, and their buttons in a browser without script.

use serde_json::json;
use webmcp_axum::prelude::*;

use crate::document::{Document, encode};
use crate::site::{Site, routes};

#[derive(Fields, Debug)]
struct Passenger {
    #[webmcp(length(min = 2))]
    name: String,
    child: bool,
    bags: Vec<u8>,
}

fn site() -> Site {
    site!({
        #[webmcp(items(min = 1, max = 3), item_label = "Passenger")]
        passengers: Vec<Passenger>,
    })
}

fn passenger(name: &str) -> Passenger {
    Passenger { name: name.into(), child: false, bags: Vec::new() }
}

/// A row button gives the form again, without errors and without running the handler.
#[track_caller]
fn press(site: &Site, page: &Document, changes: &[(&str, &str)]) -> Document {
    let (name, value) = changes[changes.len() - 1];
    page.has(&format!("button[name={name}][value='{value}'][formnovalidate]:not([hidden])"));
    let answer = site.form(&page.body(changes));
    assert_eq!(answer.status, 200);
    let page = answer.document();
    page.lacks(".webmcp-summary, .webmcp-status, [aria-invalid]");
    page.assert_connected();
    page
}

#[test]
fn rows_are_added_and_removed_within_their_bounds() {
    let site = site();
    let page = site.page();
    page.has("[name=_remove][value='passengers[0]'][hidden]");
    let page = press(&site, &page, &[("passengers[0].name", "Ann"), ("_add", "passengers")]);
    let page = press(&site, &page, &[("passengers[1].name", "x"), ("_add", "passengers")]);
    page.has("[name=_add][value=passengers][hidden]");
    assert_eq!(
        page.texts("fieldset[data-webmcp-row] > legend"),
        ["Passenger 1", "Passenger 2", "Passenger 3"]
    );
    let page = press(&site, &page, &[("passengers[2].name", "Cy"), ("_remove", "passengers[1]")]);
    assert_eq!(page.texts("[name=_add][value=passengers]"), ["Add Passenger"]);
    site.form(&page.body(&[])).gave("passengers", [passenger("Ann"), passenger("Cy")]);
}

#[test]
fn a_list_inside_a_row_has_its_own_buttons() {
    let site = site();
    let changes =
        [("passengers[0].name", "Ann"), ("passengers[0].bags[0]", "20"), ("_add", "passengers[0].bags")];
    let page = press(&site, &site.page(), &changes);
    let page = press(&site, &page, &[("_add", "passengers[0].bags")]);
    let page = press(&site, &page, &[("passengers[0].bags[2]", "7"), ("_remove", "passengers[0].bags[0]")]);
    site.form(&page.body(&[])).gave("passengers", [Passenger { bags: vec![7], ..passenger("Ann") }]);
}

#[test]
fn an_empty_row_of_a_plain_list_counts_when_adding() {
    let site = site!({ tags: Vec<String> });
    let page = press(&site, &site.page(), &[("_add", "tags")]);
    assert_eq!(page.attrs("input[type=text]", "name"), ["tags[0]", "tags[1]"]);
    site.form(&page.body(&[("tags[1]", "b")])).gave("tags", ["b"]);
}

#[test]
fn errors_name_the_row() {
    let site = site();
    let expected = ["passengers[1].name length", "passengers[1].bags[1] range"];
    let json = json!({ "passengers": [{ "name": "Ann" }, { "name": "B", "bags": [1, 999] }] });
    assert_eq!(site.json(json).faults(), expected);
    let answer =
        site.form("passengers[0].name=Ann&passengers[5].name=B&passengers[5].bags=1&passengers[5].bags=999");
    assert_eq!(answer.faults(), expected);
    let page = answer.document();
    page.assert_connected();
    assert_eq!(page.attrs("[aria-invalid=true]", "name"), ["passengers[1].name", "passengers[1].bags[1]"]);
    let summary = [
        "Passenger 2, Name: must be at least 2 characters long",
        "Passenger 2, Bags 2: must be from 0 to 255",
    ];
    assert_eq!(page.texts(".webmcp-summary a"), summary);
}

#[test]
fn the_number_of_rows_is_bounded() {
    let site = site();
    site.json("{}").refused("passengers", "required", "is required");
    site.json(json!({ "passengers": vec![json!({ "name": "Ann" }); 4] })).refused(
        "passengers",
        "items",
        "from 1 to 3",
    );
    site.json(json!({ "passengers": { "name": "Ann" } })).gave("passengers", [passenger("Ann")]);
    site.form(&site.page().body(&[])).refused("passengers[0].name", "required", "");
    let schema = site.property("passengers");
    assert_eq!(
        [&schema["minItems"], &schema["maxItems"], &schema["items"]["required"]],
        [&json!(1), &json!(3), &json!(["name"])]
    );
    let full = site.form("passengers[0]=&passengers[1]=&passengers[2]=&_add=passengers").document();
    assert_eq!(full.all("fieldset[data-webmcp-row]").len(), 3);
}

#[test]
fn a_row_whose_controls_send_nothing_is_kept() {
    #[derive(Fields, Debug)]
    struct Seat {
        window: bool,
    }
    let site = site!({ seats: Vec<Seat> });
    let page = press(&site, &site.page(), &[("_add", "seats")]);
    let page = press(&site, &page, &[("_add", "seats")]);
    let expected = [Seat { window: false }, Seat { window: true }];
    site.form(&page.body(&[("seats[1].window", "true")])).gave("seats", expected);
}

#[test]
fn each_remove_button_has_its_own_name() {
    let site = site();
    let page = press(&site, &site.page(), &[("_add", "passengers")]);
    let name = |ids: &str| {
        let texts = ids.split(' ').flat_map(|id| page.texts(&format!("[id='{id}']")));
        texts.collect::<Vec<_>>().join(" ")
    };
    let names: Vec<_> = page.attrs("[name=_remove]", "aria-labelledby").into_iter().map(name).collect();
    assert_eq!(
        names,
        [
            "Remove Bags 1 Passenger 1",
            "Remove Passenger 1",
            "Remove Bags 1 Passenger 2",
            "Remove Passenger 2"
        ]
    );
}

#[test]
fn the_buttons_lead_back_to_their_list() {
    let page = site().page();
    let [inner, outer] = ["/run#posted-passengers[0].bags", "/run#posted-passengers"];
    assert_eq!(page.attrs("[name=_add], [name=_remove]", "formaction"), [inner, inner, outer, outer]);
    assert_eq!(page.attrs("[data-webmcp-rows]", "id"), ["posted-passengers", "posted-passengers[0].bags"]);
}

/// The page that comes back when this many empty rows are sent, by each way that gives a page.
fn pages_with_rows(site: &Site, list: &str, count: usize) -> Vec<Document> {
    let arguments = encode([("_args", json!({ list: vec![json!({}); count] }).to_string().as_str())]);
    let pairs = (0..count).map(|index| format!("{list}[{index}]=&")).collect::<String>();
    let with_button = format!("{pairs}{list}[{count}]=&_remove={list}[0]");
    [arguments, pairs, with_button]
        .iter()
        .flat_map(|sent| site.pairs(sent))
        .map(|answer| answer.document())
        .collect()
}

#[test]
fn a_page_shows_no_more_rows_than_the_maximum_and_says_so() {
    for page in pages_with_rows(&site(), "passengers", 999) {
        assert_eq!(page.all("fieldset[data-webmcp-row]").len(), 3);
        let notice = "Too many rows were sent. This list keeps 3 of 999.";
        assert_eq!(
            page.texts("#posted-passengers > template + p, #queried-passengers > template + p"),
            [notice]
        );
        page.assert_connected();
    }
}

#[test]
fn lists_without_a_maximum_share_one_allowance() {
    #[derive(Fields, Debug)]
    struct Party {
        name: String,
        members: Vec<Passenger>,
    }
    let site = site!({ parties: Vec<Party> });
    for page in pages_with_rows(&site, "parties", 999) {
        assert_eq!(page.all("fieldset[data-webmcp-row]").len(), 200);
        page.has("template + p.webmcp-error");
    }
    let nested = json!({ "parties": vec![json!({ "members": vec![json!({}); 60] }); 60] });
    let page = site.form(&encode([("_args", nested.to_string().as_str())])).document();
    assert_eq!(page.all("fieldset[data-webmcp-row]").len(), 200);
    assert_eq!(page.all("template + p.webmcp-error").len(), 58);
}

#[test]
fn a_list_that_gets_none_of_the_allowance_says_so() {
    let site = site!({ first: Vec<u8>, second: Vec<u8> });
    let arguments = json!({ "first": vec![1; 200], "second": ["x"] }).to_string();
    let page = site.form(&encode([("_args", arguments.as_str())])).document();
    assert_eq!(page.texts("template + p"), ["Too many rows were sent. This list keeps 0 of 1."]);
}

#[test]
fn every_stored_row_comes_back() {
    /// Edits two lists.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Lists {
        #[webmcp(items(max = 2))]
        short: Vec<u16>,
        long: Vec<u16>,
    }
    let record = || Lists { short: vec![1, 2, 3], long: (0..300).collect() };
    let site = Site::new(routes::<Lists>().loader(move || async move { Setup::new().stored(&record()) }));
    let answer = site.form(&site.page().body(&[]));
    answer.refused("short", "items", "at most 2");
    assert_eq!(answer.document().all("[data-webmcp-row]").len(), 303);
}
