//! Canonical values as JSON, with the types that the schema gives them.

use crate::field::{Item, Kind, Spec, Specs, Value};
use crate::json::Json;

pub(crate) fn arguments(specs: &Specs, values: &Value) -> Json {
    let mut object = Json::object([]);
    for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
        let value = values.child(position);
        let is_structure = spec.list.is_some() || spec.fields().is_some();
        let is_omitted = spec.is_left_empty(value) && (spec.optional || !is_structure);
        if is_omitted || *value == Value::Kept || !specs.applies(spec, values.children()) {
            continue;
        }
        match spec.list {
            Some(_) => {
                object.set(&spec.name, Json::from_iter(spec.items_of(value).map(|value| item(spec, value))))
            }
            None => object.set(&spec.name, item(spec, value)),
        }
    }
    object
}

pub(super) fn item(spec: &Spec, value: &Value) -> Json {
    let shown = spec.text_of(value).unwrap_or_default();
    let text = if spec.decimal_comma { &shown.replace(',', ".") } else { shown };
    let is_bare = match &spec.item {
        Item::Group(specs) => return arguments(specs, value),
        // The visitor is shown these, and a label is a valid argument too.
        Item::Scalar(_) if spec.lookup => return value.shown_text().unwrap_or_default().into(),
        // Whoever reads these later may be in another zone.
        Item::Scalar(_) if let Some(Ok(instant)) = spec.zone.as_ref().map(|zone| zone.read(text)) => {
            return instant.into();
        }
        Item::Scalar(kind) => spec.rules.choices.is_none() && is_bare(spec, *kind, text),
        Item::File => false,
    };
    if is_bare { Json::Literal(text.into()) } else { text.into() }
}

fn is_bare(spec: &Spec, kind: Kind, text: &str) -> bool {
    let is_number = text.parse::<serde_json::Number>().is_ok();
    match kind {
        Kind::Integer { .. } => is_number && !spec.is_wide(),
        // Up to fifteen digits survive a JavaScript number.
        Kind::Decimal => is_number && text.bytes().filter(u8::is_ascii_digit).count() <= 15,
        Kind::Bool => matches!(text, "true" | "false"),
        _ => false,
    }
}
