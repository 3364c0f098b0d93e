//! Each field type's control, schema and value.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZero;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webmcp_axum::prelude::*;
use webmcp_axum::{Kind, Rules, Scalar, ViaSerde};

use crate::site::{Site, routes};

#[test]
fn integers_hold_their_whole_range_and_no_more() {
    macro_rules! check {
        ($($name:ident: $type:ty),*) => {
            let site = site!({ $($name: Option<$type>,)* });
            $(
                let (name, min, max) = (stringify!($name), <$type>::MIN, <$type>::MAX);
                site.reads(name, &[&min.to_string()], min);
                site.reads(name, &[&max.to_string()], max);
                let outside = [format!("{max}0"), format!("-{max}0")];
                site.refuses(name, &[&outside[0], &outside[1]], "range", &format!("from {min} to {max}"));
            )*
        };
    }
    check!(a: i8, b: i16, c: i32, d: i64, e: i128, f: isize, g: u8, h: u16, i: u32, j: u64, k: u128, l: usize, m: NonZero<u8>);
}

#[test]
fn numbers_that_a_browser_would_round_are_text() {
    let site = site!({
        small: i32,
        large: u32,
        wide: i64,
        #[webmcp(range(min = 1, max = 50))]
        narrowed: u64,
        signed: f32,
        #[webmcp(range(min = 0))]
        positive: f64,
    });
    let page = site.page();
    page.has("[name=small][type=number][min='-2147483648'][max='2147483647']");
    page.has("[name=narrowed][type=number][min='1'][max='50']");
    page.has("[name=large][type=text][inputmode=numeric]");
    page.has("[name=positive][type=text][inputmode=decimal]");
    // A phone's number pad has no minus sign.
    page.has("[name=wide][type=text]:not([inputmode])");
    page.has("[name=signed][type=text]:not([inputmode])");
    assert_eq!(site.property("large"), json!({ "type": "integer", "minimum": 0, "maximum": u32::MAX }));
    assert_eq!(site.property("narrowed"), json!({ "type": "integer", "minimum": 1, "maximum": 50 }));
    assert_eq!(site.property("wide"), json!({ "type": "string", "pattern": "^-?[0-9]+$" }));
    assert_eq!(site.property("signed"), json!({ "type": "number" }));
}

#[test]
fn contacts_and_identifiers() {
    let site = site!({
        email: Option<Email>,
        web: Option<WebUrl>,
        phone: Option<Phone>,
        link: Option<url::Url>,
        key: Option<uuid::Uuid>,
        boxed: Option<Box<str>>,
    });
    site.reads("email", &[" a+b@example.com "], "a+b@example.com".parse::<Email>().unwrap());
    site.refuses("email", &["a", "a@b, c@d"], "email", "name@example.com");
    site.reads("web", &["https://example.com"], "https://example.com".parse::<WebUrl>().unwrap());
    site.reads("link", &["https://example.com/é"], url::Url::parse("https://example.com/%C3%A9").unwrap());
    for field in ["web", "link"] {
        site.refuses(field, &["example.com", "javascript:alert(1)"], "url", "https://");
    }
    site.reads("phone", &["+44 20 7946 0123"], "+44 20 7946 0123".parse::<Phone>().unwrap());
    site.refuses("phone", &["call me"], "phone", "digits");
    let spellings = ["123e4567-e89b-12d3-a456-426614174000", "123E4567E89B12D3A456426614174000"];
    site.reads("key", &spellings, uuid::uuid!("123e4567-e89b-12d3-a456-426614174000"));
    site.refuses("key", &["123e4567"], "uuid", "UUID");
    site.reads("boxed", &["a"], "a");

    assert_eq!(
        site.page().attrs("input:not([type=hidden])", "type"),
        ["email", "url", "tel", "url", "text", "text"]
    );
    for (field, format) in [("email", "email"), ("web", "uri"), ("link", "uri"), ("key", "uuid")] {
        assert_eq!(site.property(field), json!({ "type": "string", "format": format }));
    }
}

/// Sets three libraries' dates and times.
#[webmcp_tool]
#[derive(Debug)]
struct Moments {
    jiff_date: jiff::civil::Date,
    jiff_time: jiff::civil::Time,
    jiff_both: jiff::civil::DateTime,
    chrono_date: chrono::NaiveDate,
    chrono_time: chrono::NaiveTime,
    chrono_both: chrono::NaiveDateTime,
    time_date: time::Date,
    time_time: time::Time,
    time_both: time::PrimitiveDateTime,
}

fn moments(second: u8, millisecond: u16) -> Moments {
    let jiff = jiff::civil::date(2027, 3, 4).at(9, 5, second as i8, i32::from(millisecond) * 1_000_000);
    let chrono = chrono::NaiveDate::from_ymd_opt(2027, 3, 4).unwrap();
    let chrono = chrono.and_hms_milli_opt(9, 5, second.into(), millisecond.into()).unwrap();
    let time = time::macros::date!(2027 - 03 - 04).with_hms_milli(9, 5, second, millisecond).unwrap();
    Moments {
        jiff_date: jiff.date(),
        jiff_time: jiff.time(),
        jiff_both: jiff,
        chrono_date: chrono.date(),
        chrono_time: chrono.time(),
        chrono_both: chrono,
        time_date: time.date(),
        time_time: time.time(),
        time_both: time,
    }
}

#[test]
fn date_libraries_agree() {
    for (second, millisecond, clock) in [(0, 0, "09:05"), (7, 0, "09:05:07"), (7, 290, "09:05:07.29")] {
        let loader = move || async move { Setup::new().stored(&moments(second, millisecond)) };
        let (site, expected) = (Site::new(routes::<Moments>().loader(loader)), moments(second, millisecond));
        let page = site.page();
        assert_eq!(
            page.attrs("input:not([type=hidden])", "type"),
            ["date", "time", "datetime-local"].repeat(3)
        );
        let both = format!("2027-03-04T{clock}");
        assert_eq!(page.attrs("input:not([type=hidden])", "value"), ["2027-03-04", clock, &both].repeat(3));
        site.form(&page.body(&[])).is(&expected);
        site.json("{}").is(&expected);
    }
}

#[test]
fn a_time_finer_than_a_browsers_control_is_shown_as_text() {
    let site = site!({ at: Option<jiff::civil::Time>, both: Option<jiff::civil::DateTime>, guests: u8 });
    let page = site.form("at=09:05:07.123&both=2027-03-04T09:05:07.1234").document();
    page.has("[name=at][type=time]");
    page.has("[name=both][type=text][value='2027-03-04T09:05:07.1234']:not([step])");
}

#[test]
fn sets_refuse_a_repeat() {
    let site =
        site!({ sorted: BTreeSet<u8>, hashed: HashSet<String>, list: Vec<u8>, maybe: Option<Vec<u8>> });
    site.json(json!({ "sorted": [3, 1], "hashed": ["a"], "list": [1, 1] }))
        .gave("sorted", BTreeSet::from([1, 3]))
        .gave("hashed", BTreeSet::from(["a"]))
        .gave("list", [1, 1])
        .gave("maybe", None::<()>);
    site.json(json!({ "maybe": "[1, 2]" })).gave("maybe", Some([1, 2]));
    site.form("sorted=1&sorted=01").refused("sorted", "unique", "twice");
    site.json(json!({ "list": [1, "x"] })).refused("list[1]", "integer", "whole");
    assert_eq!(
        site.property("hashed"),
        json!({ "type": "array", "items": { "type": "string" }, "uniqueItems": true })
    );
}

#[derive(Debug)]
struct Percent(u8);

impl Scalar for Percent {
    const KIND: Kind = u8::KIND;

    fn parse(text: &str) -> Result<Self, FieldError> {
        match <u8 as Scalar>::parse(text)? {
            13 => Err(FieldError::new("unlucky", "must not be 13")),
            other => Ok(Self(other)),
        }
    }

    fn format(&self) -> String {
        self.0.to_string()
    }

    fn rules() -> Rules {
        Rules::new().max(100)
    }
}

#[test]
fn a_users_scalar_gets_its_kinds_spellings_and_its_own_rules() {
    type Share = Option<Percent>;
    let site = site!({
        #[webmcp(range(min = 5, max = 200))]
        share: Share,
    });
    site.reads("share", &["50", " 50.0"], Percent(50));
    site.refuses("share", &["4", "101"], "range", "from 5 to 100");
    site.refuses("share", &["13"], "unlucky", "must not be 13");
    site.page().has("[name=share][type=number][min='5'][max='100']");
}

#[test]
fn via_serde_follows_the_types_schema() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[serde(rename_all = "kebab-case")]
    enum Speed {
        /// Within a day.
        NextDay,
        Standard,
    }
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Stars(#[schemars(range(min = 1, max = 5))] u8);

    let site = site!({
        speed: Option<ViaSerde<Speed>>,
        stars: Option<ViaSerde<Stars>>,
        host: Option<ViaSerde<std::net::Ipv4Addr>>,
        letter: Option<ViaSerde<char>>,
    });
    site.reads("speed", &["next-day", "Next day"], Speed::NextDay);
    site.reads("speed", &["standard"], Speed::Standard);
    site.reads("stars", &["4", "4.0"], format_args!("Stars({})", Stars(4).0));
    site.refuses("stars", &["6"], "range", "from 1 to 5");
    site.reads("host", &["192.0.2.1"], std::net::Ipv4Addr::new(192, 0, 2, 1));
    site.refuses("host", &["192.0.2"], "invalid", "IPv4");
    site.reads("letter", &["7"], '7');
    site.refuses("letter", &["ab"], "length", "must be 1 character long");
    assert_eq!(site.property("stars"), json!({ "type": "integer", "minimum": 1, "maximum": 5 }));
    assert_eq!(site.page().all("select[name=speed] option").len(), 3);
}

#[test]
fn via_serde_of_a_struct_fails_the_build() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Point {}

    /// Has a field that no control can hold.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Plot {
        point: ViaSerde<Point>,
    }
    let problem = routes::<Plot>().build().unwrap_err().to_string();
    assert!(problem.contains("`point`") && problem.contains("derive `Fields`"), "{problem}");
}
