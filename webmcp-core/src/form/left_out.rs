//! Finds the fields that a layout of the application's did not place, and keeps their values.

use std::borrow::Cow;

use foldhash::HashSet;
use html5gum::{DefaultEmitter, Token, Tokenizer};
use memchr::memmem;

use super::html::hidden_input;
use super::{BoundField, Layout};
use crate::field::{Path, Specs, Value, steps};
use crate::input::{Controls, KEEP, Shown};
use crate::setup::without_rows;

/// The paths of the fields that a form has no control for.
#[derive(Default)]
pub(super) struct LeftOut(HashSet<String>);

impl LeftOut {
    /// The fields without those that were left out, if any were.
    pub(super) fn remove_from(&self, specs: &Specs) -> Option<Specs> {
        if self.0.is_empty() {
            return None;
        }
        let mut specs = specs.clone();
        for path in &self.0 {
            if let Some(spec) = specs.edit(&without_rows(path)) {
                spec.fixed = true;
            }
        }
        Some(specs)
    }

    /// A digest would give away a short value that the page does not show.
    pub(super) fn forget_in(&self, shown: &mut Shown, specs: &Specs, values: &Value) {
        for path in &self.0 {
            let (mut key, mut walked) = (String::new(), String::new());
            for step in steps(path) {
                walked.extend([".", step]);
                match (step.parse(), specs.value_at(values, &walked)) {
                    (Ok(index), Some((_, row))) => key += &format!("[{}]", row.label_or(index)),
                    _ => key.extend([if key.is_empty() { "" } else { "." }, step]),
                }
            }
            shown.remove(&key);
        }
    }
}

impl<'a> Layout<'a> {
    /// Looks for each field's control in the finished markup, so that hand-written controls count too.
    pub(super) fn keep_left_out(&self, out: &mut String, markup: &str) {
        // Parsing takes many times as long as rendering, and most layouts need none.
        if !markup.contains("<!--") && self.missing(&names_as_maud_writes(markup)).is_empty() {
            return;
        }
        for field in self.missing(&parse_names(markup)) {
            field.write_left_out(out);
        }
    }

    fn missing(&self, names: &Names<'_>) -> Vec<BoundField<'a>> {
        let mut missing = Vec::new();
        for field in self.fields() {
            collect_missing(field, names, &mut missing);
        }
        missing
    }
}

fn collect_missing<'a>(field: BoundField<'a>, names: &Names<'_>, missing: &mut Vec<BoundField<'a>>) {
    let spec = field.spec;
    let has_nothing_to_choose = spec.rules.choices.as_ref().is_some_and(|choices| choices.is_empty());
    if names.contains(field.name()) || has_nothing_to_choose {
        return;
    }
    let Some(group) = Layout::inside(&field).filter(|_| spec.list.is_none()) else {
        return missing.push(field);
    };
    let prefix = format!("{}.", field.path);
    if spec.optional && !names.iter().any(|name| name.starts_with(&prefix)) {
        return missing.push(field);
    }
    for inner in group.fields() {
        collect_missing(inner, names, missing);
    }
}

impl BoundField<'_> {
    /// A whole form that did not mention the field would untick a box or empty a list.
    pub(super) fn write_left_out(&self, out: &mut String) {
        let (spec, path) = (self.spec, self.name());
        let is_kept = *self.value == Value::Kept;
        if spec.is_required() && !is_kept && (spec.stored.is_none() || spec.human_only) {
            self.form.mistake(format_args!(
                "its layout leaves out the required field `{path}`; place it, or add `rest()`"
            ));
        }
        self.form.progress.left_out.borrow_mut().0.insert(path.into());
        if self.shown().is_empty() && !self.is_withheld() && !self.form.is_edit {
            return;
        }
        if !self.form.submitted.is_some_and(|submitted| submitted.was_sent(path)) {
            return hidden_input(out, &[KEEP, path].concat(), "");
        }
        // The visitor sent this value, in a query or from another layout.
        let mut controls = Controls::default();
        controls.field(spec, self.shown(), &Path::Field(&Path::Root, path));
        for (name, value) in &controls.values {
            hidden_input(out, name, value);
        }
    }
}

/// The names of the controls and lists in some markup.
type Names<'m> = HashSet<Cow<'m, str>>;

/// Escaped text has no quotes, so it cannot be taken for one of these.
fn names_as_maud_writes(markup: &str) -> Names<'_> {
    let mut names = Names::with_capacity_and_hasher(32, Default::default());
    for start in [" name=\"", " data-webmcp-rows=\""] {
        for at in memmem::find_iter(markup.as_bytes(), start) {
            names.extend(markup[at + start.len()..].split_once('"').map(|(name, _)| Cow::Borrowed(name)));
        }
    }
    names
}

fn parse_names(markup: &str) -> Names<'static> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut names = Names::default();
    for token in Tokenizer::new_with_emitter(markup, emitter) {
        let Ok(Token::StartTag(tag)) = token else { continue };
        for attribute in ["name", "data-webmcp-rows"] {
            let name = tag.attributes.get(attribute.as_bytes());
            names.extend(name.map(|name| String::from_utf8_lossy(name).into_owned().into()));
        }
    }
    names
}
