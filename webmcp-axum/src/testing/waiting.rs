//! What the runtime tells an agent of the calls that wait for the visitor.

use serde_json::{Value, json};

use super::controls::{Controls, name_of, values};
use super::{Answer, Client};

/// With more names than this, a list is named in place of the fields of its rows.
const NAMED_FIELDS: usize = 12;
const KEPT_OUTCOMES: usize = 5;

/// What each argument's controls hold, by their name, in the form's order.
pub(super) struct Held(Vec<(String, Vec<String>)>);

impl Held {
    pub(super) fn of(form: &Controls<'_>, descriptor: &Value) -> Self {
        let controls = form.arguments(descriptor);
        Self(controls.iter().map(|control| (name_of(control), values(control))).collect())
    }

    fn get(&self, name: &str) -> Vec<&String> {
        let own = self.0.iter().filter(|(other, _)| other == name);
        own.flat_map(|(_, values)| values).filter(|value| !value.is_empty()).collect()
    }
}

/// What a call's arguments are about.
#[derive(Clone, Default)]
pub(super) struct Named {
    /// The fields that they set, as the server lists them.
    pub(super) given: Vec<String>,
    pub(super) arguments: Value,
}

impl Named {
    /// Whether they set a control, or change the list that it is in.
    fn contains(&self, name: &str) -> bool {
        is_among(name, &self.given) || argument_for(&self.arguments, name).is_some_and(Value::is_array)
    }
}

/// What a call did, by the fields' names, and the labels of the fields that are left to the visitor.
#[derive(Default)]
pub(super) struct Effects {
    changed: Vec<String>,
    cleared: Vec<String>,
    dropped: Vec<String>,
    visitor_fields: Vec<String>,
}

impl Effects {
    pub(super) fn on_form(
        form: &Controls<'_>,
        before: &Held,
        after: &Held,
        mut lists: Vec<String>,
        earlier: &Named,
        named: &Named,
    ) -> Self {
        let mut effects = Self { visitor_fields: human_only_labels(form), ..Self::default() };
        // A list whose rows have changed is named in place of their fields.
        lists.retain(|list| !is_among(list, &named.given) && named.contains(list));
        let names = unique(after.0.iter().chain(&before.0).map(|(name, _)| name.clone()));
        for name in
            names.into_iter().filter(|name| before.get(name) != after.get(name) && !is_among(name, &lists))
        {
            if earlier.contains(&name) && !named.contains(&name) {
                effects.dropped.push(name);
            } else if after.get(&name).is_empty() {
                effects.cleared.push(name);
            } else {
                effects.changed.push(name);
            }
        }
        effects.changed.extend(lists);
        effects
    }

    pub(super) fn in_dialog(earlier: &Named, named: &Named, cleared: Vec<String>) -> Self {
        let dropped = earlier.given.iter().filter(|name| !named.given.contains(name)).cloned().collect();
        Self { cleared, dropped, ..Self::default() }
    }

    pub(super) fn answer(self, tool: &str, mut text: String) -> Answer {
        let mut members = json!({ "status": "awaiting_user" });
        let parts = [
            ("changed", "It changed", briefly(self.changed)),
            ("cleared", "It cleared", briefly(self.cleared)),
            ("dropped", "It left out, and so undid, what the earlier call gave for", briefly(self.dropped)),
            ("visitor_fields", "Only the visitor can fill in", self.visitor_fields),
        ];
        for (member, opening, names) in parts.into_iter().filter(|(.., names)| !names.is_empty()) {
            text += &format!(" {opening}: {}.", names.join(", "));
            members[member] = names.into();
        }
        members["text"] = text.into();
        Answer::made(tool, members)
    }
}

/// The outermost list that a control is in, or else the control's own name.
pub(super) fn list_of(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

pub(super) fn argument_for<'a>(arguments: &'a Value, name: &str) -> Option<&'a Value> {
    list_of(name).split('.').try_fold(arguments, |value, key| value.get(key))
}

/// Whether a control is one of these fields, or inside one.
pub(super) fn is_among(name: &str, paths: &[String]) -> bool {
    let mut rests = paths.iter().filter_map(|path| name.strip_prefix(path));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn briefly(names: Vec<String>) -> Vec<String> {
    if names.len() > NAMED_FIELDS { unique(names.iter().map(|name| list_of(name).to_owned())) } else { names }
}

pub(super) fn unique(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

fn human_only_labels(form: &Controls<'_>) -> Vec<String> {
    let mut human = form.all();
    human
        .retain(|control| control.is("[data-webmcp-human]:not([type=hidden])") && !form.is_withheld(control));
    let labels = dom_query::Selection::from(form.0).select("label");
    unique(human.iter().map(|control| {
        let is_grouped =
            human.iter().any(|other| other.id != control.id && name_of(other) == name_of(control));
        let label = if is_grouped {
            let group = control.ancestors_it(None).find(|node| node.is("fieldset"));
            group.and_then(|group| group.element_children().into_iter().find(|node| node.is("legend")))
        } else {
            let by_id = labels
                .nodes()
                .iter()
                .find(|label| label.has_attr("for") && label.attr("for") == control.id_attr());
            by_id.copied().or_else(|| control.ancestors_it(None).find(|node| node.is("label")))
        };
        label.map_or_else(|| name_of(control), |label| label.text().trim().to_owned())
    }))
}

impl Client {
    /// Keeps how a call ended that waited for the visitor.
    pub(super) fn keep_outcome(&mut self, record: Value) {
        self.outcomes.push(record);
        if self.outcomes.len() > KEPT_OUTCOMES {
            self.outcomes.remove(0);
        }
    }

    /// The context's `outcomes`.
    pub(super) fn standings(&self) -> Vec<Value> {
        let waiting = self.pending.iter().filter(|call| !call.was_refused()).map(|call| {
            json!({ "tool": call.marker.name, "status": "awaiting_user", "text": "The visitor has not confirmed it yet." })
        });
        self.outcomes.iter().cloned().chain(waiting).collect()
    }
}
