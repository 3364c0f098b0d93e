//! What keyboards, clipboards, languages and models do to a value.

use jiff::civil::{Date, DateTime, Time, date, time};
use rust_decimal::Decimal;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Visit};

use crate::site::{Site, routes};

fn site() -> Site {
    site!({
        age: Option<u8>,
        price: Option<Decimal>,
        day: Option<Date>,
        at: Option<Time>,
        phone: Option<Phone>,
        email: Option<Email>,
        web: Option<WebUrl>,
        text: Option<String>,
        #[webmcp(untrimmed, widget = "textarea")]
        code: Option<String>,
        tags: Vec<String>,
        #[webmcp(step = 3000)]
        moment: Option<DateTime>,
        #[webmcp(step = 604800, range(min = "2027-03-01T09:00"))]
        weekly: Option<DateTime>,
    })
}

#[test]
fn digits_of_other_scripts_are_read() {
    let site = site();
    site.reads("age", &["１２", "　１２　", "＋１２", "١٢", "۱۲", "१२", "๑๒"], 12);
    site.reads("price", &["１２．５", "١٢٫٥"], Decimal::new(125, 1));
    site.reads("day", &["２０２７－０３－０４", "２０２７／３／４"], date(2027, 3, 4));
    site.reads("at", &["１９：３０"], time(19, 30, 0, 0));
    site.reads("phone", &["０３ー１２３４ー５６７８"], "03-1234-5678".parse::<Phone>().unwrap());
    site.refuses("age", &["²", "½", "Ⅻ"], "integer", "whole number");
    site.reads("text", &["１２"], "１２");
}

#[test]
fn invisible_characters_are_dropped_except_from_prose() {
    let site = site();
    let phones = ["\u{202d}+44 20 7946 0123\u{202c}", "\u{200e}+44 20 \u{200b}7946 0123 \u{feff}"];
    site.reads("phone", &phones, "+44 20 7946 0123".parse::<Phone>().unwrap());
    site.reads("age", &["\u{2066}12\u{2069}"], 12);
    site.reads("email", &["\u{200b}sam@example.com\u{200f}"], "sam@example.com".parse::<Email>().unwrap());
    site.reads("web", &["\u{feff}https://example.com"], "https://example.com".parse::<WebUrl>().unwrap());
    for text in ["שלום!\u{200f}", "👩\u{200d}💻", "می\u{200c}روم"] {
        site.reads("text", &[text], text);
    }
    site!({ name: String }).refuses("name", &["\u{200b}\u{200b}", " \u{3164}\u{feff} "], "required", "");
}

#[test]
fn an_international_domain_becomes_what_a_browser_sends() {
    let (site, ascii) = (site(), "sam@xn--bcher-kva.example");
    let spellings = ["sam@bücher.example", "sam@BÜCHER.example", "sam@bu\u{308}cher.example", ascii];
    site.reads("email", &spellings, ascii.parse::<Email>().unwrap());
    site.refuses("email", &["sám@example.com"], "email", "before the @");
    site.refuses("email", &["sam@bü cher.example", "sam@ü@example.com"], "email", "one email address");
}

#[test]
fn a_field_can_keep_the_space_around_its_text() {
    let site = site();
    site.reads("code", &["    let x;\n", "    let x;\r\n"], "    let x;\n");
    site.form("code=+%0D%0A").gave("code", None::<()>);
}

#[test]
fn a_list_of_text_can_come_as_a_string_of_json() {
    let site = site();
    site.json(json!({ "tags": r#"["rust","web"]"# })).gave("tags", ["rust", "web"]);
    site.json(json!({ "tags": "[draft]" })).gave("tags", ["[draft]"]);
    site.json(json!({ "tags": [r#"["rust"]"#] })).gave("tags", [r#"["rust"]"#]);
    site.form("tags=%5B%22rust%22%5D").gave("tags", [r#"["rust"]"#]);
}

#[test]
fn the_steps_of_a_date_time_run_on_across_days() {
    let site = site();
    site.reads("weekly", &["2028-03-06T09:00"], date(2028, 3, 6).at(9, 0, 0, 0));
    site.refuses("weekly", &["2027-03-02T09:00"], "step", "from 2027-03-01T09:00");
    let message = site.json(json!({ "moment": "2027-03-04T00:01" })).outcome()["errors"][0]["message"].take();
    let (_, offered) = message.as_str().unwrap().split_once(" from ").unwrap();
    assert!(offered.starts_with("2027-03-04T00:"), "{message}");
    site.reads("moment", &[offered], offered.parse::<DateTime>().unwrap());
}

/// Weighs a parcel.
#[webmcp_tool]
#[derive(Debug)]
struct Weigh {
    kilos: Decimal,
    count: Option<u8>,
}

fn in_language(language: &'static str) -> Site {
    let translate = move |mut request: axum::extract::Request| async move {
        Visit::of(&mut request).locale(Locale::new(language, |_| None));
        request
    };
    let load = async || Setup::<Weigh>::new().value("kilos", Decimal::new(2125, 3));
    Site::new(routes::<Weigh>().loader(load).layer(axum::middleware::map_request(translate)))
}

#[test]
fn a_point_is_ambiguous_where_the_comma_marks_decimals() {
    for site in ["de", "pt-BR", "es_ES"].map(in_language) {
        for answer in [site.form("kilos=1.500"), site.json(json!({ "kilos": "-1.500" }))] {
            answer.refused("kilos", "ambiguous", "has a point");
        }
        for (typed, kilos) in
            [("1,500", "1.500"), ("1.5", "1.5"), ("0.125", "0.125"), ("1.500,25", "1500.25")]
        {
            site.form(&format!("kilos={typed}")).gave("kilos", format_args!("{kilos}"));
        }
        site.json(r#"{"kilos":1.500}"#).gave("kilos", format_args!("1.500"));
    }
    for site in ["en", "de-CH", "es-MX"].map(in_language) {
        site.form("kilos=1.500").gave("kilos", format_args!("1.500"));
        site.form("kilos=1,500").refused("kilos", "ambiguous", "has a comma");
    }
}

#[test]
fn a_number_that_was_rendered_comes_back_unchanged() {
    let site = in_language("de");
    site.page().shows("kilos", &["2,125"]);
    site.form(&site.page().body(&[])).gave("kilos", 2.125);
    let again = site.form("kilos=01.125&count=x").document();
    site.form(&again.body(&[("count", "")])).gave("kilos", 1.125);
}
