//! Keeps stored values from a caller who has not been shown them.
//!
//! Many applications check who owns a record in their handlers' bodies, which neither a dry run nor an invalid
//! submission reaches. So the loader's having given a value says nothing about who may see it.

use foldhash::HashSet;

use super::shown::{Shown, UNKNOWN, compared, digest};
use super::{Change, Edit};
use crate::error::Errors;
use crate::field::{Path, RowId, Spec, Specs, Value};
use crate::input::BoundForm;
use crate::setup::{ResolvedFields, without_rows};

/// The fields whose stored values a caller may see, by their paths without row numbers.
#[derive(Clone, Default)]
pub(super) struct Visible(HashSet<String>);

impl Visible {
    fn contains(&self, path: &str) -> bool {
        self.0.contains(&without_rows(path))
    }
}

/// The fields in which a form's digests are those of the stored values, and those in which they are not.
#[derive(Default)]
struct Agreement {
    same: HashSet<String>,
    other: HashSet<String>,
}

impl Agreement {
    fn group(&mut self, shown: &Shown, specs: &Specs, stored: &Value, key: &Path<'_>, field: &Path<'_>) {
        for (position, spec) in compared(specs) {
            let (stored, key, field) =
                (stored.child(position), Path::Field(key, &spec.name), Path::Field(field, &spec.name));
            let is_same = match spec.open_fields() {
                None => shown.get(&key) == Some(&digest(spec, stored)),
                Some(fields) if spec.list.is_none() => {
                    self.group(shown, fields, stored, &key, &field);
                    continue;
                }
                Some(fields) => {
                    let labels = shown.labels(&key).filter(|labels| labels.len() == stored.items().len());
                    for (label, row) in labels.iter().flatten().zip(stored.items()) {
                        self.group(shown, fields, row, &Path::Row(&key, *label), &field);
                    }
                    labels.is_some()
                }
            };
            if is_same { &mut self.same } else { &mut self.other }.insert(field.to_string());
        }
    }
}

/// The form that an edit was sent from.
#[doc(hidden)]
pub struct PostedFrom<'a> {
    /// The address of its page, as the client tells it.
    pub page: Option<&'a str>,
    /// It showed other values than are stored now.
    pub is_outdated: bool,
}

impl BoundForm {
    /// Whether the tool has stored values.
    pub fn is_edit(&self) -> bool {
        self.edit.is_some()
    }

    /// Whether the tool has stored values that the caller is not known to have seen.
    pub fn may_hold_secrets(&self) -> bool {
        self.edit.as_ref().is_some_and(|edit| !edit.is_all_visible)
    }

    /// `None` unless the request came from a form that says what it showed.
    pub fn posted_from(&self) -> Option<PostedFrom<'_>> {
        let Edit { posted, shown, stored, .. } = self.edit.as_deref()?;
        let page = posted.as_ref()?.page.as_deref();
        let is_outdated =
            shown.as_ref().is_some_and(|shown| shown.group_differs(self.specs(), stored, &Path::Root));
        Some(PostedFrom { page, is_outdated })
    }

    /// Takes out each stored value that was not sent, unless the caller's own form or one of `forms` has
    /// its digest. Only someone who has seen a value can know that.
    pub fn conceal(&mut self, forms: &[Shown]) {
        let Some(mut edit) = self.edit.take_if(|edit| edit.visible.is_none()) else { return };
        let (specs, mut visible) = (self.fields.specs(), Visible::default());
        for shown in edit.shown.iter().chain(forms) {
            let mut agreement = Agreement::default();
            agreement.group(shown, specs, &edit.stored, &Path::Root, &Path::Root);
            visible.0.extend(agreement.same.difference(&agreement.other).cloned());
        }

        // Without its version, the form could undo a newer save.
        visible.0.extend(specs.version().map(|(_, spec)| spec.name.to_string()));
        edit.is_all_visible = Shown::of(specs, &edit.stored).fields.keys().all(|key| visible.contains(key));
        edit.unconcealed = self.mode.dry_run.then(|| self.values.clone());

        // A form that reports a conflict starts from the record as it is now.
        let page = edit.shown.as_ref().and_then(|shown| shown.page.clone());
        let earlier = edit.shown.take().filter(|_| !edit.has_conflict);
        let relabels = earlier.is_none();
        let shown = earlier.unwrap_or_else(|| {
            let mut fields = Shown::of(specs, &edit.stored).fields;
            fields.retain(|key, _| visible.contains(key));
            Shown { page: page.or_else(|| forms.iter().find_map(|form| form.page.clone())), fields }
        });
        let mut concealer = Concealer { visible: &visible, errors: &self.errors, shown, relabels };
        concealer.group(specs, &mut self.values, &edit.sent, &edit.stored, &Path::Root, &Path::Root);
        edit.shown = Some(concealer.shown);

        for note in edit.notes.iter_mut().filter(|note| !visible.contains(&note.path)) {
            note.stored = None;
        }
        edit.notes.retain(|note| note.change == Change::Own || visible.contains(&note.path));
        edit.visible = Some(visible);
        self.edit = Some(edit);
        self.fields = self.concealed(self.fields.clone());
        self.list_rows_in_errors();
    }

    /// The fields without the choices that they offer only because they are stored, where those must not show.
    pub(crate) fn concealed(&self, mut fields: ResolvedFields) -> ResolvedFields {
        let mut paths = Vec::new();
        fields.specs().walk(&mut |path, spec| {
            paths.extend((spec.has_withdrawn_choices() && !self.may_show(path)).then(|| path.to_owned()));
        });
        for path in paths {
            fields.specs_mut().edit(&path).into_iter().for_each(Spec::drop_withdrawn_choices);
        }
        fields
    }

    pub(crate) fn may_show(&self, path: &str) -> bool {
        self.edit.as_ref().and_then(|edit| edit.visible.as_ref()).is_none_or(|visible| visible.contains(path))
    }

    /// What a form with this submission shows of the record.
    pub(crate) fn shown(&self) -> Option<Shown> {
        let shown = self.edit.as_ref().filter(|edit| edit.visible.is_some())?.shown.clone()?;
        Some(if self.must_come_back() { shown } else { shown.with(&Shown::of(self.specs(), &self.values)) })
    }
}

struct Concealer<'a> {
    visible: &'a Visible,
    errors: &'a Errors,
    /// For the form that comes back.
    shown: Shown,
    /// Its rows are labelled as the stored ones are.
    relabels: bool,
}

impl Concealer<'_> {
    fn group(
        &mut self,
        specs: &Specs,
        values: &mut Value,
        sent: &Value,
        stored: &Value,
        key: &Path<'_>,
        path: &Path<'_>,
    ) {
        for (position, (spec, value)) in specs.iter().zip(values.group_mut(specs.len())).enumerate() {
            if !spec.fixed && !spec.is_buttons() && !spec.is_vacant() {
                let (key, path) = (Path::Field(key, &spec.name), Path::Field(path, &spec.name));
                self.field(spec, value, sent.child(position), stored.child(position), &key, &path);
            }
        }
    }

    fn field(
        &mut self,
        spec: &Spec,
        value: &mut Value,
        sent: &Value,
        stored: &Value,
        key: &Path<'_>,
        path: &Path<'_>,
    ) {
        if let Some(fields) = spec.open_fields().filter(|_| spec.list.is_none()) {
            if matches!(value, Value::Group(_)) {
                self.group(fields, value, sent, stored, key, path);
                if compared(fields).all(|(position, spec)| spec.is_withheld(value.child(position))) {
                    *value = Value::Kept;
                }
            }
            return;
        }
        let path_text = path.to_string();
        let is_visible = self.visible.contains(&path_text);
        if spec.human_only {
            return conceal_secret(spec, value, sent, spec.keeps(stored) && is_visible);
        }
        if *sent == Value::Kept || *sent == Value::Absent && *stored != Value::Absent && !is_visible {
            // A field with an error needs its control, though that stays empty.
            let has_error = self.errors.iter().any(|error| error.field() == path_text);
            *value = if has_error { Value::Absent } else { Value::Kept };
        }
        match spec.fields() {
            _ if *value == Value::Kept => {}
            None => _ = self.shown.fields.entry(key.to_string()).or_insert(UNKNOWN.into()),
            Some(fields) => self.rows(fields, value, sent, stored, key, path),
        }
    }

    fn rows(
        &mut self,
        fields: &Specs,
        value: &mut Value,
        sent: &Value,
        stored: &Value,
        key: &Path<'_>,
        path: &Path<'_>,
    ) {
        if self.shown.get(key).is_none() {
            self.shown.set_labels(key, 0..stored.items().len());
        }
        let Value::List(rows) = value else { return };
        for (index, row) in rows.iter_mut().enumerate() {
            let Some(mut id) = row.row_id() else { continue };
            if self.relabels {
                id = id.stored.map_or(RowId::new(None), |place| RowId { label: place, stored: Some(place) });
                row.set_row_id(fields.len(), id);
            }
            if let Some(place) = id.stored {
                let (key, path) = (Path::Row(key, id.label), Path::Row(path, index));
                self.group(fields, row, sent.child(index), stored.child(place), &key, &path);
            }
        }
    }
}

/// A stored human-only value never goes to the page, which only says that there is one.
fn conceal_secret(spec: &Spec, value: &mut Value, sent: &Value, tells_of_stored: bool) {
    let is_shown_again = !sent.is_empty() && (!spec.is_secret() || spec.kind().is_none());
    if *sent == Value::Cleared && tells_of_stored {
        *value = Value::Cleared;
    } else if tells_of_stored && !is_shown_again {
        *value = Value::Kept;
    } else if sent.is_empty() {
        *value = Value::Absent;
    }
}
