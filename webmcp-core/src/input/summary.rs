//! What a person is asked to agree to, in the words that they read.

use serde::Serialize;

use super::edit::is_same;
use super::{BoundForm, Change};
use crate::field::{Path, Spec, Specs, Value};
use crate::locale::{fill, translate};
use crate::schema::arguments;

/// A few lines that say what a tool's input comes to, such as its total or the record that it is about.
///
/// Labels are translated, and both parts are shown as text.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Preview(Vec<Line>);

impl Preview {
    /// No lines, which is also the preview of input that is not complete yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a line, such as `Total` and `€456`.
    pub fn line(mut self, label: impl Into<String>, text: impl ToString) -> Self {
        self.0.push(Line::new(label.into(), text.to_string()));
        self
    }
}

/// One value under its label.
#[derive(Clone, Debug, Serialize)]
#[doc(hidden)]
pub struct Line {
    pub label: String,
    pub text: String,
}

impl Line {
    pub fn new(label: String, text: String) -> Self {
        Self { label, text }
    }
}

impl BoundForm {
    pub fn set_preview(&mut self, Preview(mut lines): Preview) {
        for line in &mut lines {
            line.label = translate(self.locale.as_ref(), &line.label).into();
        }
        self.preview = lines;
    }

    pub fn preview(&self) -> &[Line] {
        &self.preview
    }

    /// The preview, the lines that name the record, and then the values. Of a record, those are only the ones that
    /// change. It has no stored value that the caller may not see.
    pub fn summary(&self, subject: Vec<Line>) -> Vec<Line> {
        let lines = [self.preview.clone(), subject].concat();
        Summary { form: self, shows_all: false, lines }.of(&self.values)
    }

    /// All that a confirmation is about, with the values that the caller may not see.
    pub fn fingerprint(&self, out: &mut dyn FnMut(&str)) {
        let values = self.edit.as_ref().and_then(|edit| edit.unconcealed.as_ref()).unwrap_or(&self.values);
        for line in (Summary { form: self, shows_all: true, lines: self.preview.clone() }).of(values) {
            out(&line.label);
            out(&line.text);
        }
        out(&arguments(self.specs(), values).to_string());
        out(self.current_version().unwrap_or_default());
    }

    /// The values as a JSON object, without the human-only ones.
    pub fn arguments(&self) -> String {
        arguments(self.specs(), &self.values).to_string()
    }

    /// After a conflict, the fields with this kind of change. Each has its label, and the stored value if any.
    pub(crate) fn changes(&self, change: Change) -> Vec<String> {
        let locale = self.locale.as_ref();
        let summary = Summary { form: self, shows_all: false, lines: Vec::new() };
        let notes = self.edit.iter().flat_map(|edit| &edit.notes).filter(|note| note.change == change);
        let lines = notes.filter_map(|note| {
            let (spec, label) = self.specs().at(&note.path).zip(self.specs().label_of(&note.path, locale))?;
            let Some(stored) = &note.stored else { return Some(label) };
            let may_show = |name: &str| self.may_show(&format!("{}.{name}", note.path));
            let text = match spec.fields() {
                Some(fields) => row_caption(fields, stored, CELLS, &may_show),
                None => summary.texts(spec, stored),
            };
            Some(format!("{label}: {text}"))
        });
        lines.collect()
    }
}

/// How many of a row's values name it.
const CELLS: usize = 3;

impl Spec {
    /// A list's rows with their numbers: `1 (Ann, fish), 2 (Bo)`. A long list has less of each, to fit in a result.
    pub(super) fn list_rows(&self, rows: &[Value]) -> String {
        const NAMED: usize = 80;
        let cells = if rows.len() > NAMED / CELLS { 1 } else { CELLS };
        let caption =
            |row| self.fields().map(|fields| row_caption(fields, row, cells, &|_| true)).unwrap_or_default();
        let named = rows.iter().take(NAMED).zip(1..).map(|(row, number)| match caption(row) {
            caption if caption.is_empty() => format!("{number}"),
            caption => format!("{number} ({caption})"),
        });
        let rest = (rows.len() > NAMED).then(|| format!("… {}", rows.len()));
        named.chain(rest).collect::<Vec<_>>().join(", ")
    }
}

/// The start of the row's first few values.
fn row_caption(fields: &Specs, row: &Value, cells: usize, may_show: &dyn Fn(&str) -> bool) -> String {
    let is_named = |(spec, _): &(&Spec, _)| spec.is_argument() && !spec.is_checkbox() && may_show(&spec.name);
    let texts =
        fields.iter().zip(row.children()).filter(is_named).filter_map(|(_, value)| value.shown_text());
    texts.take(cells).map(|text| format!("{:.24}", text.trim())).collect::<Vec<_>>().join(", ")
}

struct Summary<'a> {
    form: &'a BoundForm,
    /// It is not for the caller's eyes.
    shows_all: bool,
    lines: Vec<Line>,
}

/// What a field had before the submission.
#[derive(Clone, Copy)]
struct Before<'a> {
    value: &'a Value,
    /// It is from a record, so that it goes without saying if it stays.
    is_recorded: bool,
}

const NOTHING: Before<'_> = Before { value: &Value::Absent, is_recorded: false };

impl Summary<'_> {
    fn of(mut self, values: &Value) -> Vec<Line> {
        let specs = self.form.specs();
        self.group(specs, values, Before { value: &specs.stored(), is_recorded: false }, &Path::Root);
        self.lines
    }

    fn group(&mut self, specs: &Specs, values: &Value, before: Before<'_>, path: &Path<'_>) {
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            let is_recorded = spec.is_recorded || before.is_recorded && spec.stored.is_none();
            let (before, path) =
                (Before { value: before.value.child(position), is_recorded }, Path::Field(path, &spec.name));
            // A field that does not apply keeps its value in the form, but the handler does not get it.
            let value =
                if specs.applies(spec, values.children()) { values.child(position) } else { &Value::Absent };
            match spec.fields() {
                _ if *value == Value::Kept => {}
                Some(fields) if spec.list.is_some() => self.rows(spec, fields, value.items(), before, &path),
                Some(fields) => self.group(fields, value, before, &path),
                None => self.field(spec, value, before, &path),
            }
        }
    }

    fn field(&mut self, spec: &Spec, value: &Value, before: Before<'_>, path: &Path<'_>) {
        if value.is_empty() && before.value.is_empty() {
            return;
        }
        let text = self.texts(spec, value);
        if !before.is_recorded || !self.may_show(&path.to_string()) {
            self.push(spec, path, text);
        } else if !is_same(spec, value, before.value) {
            self.push(spec, path, format!("{} → {text}", self.texts(spec, before.value)));
        }
    }

    fn rows(&mut self, spec: &Spec, fields: &Specs, rows: &[Value], before: Before<'_>, path: &Path<'_>) {
        let stored = before.value.items();
        let place_of = |row: &Value| row.row_id()?.stored;
        let mut kept: Vec<_> = rows.iter().filter_map(place_of).collect();
        kept.sort_unstable();
        // A row has not moved if it only closes up behind one that is removed.
        let mut expected = kept.iter();
        for (index, row) in rows.iter().enumerate() {
            let (own, place) = (Path::Row(path, index), place_of(row));
            match place {
                None if !stored.is_empty() || before.is_recorded => self.push(spec, &own, self.say("added")),
                Some(place) if expected.next() != Some(&place) => {
                    let moved =
                        fill(&self.say("moved from place {number}"), &[("number", (place + 1).to_string())]);
                    self.push(spec, &own, self.with_caption(moved, fields, before.value.child(place), path));
                }
                _ => {}
            }
            let before = place.map_or(NOTHING, |place| Before { value: before.value.child(place), ..before });
            self.group(fields, row, before, &own);
        }
        if rows.is_empty() && !stored.is_empty() && !self.may_show(&path.to_string()) {
            return self.push(spec, path, self.say("(empty)"));
        }
        for (place, row) in stored.iter().enumerate().filter(|(place, _)| kept.binary_search(place).is_err())
        {
            let label =
                fill(&self.say("Former {row}"), &[("row", self.label(spec, &Path::Row(path, place)))]);
            self.lines.push(Line::new(label, self.with_caption(self.say("removed"), fields, row, path)));
        }
    }

    fn with_caption(&self, what: String, fields: &Specs, row: &Value, list: &Path<'_>) -> String {
        match row_caption(fields, row, CELLS, &|name| self.may_show(&format!("{list}.{name}"))) {
            caption if caption.is_empty() => what,
            caption => format!("{what} ({caption})"),
        }
    }

    fn texts(&self, spec: &Spec, value: &Value) -> String {
        if value.is_empty() {
            return self.say("(empty)");
        }
        spec.items_of(value).map(|item| self.text(spec, item)).collect::<Vec<_>>().join(", ")
    }

    fn text(&self, spec: &Spec, value: &Value) -> String {
        if let Value::LookedUp(found) = value {
            return found.caption();
        }
        let value = &spec.initial_item(value);
        let text = spec.text_of(value).unwrap_or_default();
        if let Some(choice) = spec.rules.choices.as_ref().and_then(|choices| choices.find(text)) {
            return choice.label().into();
        }
        match (spec.kind(), text) {
            (Some(crate::Kind::Bool), "true") => self.say("Yes"),
            (Some(crate::Kind::Bool), _) => self.say("No"),
            _ if let Some(zone) = &spec.zone => format!("{text} ({})", zone.name()),
            _ => text.into(),
        }
    }

    fn may_show(&self, path: &str) -> bool {
        self.shows_all || self.form.may_show(path)
    }

    fn say(&self, text: &str) -> String {
        translate(self.form.locale.as_ref(), text).into()
    }

    fn label(&self, spec: &Spec, path: &Path<'_>) -> String {
        let label = self.form.specs().label_of(&path.to_string(), self.form.locale.as_ref());
        label.unwrap_or_else(|| self.say(&spec.label))
    }

    fn push(&mut self, spec: &Spec, path: &Path<'_>, text: String) {
        self.lines.push(Line::new(self.label(spec, path), text));
    }
}
