//! Nested and flattened structs, and serde's attributes.

use serde_json::json;
use webmcp_axum::prelude::*;

#[derive(Fields, Debug)]
#[serde(rename_all = "camelCase")]
struct Address {
    street: String,
    #[webmcp(pattern = r"\d{5}")]
    zip_code: String,
}

fn address() -> Address {
    Address { street: "Main".into(), zip_code: "12345".into() }
}

#[test]
fn a_nested_struct_is_a_fieldset_and_an_object() {
    let site = site!({ address: Address });
    assert_eq!(site.page().texts("fieldset > legend"), ["Address"]);
    assert_eq!(site.page().attrs("fieldset input[required]", "name"), ["address.street", "address.zipCode"]);
    let schema = site.property("address");
    assert_eq!(
        (&schema["required"], &schema["additionalProperties"]),
        (&json!(["street", "zipCode"]), &json!(false))
    );

    let object = json!({ "street": "Main", "zipCode": 12345 });
    let json = [json!({ "address": object }), json!({ "address": object.to_string() })];
    let pairs =
        ["address.street=Main&address.zipCode=12345", "address%5Bstreet%5D=Main&address%5BzipCode%5D=12345"];
    for answer in pairs.iter().flat_map(|pairs| site.pairs(pairs)).chain(json.map(|json| site.json(json))) {
        answer.gave("address", address());
    }
    site.form("address.street=Main&address.zipCode=1").refused("address.zipCode", "pattern", "");
    assert_eq!(site.json("{}").faults(), ["address.street required", "address.zipCode required"]);
    site.json(json!({ "address": "Main 1" })).refused("address", "type", "must be an object");
    let answer = site.json(json!({ "address": { "street": "Main", "zip_code": "12345" } }));
    assert_eq!(answer.faults(), ["address.zip_code unknown", "address.zipCode required"]);
}

#[test]
fn an_optional_group_is_all_or_nothing() {
    let site = site!({ billing: Option<Address> });
    let page = site.page();
    page.lacks("[required]");
    for answer in [site.form(&page.body(&[])), site.json("{}"), site.json(r#"{"billing":null}"#)] {
        answer.gave("billing", None::<()>);
    }
    site.form("billing.street=Main&billing.zipCode=").refused("billing.zipCode", "required", "");
    site.form("billing.street=Main&billing.zipCode=12345").gave("billing", Some(address()));
}

#[test]
fn an_untouched_optional_group_is_none_whatever_its_controls() {
    #[derive(Choice, Debug, Default)]
    enum Paper {
        #[default]
        Plain,
    }
    #[derive(Fields, Debug)]
    struct Gift {
        #[serde(default)]
        paper: Paper,
        #[webmcp(widget = "color")]
        ribbon: String,
        #[webmcp(widget = "range", range(min = 0, max = 5))]
        bows: u8,
        card: bool,
        #[webmcp(items(min = 1))]
        names: Vec<String>,
    }
    let site = site!({ gift: Option<Gift> });
    let page = site.page();
    page.lacks("[type=color], [type=range]");
    site.form(&page.body(&[])).gave("gift", None::<()>);
}

#[test]
fn a_flattened_struct_adds_its_fields() {
    #[derive(Fields, Debug)]
    struct Paging {
        #[webmcp(range(max = 50))]
        limit: u8,
    }
    let site = site!({
        query: Option<String>,
        #[serde(flatten)]
        paging: Paging,
        after: bool,
    });
    for answer in site.pairs("limit=5&after=on").into_iter().chain([site.json(r#"{"limit":5,"after":true}"#)])
    {
        answer.gave("paging", Paging { limit: 5 }).gave("after", true);
    }
    site.refuses("limit", &["51"], "range", "from 0 to 50");
    site.page().lacks("fieldset");
    let schema = site.schema_text();
    assert!(
        ["\"query\"", "\"limit\"", "\"after\""].map(|name| schema.find(name).unwrap()).is_sorted(),
        "{schema}"
    );
}

#[test]
fn serde_renames_defaults_and_skips() {
    fn two() -> u8 {
        2
    }
    let site = site!(#[serde(rename_all = "camelCase")] {
        #[webmcp(length(max = 5))]
        zip_code: Option<String>,
        #[serde(rename = "type")]
        kind: Option<String>,
        #[serde(default = "two")]
        guests: u8,
        #[serde(default)]
        note: String,
        #[serde(skip)]
        admin: bool,
    });
    site.refuses("zipCode", &["123456"], "length", "5");
    for answer in site.pairs("type=a&guests=&admin=true").into_iter().chain([site.json(r#"{"type":"a"}"#)]) {
        answer.gave("kind", Some("a")).gave("guests", 2).gave("note", "").gave("admin", false);
    }
    site.json(r#"{"admin":true}"#).refused("admin", "unknown", "is not an argument");
    assert_eq!(site.page().attrs("input:not([type=hidden])", "name"), ["zipCode", "type", "guests", "note"]);
    site.page().shows("guests", &["2"]);
    assert_eq!((&site.schema()["required"], &site.property("guests")["default"]), (&json!(null), &json!(2)));
}
