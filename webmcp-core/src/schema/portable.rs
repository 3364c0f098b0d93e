//! Takes out of a schema what a model provider or a client would refuse.
//!
//! One refused schema fails a model's whole request. These passes change nothing the second time, so
//! they also bring an older manifest up to date.

use super::describe::add_to_description;
use crate::field::{Audience, Sentence};
use crate::json::Json;
use crate::locale::Locale;

/// A manifest keeps such a keyword behind this prefix, so that a change to the rule is still seen.
pub(crate) const KEPT: &str = "x-";

/// Says in words each rule whose keyword is not portable. The server still enforces it.
pub(crate) fn input(schema: &mut Json, audience: Audience, locale: Option<&Locale>) {
    for keyword in ["pattern", "enum", "multipleOf"] {
        let Some(words) = in_words(schema, keyword) else { continue };
        let value = schema.remove(keyword);
        schema.set_some(&format!("{KEPT}{keyword}"), value.filter(|_| audience == Audience::Manifest));
        add_to_description(schema, &words.translated(locale));
    }
    for_each_inside(schema, &|inner| input(inner, audience, locale));
}

fn in_words(schema: &Json, keyword: &str) -> Option<Sentence> {
    match (keyword, schema.get(keyword)?) {
        // OpenAI and Vertex refuse Unicode properties.
        ("pattern", Json::String(pattern)) if pattern.contains(r"\p{") || pattern.contains(r"\P{") => {
            Some(Sentence::new("Must match {pattern}").with("pattern", pattern))
        }
        // Gemini takes only strings.
        ("enum", values) if *values == Json::from_iter([true]) => Some(Sentence::new("Must be true.")),
        // Validators that divide floats refuse 19.99 against 0.01.
        ("multipleOf", Json::Literal(step)) if step.contains('.') => {
            Some(Sentence::new("In steps of {step} from {base}.").with("step", step).with("base", 0))
        }
        _ => None,
    }
}

/// Widens the schema of a tool's data to all that its type can really be serialised as.
pub(crate) fn output(schema: &mut Json) {
    // A float that is not finite is written as `null`.
    let is = |schema: &Json, name| schema.text("type") == Some(name);
    if is(schema, "number") {
        let description = schema.remove("description");
        *schema = Json::object([("anyOf", Json::from_iter([schema.clone()]))]);
        schema.set_some("description", description);
    }
    if let Some(Json::Array(alternatives)) = schema.get_mut("anyOf") {
        if alternatives.iter().any(|one| is(one, "number")) && !alternatives.iter().any(|one| is(one, "null"))
        {
            alternatives.push(Json::object([("type", "null".into())]));
        }
        alternatives.iter_mut().filter(|one| !is(one, "number")).for_each(output);
    }
    // Clients check formats, which no Rust type promises: a `Url` can hold `|`, and a date the year 10000.
    schema.remove("format");
    for_each_inside(schema, &output);
}

fn for_each_inside(schema: &mut Json, visit: &dyn Fn(&mut Json)) {
    for (keyword, value) in schema.members_mut().into_iter().flatten() {
        match keyword.as_str() {
            "properties" => value.members_mut().into_iter().flatten().for_each(|(_, inner)| visit(inner)),
            "items" | "additionalProperties" => visit(value),
            _ => {}
        }
    }
}
