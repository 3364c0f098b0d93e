//! JSON that means the same to JavaScript and is safe wherever a page carries it.

mod tree;

use std::fmt::Write as _;
use std::io::{self, Write};

use schemars::JsonSchema;
use schemars::generate::{Contract, SchemaSettings};
use serde::Serialize;
use serde_json::ser::Formatter;

pub(crate) use tree::Json;

use crate::scan::Needles;

/// The largest integer that a JavaScript number holds exactly.
pub(crate) const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// Serialises an application's value, with integers beyond 2^53 as strings.
#[doc(hidden)]
pub fn to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<String> {
    let mut out = Vec::with_capacity(512);
    let formatter = ExactIntegers { in_string: false };
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, formatter))?;
    String::from_utf8(out).map_err(serde::ser::Error::custom)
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

/// Makes finished JSON safe inside a script, a comment or a single-quoted attribute.
///
/// Markup characters can only be inside its strings, where escapes are valid.
#[doc(hidden)]
pub fn inert(json: &str) -> String {
    let mut out = String::with_capacity(json.len());
    let mut written = 0;
    for (at, byte) in json.bytes().enumerate() {
        let escape = match byte {
            b'<' => r"\u003c",
            b'>' => r"\u003e",
            b'&' => r"\u0026",
            b'\'' => r"\u0027",
            _ => continue,
        };
        out.extend([&json[written..at], escape]);
        written = at + 1;
    }
    out + &json[written..]
}

/// Serialises one of our own types, which cannot fail, and makes it [`inert`].
pub(crate) fn to_inert(value: &impl Serialize) -> String {
    inert(&serde_json::to_string(value).unwrap_or_default())
}

/// The schema that schemars gives a type, without references.
pub(crate) fn schema_of<T: JsonSchema>(contract: Contract) -> serde_json::Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.contract = contract;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// These could end a script, a comment or a single-quoted attribute, or start an entity.
const ESCAPED: Needles<6> = Needles::controls_and(b"<>&'\"\\");

/// Appends finished JSON. Markup characters can only be inside its strings, where escapes are valid.
#[doc(hidden)]
pub fn push_inert(out: &mut String, json: &str) {
    out.push_str(&inert(json));
}

pub(crate) fn push_string(out: &mut String, text: &str) {
    out.push('"');
    ESCAPED.replace(out, text, push_escape);
    out.push('"');
}

#[inline]
fn push_escape(out: &mut String, byte: u8) {
    match byte {
        b'"' => *out += "\\\"",
        b'\\' => *out += r"\\",
        b'\n' => *out += r"\n",
        _ => _ = write!(out, r"\u{byte:04x}"),
    }
}

#[doc(hidden)]
pub fn push_value<T: Serialize + ?Sized>(out: &mut String, value: &T) {
    match serde_json::to_string(value) {
        Ok(json) => push_inert(out, &json),
        Err(_) => out.push_str("null"),
    }
}

#[doc(hidden)]
pub fn push_array<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut push: impl FnMut(&mut String, T),
) {
    out.push('[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        push(out, item);
    }
    out.push(']');
}

/// Writes an object's members in the order given, and closes it when dropped.
///
/// `serde_json::Map` keeps order only with a feature that would change the application's own JSON.
#[doc(hidden)]
pub struct Object<'a> {
    out: &'a mut String,
    empty: bool,
}

impl<'a> Object<'a> {
    pub fn new(out: &'a mut String) -> Self {
        out.push('{');
        Self { out, empty: true }
    }

    pub fn build(members: impl FnOnce(&mut Object<'_>)) -> String {
        let mut out = String::with_capacity(1024);
        members(&mut Object::new(&mut out));
        out
    }

    /// Starts a member. The caller writes its value, which must hold no markup characters.
    #[inline]
    pub fn key(&mut self, key: &str) -> &mut String {
        if !std::mem::take(&mut self.empty) {
            self.out.push(',');
        }
        push_string(self.out, key);
        self.out.push(':');
        self.out
    }

    pub fn object(&mut self, key: &str) -> Object<'_> {
        Object::new(self.key(key))
    }

    #[inline]
    pub fn text(&mut self, key: &str, text: &str) -> &mut Self {
        push_string(self.key(key), text);
        self
    }

    pub fn value<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> &mut Self {
        push_value(self.key(key), value);
        self
    }

    /// Adds the member unless there is no value.
    pub fn some<T: Serialize>(&mut self, key: &str, value: Option<T>) -> &mut Self {
        if let Some(value) = value {
            self.value(key, &value);
        }
        self
    }

    /// Adds the member only if it is true.
    pub fn flag(&mut self, key: &str, set: bool) -> &mut Self {
        if set {
            self.key(key).push_str("true");
        }
        self
    }

    /// Adds JSON that this module wrote earlier.
    #[inline]
    pub fn raw(&mut self, key: &str, json: &str) -> &mut Self {
        self.key(key).push_str(json);
        self
    }
}

impl Drop for Object<'_> {
    fn drop(&mut self) {
        self.out.push('}');
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn only_unsafe_integers_become_strings() {
        let value = (9007199254740991u64, 9007199254740992u64, i64::MIN, BTreeMap::from([(u64::MAX, 1)]));
        assert_eq!(
            to_json(&value).unwrap(),
            r#"[9007199254740991,"9007199254740992","-9223372036854775808",{"18446744073709551615":1}]"#
        );
    }

    #[test]
    fn markup_is_escaped_and_reads_back() {
        let text = "</script><!-- 'a' & \"b\"\n";
        let json = Object::build(|object| {
            object.text(text, text).value("list", &[text]);
        });
        assert!(!json.contains(['<', '>', '&', '\'']));
        let read: serde_json::Value = serde_json::from_str(&json).unwrap();
        assert_eq!(read, serde_json::json!({ text: text, "list": [text] }));
    }
}
