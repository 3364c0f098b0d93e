//! Reads a request into a tree in the shape of the declaration. Nothing is validated yet.

mod cursor;
mod echo;
mod encoded;
mod json;
mod pairs;
mod refusal;

use std::hash::{Hash, Hasher};

use compact_str::CompactString;

pub(crate) use echo::{Echo, Row};
pub use refusal::{Refusal, RefusalKind};

use crate::field::{Spec, Specs, Widget};
use crate::scan::Needles;
use crate::setup::Tailored;
use crate::tool::Declaration;
use crate::value::Value;
use crate::{Errors, Limits};

const CONTROLS: Needles<0> = Needles::controls_and(b"");

/// What a request said.
#[derive(Default)]
#[doc(hidden)]
pub struct Submission {
    pub(crate) values: Value,
    /// Faults of shape, such as an unknown key.
    pub(crate) errors: Errors,
    pub(crate) echo: Echo,
    /// A whole form was sent, so a checkbox that is not mentioned is unticked.
    pub is_whole: bool,
    /// The values are JSON arguments.
    pub has_arguments: bool,
    /// A button asked for the form again, with a row more or less.
    pub edits_rows: bool,
    pub id: Option<CompactString>,
}

impl Submission {
    /// For a request that any link could have made. A row's label is text for agents.
    pub fn forget_row(&mut self) {
        self.echo.row = None;
    }

    pub fn hash_values(&self, hasher: &mut impl Hasher) {
        self.values.hash(hasher);
    }
}

#[doc(hidden)]
pub struct Reader<'a> {
    specs: &'a Specs,
    limits: &'a Limits,
    keys: usize,
    /// The position of the field that is likely to come next.
    next: usize,
    submission: Submission,
    arguments: Option<String>,
    row_edit: Option<pairs::RowEdit>,
    has_rows: bool,
}

impl<'a> Reader<'a> {
    pub fn new(tool: &'a Declaration, tailored: Option<&'a Tailored>, limits: &'a Limits) -> Self {
        Self {
            specs: tailored.map_or_else(|| tool.specs(), |tailored| &tailored.specs),
            limits,
            keys: 0,
            next: 0,
            submission: Submission::default(),
            arguments: None,
            row_edit: None,
            has_rows: false,
        }
    }

    /// Reads a JSON body.
    pub fn json(mut self, body: &[u8]) -> Result<Submission, Refusal> {
        let text = str::from_utf8(body).map_err(|_| Refusal::not_utf8())?;
        self.submission.values = self.arguments(text, json::Numbers::Exact)?;
        Ok(self.submission)
    }

    /// Ends a query, a URL-encoded body or a multipart body.
    pub fn finish(mut self) -> Result<Submission, Refusal> {
        if let Some(edit) = self.row_edit.take() {
            self.edit_rows(&edit)?;
        }
        if self.has_rows {
            close_gaps(&mut self.submission.values);
        }
        if let Some(text) = self.arguments.take() {
            let arguments = self.arguments(&text, json::Numbers::Rounded)?;
            overlay(&mut self.submission.values, arguments);
        }
        Ok(self.submission)
    }

    /// The most bytes that a body may have.
    pub fn body_limit(&self, multipart: bool) -> usize {
        if multipart && self.specs.has_files() { self.limits.upload_bytes } else { self.limits.body_bytes }
    }

    #[inline]
    fn count_key(&mut self) -> Result<(), Refusal> {
        self.keys += 1;
        if self.keys > self.limits.keys { Err(Refusal::too_many_keys(self.limits.keys)) } else { Ok(()) }
    }
}

/// Text as a field holds it. Browsers send each line break as CRLF, but count it as one character.
fn text_value(spec: &Spec, text: &str) -> Value {
    match text {
        _ if is_trimmed(text) && CONTROLS.find(text).is_none() => Value::Exact(text.into()),
        "" => Value::Blank,
        _ if text.trim().is_empty() && spec.widget != Some(Widget::Password) => Value::Blank,
        _ if text.contains('\r') => Value::Text(text.replace("\r\n", "\n").replace('\r', "\n").into()),
        _ => Value::Text(text.into()),
    }
}

/// Whether a look at both ends shows that there is nothing to trim.
#[inline]
fn is_trimmed(text: &str) -> bool {
    matches!(text.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'])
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

/// Puts an agent's arguments over what the visitor typed.
fn overlay(typed: &mut Value, arguments: Value) {
    match (typed, arguments) {
        (_, Value::Absent) => {}
        (Value::Group(typed), Value::Group(arguments)) => {
            typed.iter_mut().zip(arguments).for_each(|(typed, argument)| overlay(typed, argument));
        }
        (typed, argument) => *typed = argument,
    }
}
