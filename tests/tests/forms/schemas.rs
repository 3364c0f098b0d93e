//! Schemas that every provider takes, and that say what they leave out.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};
use webmcp_axum::manifest::Manifest;
use webmcp_axum::prelude::*;

use crate::site::{Site, routes};

/// Has the rules whose keywords some providers refuse.
#[webmcp_tool(output = Reading, example(prompt = "Agree", arguments = r#"{"terms": true}"#))]
#[derive(Debug)]
struct Awkward {
    /// Names
    #[webmcp(pattern = r"\p{L}+")]
    names: Vec<String>,
    #[webmcp(ticked)]
    terms: bool,
    /// In euros
    #[webmcp(step = 0.01)]
    price: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    #[schemars(url)]
    link: String,
    /// The mean.
    mean: f64,
    peaks: Vec<Option<f32>>,
}

#[test]
fn rules_that_are_not_portable_are_said_in_words_and_enforced() {
    let site = Site::new(routes::<Awkward>());
    let expected = json!({
        "names": {
            "type": "array",
            "items": { "type": "string", "description": r"Must match ^\p{L}+$" },
            "description": "Names",
        },
        "terms": { "type": "boolean", "description": "Must be true." },
        "price": { "type": "number", "description": "In euros. In steps of 0.01 from 0." },
    });
    assert_eq!(site.schema()["properties"], expected);
    let faults = site.json(json!({ "names": ["1"], "terms": false, "price": 0.005 })).faults();
    assert_eq!(faults, ["names[0] pattern", "terms ticked", "price step"]);
}

#[test]
fn the_output_schema_admits_what_is_really_sent() {
    let manifest: Json = serde_json::from_str(&routes::<Awkward>().manifest().unwrap().to_json()).unwrap();
    let number = json!([{ "type": "number" }, { "type": "null" }]);
    let expected = json!({
        "link": { "type": "string" },
        "mean": { "anyOf": number, "description": "The mean." },
        "peaks": { "type": "array", "items": { "anyOf": number } },
    });
    assert_eq!(manifest["tools"][0]["outputSchema"]["properties"]["data"]["properties"], expected);
}

#[test]
fn a_snapshot_with_the_refused_keywords_still_matches() {
    let released = include_str!("released-manifest.json");
    let current = routes::<Awkward>().manifest().unwrap();
    assert_eq!(Manifest::from_json(released).unwrap().changes(&current), []);
    assert_eq!(Manifest::from_json(&current.to_json()).unwrap(), current);

    let finer = Manifest::from_json(&released.replace("0.01", "0.001")).unwrap().changes(&current);
    assert_eq!(finer[0].to_string(), "awkward, field `price`: the step changed from 0.001 to 0.01");
    assert!(finer[0].is_breaking());
}

#[test]
fn a_page_has_its_own_export() {
    let other = ToolRouter::new().page("/other", async |_: Page<()>| "");
    let manifest = routes::<Awkward>().merge(other).manifest().unwrap();
    assert!(manifest.page("/").unwrap().evals().contains("awkward: Agree"));
    assert_eq!(manifest.page("/other").unwrap().evals(), "[]\n");
    assert_eq!(manifest.page("/missing"), None);
}

/// Picks a person.
#[webmcp_tool]
#[derive(Debug)]
struct Pick {
    #[webmcp(choices)]
    person: u32,
}

fn people(count: u32, label: fn(u32) -> String) -> Site {
    let load =
        move || async move { Setup::<Pick>::new().choices("person", (0..count).map(|id| (id, label(id)))) };
    Site::new(routes::<Pick>().loader(load))
}

fn name(id: u32) -> String {
    format!("Alexandra Featherstonehaugh {id}")
}

#[test]
fn labels_are_given_whole_or_said_to_be_missing() {
    let property = |site: Site| site.schema()["properties"]["person"].take();
    assert_eq!(property(people(2, name))["description"], format!("0: {}. 1: {}.", name(0), name(1)));

    let twenty = property(people(20, name));
    let listed: Vec<_> = (0..20).map(|id| id.to_string()).chain((0..20).map(name)).collect();
    assert_eq!(twenty["enum"], json!(listed));
    assert_eq!(twenty["description"], "Listed by value, then again by label. Give either.");
    people(20, name).json(json!({ "person": name(19) })).gave("person", 19);

    for (site, count) in [(people(20, |id| name(id / 2)), 20), (people(500, name), 500)] {
        let property = property(site);
        assert_eq!(property["enum"].as_array().unwrap().len(), count);
        assert!(
            property["description"].as_str().unwrap().contains(&format!("{count} choices are not listed"))
        );
    }
    let description = "The 5000 choices are too many to list. Give one's value or its label.";
    assert_eq!(property(people(5000, name)), json!({ "type": "string", "description": description }));
}

#[test]
fn errors_give_labels() {
    let answer = people(2, name).json(json!({ "person": 7 }));
    answer.refused("person", "choice", &format!("must be one of 0 ({}), 1 ({})", name(0), name(1)));
    assert_eq!(answer.outcome()["errors"][0]["allowed"], json!(["0", "1"]));
    let long = people(20, |id| format!("{id}{}", "é".repeat(5000))).json(json!({ "person": "x" }));
    long.refused("person", "choice", "é…), 1 (1é");
}
