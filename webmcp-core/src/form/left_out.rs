//! Finds the fields that a layout of the application's did not place, and keeps their values.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use html5gum::{DefaultEmitter, Token, Tokenizer};
use memchr::memmem;

use super::html::hidden_input;
use super::{BoundField, Layout};
use crate::field::{Item, Path, Spec, Specs, Value};
use crate::input::{Controls, Kept};
use crate::setup::without_rows;

/// The optional fields that a form's layouts left out.
#[derive(Default)]
pub(super) struct LeftOut {
    /// Without row numbers.
    paths: HashSet<String>,
    initial_values: Option<HashMap<String, Vec<Value>>>,
}

impl LeftOut {
    /// The fields without those that were left out, if any were.
    pub(super) fn remove_from(&self, specs: &Specs) -> Option<Specs> {
        if self.paths.is_empty() {
            return None;
        }
        let mut specs = specs.clone();
        for path in &self.paths {
            if let Some(spec) = specs.edit(path) {
                spec.fixed = true;
            }
        }
        Some(specs)
    }

    /// Notes the field as left out, and gives the token of the stored value that it has, if it has one.
    fn add(&mut self, field: &BoundField<'_>) -> Option<String> {
        let path = without_rows(&field.path);
        self.paths.insert(path.clone());
        let initial = self.initial_values.get_or_insert_with(|| field.form.prepared.specs.initial_values());
        let stored =
            initial.get(&path)?.iter().find(|known| is_same_value(field.spec, field.value, known))?;
        Some(Kept::token(&field.path, stored))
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
    fn write_left_out(&self, out: &mut String) {
        let (spec, path) = (self.spec, self.name());
        if spec.is_required() && (spec.stored.is_none() || spec.human_only) {
            self.form.mistake(format_args!(
                "its layout leaves out the required field `{path}`; place it, or add `rest()`"
            ));
        }
        let token = self.form.progress.left_out.borrow_mut().add(self);
        if self.shown().is_empty() {
            return;
        }
        if let Some(token) = token {
            return hidden_input(out, &format!("{}{path}", Kept::PREFIX), &token);
        }
        // The visitor sent this value, in a query or from another layout.
        let mut controls = Controls::default();
        controls.field(spec, self.shown(), &Path::Field(&Path::Root, path));
        for (name, value) in &controls.values {
            hidden_input(out, name, value);
        }
    }
}

/// Compares without regard to spelling, since checking a submission respells its values.
fn is_same_value(spec: &Spec, one: &Value, other: &Value) -> bool {
    let is_same_item = |(one, other): (&Value, &Value)| match &spec.item {
        Item::Group(specs) => specs.iter().enumerate().all(|(position, inner)| {
            !inner.is_argument() || is_same_value(inner, one.child(position), other.child(position))
        }),
        Item::Scalar(kind) => {
            let [one, other] = [one, other].map(|value| spec.text_of(value).unwrap_or_default().trim());
            one == other || kind.spell(one, false).is_ok_and(|one| kind.spell(other, false).ok() == Some(one))
        }
        Item::File => true,
    };
    let (one, other): (Vec<_>, Vec<_>) = (spec.items_of(one).collect(), spec.items_of(other).collect());
    one.len() == other.len() && one.into_iter().zip(other).all(is_same_item)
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
