//! The open document, and the tools whose markers are in it.

use std::collections::HashMap;

use axum::http::StatusCode;
use dom_query::{Document, NodeId, NodeRef};
use serde::Deserialize;
use serde_json::Value;
use url::{Position, Url};

use super::listed;

pub(super) struct Tab {
    pub(super) url: Url,
    pub(super) status: StatusCode,
    pub(super) document: Document,
    /// The content of the page element, if the page has the script.
    pub(super) facts: Option<Value>,
}

/// The descriptors of each bundle, by its `src`, or the status with which it was refused.
pub(super) type Bundles = HashMap<String, Result<Vec<Value>, StatusCode>>;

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
    /// What keeps the tool from being live.
    #[serde(skip)]
    cover: Option<&'static str>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Row {
    pub(super) argument: String,
    pub(super) key: String,
    pub(super) label: String,
}

impl Marker {
    fn read(node: &NodeRef<'_>) -> Option<Self> {
        let mut marker: Self = serde_json::from_str(&node.attr("data-webmcp")?).ok()?;
        marker.form = node.ancestors_it(None).find(|node| !marker.formless && node.is("form")).map(|n| n.id);
        let covers = [
            ("dialog:not([open])", "a closed dialog"),
            ("[hidden]", "a hidden element"),
            ("fieldset[disabled]", "a disabled fieldset"),
        ];
        let covered = covers.iter().find(|(selector, _)| node.ancestors_it(None).any(|n| n.is(selector)));
        marker.cover = covered.map(|(_, cover)| *cover);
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
    pub(super) fn new(url: Url, status: StatusCode, html: &str) -> Self {
        let document = Document::from(html);
        let facts = document.select("template[data-webmcp-page]").last().attr("data-webmcp-page");
        Self { url, status, facts: facts.and_then(|json| serde_json::from_str(&json).ok()), document }
    }

    pub(super) fn address(&self) -> &str {
        &self.url[Position::BeforePath..]
    }

    #[track_caller]
    pub(super) fn resolve(&self, reference: &str) -> Url {
        self.url.join(reference).unwrap_or_else(|error| panic!("`{reference}` is not a URL: {error}"))
    }

    pub(super) fn node(&self, id: NodeId) -> NodeRef<'_> {
        NodeRef::new(id, &self.document.tree)
    }

    pub(super) fn markers(&self) -> Vec<Marker> {
        self.document.select("template[data-webmcp]").nodes().iter().filter_map(Marker::read).collect()
    }

    /// Without the script, agents have only the forms that the browser makes tools of.
    pub(super) fn live(&self) -> Vec<Marker> {
        let is_annotated = |marker: &Marker| marker.form.is_some_and(|id| self.node(id).has_attr("toolname"));
        let is_live =
            |marker: &Marker| marker.cover.is_none() && (self.facts.is_some() || is_annotated(marker));
        self.markers().into_iter().filter(is_live).collect()
    }

    /// The live markers of one tool, of which there is at least one.
    #[track_caller]
    pub(super) fn tool(&self, name: &str) -> Vec<Marker> {
        let live = self.live();
        let found: Vec<_> = live.iter().filter(|marker| marker.name == name).cloned().collect();
        if !found.is_empty() && self.facts.is_some() {
            return found;
        }
        let cause = match self.markers().into_iter().find(|marker| marker.name == name) {
            Some(Marker { cover: Some(cover), .. }) => {
                format!("has `{name}` inside {cover}, so it is not live")
            }
            Some(_) => format!("lacks `page.script()`, without which this client cannot call `{name}`"),
            None => format!("has no tool `{name}`"),
        };
        panic!("{self} {cause}. Its live tools: {}", listed(live.iter().map(|marker| &marker.name)));
    }

    /// The outcome of a submission that went around the runtime.
    pub(super) fn outcome(&self) -> Option<Value> {
        serde_json::from_str(&self.document.select("script[data-webmcp-outcome]").last().text()).ok()
    }

    /// Replaces each element that shares its id with a top-level one in `html`.
    pub(super) fn swap(&self, html: &str) {
        for element in Document::fragment(format!("<template>{html}</template>")).select("template").nodes() {
            for new in super::controls::template_children(element) {
                if let Some(old) = new.id_attr().and_then(|id| by_id(&self.document, &id)) {
                    old.replace_with_html(new.html());
                }
            }
        }
    }

    /// Gives the form the children of its namesake in `html`.
    pub(super) fn refill(&self, form: NodeId, html: &str) {
        let (form, next) = (self.node(form), Document::from(html));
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
