//! Takes JSON apart one level at a time.
//!
//! Each value stays as text until its field is known, so that a number keeps its digits.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Refusal;

/// A value of valid JSON.
#[derive(Clone, Copy)]
pub(super) enum Raw<'j> {
    Null,
    Bool(&'j str),
    Number(&'j str),
    /// With its quotes and escapes.
    String(&'j str),
    Array(&'j str),
    Object(&'j str),
}

impl<'j> Raw<'j> {
    pub(super) fn parse(json: &'j str) -> Result<Self, Refusal> {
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

pub(super) fn unquote(string: &str) -> Result<Cow<'_, str>, Refusal> {
    match serde_json::from_str(string) {
        Ok(Text(text)) => Ok(text),
        // Any other fault was found when the string was stepped over.
        Err(_) => Err(Refusal::broken_json(&"a \\u escape is half of a surrogate pair")),
    }
}

/// Visits each member of an object with its key, or each item of an array with an empty one.
pub(super) fn each<'j>(
    json: &'j str,
    visit: impl FnMut(&str, Raw<'j>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let mut children = Children { visit, refusal: None };
    let read = deserializer.deserialize_any(&mut children).and_then(|()| deserializer.end());
    read.map_err(|error| children.refusal.unwrap_or_else(|| broken(json, error)))
}

struct Children<F> {
    visit: F,
    /// Why the visit ended early, which serde's error cannot carry.
    refusal: Option<Refusal>,
}

impl<'j, F: FnMut(&str, Raw<'j>) -> Result<(), Refusal>> Children<F> {
    fn visit<E: de::Error>(&mut self, key: &str, value: &'j RawValue) -> Result<(), E> {
        (self.visit)(key, Raw::of(value)).map_err(|refusal| {
            self.refusal = Some(refusal);
            E::custom("refused")
        })
    }
}

impl<'j, F: FnMut(&str, Raw<'j>) -> Result<(), Refusal>> Visitor<'j> for &mut Children<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'j>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.visit(&key, value)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.visit("", item)?;
        }
        Ok(())
    }
}

/// serde_json names a trailing comma only when it builds the values, which is affordable for a short text.
fn broken(json: &str, error: serde_json::Error) -> Refusal {
    let built = (json.len() <= 64 * 1024).then(|| serde_json::from_str::<serde_json::Value>(json));
    Refusal::broken_json(&built.and_then(Result::err).unwrap_or(error))
}

/// serde_json has no limit for the values that it steps over, and no setting for the others.
pub(super) fn check_depth(json: &str, max: usize) -> Result<(), Refusal> {
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).count() <= max {
        return Ok(());
    }
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b'[' | b'{' if depth == max => return Err(Refusal::too_deep(max)),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
