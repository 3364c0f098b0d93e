//! Reads a request into a tree in the shape of the declaration. Nothing is validated yet.

mod echo;
mod json;
mod pairs;
mod refusal;

use compact_str::CompactString;

pub(crate) use echo::{Echo, Row};
pub(crate) use pairs::{CLEAR, KEEP};
pub use refusal::{Refusal, RefusalKind};

use super::Shown;
use super::patch::MovedRow;
use crate::error::Errors;
use crate::field::{Spec, Specs, Value, Widget};
use crate::limits::Limits;
use crate::setup::Tailored;
use crate::spelling::{self, unix_lines};
use crate::tool::Declaration;

/// What a request said.
#[derive(Default)]
#[doc(hidden)]
pub struct Submission {
    /// What the form's controls held.
    pub(crate) values: Value,
    /// What was sent, if the form names fields that it left out. Those are `Kept` among `values`.
    pub(super) before_keeping: Option<Value>,
    /// What was sent as JSON, which outranks that.
    pub(crate) arguments: Value,
    /// Faults of shape, such as an unknown key.
    pub(crate) errors: Errors,
    pub(crate) echo: Echo,
    pub(super) shown: Option<Shown>,
    /// The random id of the form's rendering.
    pub(super) instance: Option<String>,
    /// What that rendering has saved already.
    pub(super) saved: Shown,
    pub(super) moved_rows: Vec<MovedRow>,
    /// A whole form was sent, so a checkbox that is not mentioned is unticked.
    pub is_whole: bool,
    /// The values are JSON arguments.
    pub has_arguments: bool,
    /// A button asked for the form again, with a row more or less.
    pub edits_rows: bool,
    pub id: Option<CompactString>,
}

impl Submission {
    /// For a request that a link could have made. It must not plant a row's label, which agents read. Nor may
    /// another site's link plant hidden fields, which the form would then send as the site's own.
    pub fn distrust_echo(&mut self, is_same_origin: bool) {
        self.echo.row = None;
        if !is_same_origin {
            self.echo.hidden.clear();
        }
    }

    /// The id of the MCP client's call that the form finishes.
    pub fn hand_over(&self) -> Option<&str> {
        self.echo.hand_over.as_deref()
    }

    /// The digest of the visitor for whom the form was rendered.
    pub fn visitor(&self) -> Option<&str> {
        self.echo.visitor.as_deref()
    }

    /// Writes the values as they were sent, in a way that no other values share. It stays the same if a deploy
    /// adds or moves a field.
    pub fn fingerprint(&self, tool: &Declaration, tailored: Option<&Tailored>, out: &mut dyn FnMut(&[u8])) {
        let specs = tailored.map_or_else(|| tool.specs(), |tailored| &tailored.specs);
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
    /// The numbers in `_args` have not been through JavaScript, which rounds long ones.
    pub trusts_digits: bool,
}

impl<'a> Reader<'a> {
    pub fn new(tool: &'a Declaration, tailored: Option<&'a Tailored>, limits: &'a Limits) -> Self {
        Self {
            specs: tailored.map_or_else(|| tool.specs(), |tailored| &tailored.specs),
            limits,
            keys: 0,
            submission: Submission::default(),
            arguments: None,
            row_edit: None,
            kept: Vec::new(),
            cleared: Vec::new(),
            trusts_digits: false,
        }
    }

    /// Reads a JSON body.
    pub fn json(mut self, body: &[u8]) -> Result<Submission, Refusal> {
        let text = str::from_utf8(body).map_err(|_| Refusal::not_utf8())?;
        self.submission.arguments = self.arguments(text, json::Numbers::Exact)?;
        Ok(self.submission)
    }

    /// Ends a query, a URL-encoded body or a multipart body.
    pub fn finish(mut self) -> Result<Submission, Refusal> {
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
            let numbers = if self.trusts_digits { json::Numbers::Exact } else { json::Numbers::Rounded };
            self.submission.arguments = self.arguments(&text, numbers)?;
        }
        Ok(self.submission)
    }

    /// The most bytes that a body may have.
    pub fn body_limit(&self, multipart: bool) -> usize {
        if multipart && self.specs.has_files() { self.limits.upload_bytes } else { self.limits.body_bytes }
    }

    /// The `max_size` of the field that a key names.
    pub fn file_limit(&self, key: &str) -> Option<usize> {
        self.specs.at(key)?.rules.file_size.as_ref()?.max
    }

    /// Whether any field has a `max_size`.
    pub fn limits_files(&self) -> bool {
        self.specs.any(|spec| spec.rules.file_size.as_ref().is_some_and(|size| size.max.is_some()))
    }

    fn count_key(&mut self) -> Result<(), Refusal> {
        self.keys += 1;
        if self.keys > self.limits.keys { Err(Refusal::too_many_keys(self.limits.keys)) } else { Ok(()) }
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
        Value::Misshapen => write(b'!', b""),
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
