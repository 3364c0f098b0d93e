//! JSON that means the same to JavaScript and is safe wherever a page carries it.

mod excerpt;
pub(crate) mod raw;
mod tree;

use std::io::{self, Write};

use schemars::JsonSchema;
use schemars::generate::{Contract, SchemaSettings};
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::value::RawValue;

pub use excerpt::Excerpt;
pub(crate) use tree::{Json, Written};

/// The largest integer that a JavaScript number holds exactly.
pub(crate) const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// Serialises an application's value, with integers beyond 2^53 as strings.
#[doc(hidden)]
pub fn to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<Box<RawValue>> {
    let mut out = Vec::with_capacity(512);
    let formatter = ExactIntegers { in_string: false };
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, formatter))?;
    RawValue::from_string(String::from_utf8(out).map_err(serde::ser::Error::custom)?)
}

struct ExactIntegers {
    /// Integer map keys arrive already quoted.
    in_string: bool,
}

impl Formatter for ExactIntegers {
    fn begin_string<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.in_string = true;
        out.write_all(b"\"")
    }

    fn end_string<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.in_string = false;
        out.write_all(b"\"")
    }

    fn write_i64<W: Write + ?Sized>(&mut self, out: &mut W, value: i64) -> io::Result<()> {
        self.write_i128(out, value.into())
    }

    fn write_u64<W: Write + ?Sized>(&mut self, out: &mut W, value: u64) -> io::Result<()> {
        self.write_u128(out, value.into())
    }

    fn write_i128<W: Write + ?Sized>(&mut self, out: &mut W, value: i128) -> io::Result<()> {
        let quote = self.quote(value.unsigned_abs());
        write!(out, "{quote}{value}{quote}")
    }

    fn write_u128<W: Write + ?Sized>(&mut self, out: &mut W, value: u128) -> io::Result<()> {
        let quote = self.quote(value);
        write!(out, "{quote}{value}{quote}")
    }
}

impl ExactIntegers {
    fn quote(&self, magnitude: u128) -> &'static str {
        if magnitude > MAX_SAFE_INTEGER && !self.in_string { "\"" } else { "" }
    }
}

/// Serialises one of our own types, which cannot fail, as JSON that is safe inside a script, a comment or a
/// single-quoted attribute. Markup characters can only be inside its strings, where escapes are valid.
#[doc(hidden)]
pub fn to_html_safe_json(value: &impl Serialize) -> String {
    let mut json = Vec::with_capacity(1024);
    let written = serde_json::to_writer(&mut json, value).ok();
    html_safe(written.and_then(|()| String::from_utf8(json).ok()).unwrap_or_default())
}

fn html_safe(mut json: String) -> String {
    for (markup, escape) in [(b'<', r"\u003c"), (b'>', r"\u003e"), (b'&', r"\u0026"), (b'\'', r"\u0027")] {
        if memchr::memchr(markup, json.as_bytes()).is_some() {
            json = json.replace(char::from(markup), escape);
        }
    }
    json
}

/// The schema that schemars gives a type, without references.
pub(crate) fn schema_of<T: JsonSchema>(contract: Contract) -> serde_json::Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.contract = contract;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn only_unsafe_integers_become_strings() {
        let value = (9007199254740991u64, 9007199254740992u64, i64::MIN, BTreeMap::from([(u64::MAX, 1)]));
        assert_eq!(
            to_json(&value).unwrap().get(),
            r#"[9007199254740991,"9007199254740992","-9223372036854775808",{"18446744073709551615":1}]"#
        );
    }

    #[test]
    fn markup_is_escaped_and_reads_back() {
        let text = "</script><!-- 'a' & \"b\"\n";
        let json = to_html_safe_json(&serde_json::json!({ text: text, "list": [text] }));
        assert!(!json.contains(['<', '>', '&', '\'']));
        let read: serde_json::Value = serde_json::from_str(&json).unwrap();
        assert_eq!(read, serde_json::json!({ text: text, "list": [text] }));
    }
}
