//! Input as people and agents really send it, by form post, query and JSON.

use jiff::civil::{Date, DateTime, Time, date, time};
use rust_decimal::Decimal;
use serde_json::json;
use webmcp_axum::prelude::*;

use crate::document::encode;
use crate::site::Site;

#[derive(Choice, Debug)]
enum Seating {
    Terrace,
    #[webmcp(label = "At the counter")]
    Bar,
    PrivateRoom,
}

fn site() -> Site {
    site!({
        age: Option<u8>,
        id: Option<u64>,
        price: Option<Decimal>,
        ratio: Option<f64>,
        news: bool,
        tag: Vec<String>,
        seating: Option<Seating>,
        #[webmcp(length(max = 3))]
        short: Option<String>,
        #[webmcp(widget = "textarea")]
        notes: Option<String>,
        #[webmcp(pattern = "[0-9]+")]
        digits: Option<String>,
        text: Option<String>,
        at: Option<Time>,
        day: Option<Date>,
        moment: Option<DateTime>,
        action: Option<String>,
        method: Option<String>,
        submit: Option<String>,
    })
}

#[test]
fn an_empty_optional_field_is_none() {
    let site = site();
    for field in ["age", "id", "price", "ratio", "seating", "notes", "digits", "at", "day", "moment"] {
        let pairs = [format!("{field}="), format!("{field}=+%09"), "news=on".into()];
        let json = [json!({ field: "" }), json!({ field: " " }), json!({ field: null }), json!({})];
        for answer in pairs.iter().flat_map(|pairs| site.pairs(pairs)).chain(json.map(|json| site.json(json)))
        {
            answer.gave(field, None::<()>);
        }
    }
}

#[test]
fn an_invalid_optional_field_is_never_none() {
    let site = site();
    let codes = "age integer,price number,ratio number,seating choice,digits pattern,at time,day date,moment date_time";
    for (field, code) in codes.split(',').filter_map(|entry| entry.split_once(' ')) {
        site.refuses(field, &["soon", "null", "-"], code, "must");
        site.json(json!({ field: { "a": 1 } })).refused(field, "type", "not an object");
        site.json(json!({ field: [1, 2] })).refused(field, "type", "not a list");
    }
}

#[test]
fn an_empty_required_field_is_required() {
    let site = site!({ guests: u8, name: String, seating: Seating, day: Date });
    let expected = ["guests required", "name required", "seating required", "day required"];
    for blank in ["", "+++", "%C2%A0%0D%0A"] {
        for answer in site.pairs(&format!("guests={blank}&name={blank}&seating={blank}&day={blank}")) {
            assert_eq!(answer.faults(), expected);
        }
    }
    let answer = site.json(json!({ "guests": null, "name": "  ", "seating": "" }));
    assert_eq!(answer.faults(), expected);
    assert_eq!(answer.outcome()["errors"][0]["message"], "is required");
}

#[test]
fn integers() {
    let site = site();
    site.reads("age", &["2", " 2 ", "2.0", "+2", "02"], 2);
    site.json(r#"{"age":2.0}"#).gave("age", Some(2));
    site.refuses("age", &["2.5", "2.14748e+9"], "integer", "must be a whole number from 0 to 255");
    site.refuses("age", &["300", "-1", &"9".repeat(60)], "range", "must be from 0 to 255");
    site.json(r#"{"age":2.5}"#).refused("age", "integer", "from 0 to 255");
    site.json(r#"{"age":2.14748e+9}"#).refused("age", "integer", "from 0 to 255");
    site.json(r#"{"age":300}"#).refused("age", "range", "from 0 to 255");
    site.json(r#"{"age":true}"#).refused("age", "integer", "from 0 to 255");
}

#[test]
fn wide_integers_stay_exact() {
    let site = site();
    site.reads("id", &["9007199254740993"], 9_007_199_254_740_993_u64);
    site.json(r#"{"id":18446744073709551615}"#).gave("id", Some(u64::MAX));
    // The runtime's arguments have been through JavaScript, which has already rounded such a number.
    site.form(&encode([("_args", r#"{"id":9007199254740992}"#)])).refused("id", "precision", "as a string");
}

#[test]
fn decimals() {
    let site = site();
    site.reads("price", &["12345.67", "12,345.67", "12.345,67", "12 345,67"], Decimal::new(1_234_567, 2));
    site.reads("price", &["12,5"], Decimal::new(125, 1));
    site.reads("ratio", &["12,5", "12.5"], 12.5);
    site.json(r#"{"price":12345.67,"ratio":1e-7}"#).gave("price", Some(12345.67)).gave("ratio", Some(1e-7));
    site.json(r#"{"price":0.12345678901234567891}"#)
        .gave("price", Some(format_args!("0.12345678901234567891")));
    for field in ["price", "ratio"] {
        site.refuses(field, &["1,234"], "ambiguous", "thousands or decimals");
        site.refuses(field, &["NaN", "inf", "-Infinity", "$5"], "number", "must be a number");
        site.refuses(field, &[&"9".repeat(320)], "range", "too large");
    }
}

#[test]
fn booleans() {
    let site = site();
    let pairs = ["news=on", "news=true", "news=1", "news=false&news=true", "news=0&news=1"];
    let json =
        [json!(true), json!("true"), json!(1), json!("on")].map(|news| site.json(json!({ "news": news })));
    for answer in pairs.iter().flat_map(|pairs| site.pairs(pairs)).chain(json) {
        answer.gave("news", true);
    }
    for answer in site.pairs("age=").into_iter().chain([site.json("{}"), site.json(r#"{"news":0}"#)]) {
        answer.gave("news", false);
    }
    site.refuses("news", &["maybe", "2"], "boolean", "true or false");
}

#[test]
fn a_box_that_starts_ticked() {
    fn yes() -> bool {
        true
    }
    let site = site!({
        #[serde(default = "yes")]
        news: bool,
    });
    let page = site.page();
    site.form(&page.body(&[])).gave("news", true);
    for answer in site.pairs("_sent=") {
        answer.gave("news", false);
    }
    page.has("[name=_sent]");
    site.json("{}").gave("news", true);
    site.form("_args=%7B%7D").gave("news", true);
    site.get("/query").gave("news", true);
}

#[test]
fn lists() {
    let site = site();
    let cases: [(&str, &[&str]); 6] = [
        ("tag=a&tag=b", &["a", "b"]),
        ("tag%5B%5D=a&tag%5B%5D=b", &["a", "b"]),
        ("tag%5B7%5D=b&tag%5B2%5D=a", &["a", "b"]),
        ("tag=a", &["a"]),
        ("tag=", &[]),
        ("age=", &[]),
    ];
    for (pairs, expected) in cases {
        site.pairs(pairs).iter().for_each(|answer| _ = answer.gave("tag", expected));
    }
    site.json(r#"{"tag":["a","b"]}"#).gave("tag", ["a", "b"]);
    site.json(r#"{"tag":"a, b"}"#).gave("tag", ["a, b"]);
    site.json(r#"{"tag":null}"#).gave("tag", [(); 0]);
}

#[test]
fn choices() {
    let site = site();
    site.reads("seating", &["Terrace", " terrace ", "TERRACE"], Seating::Terrace);
    site.reads("seating", &["At the counter", "bar"], Seating::Bar);
    site.reads("seating", &["Private room", "private-room", "PrivateRoom"], Seating::PrivateRoom);
    site.refuses(
        "seating",
        &["roof", "terr"],
        "choice",
        "must be one of terrace, bar (At the counter), private_room",
    );
    let outcome = site.json(r#"{"seating":"roof"}"#).outcome();
    assert_eq!(outcome["errors"][0]["allowed"], json!(["terrace", "bar", "private_room"]));
}

#[test]
fn text() {
    let site = site();
    site.reads("short", &["x\r\ny", "x\ry", "x\ny"], "x\ny");
    site.reads("short", &["ééé"], "ééé");
    site.reads("short", &["😀😀😀"], "😀😀😀");
    site.refuses("short", &["éééé", "😀😀😀😀"], "length", "must be at most 3 characters long");
    site.reads("short", &["  abc\t", "\u{a0}abc\n"], "abc");
    site.json(r#"{"text":12345}"#).gave("text", Some("12345"));
    site.json(r#"{"text":1.50}"#).gave("text", Some("1.50"));
    site.refuses("text", &["a\0b"], "control", "null character");
}

#[test]
fn line_breaks_are_shown_again() {
    let page = site().form("notes=%0D%0Afirst&text=a%0D%0Ab&age=x").document();
    page.shows("notes", &["\r\nfirst"]);
    page.shows("text", &["a\r\nb"]);
}

#[test]
fn patterns_match_the_whole_value_in_ascii_digits() {
    let site = site();
    site.reads("digits", &["0123"], "0123");
    site.refuses("digits", &["abc1", "1abc", "١٢٣", "1\n2"], "pattern", "[0-9]+");
}

#[test]
fn dates_and_times() {
    let site = site();
    site.reads("at", &["19:30", "19:30:00", "7:30 pm"], time(19, 30, 0, 0));
    site.reads("day", &["2027-03-04", "2027/03/04", "4 March 2027"], date(2027, 3, 4));
    site.refuses("day", &["03/04/2027"], "date", "YYYY-MM-DD");
    let spellings = ["2027-01-05T09:30", "2027-01-05 09:30", "2027-01-05T09:30:00"];
    site.reads("moment", &spellings, date(2027, 1, 5).at(9, 30, 0, 0));
    site.refuses("moment", &["2027-01-05T09:30:00Z"], "date_time", "offset");
}

#[test]
fn unknown_keys() {
    let site = site();
    site.json(r#"{"note":"x"}"#).refused("note", "unknown", "did you mean notes?");
    site.json(r#"{"Notes":"x"}"#).refused("Notes", "unknown", "did you mean notes?");
    for answer in site.pairs("csrf_token=1&utm_source=100%&age=2") {
        answer.gave("age", Some(2));
    }
}

#[test]
fn two_values_for_one_field_are_refused() {
    let site = site();
    for answer in site.pairs("age=1&age=2").into_iter().chain([site.json(r#"{"age":1,"age":2}"#)]) {
        answer.refused("age", "repeated", "more than once");
    }
    site.form("age=1&age=1").gave("age", Some(1));
}

#[test]
fn every_fault_is_reported_and_the_form_keeps_what_was_typed() {
    let site = site();
    let expected = ["age range", "price ambiguous", "short length"];
    for answer in site.pairs("age=300&price=1,234&short=long&seating=bar&news=on&tag=a&tag=b") {
        assert_eq!(answer.faults(), expected);
        let page = answer.document();
        let typed = "age=300 price=1,234 short=long seating=bar news=true tag[0]=a tag[1]=b";
        for (name, value) in typed.split(' ').filter_map(|pair| pair.split_once('=')) {
            page.shows(name, &[value]);
        }
    }
    assert_eq!(site.json(json!({ "age": 300, "price": "1,234", "short": "long" })).faults(), expected);
}

#[test]
fn fields_may_have_the_names_of_a_forms_properties() {
    let site = site();
    for field in ["action", "method", "submit"] {
        site.reads(field, &["x"], "x");
    }
}

#[test]
fn markup_stays_text() {
    let site = site();
    for text in
        ["</script><img src=x onerror=alert(1)>", "\"'><img src=x>", "<!--", "</textarea><img>", "&amp;"]
    {
        site.reads("text", &[text], text);
        site.form(&encode([("text", text)])).document().lacks("img");
        let page =
            site.form(&encode([("text", text), ("notes", text), ("tag", text), ("age", text)])).document();
        page.lacks("img");
        ["text", "notes", "tag[0]", "age"].iter().for_each(|name| page.shows(name, &[text]));
    }
}
