//! The calls that wait for the visitor, and what an agent is told of them.
//!
//! The server knows neither what a form held before a call, nor that an earlier call is waiting. So the client
//! keeps track of both, as the runtime does.

use serde_json::{Value, json};

use super::controls::{Controls, closest, name_of, pairs, select};
use super::tab::{Bundles, Marker};
use super::{Answer, unique};

/// With more names than this, a list is named in place of the fields of its rows.
const NAMED_FIELDS: usize = 12;
const KEPT_OUTCOMES: usize = 5;

pub(super) struct AgentCall {
    pub(super) marker: Marker,
    pub(super) descriptor: Value,
    pub(super) arguments: Value,
    /// The fields that the arguments set, as the dry run lists them.
    pub(super) given: Vec<String>,
    /// The visitor has submitted its form, and has field errors to correct.
    pub(super) was_submitted: bool,
}

impl AgentCall {
    pub(super) fn new(marker: Marker, bundles: &Bundles, arguments: Value) -> Self {
        let descriptor = marker.descriptor(bundles);
        Self { marker, descriptor, arguments, given: Vec::new(), was_submitted: false }
    }

    pub(super) fn is_for(&self, marker: &Marker) -> bool {
        self.marker.name == marker.name && self.marker.form == marker.form
    }

    pub(super) fn needs_confirmation(&self) -> bool {
        self.descriptor["confirm"] == true
    }

    /// Whether the arguments refer by number to rows of the list that a control is in.
    pub(super) fn has_row_numbers(&self, name: &str) -> bool {
        self.items_for(name).is_some_and(|items| items.iter().any(|item| item.get("row_number").is_some()))
    }

    /// Whether the arguments set a control, or change the list that it is in.
    fn sets(&self, name: &str) -> bool {
        is_within(name, &self.given) || self.items_for(name).is_some()
    }

    fn items_for(&self, name: &str) -> Option<&Vec<Value>> {
        list_of(name).split('.').try_fold(&self.arguments, |value, key| value.get(key))?.as_array()
    }
}

/// A tab's calls, for `get_page_context`.
#[derive(Default)]
pub(super) struct Calls {
    pub(super) waiting: Vec<AgentCall>,
    pub(super) last: Value,
    /// The outcomes of calls that have waited for the visitor.
    ended: Vec<Value>,
    /// The digest of the visitor whom `last` and `ended` belong to.
    visitor: Value,
}

impl Calls {
    pub(super) fn waiting_tools(&self) -> Vec<&str> {
        self.waiting.iter().map(|call| call.marker.name.as_str()).collect()
    }

    pub(super) fn waiting_on(&self, marker: &Marker) -> Option<&AgentCall> {
        self.waiting.iter().find(|call| call.is_for(marker))
    }

    pub(super) fn take(&mut self, marker: &Marker) -> Option<AgentCall> {
        self.waiting.extract_if(.., |call| call.is_for(marker)).next()
    }

    pub(super) fn record(&mut self, tool: &str, answer: &Answer) {
        self.last = answer.json().clone();
        self.last["tool"] = tool.into();
        if !self.last["text"].is_string() {
            self.last["text"] = answer.text().into();
        }
    }

    /// Records the answer to a call that has waited.
    pub(super) fn record_outcome(&mut self, tool: &str, answer: &Answer) {
        self.record(tool, answer);
        self.ended.push(self.last.clone());
    }

    pub(super) fn cancel_unless(&mut self, stays: impl Fn(&AgentCall) -> bool) {
        for call in self.waiting.extract_if(.., |call| !stays(call)).filter(|call| !call.was_submitted) {
            let (tool, text) = (call.marker.name, "Cancelled. Nothing was done.");
            let outcome = json!({ "tool": tool, "status": "cancelled", "text": text });
            if self.last["tool"] == tool && self.last["status"] == "awaiting_user" {
                self.last = outcome.clone();
            }
            self.ended.push(outcome);
        }
    }

    /// How a tool's latest call stands, as the members of a result.
    pub(super) fn outcome_of(&self, tool: &str) -> Value {
        let standing = self.outcomes().unwrap_or_default();
        let waits = |outcome: &&Value| outcome["status"] == "awaiting_user";
        let mut latest_first = standing.iter().filter(waits).chain([&self.last]).chain(standing.iter().rev());
        let text =
            "This tab remembers no call of that tool. If there was one, check the page before repeating it.";
        let found = latest_first.find(|outcome| outcome["tool"] == tool).cloned();
        let mut members =
            found.unwrap_or_else(|| json!({ "status": "unknown", "reason": "not_found", "text": text }));
        members.as_object_mut().and_then(|members| members.remove("tool"));
        members
    }

    /// Forgets the calls of another visitor.
    pub(super) fn set_visitor(&mut self, visitor: &Value) {
        if self.visitor != *visitor {
            *self = Self { visitor: visitor.clone(), ..Self::default() };
        }
    }

    /// The last calls that have waited and then those that still do, if there are any.
    pub(super) fn outcomes(&self) -> Option<Vec<Value>> {
        let mut outcomes = self.ended[self.ended.len().saturating_sub(KEPT_OUTCOMES)..].to_vec();
        for call in self.waiting.iter().filter(|call| !call.was_submitted) {
            let text = "The visitor has not confirmed it yet.";
            outcomes.push(json!({ "tool": call.marker.name, "status": "awaiting_user", "text": text }));
        }
        (!outcomes.is_empty()).then_some(outcomes)
    }
}

/// The members that an `awaiting_user` result adds, which `docs/results.md` describes.
#[derive(Default)]
pub(super) struct Changes {
    changed: Vec<String>,
    cleared: Vec<String>,
    dropped: Vec<String>,
    visitor_fields: Vec<String>,
}

impl Changes {
    /// Compares a filled form with its pairs from `before`. `rearranged` has the lists whose rows have changed.
    pub(super) fn in_form(
        call: &AgentCall,
        earlier: Option<&AgentCall>,
        form: &Controls<'_>,
        before: &[(String, String)],
        mut rearranged: Vec<String>,
        inapplicable: &[String],
    ) -> Self {
        let mut changes = Self { visitor_fields: human_only_labels(form, inapplicable), ..Self::default() };
        let after = pairs(&form.arguments(&call.descriptor));
        // A list whose rows were changed by number is named in place of their fields.
        rearranged.retain(|list| !is_within(list, &call.given) && call.sets(list));
        for name in unique(after.iter().chain(before).map(|(name, _)| name.clone())) {
            let now = values_in(&after, &name);
            if now == values_in(before, &name) || is_within(&name, &rearranged) {
                continue;
            }
            if earlier.is_some_and(|earlier| earlier.sets(&name)) && !call.sets(&name) {
                changes.dropped.push(name);
            } else if now.is_empty() {
                changes.cleared.push(name);
            } else {
                changes.changed.push(name);
            }
        }
        changes.changed.extend(rearranged);
        changes
    }

    pub(super) fn in_dialog(call: &AgentCall, earlier: Option<&AgentCall>, cleared: Vec<String>) -> Self {
        let mut dropped = earlier.map(|earlier| earlier.given.clone()).unwrap_or_default();
        dropped.retain(|name| !call.given.contains(name));
        Self { cleared, dropped, ..Self::default() }
    }

    /// The result's `structuredContent`, whose text starts with the server's sentence.
    pub(super) fn into_result(self, mut text: String) -> Value {
        let mut members = json!({ "status": "awaiting_user" });
        let parts = [
            ("changed", "Filled in, but not sent", shortened(self.changed)),
            ("cleared", "Emptied, but not sent", shortened(self.cleared)),
            ("dropped", "It left out, and so undid, what the earlier call gave for", shortened(self.dropped)),
            ("visitor_fields", "Only the visitor can fill in", self.visitor_fields),
        ];
        for (member, opening, names) in parts.into_iter().filter(|(.., names)| !names.is_empty()) {
            text += &format!(" {opening}: {}.", names.join(", "));
            members[member] = names.into();
        }
        members["text"] = text.into();
        members
    }
}

fn values_in<'a>(pairs: &'a [(String, String)], name: &str) -> Vec<&'a String> {
    pairs.iter().filter(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value).collect()
}

fn shortened(names: Vec<String>) -> Vec<String> {
    if names.len() > NAMED_FIELDS { unique(names.iter().map(|name| list_of(name).to_owned())) } else { names }
}

/// The outermost list that a control is in, or else the control's own name.
pub(super) fn list_of(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// Whether a control is one of these fields, or inside one.
pub(super) fn is_within(name: &str, paths: &[String]) -> bool {
    let mut rests = paths.iter().filter_map(|path| name.strip_prefix(path));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn human_only_labels(form: &Controls<'_>, inapplicable: &[String]) -> Vec<String> {
    let mut human = form.all();
    human.retain(|control| {
        control.is("[data-webmcp-human]:not([type=hidden])") && !is_within(&name_of(control), inapplicable)
    });
    let labels = select(&form.0, "label[for]");
    unique(human.iter().map(|control| {
        let is_grouped = human.iter().filter(|other| name_of(other) == name_of(control)).count() > 1;
        let label = if is_grouped {
            closest(control, "fieldset").and_then(|group| select(&group, "legend").first().copied())
        } else {
            let by_id = labels.iter().find(|label| label.attr("for") == control.id_attr());
            by_id.copied().or_else(|| closest(control, "label"))
        };
        label.map_or_else(|| name_of(control), |label| label.text().trim().to_owned())
    }))
}
