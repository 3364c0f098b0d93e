//! Compares what a form showed, what it sent and what is stored now.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::shown::{Shown, UNKNOWN, compared, digest, pair_equal};
use crate::field::{Path, RowId, Spec, Specs, Value};

/// One thing that a form points out after a conflict.
#[derive(Clone)]
pub(crate) struct Note {
    pub(crate) path: String,
    pub(crate) change: Change,
    /// The field's or row's stored value, if there is one to name.
    pub(crate) stored: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    /// The visitor has changed the field.
    Own,
    /// Someone else has, and the form now has their value.
    Newer,
    /// Sending the form again replaces a stored value that it has not shown.
    Replaces,
}

/// Each method takes a field's `key` in what was shown, and its `path` in the form that would come back.
/// `is_recorded` says that the stored value is a record's. One from `Setup::value` is only a suggestion.
pub(super) struct Comparison<'a> {
    shown: Option<&'a Shown>,
    is_whole: bool,
    /// Whether the fields that only someone else has changed take their newer values.
    merges: bool,
    pub(super) would_undo: bool,
    pub(super) notes: Vec<Note>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(shown: Option<&'a Shown>, is_whole: bool, merges: bool) -> Self {
        Self { shown, is_whole, merges, would_undo: false, notes: Vec::new() }
    }

    pub(super) fn group(
        &mut self,
        specs: &Specs,
        sent: &mut Value,
        stored: &Value,
        is_recorded: bool,
        key: &Path<'_>,
        path: &Path<'_>,
    ) {
        for (position, spec) in compared(specs).filter(|(_, spec)| !spec.human_only) {
            let (key, path) = (Path::Field(key, &spec.name), Path::Field(path, &spec.name));
            let (sent, stored) = (&mut sent.group_mut(specs.len())[position], stored.child(position));
            let is_recorded = spec.is_recorded || is_recorded && spec.stored.is_none();
            let field = Field { spec, stored, is_recorded, key, path };
            match spec.fields() {
                _ if *sent == Value::Kept || spec.is_pages_own(&key) => {}
                None => self.value(&field, sent),
                Some(fields) if spec.list.is_some() => self.list(&field, fields, sent),
                Some(_) if *sent == Value::Blank => {}
                Some(fields) => self.group(fields, sent, stored, is_recorded, &key, &path),
            }
        }
    }

    fn value(&mut self, field: &Field<'_>, sent: &mut Value) {
        let Field { spec, stored, .. } = *field;
        let shown = self.shown.and_then(|shown| shown.get(&field.key));
        // A row that the page added has no id yet, though it may have been saved since.
        if spec.is_carried() && sent.is_missing() {
            *sent = Value::Absent;
            return;
        }
        let (nothing, now) = (digest(spec, &Value::Absent), digest(spec, stored));
        if *sent == Value::Absent && (spec.list.is_some() || spec.is_checkbox()) {
            self.unmentioned(field, sent, shown.is_some(), now != nothing);
        }
        let is_sent = *sent != Value::Absent;
        if !field.is_recorded || !(is_sent || self.is_whole && shown.is_some()) {
            return;
        }
        let new = digest(spec, sent);
        if new == now {
            return;
        }
        let Some(shown) = shown.filter(|shown| *shown != UNKNOWN) else {
            self.would_undo |= self.shown.is_none() && self.is_whole && new == nothing;
            return self.note(field, Change::Replaces, Some(stored));
        };
        let is_edited = is_sent && new != shown;
        if is_edited {
            self.note(field, Change::Own, None);
        }
        if shown != now {
            self.would_undo = true;
            self.note(field, if is_edited { Change::Replaces } else { Change::Newer }, Some(stored));
            if self.merges && !is_edited {
                *sent = Value::Absent;
            }
        }
    }

    /// A whole form does not mention an unticked box or an empty list, nor a field that it never had.
    fn unmentioned(&mut self, field: &Field<'_>, sent: &mut Value, was_shown: bool, has_stored: bool) {
        if !self.is_whole || self.shown.is_some() && !was_shown {
            return;
        }
        if was_shown || !(field.is_recorded && has_stored) {
            *sent = Value::Blank;
        } else {
            self.would_undo = true;
            self.note(field, Change::Newer, None);
        }
    }

    fn list(&mut self, field: &Field<'_>, fields: &Specs, sent: &mut Value) {
        let labels = self.shown.and_then(|shown| shown.labels(&field.key));
        if *sent == Value::Absent {
            self.unmentioned(field, sent, labels.is_some(), !field.stored.items().is_empty());
        }
        if *sent == Value::Absent {
            return;
        }
        let rows = sent.list_mut();
        match self.shown.zip(labels) {
            Some((shown, labels)) => self.arrange(field, fields, shown, &labels, rows),
            None => self.arrange_unlabelled(field, fields, rows),
        }
        for (index, row) in rows.iter_mut().enumerate() {
            if let Some(RowId { label, stored: Some(place) }) = row.row_id() {
                let (key, path) = (Path::Row(&field.key, label), Path::Row(&field.path, index));
                self.group(fields, row, field.stored.child(place), field.is_recorded, &key, &path);
            }
        }
    }

    /// Without labels a row can only be taken for the stored one in its place. It must not get that row's
    /// other values unseen, so the form comes back if it lacks any.
    fn arrange_unlabelled(&mut self, field: &Field<'_>, fields: &Specs, rows: &mut [Value]) {
        let stored = if field.is_recorded { field.stored.items() } else { &[] };
        for (index, (row, stored)) in rows.iter_mut().zip(stored).enumerate() {
            let mut cells = fields.iter().enumerate().filter(|(_, spec)| !spec.fixed && !spec.is_checkbox());
            self.would_undo |=
                cells.any(|(at, _)| *row.child(at) == Value::Absent && !stored.child(at).is_empty());
            row.set_row_id(fields.len(), RowId { label: index, stored: Some(index) });
        }
        for row in stored.iter().skip(rows.len()) {
            self.would_undo = true;
            self.note(field, Change::Replaces, Some(row));
        }
    }

    /// Ties each row to the stored one that it showed, and finds the rows that others have added, removed or moved.
    fn arrange(
        &mut self,
        field: &Field<'_>,
        fields: &Specs,
        shown: &Shown,
        labels: &[usize],
        rows: &mut Vec<Value>,
    ) {
        let stored = field.stored.items();
        let mut places = shown.find_rows(fields, &field.key, labels, stored);
        let sent = labels_of(rows);
        let was_shown: HashSet<_> = labels.iter().copied().collect();
        if places.len() < stored.len() {
            let new = sent.iter().zip(rows.iter()).filter(|(label, _)| !was_shown.contains(label));
            find_saved_rows(fields, new, stored, &mut places);
        }
        for (row, &label) in rows.iter_mut().zip(&sent) {
            row.set_row_id(fields.len(), RowId { label, stored: places.get(&label).copied() });
        }
        if !field.is_recorded {
            return;
        }
        if sent != labels {
            self.note(field, Change::Own, None);
        }

        let is_sent: HashSet<_> = sent.iter().copied().collect();
        for label in labels.iter().filter(|label| !is_sent.contains(label)) {
            let row = places.get(label).map(|place| &stored[*place]);
            if row.is_some_and(|row| shown.group_differs(fields, row, &Path::Row(&field.key, *label))) {
                self.would_undo = true;
                self.note(field, Change::Replaces, row);
            }
        }

        let is_gone = |label: &usize| was_shown.contains(label) && !places.contains_key(label);
        let is_in_order = |labels: &[usize]| labels.iter().filter_map(|label| places.get(label)).is_sorted();
        let is_set = field.spec.list.is_some_and(|list| list.unique);
        let is_reordered = !is_set && !is_in_order(labels) && !is_in_order(&sent);
        if !is_reordered && places.len() == stored.len() && !sent.iter().any(is_gone) {
            return;
        }
        self.would_undo = true;
        self.note(field, Change::Newer, None);
        if !self.merges {
            return;
        }
        // A row that someone has removed stays only if the visitor has typed in it.
        let mut each_label = sent.iter();
        rows.retain(|row| {
            let gone = each_label.next().filter(|label| is_gone(label));
            gone.is_none_or(|label| shown.group_differs(fields, row, &Path::Row(&field.key, *label)))
        });
        let has_own_order = !sent
            .iter()
            .filter(|label| was_shown.contains(label))
            .eq(labels.iter().filter(|label| is_sent.contains(label)));
        if is_reordered && !has_own_order {
            rows.sort_by_key(|row| row.row_id().and_then(|id| id.stored).unwrap_or(usize::MAX));
        }
        let taken: HashSet<_> = places.values().copied().collect();
        for place in (0..stored.len()).filter(|place| !taken.contains(place)) {
            let is_before = |row: &Value| row.row_id().and_then(|id| id.stored).is_some_and(|at| at < place);
            let index = rows.iter().rposition(is_before).map_or(0, |before| before + 1);
            rows.insert(index, Value::row(fields.len(), RowId::new(Some(place))));
        }
    }

    /// Whether an argument is for a field that has changed since it was shown, and that no form sent.
    pub(super) fn is_call_stale(
        &self,
        specs: &Specs,
        arguments: &Value,
        sent: &Value,
        stored: &Value,
        key: &Path<'_>,
    ) -> bool {
        let Some(shown) = self.shown else { return false };
        let is_root = matches!(key, Path::Root);
        compared(specs).filter(|(_, spec)| spec.is_argument() && (spec.is_recorded || !is_root)).any(
            |(at, spec)| {
                let (argument, sent, stored) = (arguments.child(at), sent.child(at), stored.child(at));
                let key = Path::Field(key, &spec.name);
                match (spec.fields(), argument) {
                    (_, Value::Absent | Value::Null) => false,
                    (Some(fields), Value::Group(_)) => {
                        self.is_call_stale(fields, argument, sent, stored, &key)
                    }
                    (None, _) if digest(spec, argument) == digest(spec, stored) => false,
                    _ => sent.is_unsaid() && shown.differs(spec, stored, &key),
                }
            },
        )
    }

    fn note(&mut self, field: &Field<'_>, change: Change, stored: Option<&Value>) {
        self.notes.push(Note { path: field.path.to_string(), change, stored: stored.cloned() });
    }
}

#[derive(Clone, Copy)]
struct Field<'a> {
    spec: &'a Spec,
    stored: &'a Value,
    is_recorded: bool,
    key: Path<'a>,
    path: Path<'a>,
}

/// The rows' labels. One that is missing or repeated is replaced, which makes its row a new one.
fn labels_of(rows: &[Value]) -> Vec<usize> {
    let mut seen = HashSet::default();
    let label =
        |row: &Value| row.row_id().filter(|id| seen.insert(id.label)).unwrap_or(RowId::new(None)).label;
    rows.iter().map(label).collect()
}

/// Finds the new rows that are stored already, as when a form is sent again after its answer was lost.
fn find_saved_rows<'v>(
    fields: &Specs,
    new: impl Iterator<Item = (&'v usize, &'v Value)>,
    stored: &[Value],
    places: &mut HashMap<usize, usize>,
) {
    let (mut columns, mut rows) = (BTreeSet::new(), Vec::new());
    for (label, row) in new {
        let has_control = |(at, spec): &(usize, &Spec)| !spec.is_carried() && !row.child(*at).is_unsaid();
        columns.extend(compared(fields).filter(has_control).map(|(at, _)| at));
        rows.push((*label, Shown::of(fields, row)));
    }
    let stored: Vec<_> = stored.iter().map(|row| Shown::of(fields, row)).collect();
    let is_sent = |key: &&str| fields.position_of(key).is_some_and(|position| columns.contains(&position));
    let columns = rows.iter().flat_map(|(_, row)| row.columns(fields)).filter(is_sent).collect();
    pair_equal(rows.iter(), &stored, &columns, places);
}
