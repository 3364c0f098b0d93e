//! Reads a request into a tree in the shape of the declaration. Nothing is validated yet.

mod json;
mod pairs;
mod rejection;

use std::collections::BTreeMap;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::Shown;
use crate::error::Errors;
use crate::field::{Spec, Specs, Value, Widget, steps};
use crate::limits::Limits;
use crate::setup::ResolvedFields;
use crate::spelling::{self, unix_lines};

pub(crate) use pairs::{CLEAR, KEEP, LOST};
pub use rejection::{ReadRejection, ReadRejectionKind};

/// What a request said.
#[doc(hidden)]
pub struct Submission {
    pub(super) fields: ResolvedFields,
    /// What the form's controls held.
    pub(crate) values: Value,
    /// What was sent, if the form names fields that it left out. Those are `Kept` among `values`.
    pub(super) before_keeping: Option<Value>,
    /// What was sent as JSON, which outranks that.
    pub(crate) arguments: Value,
    /// Errors of shape, such as an unknown key.
    pub(crate) errors: Errors,
    pub(crate) state: FormState,
    pub(super) shown: Option<Shown>,
    /// The random id of the form's rendering.
    pub(super) instance: Option<String>,
    /// What that rendering has saved already.
    pub(super) saved: Shown,
    /// A whole form was sent, so a checkbox that is not mentioned is unticked.
    pub(super) is_whole: bool,
    /// The values are JSON arguments.
    pub(super) has_arguments: bool,
    /// A button asked for the form again, with a row more or less.
    pub(super) edits_rows: bool,
    /// A person opened the address, with a query that names no field.
    pub(super) is_visit: bool,
    pub(super) id: Option<CompactString>,
    /// The name of the visitor's time zone.
    pub(super) zone: Option<String>,
}

/// Who made a query, which decides how it is read.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum QueryFrom {
    /// A navigation, for which a link on any site would do.
    Link {
        is_same_origin: bool,
    },
    /// htmx, for a person.
    Htmx,
    Runtime,
    /// An API caller.
    Program,
    /// The MCP endpoint, whose numbers alone have not been through JavaScript.
    Mcp,
}

impl Submission {
    fn new(fields: ResolvedFields) -> Self {
        Self {
            fields,
            values: Value::Absent,
            before_keeping: None,
            arguments: Value::Absent,
            errors: Errors::new(),
            state: FormState::default(),
            shown: None,
            instance: None,
            saved: Shown::default(),
            is_whole: false,
            has_arguments: false,
            edits_rows: false,
            is_visit: false,
            id: None,
            zone: None,
        }
    }

    /// Names the visitor's time zone.
    pub fn set_zone(&mut self, name: Option<&str>) {
        self.zone = name.filter(|_| self.fields.tool.descriptor().has_instants).map(Into::into);
    }

    /// The submission id in the form.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The id of the MCP client's call that the form finishes.
    pub fn hand_over(&self) -> Option<&str> {
        self.state.hand_over.as_deref()
    }

    /// The digest of the visitor for whom the form was rendered.
    pub fn visitor(&self) -> Option<&str> {
        self.state.visitor.as_deref()
    }

    /// Writes the values as they were sent, in a way that no other values share. It stays the same if a deploy
    /// adds or moves a field.
    pub fn fingerprint(&self, out: &mut dyn FnMut(&[u8])) {
        let specs = self.fields.specs();
        self.as_sent().into_iter().for_each(|value| fingerprint_by_name(Some(specs), value, out));
    }

    /// The same as the store's format 1 has it, which goes by the fields' positions.
    pub fn fingerprint_of_format_1(&self, out: &mut dyn FnMut(&[u8])) {
        self.as_sent().into_iter().for_each(|value| fingerprint(value, out));
    }

    fn as_sent(&self) -> [&Value; 2] {
        [self.before_keeping.as_ref().unwrap_or(&self.values), &self.arguments]
    }
}

#[doc(hidden)]
pub struct Reader<'a> {
    specs: &'a Specs,
    limits: &'a Limits,
    keys: usize,
    submission: Submission,
    arguments: Option<String>,
    row_edit: Option<pairs::RowEdit>,
    /// The paths and values of the `_keep` fields.
    kept: Vec<[String; 2]>,
    /// The paths of the human-only fields whose stored values are to be removed.
    cleared: Vec<String>,
    /// The paths of the files that were chosen earlier, and whether the visitor does without each.
    lost: BTreeMap<String, bool>,
}

impl<'a> Reader<'a> {
    pub fn new(fields: &'a ResolvedFields, limits: &'a Limits) -> Self {
        Self {
            specs: fields.specs(),
            limits,
            keys: 0,
            submission: Submission::new(fields.clone()),
            arguments: None,
            row_edit: None,
            kept: Vec::new(),
            cleared: Vec::new(),
            lost: BTreeMap::new(),
        }
    }

    /// Reads a query.
    pub fn query(mut self, query: &str, from: QueryFrom) -> Result<Submission, ReadRejection> {
        self.urlencoded(query.as_bytes())?;
        let numbers = if from == QueryFrom::Mcp { json::Numbers::Exact } else { json::Numbers::Rounded };
        let mut submission = self.end_pairs(numbers)?;
        submission.is_visit =
            matches!(from, QueryFrom::Link { .. } | QueryFrom::Htmx) && !submission.is_whole;
        // For API callers, a missing checkbox keeps its default.
        submission.is_whole &= !matches!(from, QueryFrom::Program | QueryFrom::Mcp);
        if let QueryFrom::Link { is_same_origin } = from {
            // A link must not plant a row's label, which agents read. Nor may another site's link plant hidden
            // fields, which the form would then send as the site's own.
            submission.state.row = None;
            submission.state.hidden.retain(|_| is_same_origin);
        }
        Ok(submission)
    }

    /// Reads a URL-encoded body.
    pub fn form(mut self, body: &[u8]) -> Result<Submission, ReadRejection> {
        self.urlencoded(body)?;
        self.finish()
    }

    /// Reads a JSON body.
    pub fn json(mut self, body: &[u8]) -> Result<Submission, ReadRejection> {
        let text = str::from_utf8(body).map_err(|_| ReadRejection::not_utf8())?;
        self.submission.arguments = self.arguments(text, json::Numbers::Exact)?;
        Ok(self.submission)
    }

    /// Ends a posted form whose parts were given one by one.
    pub fn finish(mut self) -> Result<Submission, ReadRejection> {
        // It is a submission even if it names no field.
        self.submission.is_whole = true;
        self.end_pairs(json::Numbers::Rounded)
    }

    fn end_pairs(mut self, numbers: json::Numbers) -> Result<Submission, ReadRejection> {
        self.mark_lost()?;
        self.mark_cleared()?;
        if !self.kept.is_empty() {
            let texts = self.kept.iter().flatten().chain(&self.arguments);
            let sent = texts.map(|text| Value::Text(text.into())).chain([self.submission.values.clone()]);
            self.submission.before_keeping = Some(Value::List(sent.collect()));
            self.mark_kept()?;
        }
        if let Some(edit) = self.row_edit.take() {
            self.edit_rows(&edit)?;
        }
        close_gaps(&mut self.submission.values);
        if let Some(text) = self.arguments.take() {
            self.submission.arguments = self.arguments(&text, numbers)?;
        }
        Ok(self.submission)
    }

    /// The most bytes that a body may have.
    pub fn body_limit(&self, multipart: bool) -> usize {
        let Limits { body_bytes, upload_bytes, .. } = *self.limits;
        if !multipart || !self.specs.has_files() {
            return body_bytes;
        }
        upload_bytes
            .unwrap_or_else(|| self.specs.declared_file_bytes().saturating_add(body_bytes).max(32 << 20))
    }

    /// The `max_size` of the field that a key names.
    pub fn file_limit(&self, key: &str) -> Option<usize> {
        self.specs.at(key)?.max_file_size()
    }

    /// Whether the field that a key names wants its files on disk.
    pub fn spools(&self, key: &str) -> bool {
        self.specs.at(key).is_some_and(|spec| spec.is_spooled)
    }

    /// Whether any field has a `max_size`.
    pub fn limits_files(&self) -> bool {
        self.specs.any(|spec| spec.max_file_size().is_some())
    }

    fn count_key(&mut self) -> Result<(), ReadRejection> {
        self.keys += 1;
        if self.keys > self.limits.keys {
            Err(ReadRejection::too_many_keys(self.limits.keys))
        } else {
            Ok(())
        }
    }
}

/// Text as a field holds it.
fn text_value(spec: &Spec, text: &str) -> Value {
    let text = unix_lines(text);
    if let Some(untouched) = spec.untidy_texts.iter().find(|stored| unix_lines(stored) == text) {
        return Value::Exact(untouched.clone());
    }
    let is_blank =
        if spec.widget == Some(Widget::Password) { text.is_empty() } else { spelling::is_blank(&text) };
    if is_blank { Value::Blank } else { Value::Text(text.into()) }
}

fn fingerprint_by_name(specs: Option<&Specs>, value: &Value, out: &mut dyn FnMut(&[u8])) {
    match (specs, value) {
        (Some(specs), Value::Group(values)) => {
            let mut fields: Vec<_> =
                specs.iter().zip(values).filter(|(_, value)| **value != Value::Absent).collect();
            fields.sort_unstable_by_key(|(spec, _)| &spec.name);
            for (spec, value) in fields {
                out(spec.name.as_bytes());
                fingerprint_by_name(spec.fields(), value, out);
            }
            values.iter().skip(specs.len()).for_each(|attached| fingerprint(attached, out));
            out(b"}");
        }
        (Some(_), Value::List(items)) => {
            items.iter().for_each(|item| fingerprint_by_name(specs, item, out));
            out(b"]");
        }
        _ => fingerprint(value, out),
    }
}

fn fingerprint(value: &Value, out: &mut dyn FnMut(&[u8])) {
    let mut write = |tag: u8, bytes: &[u8]| {
        out(&[tag]);
        out(&(bytes.len() as u64).to_le_bytes());
        out(bytes);
    };
    match value {
        Value::Absent => write(b'-', b""),
        Value::Blank => write(b'_', b""),
        Value::Null => write(b'0', b""),
        Value::Kept | Value::Dynamic(_) => write(b'k', b""),
        Value::Cleared => write(b'c', b""),
        Value::Misshapen | Value::NoFile(_) => write(b'!', b""),
        Value::Row(id) => write(b'r', &(id.label as u64).to_le_bytes()),
        Value::RowChange(change) => {
            let [number, target] =
                [change.number, change.move_to].map(|number| number.map_or(-1, |number| number as i64));
            write(b'#', format!("{number} {} {target}", change.removes).as_bytes());
        }
        Value::Text(text) | Value::Exact(text) => write(b't', text.as_bytes()),
        Value::LookedUp(_) => write(b't', value.text().unwrap_or_default().as_bytes()),
        Value::Number(number) => write(b'n', number.as_bytes()),
        Value::File(file) => {
            write(b'f', file.file_name().as_bytes());
            write(b'm', file.content_type().as_bytes());
            write(b'b', file.bytes());
        }
        Value::List(values) | Value::Group(values) => {
            write(b'[', &(values.len() as u64).to_le_bytes());
            values.iter().for_each(|value| fingerprint(value, out));
        }
    }
}

/// Rows keep their order, whatever their numbers were.
fn close_gaps(value: &mut Value) {
    if let Value::List(items) = value {
        items.retain(|item| *item != Value::Absent);
    }
    if let Value::List(values) | Value::Group(values) = value {
        values.iter_mut().for_each(close_gaps);
    }
}

/// What a page gave a form, which the server needs to render the form again without the page.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FormState {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row: Option<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hidden: Vec<(String, String)>,
    /// For some fields, those of their choices that the page shows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) offered: BTreeMap<String, Vec<String>>,
    /// A digest of who was signed in when the form was rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) visitor: Option<String>,
    /// The id of the MCP client's call that the form finishes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hand_over: Option<String>,
    /// The time zone in which the form shows its instants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) zone: Option<String>,
}

impl FormState {
    /// Each control repeats the form's id several times.
    pub(crate) const LONGEST_ID: usize = 128;

    /// The client sent it, so whatever no page could have rendered is dropped.
    fn read(json: &str, specs: &Specs) -> Self {
        const OURS: [&str; 11] = [
            "_id",
            "_form",
            "_shown",
            "_instance",
            "_sent",
            "_args",
            "_add",
            "_remove",
            "_up",
            "_down",
            "_phrase",
        ];
        let Self { id, row, mut hidden, mut offered, visitor, hand_over, zone } =
            serde_json::from_str(json).unwrap_or_default();
        let is_field = |name: &str| {
            steps(name).next().and_then(|name| specs.find(name)).is_some_and(|(_, spec)| !spec.fixed)
        };
        let is_ours = |name: &str| {
            OURS.contains(&name) || [KEEP, CLEAR, LOST].iter().any(|start| name.starts_with(start))
        };
        hidden.retain(|(name, _)| !is_ours(name) && !is_field(name));
        offered.retain(|name, _| {
            specs.find(name).is_some_and(|(_, spec)| spec.has_choices() && spec.has_control())
        });
        let id = id.filter(|id| id.len() <= Self::LONGEST_ID);
        Self {
            id,
            row: row.filter(|row| !is_field(&row.argument)),
            hidden,
            offered,
            visitor,
            hand_over,
            zone,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) argument: String,
    pub(crate) key: String,
    pub(crate) label: String,
}
