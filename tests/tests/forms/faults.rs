//! Input that once cost too much, was refused for nothing, or gave too much away.

use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use serde_json::json;
use webmcp_axum::Scalar;
use webmcp_axum::prelude::*;

use crate::site::{Site, routes};

#[test]
fn rows_beyond_the_maximum_are_not_decoded() {
    static DECODED: AtomicUsize = AtomicUsize::new(0);
    fn count(_: &u8) -> Result<(), &'static str> {
        DECODED.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }
    #[derive(Fields, Debug)]
    #[allow(dead_code, reason = "read through Debug")]
    struct Bag {
        #[webmcp(check = count)]
        kilos: u8,
    }
    #[derive(Fields, Debug)]
    #[allow(dead_code, reason = "read through Debug")]
    struct Passenger {
        #[webmcp(items(min = 1, max = 2))]
        bags: Vec<Bag>,
    }
    let site = site!({
        #[webmcp(items(max = 3))]
        passengers: Vec<Passenger>,
    });
    let required = (0..3).map(|row| format!("passengers[{row}].bags required"));
    let expected: Vec<_> = required.chain(["passengers items".into()]).collect();
    assert_eq!(site.json(json!({ "passengers": vec![json!({}); 1000] })).faults(), expected);

    let passenger = json!({ "bags": vec![json!({ "kilos": 1 }); 40] });
    assert_eq!(site.json(json!({ "passengers": vec![passenger; 40] })).faults().len(), 4);
    assert_eq!(DECODED.load(Ordering::Relaxed), 6);
}

#[test]
fn a_list_of_wrong_choices_is_checked_up_to_the_cap_on_errors() {
    /// Invites people.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Invite {
        #[webmcp(choices)]
        people: Vec<u32>,
    }
    let site = Site::new(routes::<Invite>().loader(async || {
        Setup::<Invite>::new().choices("people", (0..5000).map(|id| (id, format!("Person {id}"))))
    }));
    let call = |name: &str| {
        site.json(json!({ "people": (0..1000).map(|id| format!("{name} {id}")).collect::<Vec<_>>() }))
    };
    let outcome = call("Nobody").outcome();
    assert_eq!(outcome["errors"].as_array().unwrap().len(), 100);
    assert!(call("PERSON").body.contains("people: [0, 1, 2, "));
}

#[test]
fn unknown_keys_are_ignored_however_damaged() {
    let site = site!({ age: Option<u8> });
    for junk in ["utm_campaign=sale&50%off", "%", "%FF=%FF", "a%zz=1", "=", "==&&", "x[99999999]=%", "%C3=1"]
    {
        for answer in site.pairs(&format!("{junk}&age=2&{junk}")) {
            answer.gave("age", Some(2));
        }
    }
    let raw = b"\xff=\xfe&note=\xe9&age=2".to_vec();
    site.post("/run", "application/x-www-form-urlencoded", raw).gave("age", Some(2));
    assert_eq!(site.form("age=2%").status, 400);
}

#[test]
fn a_result_tells_nothing_of_a_human_only_field() {
    /// Pays.
    #[webmcp_tool]
    #[derive(Debug)]
    struct Pay {
        #[webmcp(human_only, choices)]
        account: String,
        #[webmcp(human_only)]
        amount: u32,
    }
    let load = async || Setup::<Pay>::new().choices("account", [("CH93", "Savings")]).max("amount", 7351);
    let site = Site::new(routes::<Pay>().loader(load));
    let wrong = "account=x&amount=9999";
    for answer in [site.form(wrong), site.form(&format!("{wrong}&_args=%7B%7D"))] {
        assert_eq!(answer.faults(), ["account choice", "amount range"]);
        let outcome = answer.outcome().to_string();
        assert!(!["CH93", "Savings", "7351"].iter().any(|secret| outcome.contains(secret)), "{outcome}");
    }
    let shown = site.form(wrong).document().texts(".webmcp-error");
    assert_eq!(shown, ["must be one of CH93 (Savings)", "must be from 0 to 7351"]);
}

#[test]
fn scalars_refuse_what_their_fields_refuse() {
    fn code<T: Scalar>(text: &str) -> String {
        T::parse(text).err().map_or_else(String::new, |error| error.code().into())
    }
    assert_eq!(code::<Email>("junk"), "email");
    assert_eq!(code::<WebUrl>("javascript:alert(1)"), "url");
    assert_eq!(code::<url::Url>("javascript:alert(1)"), "url");
    assert_eq!(code::<Phone>("call me"), "phone");
    assert_eq!(code::<bool>("junk"), "boolean");
    assert_eq!([code::<u8>("junk"), code::<u8>("256")], ["integer", "range"]);
    assert_eq!([code::<f64>("NaN"), code::<rust_decimal::Decimal>("junk")], ["number"; 2]);
    assert_eq!([code::<jiff::civil::Date>("2027-02-30"), code::<chrono::NaiveDate>("junk")], ["date"; 2]);
    assert_eq!(code::<time::Time>("25:00"), "time");
    assert_eq!(code::<jiff::civil::DateTime>("2027-03-04"), "date_time");
    assert_eq!(code::<uuid::Uuid>("junk"), "uuid");
    assert_eq!([code::<Email>("sam@example.com"), code::<WebUrl>("https://example.com")], [""; 2]);
}

#[test]
fn replicas_agree_whatever_a_default_gives() {
    static DAY: AtomicU8 = AtomicU8::new(1);
    fn day_of_month() -> u8 {
        DAY.load(Ordering::Relaxed)
    }
    // Each call declares the tool anew, as another process would.
    let first = site!({
        #[serde(default = "day_of_month")]
        day: u8,
    });
    assert_eq!(first.property("day")["default"], 1);
    DAY.store(2, Ordering::Relaxed);
    let second = site!({
        #[serde(default = "day_of_month")]
        day: u8,
    });
    let identity = |site: &Site| {
        let marker = site.page().attrs("template[data-webmcp]", "data-webmcp")[0].to_owned();
        let marker: serde_json::Value = serde_json::from_str(&marker).unwrap();
        [&marker["version"], &marker["src"]].map(|member| member.as_str().unwrap().to_owned())
    };
    assert_eq!(identity(&first), identity(&second));
    for site in [first, second] {
        assert_eq!(site.property("day")["default"], 2);
        site.page().shows("day", &["2"]);
        site.json("{}").gave("day", 2);
    }
}
