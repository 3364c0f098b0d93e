//! Valid values, in the spellings that controls and page script accept.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::{BoundForm, Line};
use crate::field::{Path, Spec, Specs, Value};
use crate::json::Json;
use crate::protocol::Notices;
use crate::schema::arguments;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

impl BoundForm {
    /// What the runtime needs to put an agent's valid arguments in the form or the dialog.
    pub fn filling(&self) -> Filling<'_> {
        let args = self.mode.dry_run.then(|| arguments(self.specs(), &self.values));
        let notices = self.fields.tool.notices(self.needs_visitor(), self.locale.as_ref());
        let mut given = Given::default();
        given.group(self.specs(), &self.arguments, &Path::Root);
        let mut inapplicable = Vec::new();
        find_inapplicable(self.specs(), &self.values, &Path::Root, &mut inapplicable);
        let summary = self.mode.dry_run.then(|| self.summary(Vec::new()));
        Filling { controls: self.controls(Controls::default()), given, inapplicable, notices, args, summary }
    }

    fn controls<'a>(&'a self, mut controls: Controls<'a>) -> Controls<'a> {
        controls.group(self.specs(), &self.values, &Path::Root);
        controls
    }

    /// The query that shows the same page as this submission.
    pub fn query(&self, with_hidden: bool) -> String {
        let mut pairs = self.controls(Controls { only_applying: true, ..Controls::default() }).values;
        if pairs.is_empty() && !self.fields.tool.descriptor().is_constant {
            pairs.push(("_sent".into(), ""));
        }
        if with_hidden {
            let carried = self.specs().carried(&self.values).filter(|(_, value)| !value.is_empty());
            pairs.extend(carried.map(|(name, value)| (name.to_owned(), value)));
            let hidden = self.fields.hidden().iter().chain(&self.state.hidden);
            pairs.extend(hidden.map(|(name, value)| (name.clone(), value.as_str())));
        }
        let encode = |text| utf8_percent_encode(text, RESERVED);
        let pairs: Vec<_> =
            pairs.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value))).collect();
        pairs.join("&")
    }
}

/// Whether a human-only field applies and is required, always or for the button that was pressed.
pub(super) fn needs_visitor(specs: &Specs, values: &Value, pressed: Option<&str>) -> bool {
    let applies = |(_, spec): &(usize, &Spec)| !spec.fixed && specs.applies(spec, values.children());
    specs.iter().enumerate().filter(applies).any(|(position, spec)| {
        let value = values.child(position);
        let is_needed = pressed.is_some()
            && spec.required_for == pressed
            && spec.stored.as_ref().is_none_or(Value::is_empty);
        match spec.fields() {
            _ if spec.human_only && (spec.is_required() || is_needed) => true,
            Some(fields) if spec.list.is_some() => {
                value.items().iter().any(|row| needs_visitor(fields, row, pressed))
            }
            Some(fields) => !(spec.optional && value.is_empty()) && needs_visitor(fields, value, pressed),
            None => false,
        }
    })
}

fn find_inapplicable(specs: &Specs, values: &Value, path: &Path<'_>, found: &mut Vec<String>) {
    for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.has_control()) {
        let (value, path) = (values.child(position), Path::Field(path, &spec.name));
        match spec.fields() {
            _ if !specs.applies(spec, values.children()) => found.push(path.to_string()),
            Some(fields) if spec.list.is_some() => {
                for (index, row) in value.items().iter().enumerate() {
                    find_inapplicable(fields, row, &Path::Row(&path, index), found);
                }
            }
            Some(fields) => find_inapplicable(fields, value, &path, found),
            None => {}
        }
    }
}

#[derive(Serialize)]
#[doc(hidden)]
pub struct Filling<'a> {
    #[serde(flatten)]
    controls: Controls<'a>,
    #[serde(flatten)]
    given: Given,
    /// The paths of the fields whose conditions do not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inapplicable: Vec<String>,
    #[serde(flatten)]
    notices: Notices,
    /// With the JSON types that the schema gives them.
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Vec<Line>>,
}

/// The paths of the fields that the arguments set.
#[derive(Default, Serialize)]
struct Given {
    given: Vec<String>,
    /// Those of them that are emptied.
    cleared: Vec<String>,
}

impl Given {
    fn group(&mut self, specs: &Specs, arguments: &Value, path: &Path<'_>) {
        let is_new = |item: &Value| *item != Value::Absent && item.row_change().number.unwrap_or(0) == 0;
        for (spec, argument) in specs.iter().zip(arguments.children()).filter(|(spec, _)| spec.is_argument())
        {
            let path = Path::Field(path, &spec.name);
            match (spec.fields(), argument) {
                (_, Value::Absent) => {}
                (Some(fields), Value::Group(_)) => self.group(fields, argument, &path),
                (Some(fields), Value::List(items)) if !items.iter().all(is_new) => {
                    for (index, item) in items.iter().enumerate() {
                        self.group(fields, item, &Path::Row(&path, index));
                    }
                }
                _ => {
                    self.cleared.extend(argument.items().is_empty().then(|| path.to_string()));
                    self.given.push(path.to_string());
                }
            }
        }
    }
}

/// Each control's name and value, and the rows of each list.
#[derive(Default, Serialize)]
pub(crate) struct Controls<'a> {
    pub(crate) values: Vec<(String, &'a str)>,
    /// With the rows' labels. A row without one is whichever the form has in its place.
    rows: Vec<(String, Vec<Option<usize>>)>,
    /// The fields whose stored values this caller may not see.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    withheld: Vec<String>,
    /// A form also has the controls of fields that do not apply, for a visitor who switches to them.
    #[serde(skip)]
    only_applying: bool,
}

impl<'a> Controls<'a> {
    fn group(&mut self, specs: &Specs, value: &'a Value, path: &Path<'_>) {
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            if !self.only_applying || specs.applies(spec, value.children()) {
                self.field(spec, value.child(position), &Path::Field(path, &spec.name));
            }
        }
    }

    pub(crate) fn field(&mut self, spec: &Spec, value: &'a Value, path: &Path<'_>) {
        if *value == Value::Kept {
            self.withheld.push(path.to_string());
        } else if spec.has_rows() {
            let room = spec.list.and_then(|list| list.max).unwrap_or(usize::MAX);
            let rows = || spec.items_of(value).take(room);
            self.rows.push((path.to_string(), rows().map(|row| Some(row.row_id()?.label)).collect()));
            for (index, row) in rows().enumerate() {
                self.item(spec, row, &Path::Row(path, index));
            }
        } else if spec.list.is_some() {
            spec.items_of(value).for_each(|item| self.item(spec, item, path));
        } else {
            self.item(spec, value, path);
        }
    }

    fn item(&mut self, spec: &Spec, value: &'a Value, path: &Path<'_>) {
        match (spec.fields(), spec.text_of(value)) {
            (Some(specs), _) => self.group(specs, value, path),
            (None, Some("false")) if spec.is_checkbox() => {}
            (None, _) if spec.lookup => {
                self.values.extend(value.shown_text().map(|text| (path.to_string(), text)))
            }
            (None, Some(text)) => self.values.push((path.to_string(), text)),
            (None, None) => {}
        }
    }
}
