//! A submission's values in the words that a person reads.

use foldhash::HashMap;

use super::Submitted;
use crate::field::{Path, Spec, Specs, Value};
use crate::locale::{Locale, translate};

/// One value under its label.
#[doc(hidden)]
pub struct Line {
    pub label: String,
    pub text: String,
    /// The value is a choice among submit buttons.
    pub is_button: bool,
}

impl Submitted {
    /// All that the handler would be given, and each stored value that would be lost.
    pub fn summary(&self, locale: Option<&Locale>) -> Vec<Line> {
        self.lines(&self.values, locale)
    }

    /// After a conflict, the values of the newer record that sending the form again would replace.
    pub(crate) fn at_stake(&self, locale: Option<&Locale>) -> Vec<Line> {
        let specs = self.specs();
        if self.stale_version.is_none() || !specs.iter().any(|spec| spec.is_recorded) {
            return Vec::new();
        }
        let [mut saved, typed] =
            [&specs.initial(&Value::Absent), &self.values].map(|all| self.lines(all, locale));
        let [saved_texts, typed_texts] = [&saved, &typed].map(|lines| {
            lines
                .iter()
                .map(|line| (line.label.clone(), line.text.replace("\r\n", "\n")))
                .collect::<HashMap<_, _>>()
        });
        let only_typed = typed.into_iter().filter(|line| !saved_texts.contains_key(&line.label));
        saved.extend(only_typed.map(|line| Line { text: translate(locale, "(empty)").into(), ..line }));
        saved.retain(|line| !line.is_button && saved_texts.get(&line.label) != typed_texts.get(&line.label));
        saved
    }

    fn lines(&self, values: &Value, locale: Option<&Locale>) -> Vec<Line> {
        let mut summary = Summary { root: self.specs(), locale, lines: Vec::new() };
        summary.group(self.specs(), values, &Value::Absent, &Path::Root);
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
