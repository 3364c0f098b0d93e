use compact_str::CompactString;
use schemars::JsonSchema;
use schemars::generate::Contract;
use serde_json::Value;

use super::portable;
use crate::json::{Json, schema_of};

/// The schema of `structuredContent`, around the schema of a tool's data.
pub(crate) fn result_schema(data: Option<Json>) -> Json {
    let mut status = of_type("string");
    status.set("enum", Json::from_iter(["ok", "awaiting_user", "invalid", "cancelled", "failed", "unknown"]));
    let mut properties = Json::object([("status", status)]);
    properties.set_some("data", data);
    properties.set("url", of_type("string"));
    properties.set("errors", Json::object([("type", "array".into()), ("items", of_type("object"))]));
    properties.set("reason", of_type("string"));
    properties.set("truncated", of_type("boolean"));
    Json::object([
        ("type", "object".into()),
        ("properties", properties),
        ("required", Json::from_iter(["status"])),
    ])
}

/// The schema of a tool's data.
#[doc(hidden)]
pub fn output_schema<T: JsonSchema>() -> String {
    let mut schema = subset(&schema_of::<T>(Contract::Serialize));
    portable::output(&mut schema);
    schema.to_string()
}

fn of_type(name: &str) -> Json {
    Json::object([("type", name.into())])
}

fn any_of(alternatives: impl IntoIterator<Item = Json>) -> Json {
    Json::object([("anyOf", Json::from_iter(alternatives))])
}

/// Whatever the subset cannot say is left open, so the schema never rejects real output.
fn subset(schema: &Value) -> Json {
    let mut subset = if let Some(variants) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        alternatives(variants)
    } else if let Some(names) = schema["type"].as_array() {
        any_of(names.iter().filter_map(Value::as_str).map(|name| typed(name, schema)))
    } else if let Some(name) = schema["type"].as_str() {
        typed(name, schema)
    } else {
        Json::object([])
    };
    let description =
        schema["description"].as_str().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    subset.set_some("description", description.as_deref().filter(|text| text.chars().count() <= 256));
    subset
}

fn alternatives(variants: &[Value]) -> Json {
    match variants.iter().map(string_values).collect::<Option<Vec<_>>>() {
        Some(names) => Json::object([("type", "string".into()), ("enum", Json::from_iter(names.concat()))]),
        None => any_of(variants.iter().map(subset)),
    }
}

fn typed(name: &str, schema: &Value) -> Json {
    let format = schema["format"].as_str().unwrap_or_default();
    if name == "integer" && matches!(format, "int64" | "uint64" | "int128" | "uint128" | "int" | "uint") {
        return any_of([of_type("integer"), of_type("string")]);
    }
    let mut typed = of_type(name);
    match name {
        "string" => typed.set_some("enum", string_values(schema).map(Json::from_iter)),
        "array" if schema["items"].is_object() => typed.set("items", subset(&schema["items"])),
        "object" => add_members(&mut typed, schema),
        _ => {}
    }
    typed
}

fn add_members(object: &mut Json, schema: &Value) {
    let required: Vec<_> =
        schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    if let Some(properties) = schema["properties"].as_object() {
        let mut members: Vec<_> =
            properties.iter().map(|(name, schema)| (CompactString::from(name), subset(schema))).collect();
        // schemars sorts the properties, but lists the required ones as declared.
        let place = |name: &str| required.iter().position(|known| *known == name).unwrap_or(usize::MAX);
        members.sort_by_cached_key(|(name, _)| (place(name), name.clone()));
        object.set("properties", Json::Object(members));
    }
    if !required.is_empty() {
        object.set("required", Json::from_iter(required));
    }
    if schema["additionalProperties"].is_object() {
        object.set("additionalProperties", subset(&schema["additionalProperties"]));
    }
}

fn string_values(schema: &Value) -> Option<Vec<&str>> {
    match schema["const"].as_str() {
        Some(value) => Some(vec![value]),
        None => {
            schema["enum"].as_array()?.iter().filter(|value| !value.is_null()).map(Value::as_str).collect()
        }
    }
}
