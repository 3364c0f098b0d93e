//! What was sent for a field, before and after it is checked.

use std::fmt;
use std::sync::Arc;

use compact_str::CompactString;

use super::{Fields, LookedUp, Upload};

/// A tree in the shape of the declaration. Checking makes its text canonical in place, so the same
/// tree refills the form afterwards.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub enum Value {
    /// Not mentioned, so a stored value or default applies.
    #[default]
    Absent,
    /// Mentioned without a value, which clears it.
    Blank,
    /// JSON's `null` among an agent's arguments. It becomes `Absent` or `Blank` before it is checked.
    Null,
    /// Sent in a shape that the field cannot take. The reader has reported it.
    Misshapen,
    /// Text as a client sent it.
    Text(CompactString),
    /// A JSON number, as it was written.
    Number(CompactString),
    /// Text that is used as it is: the application's own, or a client's once it is canonical.
    Exact(CompactString),
    /// The text of a `lookup` field, with the record that it stands for.
    LookedUp(Arc<LookedUp>),
    File(Arc<Upload>),
    List(Vec<Value>),
    /// One value for each field, in declaration order.
    Group(Vec<Value>),
    /// The stored values of a `Dynamic`. They become a `Group` once its fields are known.
    Named(Vec<(CompactString, Value)>),
}

impl Value {
    pub fn group(fields: &impl Fields) -> Self {
        let mut values = Vec::new();
        fields.encode_fields(&mut values);
        Self::Group(values)
    }

    /// Adds the value of an enum's tag.
    pub fn push_tag(values: &mut Vec<Self>, tag: &str) {
        values.push(Self::Exact(tag.into()));
    }

    /// Stands in for the fields of the other variants.
    pub fn push_absent(values: &mut Vec<Self>, count: usize) {
        values.resize(values.len() + count, Self::Absent);
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) | Self::Exact(text) => Some(text),
            Self::LookedUp(found) => Some(found.value.as_deref().unwrap_or(&found.text)),
            _ => None,
        }
    }

    /// The text for a control, which for a record that was looked up is its label.
    pub(crate) fn shown_text(&self) -> Option<&str> {
        if let Self::LookedUp(found) = self { Some(&found.text) } else { self.text() }
    }

    pub(crate) fn children(&self) -> &[Value] {
        match self {
            Self::List(values) | Self::Group(values) => values,
            _ => &[],
        }
    }

    pub(crate) fn child(&self, index: usize) -> &Value {
        self.children().get(index).unwrap_or(&Value::Absent)
    }

    /// The value itself if it is no list.
    pub(crate) fn items(&self) -> &[Value] {
        match self {
            Self::List(values) => values,
            Self::Absent | Self::Blank | Self::Misshapen => &[],
            other => std::slice::from_ref(other),
        }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self, Self::Absent | Self::Blank)
    }

    /// Whether nothing at all was entered, however deep.
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::List(values) | Self::Group(values) => values.iter().all(Self::is_empty),
            Self::Named(members) => members.iter().all(|(_, value)| value.is_empty()),
            other => other.is_missing(),
        }
    }

    /// The fields of a group, made on first use.
    pub(crate) fn group_mut(&mut self, len: usize) -> &mut [Value] {
        if !matches!(self, Self::Group(values) if values.len() == len) {
            *self = Self::Group(vec![Self::Absent; len]);
        }
        match self {
            Self::Group(values) => values,
            _ => unreachable!("made a group above"),
        }
    }

    /// The items of a list, made on first use.
    pub(crate) fn list_mut(&mut self) -> &mut Vec<Value> {
        if !matches!(self, Self::List(_)) {
            *self = Self::List(Vec::new());
        }
        match self {
            Self::List(values) => values,
            _ => unreachable!("made a list above"),
        }
    }
}

/// Where a value is, kept on the stack so that only errors pay for its text.
#[derive(Clone, Copy)]
pub(crate) enum Path<'a> {
    Root,
    Field(&'a Path<'a>, &'a str),
    Row(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Field(Self::Root, name) => f.write_str(name),
            Self::Field(parent, name) => write!(f, "{parent}.{name}"),
            Self::Row(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

/// The steps of a path such as `passengers[0].name`. `tags[]` and `address[street]` are read too.
pub(crate) fn steps(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty())
}
