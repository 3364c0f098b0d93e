//! A submission's values in the words that a person reads.

use super::patch::MovedRow;
use super::{BoundForm, Change};
use crate::field::{Path, Spec, Specs, Value};
use crate::locale::{Locale, fill, translate};

/// One value under its label.
#[doc(hidden)]
pub struct Line {
    pub label: String,
    pub text: String,
    /// The value is a choice among submit buttons.
    pub is_button: bool,
}

impl BoundForm {
    /// All that the handler would be given and the caller may see, and each stored value that would be lost.
    pub fn summary(&self) -> Vec<Line> {
        self.lines(&self.values)
    }

    /// The same with the values that the caller may not see.
    pub fn private_summary(&self) -> Vec<Line> {
        self.lines(self.edit.as_ref().and_then(|edit| edit.unconcealed.as_ref()).unwrap_or(&self.values))
    }

    /// The stored rows that the arguments remove or move, by their numbers before that.
    pub fn moved_rows(&self) -> Vec<Line> {
        let locale = self.locale.as_ref();
        let line = |MovedRow { path, to }: &MovedRow| {
            let label =
                fill(&translate(locale, "Former {row}"), &[("row", self.specs().label_of(path, locale)?)]);
            let text = match to {
                Some(number) => {
                    fill(&translate(locale, "moved to place {number}"), &[("number", number.to_string())])
                }
                None => translate(locale, "removed").into(),
            };
            Some(Line { label, text, is_button: false })
        };
        self.moved_rows.iter().filter_map(line).collect()
    }

    fn lines(&self, values: &Value) -> Vec<Line> {
        let mut summary = Summary { root: self.specs(), locale: self.locale.as_ref(), lines: Vec::new() };
        summary.group(self.specs(), values, &Value::Absent, &Path::Root);
        summary.lines.extend(self.moved_rows());
        summary.lines
    }

    /// After a conflict, the fields with this kind of change. Each has its label, and the stored value if any.
    pub(crate) fn changes(&self, change: Change) -> Vec<String> {
        let locale = self.locale.as_ref();
        let summary = Summary { root: self.specs(), locale, lines: Vec::new() };
        let notes = self.edit.iter().flat_map(|edit| &edit.notes).filter(|note| note.change == change);
        let lines = notes.filter_map(|note| {
            let (spec, label) = self.specs().at(&note.path).zip(self.specs().label_of(&note.path, locale))?;
            let Some(stored) = &note.stored else { return Some(label) };
            let may_show = |name: &str| self.may_show(&format!("{}.{name}", note.path));
            let text = match spec.fields() {
                Some(fields) => row_caption(fields, stored, CELLS, &may_show),
                None if stored.is_empty() => translate(locale, "(empty)").into(),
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
    root: &'a Specs,
    locale: Option<&'a Locale>,
    lines: Vec<Line>,
}

impl Summary<'_> {
    fn group(&mut self, specs: &Specs, value: &Value, stored: &Value, path: &Path<'_>) {
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            let stored = spec.stored.as_ref().unwrap_or(stored.child(position));
            // A field that does not apply keeps its value in the form, but the handler does not get it.
            let applies = specs.applies(spec, value.children());
            self.field(
                spec,
                if applies { value.child(position) } else { &Value::Absent },
                stored,
                &Path::Field(path, &spec.name),
            );
        }
    }

    fn field(&mut self, spec: &Spec, value: &Value, stored: &Value, path: &Path<'_>) {
        if *value == Value::Kept {
            return;
        }
        if spec.is_left_empty(value) {
            if !stored.is_empty() && !value.children().contains(&Value::Kept) {
                self.push(spec, path, translate(self.locale, "(empty)").into());
            }
        } else if let Some(fields) = spec.fields() {
            if spec.list.is_none() {
                return self.group(fields, value, stored, path);
            }
            for (index, row) in spec.items_of(value).enumerate() {
                self.group(fields, row, &Value::Absent, &Path::Row(path, index));
            }
        } else {
            self.push(spec, path, self.texts(spec, value));
        }
    }

    fn texts(&self, spec: &Spec, value: &Value) -> String {
        spec.items_of(value).map(|item| self.text(spec, item)).collect::<Vec<_>>().join(", ")
    }

    fn text(&self, spec: &Spec, value: &Value) -> String {
        let text = if spec.lookup { value.shown_text() } else { spec.text_of(value) }.unwrap_or_default();
        if let Some(choice) = spec.rules.choices.as_ref().and_then(|choices| choices.find(text)) {
            return choice.label().into();
        }
        match (spec.kind(), text) {
            (Some(crate::Kind::Bool), "true") => translate(self.locale, "Yes").into(),
            (Some(crate::Kind::Bool), _) => translate(self.locale, "No").into(),
            _ => text.into(),
        }
    }

    fn push(&mut self, spec: &Spec, path: &Path<'_>, text: String) {
        let name = path.to_string();
        let label = self
            .root
            .label_of(&name, self.locale)
            .unwrap_or_else(|| translate(self.locale, &spec.label).into());
        self.lines.push(Line { label, text, is_button: spec.is_buttons() });
    }
}
