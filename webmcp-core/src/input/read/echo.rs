use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CLEAR, KEEP};
use crate::field::{Specs, steps};

/// What a page gave a form, which the server needs to render the form again without the page.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Echo {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) row: Option<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hidden: Vec<(String, String)>,
    /// For some fields, those of their choices that the page shows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) offered: BTreeMap<String, Vec<String>>,
    /// A digest of who was signed in when the form was rendered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) visitor: Option<String>,
    /// The id of the MCP client's call that the form finishes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hand_over: Option<String>,
}

impl Echo {
    /// Each control repeats the form's id several times.
    pub(crate) const LONGEST_ID: usize = 128;

    /// The client sent it, so whatever no page could have rendered is dropped.
    pub(super) fn read(json: &str, specs: &Specs) -> Self {
        const OURS: [&str; 9] =
            ["_id", "_form", "_shown", "_instance", "_sent", "_args", "_add", "_remove", "_phrase"];
        let Self { id, row, mut hidden, mut offered, visitor, hand_over } =
            serde_json::from_str(json).unwrap_or_default();
        let is_field = |name: &str| {
            steps(name).next().and_then(|name| specs.find(name)).is_some_and(|(_, spec)| !spec.fixed)
        };
        let is_ours = |name: &str| OURS.contains(&name) || name.starts_with(KEEP) || name.starts_with(CLEAR);
        hidden.retain(|(name, _)| !is_ours(name) && !is_field(name));
        offered.retain(|name, _| {
            specs.find(name).is_some_and(|(_, spec)| spec.has_choices() && spec.has_control())
        });
        let id = id.filter(|id| id.len() <= Self::LONGEST_ID);
        Self { id, row: row.filter(|row| !is_field(&row.argument)), hidden, offered, visitor, hand_over }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) argument: String,
    pub(crate) key: String,
    pub(crate) label: String,
}
