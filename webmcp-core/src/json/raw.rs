//! Takes JSON apart one level at a time.
//!
//! Each value stays as text until its field is known, so that a number keeps its digits.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A value of valid JSON.
#[derive(Clone, Copy)]
pub(crate) enum Raw<'j> {
    Null,
    Bool(&'j str),
    Number(&'j str),
    /// With its quotes and escapes.
    String(&'j str),
    Array(&'j str),
    Object(&'j str),
}

impl<'j> Raw<'j> {
    pub(crate) fn parse(json: &'j str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self::of).map_err(|error| broken(json, error))
    }

    fn of(raw: &'j RawValue) -> Self {
        let json = raw.get();
        match json.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b't' | b'f') => Self::Bool(json),
            Some(b'"') => Self::String(json),
            Some(b'[') => Self::Array(json),
            Some(b'{') => Self::Object(json),
            _ => Self::Number(json),
        }
    }
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'j>(#[serde(borrow)] Cow<'j, str>);

pub(crate) fn unquote(string: &str) -> serde_json::Result<Cow<'_, str>> {
    if let Some(text) = string.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
        && !text.contains('\\')
    {
        return Ok(text.into());
    }
    // Any other error was found when the string was stepped over.
    serde_json::from_str(string).map_err(|_| de::Error::custom("a \\u escape is half of a surrogate pair"))
}

/// Visits each member of an object with its key, or each item of an array with an empty one.
pub(crate) fn each<'j, E: From<serde_json::Error>>(
    json: &'j str,
    mut visit: impl FnMut(&str, Raw<'j>) -> Result<(), E>,
) -> Result<(), E> {
    // serde's error cannot carry the visit's own.
    let mut failure = None;
    let children = Children(|key: &str, raw| visit(key, raw).map_err(|error| failure = Some(error)));
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let read = deserializer.deserialize_any(children).and_then(|()| deserializer.end());
    read.map_err(|error| failure.unwrap_or_else(|| broken(json, error).into()))
}

struct Children<F>(F);

impl<'j, F: FnMut(&str, Raw<'j>) -> Result<(), ()>> Visitor<'j> for Children<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'j>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0(&key, Raw::of(value)).map_err(|()| de::Error::custom("stopped"))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'j>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0("", Raw::of(item)).map_err(|()| de::Error::custom("stopped"))?;
        }
        Ok(())
    }
}

/// serde_json names a trailing comma only when it builds the values, which is affordable for a short text.
fn broken(json: &str, error: serde_json::Error) -> serde_json::Error {
    let built = (json.len() <= 64 * 1024).then(|| serde_json::from_str::<serde_json::Value>(json));
    built.and_then(Result::err).unwrap_or(error)
}

/// serde_json has no limit for the values that it steps over, and no setting for the others.
#[doc(hidden)]
pub fn is_deeper(json: &str, max: usize) -> bool {
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).count() <= max {
        return false;
    }
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b'[' | b'{' if depth == max => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}
