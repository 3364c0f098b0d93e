//! What changed in a schema. Input breaks agents by allowing less, output by allowing more.

use std::cmp::Ordering;
use std::fmt;

use super::compare::{Change, differences, transition};
use crate::json::Json;
use crate::schema::portable::KEPT;
use crate::spelling;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Input,
    Output,
}

/// What a change does to the set of allowed values.
#[derive(Clone, Copy)]
enum Effect {
    Harmless,
    Narrows,
    Widens,
    Breaks,
}

use Effect::{Breaks, Harmless, Narrows, Widens};

/// A keyword, its name in words, and the way in which it moves to allow less.
const BOUNDS: [(&str, &str, Ordering); 10] = [
    ("minimum", "the minimum", Ordering::Greater),
    ("maximum", "the maximum", Ordering::Less),
    ("formatMinimum", "the minimum", Ordering::Greater),
    ("formatMaximum", "the maximum", Ordering::Less),
    ("exclusiveMinimum", "the exclusive minimum", Ordering::Greater),
    ("exclusiveMaximum", "the exclusive maximum", Ordering::Less),
    ("minLength", "the minimum length", Ordering::Greater),
    ("maxLength", "the maximum length", Ordering::Less),
    ("minItems", "the minimum number of items", Ordering::Greater),
    ("maxItems", "the maximum number of items", Ordering::Less),
];

/// A position in one of a tool's schemas.
pub(super) struct Place<'a> {
    tool: &'a str,
    flow: Flow,
    path: String,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tool, flow, path } = self;
        match (flow, path.is_empty()) {
            (Flow::Input, true) => write!(f, "{tool}, input"),
            (Flow::Input, false) => write!(f, "{tool}, field `{path}`"),
            (Flow::Output, true) => write!(f, "{tool}, output"),
            (Flow::Output, false) => write!(f, "{tool}, output `{path}`"),
        }
    }
}

impl<'a> Place<'a> {
    pub(super) fn root(tool: &'a str, flow: Flow) -> Self {
        Self { tool, flow, path: String::new() }
    }

    fn field(&self, name: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{}{dot}{name}", self.path), ..*self }
    }

    fn items(&self) -> Self {
        Self { path: format!("{}[]", self.path), ..*self }
    }

    fn change(&self, what: impl fmt::Display, effect: Effect) -> Change {
        let breaking =
            matches!((effect, self.flow), (Breaks, _) | (Narrows, Flow::Input) | (Widens, Flow::Output));
        Change::new(self, what, breaking)
    }

    pub(super) fn compare(&self, old: &Json, new: &Json, changes: &mut Vec<Change>) {
        if old.get("anyOf").is_some() != new.get("anyOf").is_some() {
            return self.alternatives(old, new, changes);
        }
        if old.get("type") != new.get("type") {
            // The other keywords belong to the type, so their changes would only be noise.
            let effect = if old.get("type").is_none() { Narrows } else { Breaks };
            return changes
                .push(self.change(transition("the type", old.get("type"), new.get("type")), effect));
        }
        self.fields(old, new, changes);
        let differences = differences(old.members(), new.members());
        let restates_a_rule = differences.iter().any(|(keyword, ..)| keyword.starts_with(KEPT));
        for (keyword, before, after) in differences {
            match (keyword, before, after) {
                ("description", ..) if restates_a_rule => {}
                ("properties" | "required", ..) => {}
                ("x-when", Some(_), Some(_)) if new.get("x-required").is_some() => {
                    changes.push(self.change(transition("the condition", before, after), Breaks));
                }
                ("anyOf", ..) => self.alternatives(old, new, changes),
                ("items", ..) => self.items().compare(old.at(keyword), new.at(keyword), changes),
                ("additionalProperties", Some(before @ Json::Object(_)), Some(after @ Json::Object(_))) => {
                    self.field("*").compare(before, after, changes);
                }
                ("enum", Some(_), Some(_)) => self.choices(old.list(keyword), new.list(keyword), changes),
                _ => changes.push(self.keyword(keyword.strip_prefix(KEPT).unwrap_or(keyword), before, after)),
            }
        }
    }

    fn fields(&self, old: &Json, new: &Json, changes: &mut Vec<Change>) {
        let (before, after) = (old.at("properties"), new.at("properties"));
        for (name, old_field) in before.members() {
            let place = self.field(name);
            let Some(new_field) = after.get(name) else {
                changes.push(place.change("was removed", Breaks));
                continue;
            };
            match (old.requires(name), new.requires(name)) {
                (false, true) => changes.push(place.change("is now required", Narrows)),
                (true, false) => changes.push(place.change("is now optional", Widens)),
                _ => {}
            }
            place.compare(old_field, new_field, changes);
        }
        for (name, _) in after.members().filter(|(name, _)| before.get(name).is_none()) {
            changes.push(if new.requires(name) {
                self.field(name).change("was added and is required", Narrows)
            } else if was_possible(after.at(name), before) {
                self.field(name).change("was added and is required at times", Narrows)
            } else {
                self.field(name).change("was added and is optional", Harmless)
            });
        }
        if !shared_names(before, after).eq(shared_names(after, before)) {
            changes.push(self.change("the order of the fields changed", Harmless));
        }
    }

    fn choices(&self, old: &[Json], new: &[Json], changes: &mut Vec<Change>) {
        for choice in old.iter().filter(|choice| !new.contains(choice)) {
            changes.push(self.change(format!("the choice {choice} was removed"), Narrows));
        }
        for choice in new.iter().filter(|choice| !old.contains(choice)) {
            changes.push(self.change(format!("the choice {choice} was added"), Widens));
        }
        if !old
            .iter()
            .filter(|choice| new.contains(choice))
            .eq(new.iter().filter(|choice| old.contains(choice)))
        {
            changes.push(self.change("the order of the choices changed", Harmless));
        }
    }

    /// Alternatives have no names, so those that differ are paired by type.
    fn alternatives(&self, old: &Json, new: &Json, changes: &mut Vec<Change>) {
        let (old, new) = (alternatives_of(old), alternatives_of(new));
        let mut added: Vec<_> = new.iter().filter(|schema| !old.contains(schema)).collect();
        let kind = |schema: &Json| format!("an alternative of type {}", schema.text("type").unwrap_or("any"));
        for before in old.iter().filter(|schema| !new.contains(schema)) {
            match added.iter().position(|after| after.get("type") == before.get("type")) {
                Some(at) => self.compare(before, added.remove(at), changes),
                None => changes.push(self.change(format!("{} was removed", kind(before)), Narrows)),
            }
        }
        changes
            .extend(added.into_iter().map(|after| self.change(format!("{} was added", kind(after)), Widens)));
    }

    fn keyword(&self, keyword: &str, old: Option<&Json>, new: Option<&Json>) -> Change {
        let rule = |noun: &str, judge: &dyn Fn(&Json, &Json) -> Effect| {
            let effect = match (old, new) {
                (Some(old), Some(new)) => judge(old, new),
                (Some(_), None) => Widens,
                (None, _) => Narrows,
            };
            self.change(transition(noun, old, new), effect)
        };
        if let Some((_, noun, narrowing)) = BOUNDS.iter().find(|bound| bound.0 == keyword) {
            return rule(noun, &|old, new| match order(new, old) {
                Ordering::Equal => Harmless,
                moved if moved == *narrowing => Narrows,
                _ => Widens,
            });
        }
        let is_tick = |choices: Option<&Json>| choices.is_some_and(|choices| choices.to_string() == "[true]");
        match keyword {
            "description" => self.change("the description changed", Harmless),
            "title" => self.change(transition("the label", old, new), Harmless),
            "examples" | "$schema" => self.change(format!("`{keyword}` changed"), Harmless),
            "default" => {
                let effect = if old.is_some() && self.flow == Flow::Input { Breaks } else { Harmless };
                self.change(transition("the default", old, new), effect)
            }
            "enum" if is_tick(new) => self.change("must now be ticked", Narrows),
            "enum" if is_tick(old) => self.change("no longer has to be ticked", Widens),
            "enum" => rule("the list of choices", &|_, _| Breaks),
            "multipleOf" => rule("the step", &step_effect),
            "pattern" | "format" => rule(&format!("the {keyword}"), &|_, _| Breaks),
            "when" => rule("the condition", &condition_effect),
            "required" if new.is_some() => self.change("is now required when it applies", Narrows),
            "required" => self.change("is no longer required when it applies", Widens),
            "uniqueItems" => rule("`uniqueItems`", &|_, _| Breaks),
            _ => self.change(transition(&format!("`{keyword}`"), old, new), Breaks),
        }
    }
}

/// Whether a call that the old fields allowed can make this new field required.
fn was_possible(field: &Json, old_fields: &Json) -> bool {
    field.get("x-required").is_some()
        && field.at("x-when").members().all(|(name, _)| {
            let values = field.at("x-when").list(name);
            let Some(controller) = old_fields.get(name) else { return values.contains(&"false".into()) };
            let choices = controller.get("items").unwrap_or(controller).list("enum");
            choices.is_empty() || values.iter().any(|value| choices.contains(value))
        })
}

/// Old calls stay valid only if the field applies whenever it did.
fn condition_effect(old: &Json, new: &Json) -> Effect {
    let is_kept = |name| old.get(name).is_some() && old.list(name).iter().all(|v| new.list(name).contains(v));
    if new.members().all(|(name, _)| is_kept(name)) { Widens } else { Narrows }
}

fn shared_names<'a>(object: &'a Json, other: &Json) -> impl Iterator<Item = &'a str> {
    object.members().map(|(name, _)| name).filter(|name| other.get(name).is_some())
}

fn alternatives_of(schema: &Json) -> &[Json] {
    if schema.get("anyOf").is_some() { schema.list("anyOf") } else { std::slice::from_ref(schema) }
}

/// The canonical text of a number, or of a wide integer that travels as a string.
fn number(value: &Json) -> Option<std::borrow::Cow<'_, str>> {
    let (Json::Literal(text) | Json::String(text)) = value else { return None };
    spelling::decimal(text, true).ok()
}

/// Bounds that are not numbers are dates and times, which sort as text.
fn order(a: &Json, b: &Json) -> Ordering {
    match (number(a), number(b)) {
        (Some(a), Some(b)) => spelling::compare(&a, &b),
        _ => a.as_str().cmp(&b.as_str()),
    }
}

fn step_effect(old: &Json, new: &Json) -> Effect {
    let (Some(old), Some(new)) = (number(old), number(new)) else { return Breaks };
    match (spelling::on_step(&old, "0", &new), spelling::on_step(&new, "0", &old)) {
        (true, true) => Harmless,
        (true, false) => Widens,
        (false, true) => Narrows,
        (false, false) => Breaks,
    }
}
