//! `step`: the distance between allowed numbers, or the seconds between allowed times.

use std::fmt::Display;

use compact_str::{CompactString, ToCompactString, format_compact};

use super::{Attributes, Audience, Rule, Sentence, is_stepper};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Mistake, unless};
use crate::field::{Bound, Class, Kind, Spec};
use crate::json::Json;
use crate::spelling::{self, Clock, Day};

const DAY: i64 = 24 * 60 * 60;

/// The size, as canonical text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step(CompactString);

impl Spec {
    pub fn step(mut self, step: impl Display) -> Self {
        let text = format_compact!("{step}");
        self.rules.step =
            self.keep_bound(&text, Kind::Decimal.spell(&text, true).map_err(Into::into)).map(Step);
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
    pub const fn step(self, step: Bound) -> Mistake {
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

    /// As in browsers, the steps of a date-time run on from one day into the next.
    fn check_clock(&self, spec: &Spec, kind: Kind, text: &str) -> Result<(), FieldError> {
        // Browsers ignore a bound that is finer than a millisecond.
        let base = spec.step_base().map(|base| spec.on_clock(base));
        let base =
            base.as_deref().filter(|base| base.rsplit_once('.').is_none_or(|(_, digits)| digits.len() <= 3));
        let start = base.map(Into::into).or_else(|| self.first(kind)).unwrap_or_default();
        let [moment, zero] = [text, &start].map(|text| seconds(text).unwrap_or_default());
        if spelling::on_step(&moment, &zero, &self.0) {
            return Ok(());
        }
        let example = base.map(Into::into).or_else(|| self.first_of_day(text, &zero));
        Err(self.error("must be in steps of {step} seconds from {base}", &example.unwrap_or(start)))
    }

    /// The first step on the day of a date-time, which tells more than one in the year 1.
    fn first_of_day(&self, text: &str, zero: &str) -> Option<CompactString> {
        let (day, _) = text.split_once('T')?;
        let midnight = i64::from(Day::canonical(day)?.number()) * DAY;
        let offset = (zero.parse::<i64>().ok()? - midnight).checked_rem_euclid(self.0.parse().ok()?)?;
        let time = format!("{:02}:{:02}:{:02}", offset / 3600, offset / 60 % 60, offset % 60);
        Some(format_compact!("{day}T{}", spelling::time(&time).ok()?))
    }

    fn error(&self, message: &'static str, base: &str) -> FieldError {
        FieldError::new("step", message).with("step", &self.0).with("base", base)
    }
}

/// A canonical time or date-time, as a canonical number of seconds.
fn seconds(text: &str) -> Option<String> {
    let (days, time) = match text.split_once('T') {
        Some((day, time)) => (Day::canonical(day)?.number(), time),
        None => (0, text),
    };
    let clock = Clock::read(time).ok()?;
    let whole = i64::from(days) * DAY + i64::from(clock.seconds_since_midnight());
    Some(if clock.fraction.is_empty() { whole.to_string() } else { format!("{whole}.{}", clock.fraction) })
}

impl Rule for Step {
    fn check(&self, spec: &Spec, text: &str) -> Result<(), FieldError> {
        let Some(kind) = spec.kind() else { return Ok(()) };
        if kind.has_clock() {
            return self.check_clock(spec, kind, &spec.on_clock(text));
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
            schema.set("multipleOf", Json::Literal(self.0.clone()));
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
