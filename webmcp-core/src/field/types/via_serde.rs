use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::error::FieldError;
use crate::field::{Choice, Class, Kind, Rules, Scalar, Spec, humanize};
use crate::json::schema_of;

/// Makes a field of a type that already has `Deserialize` and `JsonSchema`, and dereferences to it.
///
/// The type must be a string, number or boolean in JSON. Its schema gives the kind, the choices,
/// the bounds and the lengths, and its `Deserialize` has the last word.
#[derive(Clone)]
pub struct ViaSerde<T> {
    value: T,
    text: String,
}

impl<T> ViaSerde<T> {
    /// Wraps a value, for a stored record or a default.
    pub fn new(value: T) -> Self
    where
        T: Serialize,
    {
        let text = serde_json::to_value(&value).map(|json| plain(&json)).unwrap_or_default();
        Self { value, text }
    }

    /// The value.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: DeserializeOwned + JsonSchema> Scalar for ViaSerde<T> {
    const CLASS: Class = Class::UNKNOWN;

    fn parse(text: &str) -> Result<Self, FieldError> {
        let is_literal = matches!(serde_json::from_str(text), Ok(Json::Number(_) | Json::Bool(_)));
        let value = T::deserialize(Json::from(text))
            .or_else(|error| if is_literal { serde_json::from_str(text) } else { Err(error) })
            .map_err(|error| FieldError::new("invalid", "is not valid: {cause}").with_cause(&error))?;
        Ok(Self { value, text: text.into() })
    }

    fn format(&self) -> String {
        self.text.clone()
    }

    fn spec() -> Spec {
        let schema = schema_of::<T>(schemars::generate::Contract::Deserialize);
        let text = |key| schema.get(key).map(plain);
        let count = |key| schema[key].as_u64().and_then(|count| usize::try_from(count).ok());
        let mut rules = Rules::new();
        (rules.length.min, rules.length.max) = (count("minLength"), count("maxLength"));
        rules.range.min = text("minimum").map(Into::into);
        rules.range.max = text("maximum").map(Into::into);
        rules.choices = choices(&schema).map(FromIterator::from_iter);
        let kind = if rules.choices.is_some() { Some(Kind::Choice) } else { kind(&schema) };
        let mut spec = Spec::scalar(kind.unwrap_or(Kind::Text), rules);
        if kind.is_none() {
            spec.mistakes.push(format!(
                "`ViaSerde` needs a string, number or boolean, and `{}` is none; derive `Fields` for a struct",
                T::schema_name()
            ));
        }
        spec
    }
}

fn kind(schema: &Json) -> Option<Kind> {
    let integer = |min: i64, max: u64| Kind::Integer { min: min.into(), max: max.into() };
    Some(match (schema["type"].as_str()?, schema["format"].as_str().unwrap_or_default()) {
        ("boolean", _) => Kind::Bool,
        ("number", _) => Kind::Decimal,
        ("integer", "int32") => integer(i32::MIN.into(), i32::MAX.unsigned_abs().into()),
        ("integer", "uint32") => integer(0, u32::MAX.into()),
        ("integer", _) => integer(i64::MIN, u64::MAX),
        ("string", "email") => Kind::Email,
        ("string", "date") => Kind::Date,
        ("string", _) => Kind::Text,
        _ => return None,
    })
}

/// schemars writes an enum as `enum`, or as `oneOf` if variants have doc comments.
fn choices(schema: &Json) -> Option<Vec<Choice>> {
    if let Some(variants) = schema["oneOf"].as_array() {
        return variants.iter().map(choices).collect::<Option<Vec<_>>>().map(|lists| lists.concat());
    }
    let choice = |value| Choice::new(plain(value), humanize(&plain(value)));
    match schema.get("const") {
        Some(value) => {
            Some(vec![choice(value).help(schema["description"].as_str().unwrap_or_default().to_owned())])
        }
        None => Some(schema["enum"].as_array()?.iter().map(choice).collect()),
    }
}

fn plain(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), Into::into)
}

impl<T> std::ops::Deref for ViaSerde<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for ViaSerde<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: PartialEq> PartialEq for ViaSerde<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for ViaSerde<T> {}

impl<T: Default + Serialize> Default for ViaSerde<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Serialize> Serialize for ViaSerde<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}
