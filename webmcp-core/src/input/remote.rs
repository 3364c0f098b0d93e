//! What a caller that has no page is told of a submission and its fields.

use super::Submitted;
use super::canonical::needs_visitor;
use crate::field::{Path, Spec, Specs, Value};
use crate::json::Json;
use crate::locale::{Locale, translate};
use crate::schema::input_schema;
use crate::setup::Tailored;
use crate::tool::Declaration;

/// One value, in the words that a person reads.
#[doc(hidden)]
pub struct Line {
    pub label: String,
    pub text: String,
    /// The value is a choice among submit buttons.
    pub is_button: bool,
}

impl Declaration {
    /// The schema of the fields before any loader has run.
    pub fn declared_schema(&self, locale: Option<&Locale>) -> String {
        let specs = Tailored::new(self).translated(locale).specs;
        let mut schema = input_schema(self.info.name, &specs, locale);
        open_awaited(&specs, &mut schema);
        schema.to_string()
    }

    pub fn has_human_only_field(&self) -> bool {
        self.specs().any(|spec| spec.human_only)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.specs().find(name).is_some_and(|(_, spec)| spec.is_argument())
    }
}

/// Lets a `Dynamic` have any members, since only its loader knows them.
fn open_awaited(specs: &Specs, object: &mut Json) {
    for spec in specs.iter() {
        let property = object.get_mut("properties").and_then(|properties| properties.get_mut(&spec.name));
        let property =
            if spec.list.is_some() { property.and_then(|list| list.get_mut("items")) } else { property };
        let Some((fields, group)) = spec.fields().zip(property) else { continue };
        if spec.awaits_fields() {
            group.set("additionalProperties", true);
        }
        open_awaited(fields, group);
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

    /// Whether a human-only field applies to these values.
    pub fn needs_visitor(&self) -> bool {
        needs_visitor(self.specs(), &self.values)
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
        if spec.is_left_empty(value) {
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
        let label = self.root.label_of(&name).unwrap_or_else(|| spec.label.to_string());
        self.lines.push(Line { label, text, is_button: spec.is_buttons() });
    }
}
