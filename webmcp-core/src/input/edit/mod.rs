//! Submissions that change a stored record.
//!
//! The server has three values for a field: the one that the form [`shown`], the one that was sent, and the one
//! that is stored now. A submission goes through these steps:
//!
//! 1. [`compare`] finds what the visitor has changed, and what someone else has saved since.
//! 2. [`patch`](super::patch) applies an agent's arguments.
//! 3. [`keep`] gives each field that is still `Absent` its stored value, and the result is decoded.
//! 4. [`conceal`] takes those stored values out again that the caller may not see.

mod compare;
mod conceal;
mod saved;
mod shown;

pub(crate) use compare::{Change, Note};
pub use shown::Shown;

use self::compare::Comparison;
use self::conceal::Visible;
use super::Submission;
use crate::error::FieldError;
use crate::field::{Mode, Path, Spec, Specs, Value};

/// An agent's own call leaves the page as it is.
const RELOAD: &str =
    "This has changed since the page was opened. Reload the page, check it, then call again.";
const READ_AGAIN: &str = "This has changed since it was read. Read it again, check it, then call again.";
const UNCHECKED: &str =
    "This would empty saved values. Check the form, then send it again if it is still right.";

/// What a submission has to do with the stored record.
#[derive(Clone)]
pub(crate) struct Edit {
    /// Only what the request said. Every other field is `Absent`.
    pub(super) sent: Value,
    stored: Value,
    /// What the form says that it showed.
    posted: Option<Shown>,
    /// The same with the form's own earlier saves. Once the submission is concealed, it is for the form that
    /// comes back.
    shown: Option<Shown>,
    /// The random ids of the form that was sent, and of the one that comes back.
    instances: (Option<String>, String),
    /// What the form has to point out. It is empty unless there is a conflict.
    pub(super) notes: Vec<Note>,
    has_conflict: bool,
    /// `None` until the submission is concealed.
    visible: Option<Visible>,
    /// The caller may see every stored value.
    is_all_visible: bool,
    /// The values of a dry run before it was concealed.
    pub(super) unconcealed: Option<Value>,
}

impl Edit {
    /// Leaves the values to decode in the submission, and a conflict among its errors.
    pub(super) fn resolve(specs: &Specs, submission: &mut Submission, mode: Mode, is_write: bool) -> Self {
        let (stored, posted) = (specs.stored(), submission.shown.take());
        let shown = posted.clone().map(|posted| posted.with(&submission.saved));
        let Submission { values: sent, arguments, errors, .. } = submission;
        // Only a form that comes back with the conflict may take newer values.
        let merges = mode.whole && !mode.dry_run && !submission.edits_rows;
        let mut comparison = Comparison::new(shown.as_ref(), mode.whole, merges);
        if is_write {
            comparison.group(specs, sent, &stored, false, &Path::Root, &Path::Root);
        }
        let is_call_stale = comparison.is_call_stale(specs, arguments, sent, &stored, &Path::Root);
        let names_version = specs.version().is_some_and(|(at, _)| arguments.child(at).text().is_some());
        super::patch::apply(specs, sent, arguments, &stored, errors);

        let has_old_version = has_old_version(specs, sent, &stored, &submission.saved);
        // After a dry run the form is still to be submitted, and is compared then.
        let would_undo = comparison.would_undo && !mode.dry_run;
        let has_conflict = (has_old_version || would_undo || is_call_stale) && !submission.edits_rows;
        if has_conflict {
            errors.push(match () {
                () if names_version => FieldError::new("conflict", READ_AGAIN),
                () if submission.has_arguments => FieldError::new("conflict", RELOAD),
                () if shown.is_none() && !has_old_version => FieldError::new("conflict", UNCHECKED),
                () => FieldError::conflict(),
            });
        }
        // The handler gets the loader's version, and so does a form that reports the conflict.
        if let Some((position, _)) = specs.version().filter(|_| has_conflict || !has_old_version) {
            let version = &mut sent.group_mut(specs.len())[position];
            *version = if has_conflict || *version == Value::Absent {
                Value::Absent
            } else {
                stored.child(position).clone()
            };
        }
        let notes = if has_conflict { comparison.notes } else { Vec::new() };
        let instances = (submission.instance.take(), format!("{:016x}", rand::random::<u64>()));
        let edit = Self {
            sent: sent.clone(),
            stored,
            posted,
            shown,
            instances,
            notes,
            has_conflict,
            visible: None,
            is_all_visible: false,
            unconcealed: None,
        };
        keep(specs, sent, &edit.stored);
        edit
    }

    /// The id of the form that comes back.
    pub(crate) fn instance(&self) -> &str {
        &self.instances.1
    }
}

/// Compares without regard to spelling.
pub(super) fn is_same(spec: &Spec, one: &Value, other: &Value) -> bool {
    let Some(fields) = spec.fields() else { return shown::digest(spec, one) == shown::digest(spec, other) };
    let rows = |value: &Value| match value {
        Value::List(rows) => rows.iter().map(|row| Shown::of(fields, row)).collect(),
        group => vec![Shown::of(fields, group)],
    };
    rows(one) == rows(other)
}

/// A caller without a page may send no version. A form that has saved the current one is not behind it.
fn has_old_version(specs: &Specs, sent: &Value, stored: &Value, saved: &Shown) -> bool {
    let Some((position, spec)) = specs.version() else { return false };
    let (sent, current) = (sent.child(position), shown::digest(spec, stored.child(position)));
    *sent != Value::Absent && shown::digest(spec, sent) != current && saved.get(&spec.name) != Some(&current)
}

/// Gives each field that the request says nothing about its stored value.
pub(super) fn keep(specs: &Specs, values: &mut Value, stored: &Value) {
    for (position, (spec, value)) in specs.iter().zip(values.group_mut(specs.len())).enumerate() {
        keep_field(spec, value, stored.child(position));
    }
    for undefined in stored.children().iter().filter(|extra| matches!(extra, Value::Dynamic(_))) {
        values.attach(specs.len(), undefined.clone());
    }
}

fn keep_field(spec: &Spec, value: &mut Value, stored: &Value) {
    if spec.fixed {
        return;
    }
    if spec.human_only {
        if spec.keeps(stored) && value.is_empty() && *value != Value::Cleared {
            *value = stored.clone();
        } else if *value == Value::Kept {
            *value = Value::Absent;
        }
        return;
    }
    match (spec.fields(), &mut *value) {
        (_, Value::Kept) if *stored == Value::Absent => *value = spec.initial(stored),
        (_, Value::Kept) => {
            *value = Value::Absent;
            keep_field(spec, value, stored);
        }
        (Some(fields), Value::List(rows)) => {
            for row in rows.iter_mut().filter(|row| matches!(row, Value::Group(_))) {
                let stored = stored.row_of(row);
                keep(fields, row, stored);
            }
        }
        (Some(fields), Value::Group(_)) => keep(fields, value, stored),
        (Some(fields), Value::Absent) if matches!(stored, Value::Group(_)) => keep(fields, value, stored),
        (Some(fields), Value::Absent) if matches!(stored, Value::List(_)) => {
            *value = stored.unsaid_rows(fields.len());
            keep_field(spec, value, stored);
        }
        (_, Value::Absent) => *value = stored.clone(),
        _ => {}
    }
}
