//! Turns what was read into the user's struct, merging in stored values and checking every rule.

mod canonical;
mod check;
mod slot;

use std::sync::Arc;

pub(crate) use canonical::{Controls, push_item};
pub use slot::Slot;

use crate::field::Specs;
use crate::read::{Echo, Submission};
use crate::setup::Tailored;
use crate::tool::Declaration;
use crate::value::{Path, Value, steps};
use crate::{Errors, Locale};

/// A submission after checking: what a form needs to show it again.
#[derive(Clone)]
#[doc(hidden)]
pub struct Submitted {
    pub(crate) tool: &'static Declaration,
    pub(crate) tailored: Option<Arc<Tailored>>,
    pub(crate) values: Value,
    pub(crate) echo: Echo,
    pub(crate) errors: Errors,
    /// The visitor is not done with the form, so it shows their values even without errors.
    unfinished: bool,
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
        self.unfinished = true;
    }

    pub fn is_unfinished(&self) -> bool {
        self.unfinished || !self.errors.is_empty()
    }

    /// After a write has succeeded its form is blank again, unless it edits a record.
    pub(crate) fn stays_in_form(&self) -> bool {
        self.is_unfinished()
            || !self.tool.info.is_write()
            || self.tailored.as_deref().is_some_and(Tailored::has_record)
    }

    pub(crate) fn specs(&self) -> &Specs {
        self.tailored.as_ref().map_or_else(|| self.tool.specs(), |tailored| &tailored.specs)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) whole: bool,
    pub(crate) dry_run: bool,
}

/// Checks a submission. `build` makes the tool's struct, which counts only if there are no errors.
#[doc(hidden)]
pub fn decode(
    tool: &'static Declaration,
    tailored: Option<Arc<Tailored>>,
    submission: Submission,
    dry_run: bool,
    build: &mut dyn FnMut(&mut Decoder<'_>),
) -> Submitted {
    let Submission { values, errors, echo, is_whole, .. } = submission;
    let mut submitted = Submitted { tool, tailored, values, echo, errors, unfinished: false };
    let specs = submitted.tailored.as_ref().map_or_else(|| tool.specs(), |tailored| &tailored.specs);
    build(&mut Decoder {
        specs,
        values: submitted.values.group_mut(specs.len()),
        inherited: &Value::Absent,
        path: &Path::Root,
        position: 0,
        errors: &mut submitted.errors,
        mode: Mode { whole: is_whole, dry_run },
    });
    submitted
}

/// Walks the fields of one struct for generated code.
#[doc(hidden)]
pub struct Decoder<'a> {
    specs: &'a Specs,
    values: &'a mut [Value],
    /// The stored or default value of the struct as a whole.
    inherited: &'a Value,
    path: &'a Path<'a>,
    position: usize,
    errors: &'a mut Errors,
    mode: Mode,
}

impl Decoder<'_> {
    /// Decodes the next field.
    #[inline]
    pub fn field<T>(
        &mut self,
        decode: fn(&mut Slot<'_>) -> Option<T>,
        default: Option<fn() -> T>,
    ) -> Option<T> {
        let mut slot = self.next_slot()?;
        if slot.merge() { decode(&mut slot) } else { default.map(|default| default()) }
    }

    /// Reports the errors of a custom check beneath a field, or beneath the struct if `field` is empty.
    pub fn check(&mut self, field: &str, verdict: Result<(), impl Into<Errors>>) -> bool {
        verdict.map_err(|errors| self.fail(field, errors.into())).is_ok()
    }

    fn fail(&mut self, field: &str, mut errors: Errors) {
        if errors.is_empty() {
            errors.push(crate::FieldError::new("custom", "is not valid"));
        }
        let path = Path::Field(self.path, field);
        self.errors.append_under(errors, if field.is_empty() { self.path } else { &path });
    }

    #[inline]
    fn next_slot(&mut self) -> Option<Slot<'_>> {
        let position = self.position;
        self.position += 1;
        let spec = self.specs.get(position)?;
        Some(Slot {
            spec,
            value: self.values.get_mut(position)?,
            inherited: self.inherited.child(position),
            path: Path::Field(self.path, spec.name),
            errors: self.errors,
            mode: self.mode,
        })
    }
}
