//! Checks a submission against a tool, and keeps what a form needs to show it again.

use std::sync::Arc;

use super::{Echo, Submission, inapplicable, merge};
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
    pub(crate) errors: Errors,
    pub(super) mode: Mode,
    /// The visitor is not done with the form, so it shows their values even without errors.
    pub(super) is_excused: bool,
    /// The page's version, if the record has another by now.
    pub(super) stale_version: Option<Value>,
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

    /// Drops the errors of a form that nobody has tried to submit yet.
    pub fn excuse(&mut self) {
        self.errors = Errors::new();
        self.is_excused = true;
        self.restore_version();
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

    pub(crate) fn specs(&self) -> &Specs {
        self.tailored.as_ref().map_or_else(|| self.tool.specs(), |tailored| &tailored.specs)
    }
}

impl Submission {
    /// Checks the values. `build` makes the tool's struct, which counts only if there are no errors.
    pub fn decode(
        self,
        tool: &'static Declaration,
        tailored: Option<Arc<Tailored>>,
        dry_run: bool,
        build: &mut dyn FnMut(&mut Decoder<'_>),
    ) -> Submitted {
        let Submission { values, arguments, errors, echo, is_whole, has_arguments, .. } = self;
        let tailored = Tailored::narrowed(tool, tailored, &echo.offered);
        let mode = Mode { whole: is_whole, dry_run };
        let mut submitted =
            Submitted { tool, tailored, values, echo, errors, mode, is_excused: false, stale_version: None };
        submitted.compare_version(has_arguments);
        let specs = submitted.tailored.as_ref().map_or_else(|| tool.specs(), |tailored| &tailored.specs);
        let given = specs.has_conditions().then(|| arguments.clone());
        merge::arguments(specs, &mut submitted.values, arguments);
        build(&mut Decoder::new(specs, &mut submitted.values, &mut submitted.errors, mode));
        if let Some(given) = given {
            inapplicable::refuse(specs, &given, &submitted.values, &Path::Root, &mut submitted.errors);
        }
        // The limits on a file are declared, and say nothing about the visitor.
        let is_private = |spec: &Spec| spec.human_only && !matches!(spec.item, Item::File);
        specs.localise(&mut submitted.values);
        submitted.errors.keep_private(|field| specs.at(field).is_some_and(is_private));
        submitted
    }
}
