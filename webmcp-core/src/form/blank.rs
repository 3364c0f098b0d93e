//! A tool's last blank form. Most requests need it again, whole or around their own fields.

use std::ops::Range;
use std::sync::Arc;

use super::marker::{ID_LENGTH, push_submission_id};
use crate::setup::Tailored;

const END: &str = "}'></template></form>";

pub(super) struct Blank {
    /// What the loader gave. A request may only use this form if its own setup is the same.
    pub(super) setup: Option<Arc<Tailored>>,
    pub(super) html: String,
    pub(super) marks: Marks,
}

/// Where the parts of a form's markup are, counted from its start.
pub(super) struct Marks {
    /// The summary and the fields.
    pub(super) fields: Range<usize>,
    pub(super) submission_id: Option<usize>,
}

impl Blank {
    pub(super) fn fits(&self, setup: Option<&Tailored>) -> bool {
        match (self.setup.as_deref(), setup) {
            (Some(own), Some(other)) => own.is_same(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    pub(super) fn write(&self, out: &mut String) {
        out.reserve(self.html.len());
        self.write_from(out, 0);
    }

    /// Writes the form with other fields in it.
    pub(super) fn write_around(&self, out: &mut String, is_kept: bool, fields: impl FnOnce(&mut String)) {
        out.reserve(self.html.len() + 2048);
        *out += &self.html[..self.marks.fields.start];
        fields(out);
        self.write_from(out, self.marks.fields.end);
        if is_kept {
            out.truncate(out.len() - END.len());
            *out += ",\"kept\":true";
            *out += END;
        }
    }

    fn write_from(&self, out: &mut String, mut start: usize) {
        if let Some(at) = self.marks.submission_id {
            *out += &self.html[start..at];
            push_submission_id(out);
            start = at + ID_LENGTH;
        }
        *out += &self.html[start..];
    }
}
