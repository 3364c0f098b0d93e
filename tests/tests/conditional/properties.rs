//! Seeded properties of variants and run-time fields.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value as Json, json};
use webmcp_axum::prelude::*;

use crate::site::{Site, routes};

#[derive(Fields, Serialize, Debug)]
#[serde(tag = "shape", rename_all = "snake_case")]
enum Shape {
    Dot,
    Circle {
        radius: u8,
        label: Option<String>,
    },
    Path {
        points: Vec<i8>,
        label: Option<String>,
        filled: bool,
        #[webmcp(when = filled)]
        colour: Option<String>,
    },
}

/// Draws.
#[webmcp_tool]
#[derive(Serialize, Debug)]
struct Drawing {
    #[serde(flatten)]
    main: Shape,
    shadow: Option<Shape>,
    others: Vec<Shape>,
    custom: Dynamic,
}

fn text(rng: &mut Rng) -> String {
    let pieces = ["a", "é", "😀", "\"", "<", "&amp;", "+", "[0]", "null", "x y"];
    (0..rng.usize(1..4)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

fn shape(rng: &mut Rng) -> Shape {
    let (label, filled) = (rng.bool().then(|| text(rng)), rng.bool());
    match rng.u8(..3) {
        0 => Shape::Dot,
        1 => Shape::Circle { radius: rng.u8(..), label },
        _ => {
            let points = (0..rng.u8(..3)).map(|_| rng.i8(..)).collect();
            Shape::Path { points, label, filled, colour: filled.then(|| text(rng)) }
        }
    }
}

/// A tenant's fields, and valid values for them.
fn custom(rng: &mut Rng) -> (Vec<DynamicField>, Dynamic) {
    let (mut fields, mut values) = (Vec::new(), Dynamic::new());
    for name in (0..rng.u8(..5)).map(|index| format!("field{index}")) {
        let (is_required, bound) = (rng.bool(), rng.i32(-5..5));
        let mut own = values.clone();
        let (field, always_has_value) = match rng.u8(..5) {
            0 => {
                own.insert(&name, rng.i32(bound..=bound + 4));
                (DynamicField::new::<i32>(&name).min(bound).max(bound + 4), false)
            }
            1 => {
                own.insert(&name, text(rng));
                (DynamicField::new::<String>(&name).max_length(15), false)
            }
            2 => {
                own.insert(&name, f64::from(rng.i16(..)) / 8.0);
                (DynamicField::new::<f64>(&name), false)
            }
            3 => {
                own.insert(&name, rng.bool());
                (DynamicField::new::<bool>(&name), true)
            }
            _ => {
                own.insert_list(&name, (0..rng.u8(1..3)).map(|index| format!("c{index}")));
                (DynamicField::new::<String>(&name).choices(["c0", "c1"]).multiple(), true)
            }
        };
        if is_required || always_has_value || rng.bool() {
            values = own;
        }
        fields.push(field.label(text(rng)).required(is_required));
    }
    (fields, values)
}

/// `tenant` decides the run-time fields, and `seed` all else.
fn drawing(tenant: u64, seed: u64) -> Drawing {
    let rng = &mut Rng::with_seed(seed);
    Drawing {
        main: shape(rng),
        shadow: rng.bool().then(|| shape(rng)),
        others: (0..rng.u8(..3)).map(|_| shape(rng)).collect(),
        custom: custom(&mut Rng::with_seed(tenant)).1,
    }
}

fn site(round: &Arc<AtomicU64>, stored: fn(u64) -> Option<Drawing>) -> Site {
    let round = round.clone();
    Site::new(routes::<Drawing>().loader(move || {
        let round = round.load(Ordering::Relaxed);
        let setup = Setup::new().fields("custom", custom(&mut Rng::with_seed(round)).0);
        std::future::ready(stored(round).iter().fold(setup, Setup::stored))
    }))
}

/// The arguments that turn one drawing into another: each `None` is cleared, and each row replaced.
fn replacing(old: &Drawing, new: &Drawing) -> Json {
    fn clear(value: &mut Json) {
        match value {
            Json::Null => *value = json!(""),
            Json::Object(members) => members.values_mut().for_each(clear),
            _ => {}
        }
    }
    let mut arguments = json!(new);
    clear(&mut arguments);
    let rows = arguments["others"].as_array_mut().unwrap();
    rows.iter_mut().for_each(|row| row["row_number"] = json!(0));
    rows.extend((1..=old.others.len()).map(|number| json!({ "row_number": number, "remove_row": true })));
    arguments
}

#[test]
fn any_value_survives_a_form_with_leftovers_and_replaces_any_stored_one() {
    let round = Arc::default();
    let blank = site(&round, |_| None);
    let editor = site(&round, |round| Some(drawing(round, round)));
    let other = site(&round, |round| Some(drawing(round, !round)));
    for seed in 0..200 {
        round.store(seed, Ordering::Relaxed);
        let (expected, page) = (drawing(seed, seed), editor.page());
        editor.json("{}").is(&expected);
        blank.json(json!(expected)).is(&expected);
        other.json(replacing(&drawing(seed, !seed), &expected)).is(&expected);

        let leftovers: &[_] = match expected.main {
            Shape::Dot => &[("radius", "wide"), ("label", "left"), ("filled", "true"), ("points[0]", "x")],
            Shape::Circle { .. } => &[("filled", "true"), ("colour", "")],
            Shape::Path { .. } => &[("radius", "-1")],
        };
        blank.form(&page.body(leftovers)).is(&expected);
    }
}

#[test]
fn an_agents_argument_is_used_or_refused_but_never_dropped() {
    let round = Arc::default();
    let (site, mut verdicts) = (site(&round, |_| None), BTreeSet::new());
    for seed in 0..300 {
        round.store(seed, Ordering::Relaxed);
        let mut arguments = json!(drawing(seed, seed));
        let extras =
            [("radius", json!(1)), ("label", json!("a")), ("points", json!([1])), ("colour", json!("red"))];
        let (name, value) = &extras[seed as usize % extras.len()];
        let place = ["", "/shadow", "/others/0"][seed as usize % 3];
        let Some(shape) = arguments.pointer_mut(place).filter(|shape| shape.is_object()) else { continue };
        let applies = shape.get(name).is_some() && (*name != "colour" || shape["filled"] == true);
        shape[name] = value.clone();
        let answer = site.json(&arguments);
        if applies {
            answer.received();
        } else {
            let path = [name.to_string(), format!("shadow.{name}"), format!("others[0].{name}")];
            answer.refused(&path[seed as usize % 3], "inapplicable", "");
        }
        verdicts.insert(applies);
    }
    assert_eq!(verdicts.len(), 2);
}

#[test]
fn the_schema_and_the_server_agree_on_run_time_fields() {
    let round = Arc::default();
    let (site, mut verdicts) = (site(&round, |_| None), BTreeSet::new());
    for seed in 0..200 {
        round.store(seed, Ordering::Relaxed);
        let schema = site.schema();
        let judge = jsonschema::draft202012::new(&schema).unwrap();
        let rng = &mut Rng::with_seed(seed);
        for (name, field) in schema["properties"]["custom"]["properties"].as_object().into_iter().flatten() {
            let mut custom = json!(drawing(seed, seed).custom);
            custom[name] = match field["type"].as_str().unwrap() {
                "integer" => rng.i32(-6..10).into(),
                "string" => "é".repeat(rng.usize(14..18)).into(),
                "array" => (0..rng.u8(..3)).map(|_| format!("c{}", rng.u8(..3))).collect(),
                _ => Json::Null,
            };
            custom.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            let arguments = json!({ "shape": "dot", "custom": custom });
            let (is_valid, answer) = (judge.is_valid(&arguments), site.json(&arguments));
            assert_eq!(answer.status, if is_valid { 200 } else { 422 }, "{arguments}: {}", answer.body);
            verdicts.insert(is_valid);
        }
    }
    assert_eq!(verdicts.len(), 2);
}
