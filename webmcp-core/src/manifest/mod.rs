//! Everything that a site offers to agents, as one value to snapshot, compare and export.
//!
//! ```
//! use webmcp_core::manifest::Manifest;
//!
//! let old = Manifest::from_json(r#"{"format": 1, "tools": [{"name": "search_menu"}]}"#)?;
//! let new = Manifest::from_json(r#"{"format": 1}"#)?;
//!
//! let changes = old.changes(&new);
//! assert_eq!(changes[0].to_string(), "search_menu: the tool was removed");
//! assert!(changes[0].is_breaking());
//! # Ok::<(), webmcp_core::manifest::ReadError>(())
//! ```

mod compare;
mod endpoint;
mod evals;
mod schema_changes;
mod snapshot;
mod typescript;

use std::fmt;

pub use compare::Change;

use crate::field::Audience;
use crate::json::Json;
use crate::schema::portable;

const FORMAT: &str = "1";

/// A site's pages and tools, with their schemas, risks and examples.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manifest {
    root: Json,
}

impl Manifest {
    /// Reads what a router or [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    ///
    /// If the text is not a manifest, or has a format that this version does not know.
    pub fn from_json(json: &str) -> Result<Self, ReadError> {
        let mut root = Json::parse(json).map_err(|error| ReadError(format!("it is not JSON: {error}")))?;
        match root.get("format").map(Json::to_string).as_deref() {
            Some(FORMAT) => {}
            Some(other) => {
                return Err(ReadError(format!(
                    "it has format {other}, and this version reads format {FORMAT}"
                )));
            }
            None => return Err(ReadError("it has no `format` number".into())),
        }
        sort(&mut root, "tools", |tool| tool.text("name"))?.iter_mut().for_each(upgrade);
        for page in sort(&mut root, "pages", |page| page.text("route"))? {
            sort(page, "tools", Json::as_str)?;
        }
        Ok(Self { root })
    }

    /// Indented JSON to commit. Pages and tools are sorted, so the order of mounting does not show.
    /// Fields keep the order of their declaration.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.root)
    }

    /// The part that one page offers, by its route as it was mounted. `None` if there is no such page.
    ///
    /// `webmcp-evals` runs against one address, so give it `manifest.page("/cart")?.evals()`.
    pub fn page(&self, route: &str) -> Option<Self> {
        let (_, page) = self.pages().find(|(known, _)| *known == route)?;
        let offered = self.tools().filter(|(name, _)| page.list("tools").contains(&Json::from(*name)));
        let mut root = self.root.clone();
        root.set("pages", Json::from_iter([page.clone()]));
        root.set("tools", Json::from_iter(offered.map(|(_, tool)| tool.clone())));
        Some(Self { root })
    }

    fn tools(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.root.list("tools").iter().filter_map(|tool| Some((tool.text("name")?, tool)))
    }

    fn pages(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.root.list("pages").iter().filter_map(|page| Some((page.text("route")?, page)))
    }
}

/// Restates the schemas as this version would, so that upgrading the library changes no snapshot.
fn upgrade(tool: &mut Json) {
    if let Some(schema) = tool.get_mut("inputSchema") {
        portable::input(schema, Audience::Manifest, None);
    }
    let result = tool.get_mut("outputSchema").and_then(|schema| schema.get_mut("properties"));
    if let Some(data) = result.and_then(|properties| properties.get_mut("data")) {
        portable::output(data);
    }
}

/// Sorts a list by the names of its entries, which must be there and differ.
fn sort<'a>(
    parent: &'a mut Json,
    key: &str,
    name: fn(&Json) -> Option<&str>,
) -> Result<&'a mut [Json], ReadError> {
    let entries = match parent.get_mut(key) {
        Some(Json::Array(entries)) => entries,
        Some(_) => return Err(ReadError(format!("`{key}` is not a list"))),
        None => return Ok(&mut []),
    };
    entries.sort_unstable_by(|a, b| name(a).cmp(&name(b)));
    let mut previous = None;
    for entry in entries.iter() {
        let name = name(entry).ok_or_else(|| ReadError(format!("one of its `{key}` is unnamed")))?;
        if previous.replace(name) == Some(name) {
            return Err(ReadError(format!("`{key}` lists `{name}` twice")));
        }
    }
    Ok(entries)
}

/// Why a text could not be read as a [`Manifest`].
#[derive(Clone, Debug)]
pub struct ReadError(String);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read the manifest: {}", self.0)
    }
}

impl std::error::Error for ReadError {}

#[cfg(test)]
mod tests;
