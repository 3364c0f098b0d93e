//! A form that htmx's `json-enc` has written as a JSON object of its controls' names and values.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use webmcp_core::server::{Reader, Refusal, Submission};

pub(super) struct JsonForm<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> JsonForm<'a> {
    /// `None` unless one of the names is a control's that no argument could have.
    pub(super) fn parse(body: &'a [u8]) -> Option<Self> {
        let controls: BTreeMap<String, _> = serde_json::from_slice(body).ok()?;
        let is_controls = |name: &String| name.starts_with('_') || name.contains(['.', '[']);
        controls.keys().any(is_controls).then_some(Self(controls))
    }

    pub(super) fn read(self, mut reader: Reader<'_>) -> Result<Submission, Refusal> {
        for (name, json) in self.0 {
            // Controls that share a name make an array.
            let values = serde_json::from_str(json.get()).unwrap_or_else(|_| vec![json]);
            for value in values {
                reader.text(&name, text(value).as_bytes())?;
            }
        }
        reader.finish()
    }
}

/// Values from `hx-vals` keep their JSON types, and a number keeps its digits.
fn text(value: &RawValue) -> String {
    let string = serde_json::from_str::<Option<String>>(value.get());
    string.map_or_else(|_| value.get().into(), Option::unwrap_or_default)
}
