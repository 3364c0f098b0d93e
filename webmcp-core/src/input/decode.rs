//! Checks a submission against a tool, and keeps what a form needs to show it again.

use std::sync::Arc;

use compact_str::CompactString;

use super::edit::{self, Edit};
use super::{Echo, Submission, inapplicable, patch};
use crate::Field;
use crate::error::Errors;
use crate::field::{Decoder, Item, Mode, Path, Spec, Specs, Value, steps};
use crate::locale::Locale;
use crate::setup::Tailored;
use crate::tool::Declaration;

/// A submission after checking: what a form needs to show it again.
#[derive(Clone)]
#[doc(hidden)]
pub struct Submitted {
    pub(crate) tool: &'static Declaration,
    pub(crate) tailored: Option<Arc<Tailored>>,
    pub(crate) values: Value,
    pub(crate) echo: Echo,
    /// The submission id, which the form keeps when it comes back.
    pub(crate) id: Option<CompactString>,
    pub(crate) errors: Errors,
    pub(super) mode: Mode,
    /// The visitor is not done with the form, so it shows their values even without errors.
    pub(super) is_excused: bool,
    /// An agent's arguments, in the shape of the values.
    pub(super) arguments: Value,
    pub(super) moved_rows: Vec<patch::MovedRow>,
    /// `None` unless the tool has stored values.
    pub(crate) edit: Option<Box<Edit>>,
}

impl Submitted {
    pub fn errors(&self) -> &Errors {
        &self.errors
    }

    /// The id of the form that was submitted.
    pub fn form_id(&self) -> &str {
        self.echo.id.as_deref().unwrap_or(self.tool.info.name)
    }

    pub fn translate(&mut self, locale: Option<&Locale>) {
        self.errors.translate(locale);
    }

    /// Adds the handler's errors.
    pub fn reject(&mut self, mut errors: Errors, locale: Option<&Locale>) {
        for error in errors.iter().filter(|error| !error.field().is_empty()) {
            let field = steps(error.field()).next().unwrap_or_default();
            if self.specs().find(field).is_none() {
                tracing::warn!(
                    tool = self.tool.info.name,
                    field,
                    "the handler's error names a field that the tool lacks"
                );
            }
        }
        errors.translate(locale);
        self.errors.append_under(errors, &Path::Root);
    }

    /// Makes sending the form again a new submission, of which no hand-over knows.
    pub fn start_anew(&mut self) {
        (self.id, self.echo.hand_over) = (None, None);
    }

    /// Drops the errors of a form that nobody has tried to submit yet.
    pub fn excuse(&mut self) {
        self.errors = Errors::new();
        self.is_excused = true;
    }

    pub fn is_excused(&self) -> bool {
        self.is_excused
    }

    pub fn is_unfinished(&self) -> bool {
        self.is_excused || !self.errors.is_empty()
    }

    /// After a write has succeeded its form is blank again, unless it edits a record. A setup that the page
    /// gives the form is newer than the loader's, and may say that the record is gone.
    pub(crate) fn stays_in_form(&self, newer: Option<&Tailored>) -> bool {
        let edits_record = self.tailored.as_deref().is_some_and(Tailored::has_record);
        self.is_unfinished()
            || !self.tool.info.is_write()
            || edits_record && newer.is_none_or(Tailored::has_record)
    }

    /// Whether the value at a path is the request's own, and not a stored one or the default.
    pub(crate) fn was_sent(&self, path: &str) -> bool {
        let Some((spec, value)) = self.specs().value_at(&self.values, path) else { return false };
        match &self.edit {
            Some(edit) => self.specs().value_at(&edit.sent, path).is_some_and(|(_, sent)| !sent.is_unsaid()),
            None => !edit::is_same(spec, value, &spec.initial(&Value::Absent)),
        }
    }

    /// The version that the loader gave.
    pub fn current_version(&self) -> Option<&str> {
        self.specs().version()?.1.stored.as_ref()?.text()
    }

    /// Gives the form the version that the handler has written.
    pub fn set_version(&mut self, version: &impl Field) {
        if let Some((position, _)) = self.specs().version() {
            let len = self.specs().len();
            self.values.group_mut(len)[position] = version.encode();
        }
    }

    pub(crate) fn specs(&self) -> &Specs {
        self.tailored.as_ref().map_or_else(|| self.tool.specs(), |tailored| &tailored.specs)
    }
}

impl Submission {
    /// Checks the values. `build` makes the tool's struct, which counts only if there are no errors.
    pub fn decode(
        mut self,
        tool: &'static Declaration,
        tailored: Option<Arc<Tailored>>,
        dry_run: bool,
        build: &mut dyn FnMut(&mut Decoder<'_>),
    ) -> Submitted {
        let tailored = Tailored::narrowed(tool, tailored, &self.echo.offered);
        let specs = tailored.as_ref().map_or_else(|| tool.specs(), |tailored| &tailored.specs);
        let mode = Mode { whole: self.is_whole, dry_run };
        let has_stored = tailored.is_some() && specs.has_stored();
        let edit = has_stored.then(|| Box::new(Edit::resolve(specs, &mut self, mode, tool.info.is_write())));
        let Submission {
            mut values, mut arguments, mut errors, echo, id, before_keeping, moved_rows, ..
        } = self;
        if !has_stored {
            patch::apply(specs, &mut values, &mut arguments, &Value::Absent, &mut errors);
            if before_keeping.is_some() {
                edit::keep(specs, &mut values, &Value::Absent);
            }
        }
        build(&mut Decoder::new(specs, &mut values, &mut errors, mode));
        if specs.has_conditions() {
            inapplicable::refuse(specs, &arguments, &values, &Path::Root, &mut errors);
        }
        specs.localise(&mut values);
        // The limits on a file are declared, and say nothing about the visitor.
        let is_private = |spec: &Spec| spec.human_only && !matches!(spec.item, Item::File);
        errors.keep_private(|field| specs.at(field).is_some_and(is_private));
        Submitted {
            tool,
            tailored,
            values,
            echo,
            id,
            errors,
            mode,
            is_excused: false,
            arguments,
            moved_rows,
            edit,
        }
    }
}
