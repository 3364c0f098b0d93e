//! The open document, and the tools that it offers.

use std::collections::HashMap;

use axum::http::StatusCode;
use dom_query::{Document, NodeId, NodeRef};
use serde::Deserialize;
use serde_json::Value;
use url::{Position, Url};
use webmcp_core::FieldError;

use super::controls::{Controls, closest, template_children};
use super::transport::ORIGIN;
use super::{listed, text_of};

const ROWS_IN_ERROR: usize = 40;

/// The elements inside which a tool is not offered, and what a panic calls them.
const HIDING: [(&str, &str); 3] = [
    ("dialog:not([open])", "a closed dialog"),
    ("[hidden]", "a hidden element"),
    ("fieldset[disabled]", "a disabled fieldset"),
];

pub(super) struct Tab {
    pub(super) url: Url,
    pub(super) status: StatusCode,
    pub(super) document: Document,
    /// The JSON of `data-webmcp-page`, or null if the page lacks the script.
    pub(super) page_data: Value,
}

/// The descriptors of each bundle, by its `src`, or the status with which it failed to load.
pub(super) type Bundles = HashMap<String, Result<Vec<Value>, StatusCode>>;

/// A `<template data-webmcp>`, which puts a tool on the page. `docs/protocol.md` lists its members.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Marker {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) url: String,
    pub(super) src: Option<String>,
    pub(super) hidden: Vec<(String, String)>,
    pub(super) row: Option<Row>,
    pub(super) kept: bool,
    pub(super) edit: bool,
    tool: serde_json::Map<String, Value>,
    formless: bool,
    #[serde(skip)]
    pub(super) form: Option<NodeId>,
    #[serde(skip)]
    hidden_by: Option<&'static str>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Row {
    argument: String,
    pub(super) key: String,
    label: String,
}

impl Marker {
    fn read(node: &NodeRef<'_>) -> Option<Self> {
        let mut marker: Self = serde_json::from_str(&node.attr("data-webmcp")?).ok()?;
        marker.form = closest(node, "form").filter(|_| !marker.formless).map(|form| form.id);
        marker.hidden_by = HIDING.iter().find_map(|(selector, name)| closest(node, selector).map(|_| *name));
        Some(marker)
    }

    pub(super) fn descriptor(&self, bundles: &Bundles) -> Value {
        let is_this = |tool: &&Value| tool["name"] == self.name && tool["version"] == self.version;
        let mut descriptor = match self.src.as_ref().and_then(|src| Some((src, bundles.get(src)?))) {
            Some((_, Ok(tools))) => tools.iter().find(is_this).cloned().unwrap_or_default(),
            Some((src, Err(status))) => panic!(
                "the script of `{}` did not load: `{src}` answered {status}; test the router that serves it too",
                self.name
            ),
            None => Value::Null,
        };
        self.tool.iter().for_each(|(key, value)| descriptor[key] = value.clone());
        descriptor
    }
}

impl Tab {
    pub(super) fn blank() -> Self {
        Self::new(Url::parse(ORIGIN).expect("the origin is a URL"), StatusCode::CONTINUE, "")
    }

    pub(super) fn new(url: Url, status: StatusCode, html: &str) -> Self {
        let document = Document::from(html);
        let json = document.select("template[data-webmcp-page]").last().attr_or("data-webmcp-page", "");
        Self { url, status, page_data: serde_json::from_str(&json).unwrap_or_default(), document }
    }

    pub(super) fn has_script(&self) -> bool {
        !self.page_data.is_null()
    }

    pub(super) fn address(&self) -> &str {
        &self.url[Position::BeforePath..]
    }

    #[track_caller]
    pub(super) fn resolve(&self, reference: &str) -> Url {
        self.url.join(reference).unwrap_or_else(|error| panic!("`{reference}` is not a URL: {error}"))
    }

    pub(super) fn form_of(&self, marker: &Marker) -> Option<Controls<'_>> {
        marker.form.map(|id| Controls(NodeRef::new(id, &self.document.tree)))
    }

    pub(super) fn markers(&self) -> Vec<Marker> {
        self.document.select("template[data-webmcp]").nodes().iter().filter_map(Marker::read).collect()
    }

    /// Without the script, agents have only the forms that the browser makes tools of.
    pub(super) fn offered(&self) -> Vec<Marker> {
        let is_annotated =
            |marker: &Marker| self.form_of(marker).is_some_and(|form| form.0.has_attr("toolname"));
        let mut markers = self.markers();
        markers.retain(|marker| marker.hidden_by.is_none() && (self.has_script() || is_annotated(marker)));
        markers
    }

    /// The markers that offer one tool, of which there is at least one.
    #[track_caller]
    pub(super) fn tool(&self, name: &str) -> Vec<Marker> {
        let offered = self.offered();
        let found: Vec<_> = offered.iter().filter(|marker| marker.name == name).cloned().collect();
        if !found.is_empty() && self.has_script() {
            return found;
        }
        let cause = match self.markers().iter().find(|marker| marker.name == name).map(|own| own.hidden_by) {
            Some(Some(element)) => format!("has `{name}` inside {element}, so it is not offered"),
            Some(None) => format!("lacks `page.script()`, without which this client cannot call `{name}`"),
            None => format!("has no tool `{name}`"),
        };
        panic!("{self} {cause}. It offers: {}", listed(offered.iter().map(|marker| &marker.name)));
    }

    /// The `structuredContent` of a person's submission of this tool, from the page's JSON-LD.
    pub(super) fn outcome(&self, tool: &str) -> Option<Value> {
        let json = self.document.select("script[data-webmcp-outcome]").last().text();
        let mut members: serde_json::Map<String, Value> = serde_json::from_str(&json).ok()?;
        members.retain(|key, _| !key.starts_with('@'));
        (members.remove("name")? == tool).then_some(members.into())
    }

    /// Replaces each element that shares its id with a top-level one in `html`.
    pub(super) fn swap(&self, html: &str) {
        for element in Document::fragment(format!("<template>{html}</template>")).select("template").nodes() {
            for new in template_children(element) {
                if let Some(old) = new.id_attr().and_then(|id| by_id(&self.document, &id)) {
                    old.replace_with_html(new.html());
                }
            }
        }
    }

    /// Gives the marker's form the children of the form with the same id in `html`.
    pub(super) fn replace_form(&self, marker: &Marker, html: &str) {
        let (Some(Controls(form)), next) = (self.form_of(marker), Document::from(html)) else { return };
        if let Some(new) = form.id_attr().and_then(|id| by_id(&next, &id)) {
            form.set_html(new.inner_html());
        }
    }
}

fn by_id<'a>(document: &'a Document, id: &str) -> Option<NodeRef<'a>> {
    document.select("[id]").nodes().iter().find(|node| node.id_attr().as_deref() == Some(id)).cloned()
}

impl std::fmt::Display for Tab {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.status {
            StatusCode::CONTINUE => f.write_str("no page is open yet, and the blank one"),
            status => write!(f, "the page `{}` ({status})", self.address()),
        }
    }
}

/// Picks the form of the row that a call names, and removes that argument, which is not sent.
///
/// Only the page knows its rows, so the runtime does this too. Both are tested against `tests/row-picks.json`.
pub(super) fn pick_row(mut markers: Vec<Marker>, arguments: &mut Value) -> Result<Marker, FieldError> {
    let Some(Row { argument, .. }) = markers[0].row.clone() else { return Ok(markers.swap_remove(0)) };
    markers.retain(|marker| marker.row.is_some());
    let rows: Vec<_> = markers.iter().flat_map(|marker| &marker.row).collect();
    let given = arguments.as_object_mut().and_then(|arguments| arguments.remove(&argument));
    let given = given.filter(|value| !value.is_null()).map(|value| text_of(&value));

    if let Some(index) = given.as_deref().and_then(|given| position(&rows, given)) {
        return Ok(markers.swap_remove(index));
    }
    let mut captions: Vec<_> = rows.iter().map(|row| caption(row)).collect();
    if captions.len() > ROWS_IN_ERROR {
        captions.splice(ROWS_IN_ERROR.., ["…".into()]);
    }
    let code = if given.is_none_or(|given| given.trim().is_empty()) { "required" } else { "choice" };
    Err(FieldError::new(code, format!("must be one of: {}", captions.join(", "))).at(argument))
}

/// The row with this key, or else the only one whose key or label differs just in case and outer space.
fn position(rows: &[&Row], given: &str) -> Option<usize> {
    let exact = rows.iter().position(|row| row.key == given);
    if exact.is_some() || given.trim().is_empty() {
        return exact;
    }
    let loose = |text: &str| text.trim().to_lowercase();
    let is_alike = |row: &&Row| loose(&row.key) == loose(given) || loose(&row.label) == loose(given);
    let first = rows.iter().position(is_alike)?;
    rows.iter().copied().filter(is_alike).all(|row| row.key == rows[first].key).then_some(first)
}

fn caption(Row { key, label, .. }: &Row) -> String {
    if label.is_empty() || label == key { key.clone() } else { format!("{key} ({label})") }
}
