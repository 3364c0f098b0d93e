//! JSON that keeps the order of members and the digits of numbers, which `serde_json::Value` loses.
//!
//! The features that make it keep them would change the application's own JSON too.

use std::fmt;
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString};
use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use super::raw::{self, Raw};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Json {
    /// A number, `true`, `false` or `null`, as written.
    Literal(CompactString),
    String(CompactString),
    Array(Vec<Json>),
    Object(Vec<(CompactString, Json)>),
    Written(Written),
}

/// A value that is HTML-safe JSON already, and is copied as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Written(Arc<str>);

impl Written {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(super::to_html_safe_json(value).into())
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }
}

/// Stands in for an absent object or schema.
pub(crate) static EMPTY: Json = Json::Object(Vec::new());

impl Json {
    pub(crate) fn parse(text: &str) -> serde_json::Result<Self> {
        // Raw values have no limit on their depth, so this pass is what bounds the recursion.
        serde_json::from_str::<serde_json::Value>(text)?;
        Self::from_raw(Raw::parse(text)?)
    }

    fn from_raw(raw: Raw<'_>) -> serde_json::Result<Self> {
        let mut members = Vec::new();
        if let Raw::Array(json) | Raw::Object(json) = raw {
            raw::each(json, |key, raw| Self::from_raw(raw).map(|value| members.push((key.into(), value))))?;
        }
        Ok(match raw {
            Raw::Null => Self::Literal("null".into()),
            Raw::Bool(text) | Raw::Number(text) => Self::Literal(text.into()),
            Raw::String(string) => Self::String(raw::unquote(string)?.into()),
            Raw::Array(_) => members.into_iter().map(|(_, item)| item).collect(),
            Raw::Object(_) => Self::Object(members),
        })
    }

    /// Unlike `Serialize`, this does not parse again what is written already.
    pub(crate) fn write(&self) -> Written {
        let mut out = Vec::with_capacity(2048);
        // Writing to a vector cannot fail.
        _ = self.write_to(&mut out);
        Written(super::html_safe(String::from_utf8(out).unwrap_or_default()).into())
    }

    fn write_to(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        match self {
            Self::Literal(text) => out.extend(text.as_bytes()),
            Self::Written(written) => out.extend(written.text().as_bytes()),
            Self::String(text) => serde_json::to_writer(out, text.as_str())?,
            Self::Array(items) => {
                out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    item.write_to(out)?;
                }
                out.push(b']');
            }
            Self::Object(members) => {
                out.push(b'{');
                for (index, (key, value)) in members.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    serde_json::to_writer(&mut *out, key.as_str())?;
                    out.push(b':');
                    value.write_to(out)?;
                }
                out.push(b'}');
            }
        }
        Ok(())
    }

    pub(crate) fn object<const N: usize>(members: [(&str, Self); N]) -> Self {
        Self::Object(members.map(|(key, value)| (key.into(), value)).into())
    }

    /// Gives an object's member a value, in its old place if it had one.
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Self>) {
        if let Some(present) = self.get_mut(key) {
            *present = value.into();
        } else if let Self::Object(members) = self {
            members.push((key.into(), value.into()));
        }
    }

    pub(crate) fn set_some(&mut self, key: &str, value: Option<impl Into<Self>>) {
        if let Some(value) = value {
            self.set(key, value);
        }
    }

    pub(crate) fn members_mut(&mut self) -> Option<&mut Vec<(CompactString, Self)>> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Self> {
        let members = self.members_mut()?;
        let position = members.iter().position(|(name, _)| name == key)?;
        Some(members.remove(position).1)
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        let members = if let Self::Object(members) = self { members.as_slice() } else { &[] };
        members.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.members().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.members_mut()?.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The member, or an empty object.
    pub(crate) fn at(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&EMPTY)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub(crate) fn list(&self, key: &str) -> &[Self] {
        if let Some(Self::Array(items)) = self.get(key) { items } else { &[] }
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Self::Literal(text)) if text == "true")
    }

    /// Whether this schema requires the property.
    pub(crate) fn requires(&self, name: &str) -> bool {
        self.list("required").iter().any(|required| required.as_str() == Some(name))
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Self::Literal(flag.to_compact_string())
    }
}

impl From<usize> for Json {
    fn from(count: usize) -> Self {
        Self::Literal(count.to_compact_string())
    }
}

impl<T: Into<Json>> FromIterator<T> for Json {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw = |text| serde_json::from_str::<&RawValue>(text).map_err(S::Error::custom);
        match self {
            Self::Literal(text) => raw(text)?.serialize(serializer),
            Self::Written(written) => raw(written.text())?.serialize(serializer),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(_) => serializer.collect_map(self.members()),
        }
    }
}

/// `{:#}` indents.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            if f.alternate() { serde_json::to_string_pretty(self) } else { serde_json::to_string(self) };
        f.write_str(&text.map_err(|_| fmt::Error)?)
    }
}
