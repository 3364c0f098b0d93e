//! What was sent for a field, before and after it is checked.

use std::fmt;
use std::mem::discriminant;
use std::sync::Arc;

use compact_str::CompactString;

use super::{Dynamic, Fields, LookedUp, Upload};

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
    /// JSON's `null` among an agent's arguments, which changes nothing.
    Null,
    /// The field keeps its stored or default value, which the form does not show.
    Kept,
    /// The visitor has ticked the box that removes a stored human-only value.
    Cleared,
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
    NoFile(FileFault),
    List(Vec<Value>),
    /// One value for each field, in declaration order. Any of the next three may be attached after those.
    Group(Vec<Value>),
    /// The stored values of a `Dynamic`. Once its fields are known they become a `Group`, to which those
    /// without a field are attached.
    Dynamic(Arc<Dynamic>),
    Row(RowId),
    RowChange(Box<RowChange>),
}

/// Why a file that the visitor chose is not there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum FileFault {
    /// It has no bytes.
    Empty,
    /// It was chosen before the form came back, and no page can put it in its control again.
    Lost,
}

/// Tells a row from the others, however they move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct RowId {
    /// The value of the row's hidden input. A stored row starts with its index.
    pub(crate) label: usize,
    /// The index of the stored row that it stands for.
    pub(crate) stored: Option<usize>,
}

impl RowId {
    /// For a row that the form did not have.
    pub(crate) fn new(stored: Option<usize>) -> Self {
        Self { label: Self::new_label(rand::random()), stored }
    }

    /// It is above any index.
    pub(crate) fn new_label(random: u32) -> usize {
        (random | 1 << 31) as usize
    }
}

/// The argument that names the fields of its object which are to be emptied.
pub(crate) const CLEAR_FIELDS: &str = "clear_fields";

// The arguments of a `RowChange`.
pub(crate) const ROW_NUMBER: &str = "row_number";
pub(crate) const REMOVE_ROW: &str = "remove_row";
pub(crate) const MOVE_TO: &str = "move_to";

/// What an agent's item says about its row, besides the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct RowChange {
    /// Counted from 1. A new row has 0.
    pub(crate) number: Option<usize>,
    pub(crate) removes: bool,
    pub(crate) move_to: Option<usize>,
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
            Self::Absent | Self::Blank | Self::Kept | Self::Cleared | Self::Misshapen => &[],
            other => std::slice::from_ref(other),
        }
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self, Self::Absent | Self::Blank | Self::Kept | Self::Cleared)
    }

    /// Whether the request says nothing of the field, however deep.
    pub(crate) fn is_unsaid(&self) -> bool {
        match self {
            Self::Group(values) => values.iter().all(Self::is_unsaid),
            other => matches!(other, Self::Absent | Self::Kept),
        }
    }

    /// Whether nothing at all was entered, however deep.
    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::List(values) | Self::Group(values) => values.iter().all(Self::is_empty),
            Self::Dynamic(values) => values.is_empty(),
            Self::Row(_) | Self::RowChange(_) => true,
            other => other.is_missing(),
        }
    }

    /// The fields of a group, made on first use.
    pub(crate) fn group_mut(&mut self, len: usize) -> &mut [Value] {
        if !matches!(self, Self::Group(values) if values.len() >= len) {
            *self = Self::Group(vec![Self::Absent; len]);
        }
        match self {
            Self::Group(values) => &mut values[..len],
            _ => unreachable!("made a group above"),
        }
    }

    /// Puts a value after the `len` fields of a group, in place of any other of its kind.
    pub(crate) fn attach(&mut self, len: usize, extra: Self) {
        self.group_mut(len);
        let Self::Group(values) = self else { return };
        match values[len..].iter_mut().find(|other| discriminant(*other) == discriminant(&extra)) {
            Some(other) => *other = extra,
            None => values.push(extra),
        }
    }

    /// A row with `len` fields that says nothing about any of them.
    pub(crate) fn row(len: usize, id: RowId) -> Self {
        let mut row = Self::Absent;
        row.set_row_id(len, id);
        row
    }

    /// Such a row for each of this stored list's.
    pub(crate) fn unsaid_rows(&self, len: usize) -> Self {
        Self::List(self.items().iter().filter_map(Self::row_id).map(|id| Self::row(len, id)).collect())
    }

    pub(crate) fn set_row_id(&mut self, len: usize, id: RowId) {
        self.attach(len, Self::Row(id));
    }

    pub(crate) fn row_id(&self) -> Option<RowId> {
        self.children()
            .iter()
            .rev()
            .find_map(|extra| if let Self::Row(id) = extra { Some(*id) } else { None })
    }

    pub(crate) fn label_or(&self, index: usize) -> usize {
        self.row_id().map_or(index, |id| id.label)
    }

    /// The row of this stored list that another row stands for.
    pub(crate) fn row_of(&self, row: &Self) -> &Self {
        row.row_id().and_then(|id| id.stored).map_or(&Self::Absent, |place| self.child(place))
    }

    pub(crate) fn row_change(&self) -> RowChange {
        if let Some(Self::RowChange(change)) = self.children().last() {
            **change
        } else {
            RowChange::default()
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
