//! The members of a JSON object, each as it was written. A map would keep only one of two with the same name.

use std::fmt;

use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use webmcp_core::FieldError;
use webmcp_core::server::ReadRejection;

/// Each level is read again, so [`sorted`] leaves deeper ones as they are.
const SORTED_LEVELS: usize = 16;

#[derive(Default)]
pub(super) struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Members<'a> {
    pub(super) fn of(object: &'a str) -> Result<Self, FieldError> {
        let read = Deserializer::from_str(object).deserialize_map(Self::default());
        read.map_err(|error| ReadRejection::from(error).error)
    }

    /// Removes a member, and parses its JSON. One that is absent counts as `null`.
    pub(super) fn take<T: PartialEq>(
        &mut self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, FieldError>,
    ) -> Result<T, FieldError> {
        let taken = self.0.extract_if(.., |(other, _)| other == name);
        let mut values = taken.map(|(_, json)| parse(json.get()));
        let first = values.next().unwrap_or_else(|| parse("null"));
        if values.any(|other| other != first) {
            return Err(
                FieldError::new("repeated", "was sent more than once, with different values").at(name)
            );
        }
        first.map_err(|error| error.at(name))
    }

    pub(super) fn to_json(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, |json, out| out.push_str(json));
        out
    }

    fn write(&self, out: &mut String, write_value: impl Fn(&str, &mut String)) {
        out.push('{');
        for (index, (name, value)) in self.0.iter().enumerate() {
            out.extend([
                if index > 0 { "," } else { "" },
                &serde_json::to_string(name).unwrap_or_default(),
                ":",
            ]);
            write_value(value.get(), out);
        }
        out.push('}');
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// The same text for JSON that differs only in its spacing and in the order of its members.
pub(super) fn sorted(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    sort(json, SORTED_LEVELS, &mut out);
    out
}

fn sort(json: &str, levels: usize, out: &mut String) {
    let Some(levels_left) = levels.checked_sub(1) else { return out.push_str(json) };
    if json.starts_with('{')
        && let Ok(mut members) = Members::of(json)
    {
        members.0.sort_by(|(one, _), (other, _)| one.cmp(other));
        members.write(out, |json, out| sort(json, levels_left, out));
    } else if json.starts_with('[')
        && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json)
    {
        out.push('[');
        for (index, item) in items.iter().enumerate() {
            out.push_str(if index > 0 { "," } else { "" });
            sort(item.get(), levels_left, out);
        }
        out.push(']');
    } else {
        out.push_str(json);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_changes_only_spacing_and_the_order_of_members() {
        let json = r#"{ "b": [ 2, { "y": 0.10000000000000000001, "x": " " } ], "a": 2, "a": 1 }"#;
        assert_eq!(sorted(json), r#"{"a":2,"a":1,"b":[2,{"x":" ","y":0.10000000000000000001}]}"#);
    }

    #[test]
    fn sorting_stops_at_its_deepest_level() {
        let within = |levels, json: &str| "[".repeat(levels) + json + &"]".repeat(levels);
        let (written, in_order) = (r#"{"b":1,"a":2}"#, r#"{"a":2,"b":1}"#);
        assert_eq!(sorted(&within(SORTED_LEVELS - 1, written)), within(SORTED_LEVELS - 1, in_order));
        assert_eq!(sorted(&within(SORTED_LEVELS, written)), within(SORTED_LEVELS, written));
    }
}
