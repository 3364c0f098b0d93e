//! Puts back the stored values of fields that a layout left out, which the page names but does not hold.

use foldhash::HashMap;

use super::{Submission, fingerprint};
use crate::error::FieldError;
use crate::field::{Specs, Value, steps};
use crate::protocol::hash;
use crate::setup::without_rows;

/// `_keep.lines[0].note=<token>` gives that control the stored `lines.note` that has the token.
pub(crate) struct Kept {
    pub(super) path: String,
    pub(super) token: String,
}

impl Kept {
    pub(crate) const PREFIX: &str = "_keep.";

    /// Tells one row's value from the others', however the rows have moved since. A field outside rows needs none.
    pub(crate) fn token(path: &str, stored: &Value) -> String {
        if !path.contains('[') {
            return String::new();
        }
        let mut bytes = Vec::new();
        fingerprint(stored, &mut |part| bytes.extend_from_slice(part));
        hash(&bytes)
    }
}

pub(super) fn restore(kept: &[Kept], specs: &Specs, submission: &mut Submission) {
    let initial = specs.initial_values();
    let mut by_token = HashMap::<_, HashMap<_, _>>::default();
    for Kept { path, token } in kept {
        let Some((field, known)) = initial.get_key_value(&without_rows(path)) else { continue };
        let Some(target @ Value::Absent) = locate(specs, &mut submission.values, &mut steps(path)) else {
            continue;
        };
        let tokens = || known.iter().map(|value| (Kept::token(path, value), value)).collect();
        match by_token.entry(field).or_insert_with(tokens).get(token) {
            Some(&value) => *target = value.clone(),
            None => {
                let message = "has been changed elsewhere since this page was opened; reload the page";
                submission.errors.push(FieldError::new("stale", message).at(path));
            }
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
