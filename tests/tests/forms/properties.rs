//! Seeded properties: values survive a round trip, and the schema agrees with the server.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use jiff::civil::{Date, DateTime, Time};
use rust_decimal::Decimal;
use serde_json::{Value as Json, json};
use webmcp_axum::prelude::*;

use crate::site::{Site, routes};

#[derive(Choice, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Colour {
    Red,
    #[serde(rename = "sea & \"sky\"")]
    Blue,
    Green,
}

#[derive(Fields, Debug)]
struct Row {
    text: String,
    flag: bool,
    colour: Option<Colour>,
    numbers: Vec<i16>,
}

/// Holds one of everything.
#[webmcp_tool]
#[derive(Debug)]
struct Record {
    line: String,
    #[webmcp(widget = "textarea")]
    area: Option<String>,
    small: i8,
    wide: u128,
    float: f64,
    single: Option<f32>,
    money: Decimal,
    flag: bool,
    answer: Option<bool>,
    #[webmcp(widget = "radios")]
    colour: Colour,
    colours: BTreeSet<Colour>,
    email: Email,
    key: uuid::Uuid,
    day: Date,
    at: Time,
    moment: Option<DateTime>,
    other_clock: time::Time,
    texts: Vec<String>,
    group: Row,
    optional_group: Option<Row>,
    rows: Vec<Row>,
}

const COLOURS: [Colour; 3] = [Colour::Red, Colour::Blue, Colour::Green];

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn maybe<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn several<T>(rng: &mut Rng, max: usize, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=max)).map(|_| make(rng)).collect()
}

/// Trimmed and visible, as valid text is.
fn text(rng: &mut Rng) -> String {
    let pieces =
        "a|é|😀| |\n|\t|\"|'|<|>|&amp;|&|%20|+|=|\\|</textarea>|<!--|[0]|null|1,234|\u{202e}|\u{a0}|{min}";
    let pieces: Vec<_> = pieces.split('|').collect();
    let text = several(rng, 5, |rng| pick(rng, &pieces)).concat();
    if text.chars().all(|c| c.is_whitespace() || c == '\u{202e}') { "x".into() } else { text.trim().into() }
}

fn row(rng: &mut Rng) -> Row {
    let numbers = several(rng, 3, |rng| rng.i16(..));
    Row { text: text(rng), flag: rng.bool(), colour: maybe(rng, |rng| pick(rng, &COLOURS)), numbers }
}

fn moment(rng: &mut Rng) -> DateTime {
    let (second, nanosecond) = (rng.i8(0..60), rng.i32(0..1_000_000_000));
    let (second, nanosecond) = pick(rng, &[(0, 0), (second, 0), (second, nanosecond)]);
    let day = jiff::civil::date(rng.i16(1..=9999), rng.i8(1..=12), rng.i8(1..=28));
    day.at(rng.i8(0..24), rng.i8(0..60), second, nanosecond)
}

fn record(rng: &mut Rng) -> Record {
    let floats =
        [f64::from_bits(rng.u64(..)), f64::from(rng.i32(..)) / 1000.0, f64::from(rng.i16(..)) / 1000.0];
    Record {
        line: text(rng),
        area: maybe(rng, text),
        small: rng.i8(..),
        wide: rng.u128(..) >> rng.u8(..128),
        float: Some(pick(rng, &floats)).filter(|float| float.is_finite()).unwrap_or(f64::MAX),
        single: Some(f32::from_bits(rng.u32(..))).filter(|float| float.is_finite()),
        money: Decimal::new(rng.i64(..) >> rng.u8(..60), rng.u32(..=28)),
        flag: rng.bool(),
        answer: maybe(rng, Rng::bool),
        colour: pick(rng, &COLOURS),
        colours: COLOURS.into_iter().filter(|_| rng.bool()).collect(),
        email: format!("{}@example.com", pick(rng, &["a", "o'b+c", "x&y=%"])).parse().unwrap(),
        key: uuid::Uuid::from_u128(rng.u128(..)),
        day: moment(rng).date(),
        at: moment(rng).time(),
        moment: maybe(rng, moment),
        other_clock: time::Time::from_hms_nano(
            rng.u8(..24),
            rng.u8(..60),
            rng.u8(..60),
            rng.u32(..1_000_000_000),
        )
        .unwrap(),
        texts: several(rng, 3, text),
        group: row(rng),
        optional_group: maybe(rng, row),
        rows: several(rng, 3, row),
    }
}

#[test]
fn any_valid_value_survives_render_submit_and_decode() {
    let shown = Arc::new(Mutex::new(0));
    let seed = shown.clone();
    let loader = move || {
        let record = record(&mut Rng::with_seed(*seed.lock().unwrap()));
        async move { Setup::new().stored(&record) }
    };
    // The receiver has no record, so every value has to come through the form.
    let (editor, receiver) = (Site::new(routes::<Record>().loader(loader)), Site::new(routes::<Record>()));
    for seed in 0..200 {
        *shown.lock().unwrap() = seed;
        let (expected, page) = (record(&mut Rng::with_seed(seed)), editor.page());
        receiver.form(&page.body(&[])).is(&expected);
        let again = receiver.form(&page.body(&[("small", "many"), ("_id", "")])).document();
        receiver.form(&again.body(&[("small", &expected.small.to_string())])).is(&expected);
        editor.json("{}").is(&expected);
    }
}

#[derive(Fields, Debug)]
struct Leg {
    #[webmcp(range(min = 1, max = 3))]
    stops: u8,
    colour: Option<Colour>,
}

/// Has every rule that a schema can express.
#[webmcp_tool]
#[derive(Debug)]
struct Ruled {
    #[webmcp(length(min = 2, max = 4))]
    name: String,
    #[webmcp(pattern = r"[a-c]\d{1,2}|[A-ZÉ]+(\s\w)?")]
    code: Option<String>,
    #[webmcp(range(min = -10, max = 20), step = 5)]
    count: Option<i8>,
    byte: Option<u8>,
    #[webmcp(range(min = -2, max = 1.5), step = 1)]
    ratio: Option<f64>,
    #[webmcp(items(max = 2))]
    colours: Vec<Colour>,
    #[webmcp(items(min = 1, max = 3), length(max = 3))]
    tags: BTreeSet<String>,
    day: Option<Date>,
    at: Option<Time>,
    #[webmcp(items(max = 2))]
    legs: Vec<Leg>,
}

/// A value of the field's JSON type in its canonical spelling, on either side of its rules.
fn candidate(rng: &mut Rng, field: &str) -> Json {
    let word = |rng: &mut Rng, letters: &[&str]| {
        pick(rng, letters).to_owned() + &several(rng, 4, |rng| pick(rng, letters)).concat()
    };
    let colour = |rng: &mut Rng| pick(rng, &["red", "green", "sea & \"sky\"", "mauve"]);
    match field {
        "name" => word(rng, &["a", "é", "😀"]).into(),
        "code" => (pick(rng, &["a", "d", "É", "A"]).to_owned()
            + &several(rng, 2, |rng| pick(rng, &["1", "١", "B", " x", " é"])).concat())
            .into(),
        "count" => rng.i32(-16..=26).into(),
        "byte" => pick(rng, &[-1, 0, 255, 256]).into(),
        "ratio" => (f64::from(rng.i32(-9..=11)) / 4.0).into(),
        "colours" => several(rng, 3, colour).into(),
        "tags" => several(rng, 4, |rng| word(rng, &["a", "b"])).into(),
        "day" => {
            format!("{}-{:02}-{:02}", rng.u32(2027..=2028), pick(rng, &[2, 4, 12, 13]), rng.u32(28..=32))
                .into()
        }
        "at" => format!("{:02}:{:02}", rng.u32(22..=24), rng.u32(58..=60)).into(),
        "legs" => several(rng, 3, |rng| match rng.u8(..6) {
            0 => json!({ "colour": colour(rng) }),
            1 => json!({ "stops": 1, "extra": 1 }),
            _ => json!({ "stops": rng.u8(1..=4) }),
        })
        .into(),
        _ => 1.into(),
    }
}

#[test]
fn the_schema_and_the_server_give_the_same_verdict() {
    let site = Site::new(routes::<Ruled>());
    let schema = site.schema();
    assert!(jsonschema::draft202012::meta::is_valid(&schema));
    let judge = jsonschema::draft202012::options().should_validate_formats(true).build(&schema).unwrap();
    let mut rng = Rng::with_seed(1);
    let fields = schema["properties"].as_object().unwrap().keys().map(String::as_str);
    for field in fields.chain(["unknown"]) {
        let mut verdicts = BTreeSet::new();
        for round in 0..150 {
            let mut arguments = json!({ "name": "Ann", "tags": ["a"] });
            arguments[field] = candidate(&mut rng, field);
            if round == 0 {
                arguments.as_object_mut().unwrap().remove(field);
            }
            let (is_valid, answer) = (judge.is_valid(&arguments), site.json(&arguments));
            assert_eq!(answer.status, if is_valid { 200 } else { 422 }, "{arguments}: {}", answer.body);
            verdicts.insert(is_valid);
        }
        assert_eq!(verdicts.len(), 2, "the values for {field} were all on one side of its rules");
    }
}
