use schemars::JsonSchema;
use schemars::generate::{Contract, SchemaSettings};
use serde_json::Value as Json;

use crate::json::{Object, push_array};

/// The schema of `structuredContent`, around the schema of a tool's data.
pub(crate) fn result_schema(data: Option<&str>) -> String {
    Object::build(|schema| {
        let mut properties = schema.text("type", "object").object("properties");
        let statuses = ["ok", "awaiting_user", "invalid", "cancelled", "failed", "unknown"];
        properties.object("status").text("type", "string").value("enum", &statuses);
        if let Some(data) = data {
            properties.raw("data", data);
        }
        properties.object("url").text("type", "string");
        properties.object("errors").text("type", "array").object("items").text("type", "object");
        properties.object("reason").text("type", "string");
        properties.object("truncated").text("type", "boolean");
        drop(properties);
        schema.value("required", &["status"]);
    })
}

/// The schema of a tool's data.
#[doc(hidden)]
pub fn output_schema<T: JsonSchema>() -> String {
    let mut out = String::new();
    push_portable(&mut out, &inlined::<T>(Contract::Serialize));
    out
}

pub(crate) fn inlined<T: JsonSchema>(contract: Contract) -> Json {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.contract = contract;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// Whatever the subset cannot say is left open, so the schema never rejects real output.
fn push_portable(out: &mut String, schema: &Json) {
    let mut object = Object::new(out);
    if let Some(variants) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        let names = variants.iter().map(string_values).collect::<Option<Vec<_>>>();
        match names {
            Some(names) => _ = object.text("type", "string").value("enum", &names.concat()),
            None => push_array(object.key("anyOf"), variants, push_portable),
        }
    } else if let Some(types) = schema["type"].as_array() {
        push_array(object.key("anyOf"), types.iter().filter_map(Json::as_str), |out, name| {
            typed(&mut Object::new(out), name, schema);
        });
    } else if let Some(name) = schema["type"].as_str() {
        typed(&mut object, name, schema);
    }
    let description =
        schema["description"].as_str().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    object.some("description", description.filter(|text| text.chars().count() <= 256));
}

fn typed(object: &mut Object<'_>, name: &str, schema: &Json) {
    let format = schema["format"].as_str().unwrap_or_default();
    if name == "integer" && matches!(format, "int64" | "uint64" | "int128" | "uint128" | "int" | "uint") {
        object.raw("anyOf", r#"[{"type":"integer"},{"type":"string"}]"#);
        return;
    }
    object.text("type", name);
    match name {
        "string" => {
            let is_portable = matches!(format, "date" | "date-time" | "email" | "uri" | "uuid");
            object.some("enum", string_values(schema)).some("format", is_portable.then_some(format));
        }
        "array" if schema["items"].is_object() => push_portable(object.key("items"), &schema["items"]),
        "object" => {
            if let Some(properties) = schema["properties"].as_object() {
                // schemars sorts the properties, but lists the required ones as declared.
                let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
                let mut sorted: Vec<_> = properties.iter().collect();
                sorted.sort_unstable_by_key(|(name, _)| {
                    (required.iter().position(|known| known == *name).unwrap_or(usize::MAX), *name)
                });
                let mut members = object.object("properties");
                sorted.into_iter().for_each(|(name, property)| push_portable(members.key(name), property));
            }
            object.some("required", schema.get("required"));
            if schema["additionalProperties"].is_object() {
                push_portable(object.key("additionalProperties"), &schema["additionalProperties"]);
            }
        }
        _ => {}
    }
}

fn string_values(schema: &Json) -> Option<Vec<&str>> {
    match schema["const"].as_str() {
        Some(value) => Some(vec![value]),
        None => {
            schema["enum"].as_array()?.iter().filter(|value| !value.is_null()).map(Json::as_str).collect()
        }
    }
}
