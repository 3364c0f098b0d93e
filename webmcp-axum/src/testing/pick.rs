//! Picks one of the forms that a list repeats for each of its rows.
//!
//! The runtime does so in `repeated.js`. Both are tested against `tests/row-picks.json`.

use serde_json::Value;
use webmcp_core::FieldError;

use super::controls::text_of;
use super::tab::{Marker, Row};

const ROWS_IN_ERROR: usize = 40;

/// The marker that a call means. The argument that names its row is taken out, since it is not sent.
pub(super) fn pick(mut markers: Vec<Marker>, arguments: &mut Value) -> Result<Marker, FieldError> {
    let Some(Row { argument, .. }) = markers[0].row.clone() else { return Ok(markers.swap_remove(0)) };
    markers.retain(|marker| marker.row.is_some());
    let rows: Vec<_> = markers.iter().flat_map(|marker| &marker.row).collect();
    let given = arguments.as_object_mut().and_then(|arguments| arguments.remove(&argument));
    let given = given.filter(|value| !value.is_null()).map(|value| text_of(&value));

    if let Some(index) = given.as_deref().and_then(|given| position(&rows, given)) {
        return Ok(markers.swap_remove(index));
    }
    let code = if given.is_none_or(|given| given.trim().is_empty()) { "required" } else { "choice" };
    Err(FieldError::new(code, format!("must be one of: {}", list(&rows))).at(argument))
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

fn list(rows: &[&Row]) -> String {
    let mut captions: Vec<_> = rows.iter().take(ROWS_IN_ERROR).map(|row| caption(row)).collect();
    if rows.len() > ROWS_IN_ERROR {
        captions.push("…".into());
    }
    captions.join(", ")
}

fn caption(Row { key, label, .. }: &Row) -> String {
    if label.is_empty() || label == key { key.clone() } else { format!("{key} ({label})") }
}
