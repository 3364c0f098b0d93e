//! Turns values into the user's struct, merging in stored values and checking every rule.

mod check;
mod slot;

pub use slot::Slot;

use super::{Field, Path, Spec, Specs, Value};
use crate::error::{Errors, FieldError};

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) whole: bool,
    pub(crate) dry_run: bool,
}

/// What the function of a `check` attribute returns.
#[diagnostic::on_unimplemented(
    message = "the function of a `check` attribute must return `Result<(), impl Into<Errors>>`, and cannot be async",
    label = "this returns something else",
    note = "give an async function, which can take extractors, to `ToolRouter::check` instead"
)]
#[doc(hidden)]
pub trait CheckResult {
    fn into_result(self) -> Result<(), Errors>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Errors>> CheckResult for Result<(), E> {
    fn into_result(self) -> Result<(), Errors> {
        self.map_err(Into::into)
    }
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

impl<'a> Decoder<'a> {
    /// For a tool's own fields.
    pub(crate) fn new(specs: &'a Specs, values: &'a mut Value, errors: &'a mut Errors, mode: Mode) -> Self {
        let values = values.group_mut(specs.len());
        Self { specs, values, inherited: &Value::Absent, path: &Path::Root, position: 0, errors, mode }
    }

    /// Makes the Rust value of one of a tool's fields, which has been merged and checked already.
    pub(crate) fn again<T: Field>(spec: &Spec, value: &Value, mode: Mode) -> Option<T> {
        let (value, errors) = (&mut value.clone(), &mut Errors::new());
        T::decode(&mut Slot { spec, value, inherited: &Value::Absent, path: Path::Root, errors, mode })
    }

    /// Decodes the next field.
    pub fn field<T>(
        &mut self,
        decode: fn(&mut Slot<'_>) -> Option<T>,
        default: Option<fn() -> T>,
    ) -> Option<T> {
        let spec = self.specs.get(self.position)?;
        let (applies, narrowed) =
            (self.specs.applies(spec, self.values), spec.narrowed(self.specs, self.values));
        let mut slot = self.next_slot(narrowed.as_deref().unwrap_or(spec))?;
        if !applies {
            slot.skip();
            return None;
        }
        if slot.merge() { decode(&mut slot) } else { default.map(|default| default()) }
    }

    /// Decodes the next field, which has `when`.
    pub fn dependent<T: Field>(&mut self, default: Option<fn() -> T>) -> Option<T> {
        let spec = self.specs.get(self.position)?;
        let is_nothing =
            !self.specs.applies(spec, self.values) && !self.specs.is_in_other_variant(spec, self.values);
        let value = self.field(T::decode, default);
        if is_nothing { T::nothing() } else { value }
    }

    /// Decodes an enum's tag, as its position among these values.
    pub fn variant(&mut self, values: &[&str]) -> Option<usize> {
        let spec = self.specs.get(self.position)?;
        let tag = self.field(String::decode, None)?;
        let position = values.iter().position(|value| *value == tag);
        // A loader may have given the tag other choices.
        if position.is_none() {
            self.fail(&spec.name, FieldError::new("choice", "is not one of the choices").into());
        }
        position
    }

    /// Reports the errors of a custom check beneath a field, or beneath the struct if `field` is empty.
    pub fn check(&mut self, field: &str, verdict: impl CheckResult) -> bool {
        verdict.into_result().map_err(|errors| self.fail(field, errors)).is_ok()
    }

    fn fail(&mut self, field: &str, mut errors: Errors) {
        if errors.is_empty() {
            errors.push(FieldError::new("custom", "is not valid"));
        }
        let path = Path::Field(self.path, field);
        self.errors.append_under(errors, if field.is_empty() { self.path } else { &path });
    }

    #[inline]
    fn next_slot<'s>(&'s mut self, spec: &'s Spec) -> Option<Slot<'s>> {
        let position = self.position;
        self.position += 1;
        Some(Slot {
            spec,
            value: self.values.get_mut(position)?,
            inherited: self.inherited.child(position),
            path: Path::Field(self.path, &spec.name),
            errors: self.errors,
            mode: self.mode,
        })
    }
}
