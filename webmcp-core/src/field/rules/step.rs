//! `step`: the distance between allowed numbers, or the seconds between allowed times.

use std::fmt::Display;

use compact_str::{CompactString, ToCompactString};

use super::{Attributes, Audience, Rule, Sentence, is_stepper};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Verdict, unless};
use crate::field::{Bound, Class, Kind, Spec};
use crate::json::Json;
use crate::spelling;

/// The size, as canonical text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step(CompactString);

impl Spec {
    pub fn step(mut self, step: impl Display) -> Self {
        self.rules.step = self.canonical_bound(Kind::Decimal, &step).map(Step);
        self
    }

    /// Where steps are counted from, if not from zero: the minimum, unless that is just the type's.
    fn step_base(&self) -> Option<&str> {
        let min = self.rules.range.min.as_deref()?;
        match self.kind()? {
            Kind::Integer { min: least, .. } if least <= 0 && min.parse() == Ok(least) => None,
            _ => Some(min),
        }
    }
}

impl Class {
    pub const fn step(self, step: Bound) -> Verdict {
        match self.item {
            ItemClass::Scalar(Kind::Decimal) | ItemClass::Unknown => None,
            ItemClass::Scalar(Kind::Integer { .. } | Kind::Time | Kind::DateTime) => unless(
                !matches!(step, Bound::Fraction),
                "this field's `step` must be a whole number; for a time it counts seconds",
            ),
            _ => Some("`step` needs a number, a time or a date-time"),
        }
    }
}

impl Step {
    /// Whether `multipleOf`, which counts from zero, states the rule.
    fn is_keyword(&self, spec: &Spec, audience: Audience) -> bool {
        let is_from_zero = spec.step_base().is_none_or(|base| spelling::on_step(base, "0", &self.0));
        spec.is_number_for(audience) && is_from_zero
    }

    /// The lowest value that is a whole number of steps from zero.
    fn first(&self, kind: Kind) -> Option<CompactString> {
        match kind {
            Kind::Integer { min, .. } => {
                Some((min - min.checked_rem(self.0.parse().ok()?)?).to_compact_string())
            }
            Kind::Time => Some("00:00".into()),
            Kind::DateTime => Some("0001-01-01T00:00".into()),
            _ => None,
        }
    }

    fn check_clock(&self, text: &str, base: &str) -> Result<(), FieldError> {
        let seconds = |text: &str| Some(spelling::seconds(text.rsplit('T').next()?)?.to_string());
        let start = seconds(base).unwrap_or_else(|| "0".into());
        if seconds(text).is_some_and(|seconds| spelling::on_step(&seconds, &start, &self.0)) {
            return Ok(());
        }
        Err(self.error("must be in steps of {step} seconds from {base}", base))
    }

    fn error(&self, message: &'static str, base: &str) -> FieldError {
        FieldError::new("step", message).with("step", &self.0).with("base", base)
    }
}

impl Rule for Step {
    fn check(&self, spec: &Spec, text: &str) -> Result<(), FieldError> {
        let Some(kind) = spec.kind() else { return Ok(()) };
        if kind.has_clock() {
            return self.check_clock(text, spec.step_base().unwrap_or("00:00"));
        }
        let base = spec.step_base().unwrap_or("0");
        if !kind.is_numeric() || spelling::on_step(text, base, &self.0) {
            return Ok(());
        }
        Err(self.error("must be in steps of {step} from {base}", base))
    }

    fn attributes(&self, spec: &Spec, control: &str, attributes: &mut Attributes) {
        if !is_stepper(control) {
            return;
        }
        // Browsers count steps from `min`, or else from the control's first value, which may be off step.
        if spec.step_base().is_none() {
            attributes.retain(|(name, _)| *name != "min");
            attributes.extend(spec.kind().and_then(|kind| self.first(kind)).map(|min| ("min", min)));
        }
        attributes.push(("step", self.0.clone()));
    }

    fn keywords(&self, spec: &Spec, audience: Audience, schema: &mut Json) {
        if self.is_keyword(spec, audience) {
            schema.set("multipleOf", Json::Literal(self.0.to_string()));
        }
    }

    fn words(&self, spec: &Spec, audience: Audience) -> Option<Sentence> {
        if spec.kind()?.has_clock() {
            return Some(Sentence::new("In steps of {step} seconds.").with("step", &self.0));
        }
        let sentence = Sentence::new("In steps of {step} from {base}.");
        let base = spec.step_base().unwrap_or("0");
        (!self.is_keyword(spec, audience)).then(|| sentence.with("step", &self.0).with("base", base))
    }

    fn mistake(&self, _: &Spec) -> Option<&'static str> {
        spelling::compare(&self.0, "0").is_le().then_some("its step must be above zero")
    }
}
