//! Puts back the stored values of fields that a layout left out, which the page names but does not hold.

use crate::field::{Specs, Value, steps};
use crate::setup::without_rows;

/// `_keep.lines[0].note=2` gives that control the third of the initial values of `lines.note`.
pub(super) struct Kept {
    path: String,
    position: usize,
}

impl Kept {
    pub(super) const PREFIX: &str = "_keep.";

    pub(super) fn read(key: &str, value: &str) -> Option<Self> {
        Some(Self { path: key.strip_prefix(Self::PREFIX)?.into(), position: value.parse().ok()? })
    }
}

pub(super) fn restore(kept: &[Kept], specs: &Specs, values: &mut Value) {
    if kept.is_empty() {
        return;
    }
    let initial = specs.initial_values();
    for Kept { path, position } in kept {
        let Some(value) = initial.get(&without_rows(path)).and_then(|known| known.get(*position)) else {
            continue;
        };
        if let Some(target @ Value::Absent) = locate(specs, values, &mut steps(path)) {
            *target = value.clone();
        }
    }
}

/// The value of the field at a path. A row that was not sent is not made.
fn locate<'v>(
    specs: &Specs,
    group: &'v mut Value,
    steps: &mut dyn Iterator<Item = &str>,
) -> Option<&'v mut Value> {
    let mut steps = steps.peekable();
    let (position, spec) = specs.find(steps.next()?)?;
    let mut value = &mut group.group_mut(specs.len())[position];
    if steps.peek().is_none() {
        return Some(value);
    }
    if spec.list.is_some() {
        let Value::List(rows) = value else { return None };
        value = rows.get_mut(steps.next()?.parse::<usize>().ok()?).filter(|row| **row != Value::Absent)?;
    }
    locate(spec.fields()?, value, &mut steps)
}
