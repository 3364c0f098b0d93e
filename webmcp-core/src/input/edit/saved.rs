//! Lets a form that stays on its page after a save go on from what it has saved.
//!
//! Such a form still says that it showed the old values. Page script may have sent it, so no answer is sure
//! to reach its markup. A cookie tells the server of the difference instead.

use serde::{Deserialize, Serialize};

use super::shown::{Shown, compared, digest};
use crate::field::{Path, Specs, Value};
use crate::input::{BoundForm, Submission};
use crate::protocol::hash;
use crate::setup::ResolvedFields;

#[derive(Serialize, Deserialize)]
struct Saved {
    /// The `_instance` of each form that holds the saved values.
    forms: Vec<String>,
    #[serde(flatten)]
    shown: Shown,
}

impl Submission {
    /// Takes those of the texts from [`BoundForm::saved`] that are about this form.
    pub fn recall(&mut self, saves: impl Iterator<Item = Vec<u8>>) {
        let Some(instance) = &self.instance else { return };
        for Saved { forms, shown } in saves.filter_map(|json| serde_json::from_slice(&json).ok()) {
            // Its own save is newer than the one that rendered it.
            if forms.first() == Some(instance) || forms.contains(instance) && self.saved.fields.is_empty() {
                self.saved = shown;
            }
        }
    }
}

impl BoundForm {
    /// Whether it came from a form whose next submission is compared with the record.
    pub fn may_conflict(&self) -> bool {
        self.edit.as_ref().is_some_and(|edit| edit.posted.is_some())
            && self.specs().iter().any(|spec| spec.is_recorded || spec.is_version())
    }

    /// A name for the form in its tab, and what to remember of its save.
    ///
    /// `reloaded` is the setup after the save, since a handler may store other values than it was given.
    /// `form_stays` is false if the browser leaves the page, which Back may bring without the typing.
    pub fn saved(&self, reloaded: Option<&ResolvedFields>, form_stays: bool) -> Option<(String, String)> {
        let (edit, mut sent) = self.edit.as_ref().zip(self.shown())?;
        let (posted, before) = edit.posted.as_ref().zip(edit.shown.as_ref())?;
        // The form has the fields that it had before, and those of its new rows that were not left out.
        let said = Shown::of(self.specs(), &edit.sent);
        let is_in_new_row = |key: &str| key.rfind(']').is_some_and(|end| !before.has_any(&key[..=end]));
        sent.fields
            .retain(|key, _| before.get(key).is_some() || is_in_new_row(key) && said.get(key).is_some());
        let mut after = sent.clone();
        // A loader that takes the record from a layer gives the old one again.
        if let Some((specs, stored)) = reloaded.map(|setup| (setup.specs(), setup.specs().stored()))
            && Shown::of(specs, &stored) != Shown::of(self.specs(), &edit.stored)
        {
            Reload { before, sent: &sent, after: &mut after }.group(specs, &stored, &Path::Root);
        }
        after.fields.retain(|key, digest| [posted, &sent].iter().any(|form| form.get(key) != Some(digest)));

        let (old, new) = edit.instances.clone();
        let forms: Vec<_> = old.filter(|_| form_stays).into_iter().chain([new]).collect();
        let name = hash(forms.first()?.as_bytes());
        Some((name, serde_json::to_string(&Saved { forms, shown: Shown { page: None, ..after } }).ok()?))
    }
}

/// Takes the stored value of each field that the save has changed. A change to any other is news to the form.
struct Reload<'a> {
    before: &'a Shown,
    sent: &'a Shown,
    after: &'a mut Shown,
}

impl Reload<'_> {
    fn group(&mut self, specs: &Specs, stored: &Value, key: &Path<'_>) {
        for (position, spec) in compared(specs) {
            let (stored, key) = (stored.child(position), Path::Field(key, &spec.name));
            match spec.open_fields() {
                None => {
                    // The handler was given no value for a field that does not apply.
                    let is_emptied =
                        spec.is_conditional() && digest(spec, stored) == digest(spec, &Value::Absent);
                    let is_ours =
                        |sent| self.before.get(&key) != Some(sent) || spec.is_carried() || is_emptied;
                    if self.sent.get(&key).is_some_and(is_ours) {
                        self.after.set(&key, digest(spec, stored));
                    }
                }
                Some(fields) if spec.list.is_none() => self.group(fields, stored, &key),
                Some(fields) => self.rows(fields, stored.items(), &key),
            }
        }
    }

    fn rows(&mut self, fields: &Specs, stored: &[Value], key: &Path<'_>) {
        let Some(labels) = self.sent.labels(key) else { return };
        let mut places: Vec<_> = self.sent.find_rows(fields, key, &labels, stored).into_iter().collect();
        places.sort_unstable_by_key(|(_, place)| *place);
        self.after.set_labels(key, places.iter().map(|(label, _)| *label));
        for (label, place) in places {
            self.group(fields, &stored[place], &Path::Row(key, label));
        }
    }
}
