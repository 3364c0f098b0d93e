//! Fields that the loader defines at run time.

mod definition;

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{Class, Field, Item, Kind, Scalar, Slot, Spec, Specs, Value};

pub use definition::DynamicField;
pub(crate) use definition::Source;

/// The values of fields that the loader defines with [`Setup::fields`](crate::Setup::fields), such as
/// a customer's own fields.
///
/// People get ordinary controls, and agents a nested object. The handler gets only values that have passed
/// their fields' rules, and none for a field that was left empty. It serialises as a JSON object, to be stored
/// and given back in [`Setup::stored`](crate::Setup::stored). A stored value whose field is no longer defined
/// reaches the handler as it is.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// /// Open a ticket.
/// #[webmcp_tool]
/// struct OpenTicket {
///     title: String,
///     #[webmcp(label = "Further details")]
///     custom: Dynamic,
/// }
///
/// async fn load() -> Setup<OpenTicket> {
///     Setup::new().fields("custom", [DynamicField::new::<u32>("seats").min(1).max(500)])
/// }
///
/// async fn open(input: Input<OpenTicket>) -> Reply<OpenTicket> {
///     let seats = input.custom.get::<u32>("seats").unwrap_or(1);
///     Reply::new(format!("Opened a ticket about {seats} seats."))
/// }
///
/// let routes: ToolRouter = ToolRouter::new().tool("/tickets", open).loader(load);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Dynamic(Map<String, Json>);

impl Dynamic {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// A field's value. `None` if it has none, has several, or has one that `T` cannot hold.
    pub fn get<T: Scalar>(&self, name: &str) -> Option<T> {
        parse(self.0.get(name)?)
    }

    /// Those of the values of a [`multiple`](DynamicField::multiple) field that `T` can hold.
    pub fn list<T: Scalar>(&self, name: &str) -> Vec<T> {
        match self.0.get(name) {
            Some(Json::Array(items)) => items.iter().filter_map(parse).collect(),
            single => single.and_then(parse).into_iter().collect(),
        }
    }

    /// Sets a field's value, as for a stored record.
    pub fn insert<T: Scalar>(&mut self, name: impl Into<String>, value: T) {
        self.0.insert(name.into(), to_json(T::KIND, value.format()));
    }

    /// Sets the values of a [`multiple`](DynamicField::multiple) field.
    pub fn insert_list<T: Scalar>(&mut self, name: impl Into<String>, values: impl IntoIterator<Item = T>) {
        self.0
            .insert(name.into(), values.into_iter().map(|value| to_json(T::KIND, value.format())).collect());
    }

    /// Each value as text with its field's name, in no set order. A list gives a pair for each item.
    pub fn iter(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().flat_map(|(name, value)| {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().filter_map(text).map(|text| (name.as_str(), text))
        })
    }

    /// Whether no field has a value.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

/// A number that JSON would round stays text.
fn to_json(kind: Kind, text: String) -> Json {
    let typed = match kind {
        Kind::Bool => text.parse().ok().map(Json::Bool),
        Kind::Integer { .. } => {
            text.parse::<i64>().map(Json::from).or(text.parse::<u64>().map(Json::from)).ok()
        }
        Kind::Decimal if text.bytes().filter(u8::is_ascii_digit).count() <= 15 => {
            text.parse().ok().map(Json::Number)
        }
        _ => None,
    };
    typed.unwrap_or(Json::String(text))
}

fn text(json: &Json) -> Option<String> {
    match json {
        Json::Null => None,
        Json::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        // Unlike JSON, this has no exponent.
        Json::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        other => Some(other.to_string()),
    }
}

/// `Scalar::parse` is promised canonical text, which a record need not hold.
fn parse<T: Scalar>(json: &Json) -> Option<T> {
    let text = text(json).filter(|_| !json.is_array() && !json.is_object())?;
    T::parse_checked(&T::KIND.spell(&text, json.is_number()).ok()?).ok()
}

fn encode(json: &Json) -> Value {
    let single = |json| text(json).map_or(Value::Blank, |text| Value::Exact(text.into()));
    match json {
        Json::Array(items) => Value::List(items.iter().map(single).collect()),
        other => single(other),
    }
}

/// `null` stands for an optional field that was left empty.
fn decode_field(slot: &mut Slot<'_>) -> Option<Json> {
    if slot.spec().optional && slot.is_missing() {
        return Some(Json::Null);
    }
    if slot.spec().list.is_none() {
        return decode_item(slot);
    }
    let mut items = Vec::new();
    let is_valid = slot.each_item(&mut |item| decode_item(item).map(|item| items.push(item)));
    is_valid.then_some(Json::Array(items))
}

fn decode_item(slot: &mut Slot<'_>) -> Option<Json> {
    let (Source::Defined(parse), Some(kind)) = (slot.spec().source, slot.spec().kind()) else { return None };
    slot.scalar(parse).map(|text| to_json(kind, text))
}

impl Field for Dynamic {
    const CLASS: Class = Class::group(false);

    fn describe() -> Spec {
        Spec { source: Source::Awaited, ..Spec::new(Item::Group(Specs::new(Vec::new()))) }
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        let specs = slot.spec().fields()?;
        // Every field is decoded before any is unwrapped, so that all errors are reported at once.
        let values: Vec<_> =
            slot.fields(|fields| Some(specs.iter().map(|_| fields.field(decode_field, None)).collect()))?;
        let mut members = match slot.attached(specs.len()) {
            [.., Value::Dynamic(undefined)] => undefined.0.clone(),
            _ => Map::new(),
        };
        for (spec, value) in specs.iter().zip(values) {
            members.extend(Some((spec.name.to_string(), value?)).filter(|(_, value)| !value.is_null()));
        }
        Some(Self(members))
    }

    fn encode(&self) -> Value {
        Value::Dynamic(self.clone().into())
    }
}

impl JsonSchema for Dynamic {
    fn schema_name() -> Cow<'static, str> {
        "Dynamic".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Map::json_schema(generator)
    }
}

impl Specs {
    /// Puts a record's values, which know only their names, in the order of the loader's fields.
    pub(crate) fn arrange_stored(&mut self) {
        if !self.any(Spec::is_dynamic) {
            return;
        }
        self.edit_each(|spec| {
            if let Item::Group(fields) = &mut spec.item {
                spec.stored.iter_mut().for_each(|stored| arrange(fields, stored));
                fields.arrange_stored();
            }
        });
    }
}

fn arrange(fields: &Specs, value: &mut Value) {
    match value {
        Value::Dynamic(members) => {
            let (mut values, mut undefined) = (vec![Value::Absent; fields.len()], Dynamic::new());
            for (name, member) in &members.0 {
                match fields.find(name) {
                    Some((position, spec)) => values[position] = reshaped(spec, encode(member)),
                    None => _ = undefined.0.insert(name.clone(), member.clone()),
                }
            }
            values.extend((!undefined.0.is_empty()).then(|| Value::Dynamic(undefined.into())));
            *value = Value::Group(values);
        }
        Value::List(rows) => rows.iter_mut().for_each(|row| arrange(fields, row)),
        Value::Group(values) => {
            for (spec, value) in fields.iter().zip(values) {
                spec.fields().into_iter().for_each(|fields| arrange(fields, value));
            }
        }
        _ => {}
    }
}

/// A field's definition may have changed since the record was stored.
fn reshaped(spec: &Spec, value: Value) -> Value {
    match (spec.list, &value) {
        (None, Value::List(_)) if value.is_empty() => Value::Blank,
        (None, Value::List(items)) => {
            Value::Exact(items.iter().filter_map(Value::text).collect::<Vec<_>>().join(", ").into())
        }
        (Some(_), Value::Exact(_)) => Value::List(vec![value]),
        _ => value,
    }
}
