//! What changed in pages and tools.

use std::fmt;

use super::Manifest;
use super::schema_changes::{Flow, Place};
use crate::json::Json;

/// One difference between two manifests. It displays as a line of plain words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    text: String,
    breaking: bool,
}

impl Change {
    pub(super) fn new(subject: impl fmt::Display, what: impl fmt::Display, breaking: bool) -> Self {
        Self { text: format!("{subject}: {what}"), breaking }
    }

    /// Whether an agent that relies on the old manifest could now fail, or do what it did not intend.
    ///
    /// | Part | Breaking |
    /// |---|---|
    /// | Tool | it is removed, leaves a page, starts to write, or is confirmed in another way |
    /// | Input | a field is removed or newly required, its type or default changes, or it accepts less |
    /// | Output | a field is removed or may be absent, its type changes, or it can hold more |
    ///
    /// A change whose effect cannot be told, such as one pattern for another, counts as breaking.
    pub fn is_breaking(&self) -> bool {
        self.breaking
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Manifest {
    /// What changed from this manifest to `new`, breaking changes first. Empty only if they are equal.
    pub fn changes(&self, new: &Self) -> Vec<Change> {
        let mut changes = super::endpoint::changes(self, new);
        for (name, old, new) in differences(self.tools(), new.tools()) {
            match (old, new) {
                (Some(old), Some(new)) => tool(name, old, new, &mut changes),
                (Some(_), None) => changes.push(Change::new(name, "the tool was removed", true)),
                (None, _) => changes.push(Change::new(name, "the tool was added", false)),
            }
        }
        for (route, old_page, new_page) in differences(self.pages(), new.pages()) {
            if old_page.is_none() || new_page.is_none() {
                let what = if old_page.is_none() { "the page was added" } else { "the page was removed" };
                changes.push(Change::new(route, what, false));
            }
            for (name, before, _) in differences(offered(old_page), offered(new_page)) {
                if before.is_none() {
                    changes.push(Change::new(name, format!("is now on the page {route}"), false));
                } else if new.has_tool(name) || !self.has_tool(name) {
                    changes.push(Change::new(name, format!("is no longer on the page {route}"), true));
                }
            }
        }
        if changes.is_empty() && self != new {
            changes.push(Change::new(
                "the manifest",
                "the order of members or another detail changed",
                false,
            ));
        }
        let (breaking, others): (Vec<_>, _) = changes.into_iter().partition(Change::is_breaking);
        [breaking, others].concat()
    }

    fn has_tool(&self, name: &str) -> bool {
        self.tools().any(|(other, _)| other == name)
    }
}

fn offered(page: Option<&Json>) -> impl Iterator<Item = (&str, &Json)> {
    page.into_iter().flat_map(|page| page.list("tools")).filter_map(|name| Some((name.as_str()?, name)))
}

fn tool(name: &str, old: &Json, new: &Json, changes: &mut Vec<Change>) {
    for (key, ..) in differences(old.members(), new.members()) {
        let (before, after) = (old.at(key), new.at(key));
        match key {
            "inputSchema" => Place::root(name, Flow::Input).compare(before, after, changes),
            "outputSchema" => Place::root(name, Flow::Output).compare(before, after, changes),
            "annotations" => {
                for (hint, ..) in differences(before.members(), after.members()) {
                    changes.extend(member(name, hint, before, after));
                }
            }
            _ => changes.extend(member(name, key, old, new)),
        }
    }
}

/// A flag, then what to say when it is set and when it is cleared, and whether that breaks agents.
type Flag = (&'static str, (&'static str, bool), (&'static str, bool));

const FLAGS: [Flag; 8] = [
    ("readOnlyHint", ("is now read-only", false), ("was read-only and now writes", true)),
    ("consequentialHint", ("is now consequential", true), ("is no longer consequential", true)),
    (
        "untrustedContentHint",
        ("its output is now marked as untrusted", false),
        ("its output is no longer marked as untrusted", false),
    ),
    ("confirm", ("now needs the visitor's confirmation", true), ("now runs without confirmation", true)),
    ("wait", ("now waits for the visitor", true), ("no longer waits for the visitor", true)),
    ("native", ("is now left to the browser", false), ("is no longer left to the browser", false)),
    ("script", ("now runs in page script", false), ("now runs on the server", false)),
    ("unlisted", ("is now unlisted", false), ("is no longer unlisted", false)),
];

fn member(tool: &str, key: &str, old: &Json, new: &Json) -> Option<Change> {
    if let Some((_, set, cleared)) = FLAGS.iter().find(|flag| flag.0 == key) {
        let (what, breaking) = if new.flag(key) { set } else { cleared };
        return (old.flag(key) != new.flag(key)).then(|| Change::new(tool, what, *breaking));
    }
    let (old, new) = (old.get(key), new.get(key));
    Some(match key {
        "description" | "examples" => Change::new(tool, format!("the {key} changed"), false),
        // Agents call a tool by its name, and the page knows where it lives.
        "title" | "route" | "method" => Change::new(tool, transition(&format!("the {key}"), old, new), false),
        "timeout" => Change::new(tool, transition("the time-out", old, new), false),
        "phrase" => Change::new(tool, transition("the confirmation phrase", old, new), true),
        _ => Change::new(tool, transition(&format!("`{key}`"), old, new), true),
    })
}

pub(super) fn transition(noun: &str, old: Option<&Json>, new: Option<&Json>) -> String {
    match (old, new) {
        (Some(old), Some(new)) => format!("{noun} changed from {old} to {new}"),
        (None, Some(new)) => format!("{noun} is now {new}"),
        (Some(old), None) => format!("{noun} of {old} was removed"),
        (None, None) => format!("{noun} changed"),
    }
}

/// Pairs two lists by name and keeps the names whose values differ.
pub(super) fn differences<'a>(
    old: impl Iterator<Item = (&'a str, &'a Json)>,
    new: impl Iterator<Item = (&'a str, &'a Json)>,
) -> Vec<(&'a str, Option<&'a Json>, Option<&'a Json>)> {
    let mut pairs: Vec<_> = old.map(|(name, value)| (name, Some(value), None)).collect();
    for (name, value) in new {
        match pairs.iter_mut().find(|pair| pair.0 == name) {
            Some(pair) => pair.2 = Some(value),
            None => pairs.push((name, None, Some(value))),
        }
    }
    pairs.retain(|(_, old, new)| old != new);
    pairs
}
