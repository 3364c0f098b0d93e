//! What changed in the MCP endpoint.

use super::compare::differences;
use super::{Change, Manifest};
use crate::json::Json;

const SUBJECT: &str = "the MCP endpoint";

pub(super) fn changes(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let (before, after) = match (old.root.get("mcp"), new.root.get("mcp")) {
        (None, None) => return Vec::new(),
        (None, Some(_)) => return vec![Change::new(SUBJECT, "it was added", false)],
        (Some(_), None) => return vec![Change::new(SUBJECT, "it was removed", true)],
        (Some(before), Some(after)) => (before, after),
    };
    let mut changes = Vec::new();
    if let (Some(from), Some(to)) = (before.text("route"), after.text("route"))
        && from != to
    {
        changes.push(Change::new(SUBJECT, format!("it moved from {from} to {to}"), true));
    }
    if before.flag("clientApproval") != after.flag("clientApproval") {
        let when = if after.flag("clientApproval") { "now" } else { "no longer" };
        changes.push(Change::new(SUBJECT, format!("it {when} accepts the client's own approval"), true));
    }
    for (name, before, after) in differences(tools(before), tools(after)) {
        changes.push(match (before, after) {
            (None, _) => Change::new(name, "is now at the MCP endpoint", false),
            (_, None) => Change::new(name, "is no longer at the MCP endpoint", true),
            (Some(before), Some(after)) => {
                let (from, to) = (parameters(before), parameters(after));
                Change::new(name, format!("its path arguments changed from [{from}] to [{to}]"), true)
            }
        });
    }
    changes
}

fn tools(endpoint: &Json) -> impl Iterator<Item = (&str, &Json)> {
    endpoint.list("tools").iter().filter_map(|tool| Some((tool.text("name")?, tool)))
}

fn parameters(tool: &Json) -> String {
    tool.list("parameters").iter().filter_map(Json::as_str).collect::<Vec<_>>().join(", ")
}
