//! What a caller that has no page is told of a submission and its fields.

use super::Submitted;
use crate::field::{Path, Spec, Specs, Value};
use crate::locale::{Locale, translate};
use crate::schema::input_schema;
use crate::setup::Tailored;
use crate::tool::Declaration;

/// One value, in the words that a person reads.
#[doc(hidden)]
pub struct Line {
    /// The name of its control.
    pub name: String,
    pub label: String,
    pub text: String,
    /// The value is a choice among submit buttons.
    pub is_button: bool,
}

impl Declaration {
    /// The schema of the fields before any loader has run.
    pub fn declared_schema(&self, locale: Option<&Locale>) -> String {
        input_schema(self.info.name, &Tailored::new(self).translated(locale).specs, locale).to_string()
    }

    pub fn has_human_only_field(&self) -> bool {
        self.specs().any(|spec| spec.human_only)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.specs().find(name).is_some_and(|(_, spec)| spec.is_argument())
    }
}

impl Submitted {
    pub fn hand_over(&self) -> Option<&str> {
        self.echo.hand_over.as_deref()
    }

    /// Makes the form show these values, and name the call that they came from.
    pub fn set_hand_over(&mut self, id: &str) {
        self.echo.hand_over = Some(id.into());
        self.unfinished = true;
    }

    /// The schema of the fields that the submission was checked against, with their loader's changes.
    pub fn input_schema(&self, locale: Option<&Locale>) -> String {
        input_schema(self.tool.info.name, self.specs(), locale).to_string()
    }

    pub fn has_human_only_field(&self) -> bool {
        self.specs().any(|spec| spec.human_only && !spec.fixed)
    }

    /// All that the handler would be given, and each stored value that would be lost.
    pub fn summary(&self, locale: Option<&Locale>) -> Vec<Line> {
        let mut summary = Summary { root: self.specs(), locale, lines: Vec::new() };
        summary.group(self.specs(), &self.values, &Value::Absent, &Path::Root);
        summary.lines
    }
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
            self.field(spec, value.child(position), stored, &Path::Field(path, &spec.name));
        }
    }

    fn field(&mut self, spec: &Spec, value: &Value, stored: &Value, path: &Path<'_>) {
        if value.is_empty() {
            if !stored.is_empty() {
                self.push(spec, path, translate(self.locale, "(empty)").into());
            }
        } else if let Some(fields) = spec.fields() {
            if spec.list.is_none() {
                return self.group(fields, value, stored, path);
            }
            for (index, row) in spec.items_of(value).enumerate() {
                self.group(fields, row, &Value::Absent, &Path::Row(path, index));
            }
        } else if spec.list.is_some() {
            let items: Vec<_> = spec.items_of(value).map(|item| self.text(spec, item)).collect();
            self.push(spec, path, items.join(", "));
        } else {
            self.push(spec, path, self.text(spec, value));
        }
    }

    fn text(&self, spec: &Spec, value: &Value) -> String {
        let text = spec.text_of(value).unwrap_or_default();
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
        let label = self.root.label_of(&name).unwrap_or_else(|| spec.label.to_string());
        self.lines.push(Line { name, label, text, is_button: spec.is_buttons() });
    }
}
