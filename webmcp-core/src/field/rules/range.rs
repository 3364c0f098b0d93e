//! `range`: the bounds of a number, date or time. An integer always has at least its type's.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;

use compact_str::{CompactString, format_compact};

use super::{Attributes, Audience, CROSSED, Rule, Sentence, Wording, is_stepper};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Mistake, unless};
use crate::field::{Bound, Class, Kind, Spec};
use crate::json::Json;

const NUMBER_ERROR: Wording =
    Wording::new("must be from {min} to {max}", "must be at least {min}", "must be at most {max}")
        .exactly("must be {min}");
const MOMENT_ERROR: Wording =
    Wording::new("must be from {min} to {max}", "must be {min} or later", "must be {max} or earlier")
        .exactly("must be {min}");
const NUMBER_WORDS: Wording = Wording::new("From {min} to {max}.", "At least {min}.", "At most {max}.");
const MOMENT_WORDS: Wording = Wording::new("From {min} to {max}.", "{min} or later.", "{max} or earlier.");

/// In a spec, both bounds are canonical text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Range {
    pub(crate) min: Option<CompactString>,
    pub(crate) max: Option<CompactString>,
}

impl Range {
    pub(super) fn is_set(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    fn on_clock(&self, spec: &Spec) -> [Option<CompactString>; 2] {
        [&self.min, &self.max].map(|bound| bound.as_ref().map(|bound| spec.on_clock(bound)))
    }
}

impl Spec {
    pub fn min(mut self, min: impl Display) -> Self {
        self.narrow(&min, Ordering::Greater);
        self
    }

    pub fn max(mut self, max: impl Display) -> Self {
        self.narrow(&max, Ordering::Less);
        self
    }

    /// Takes a bound if it lies further `inward` than the present one.
    pub(crate) fn narrow(&mut self, bound: &dyn Display, inward: Ordering) {
        let Some(kind) = self.kind().filter(|kind| kind.is_ordered()) else {
            return self.mistakes.push("only a number, date or time can have bounds".into());
        };
        let text = format_compact!("{bound}");
        let spelt = self.spell(&text, true);
        let Some(bound) = self.keep_bound(&text, spelt) else { return };
        let range = &mut self.rules.range;
        let present = if inward.is_gt() { &mut range.min } else { &mut range.max };
        if present.as_ref().is_none_or(|present| kind.compare(&bound, present) == inward) {
            *present = Some(bound);
        }
    }

    /// Notes the mistake of a bound that could not be spelt.
    pub(super) fn keep_bound(
        &mut self,
        text: &str,
        spelt: Result<Cow<'_, str>, FieldError>,
    ) -> Option<CompactString> {
        let note = |error: FieldError| self.mistakes.push(format!("the bound `{text}` {}", error.message()));
        spelt.map(Into::into).map_err(note).ok()
    }
}

impl Class {
    pub const fn range(self, bound: Bound) -> Mistake {
        let kind = match self.item {
            ItemClass::Scalar(kind) => kind,
            ItemClass::Unknown => return None,
            ItemClass::File | ItemClass::Group => Kind::Text,
        };
        match (kind, bound) {
            (Kind::Integer { min, max }, Bound::Integer { negative, magnitude }) => unless(
                if negative { min < 0 && magnitude <= min.unsigned_abs() } else { magnitude <= max },
                "the field's type cannot hold this bound; change the bound or use a wider type",
            ),
            (
                Kind::Integer { .. } | Kind::Decimal | Kind::Date | Kind::Time | Kind::DateTime,
                Bound::Constant,
            )
            | (Kind::Decimal, Bound::Integer { .. } | Bound::Fraction)
            | (Kind::Date, Bound::Date)
            | (Kind::Time, Bound::Time)
            | (Kind::DateTime, Bound::DateTime) => None,
            (Kind::Integer { .. }, _) => Some("the bound of an integer field must be a whole number"),
            (Kind::Decimal, _) => Some("the bound of a decimal field must be a number"),
            (Kind::Date, _) => Some("write the bound of a date field as \"2027-03-04\""),
            (Kind::Time, _) => Some("write the bound of a time field as \"19:30\""),
            (Kind::DateTime, _) => Some("write the bound of a date-time field as \"2027-03-04T19:30\""),
            _ => Some("`range` needs a number, date or time; use `length` for text, or `items` for a list"),
        }
    }
}

impl Rule for Range {
    fn check(&self, spec: &Spec, text: &str) -> Result<(), FieldError> {
        let Some(kind) = spec.kind() else { return Ok(()) };
        let (min, max) = (self.min.as_deref(), self.max.as_deref());
        let is_low = min.is_some_and(|min| kind.compare(text, min).is_lt());
        let is_high = max.is_some_and(|max| kind.compare(text, max).is_gt());
        if !is_low && !is_high {
            return Ok(());
        }
        let wording = if kind.is_numeric() { NUMBER_ERROR } else { MOMENT_ERROR };
        let [min, max] = self.on_clock(spec);
        Err(wording.state(min, max).into_error("range"))
    }

    fn attributes(&self, spec: &Spec, control: &str, attributes: &mut Attributes) {
        if is_stepper(control) {
            let [min, max] = self.on_clock(spec);
            attributes.extend(min.map(|min| ("min", min)));
            attributes.extend(max.map(|max| ("max", max)));
        }
    }

    fn keywords(&self, spec: &Spec, audience: Audience, schema: &mut Json) {
        let (min, max) = (self.min.as_deref(), self.max.as_deref());
        if spec.is_number_for(audience) {
            schema.set_some("minimum", min.map(|min| Json::Literal(min.into())));
            schema.set_some("maximum", max.map(|max| Json::Literal(max.into())));
        } else if audience == Audience::Manifest {
            schema.set_some("formatMinimum", min);
            schema.set_some("formatMaximum", max);
        }
    }

    fn words(&self, spec: &Spec, audience: Audience) -> Option<Sentence> {
        let wording = if spec.kind()?.is_numeric() { NUMBER_WORDS } else { MOMENT_WORDS };
        let [min, max] = self.on_clock(spec);
        (!spec.is_number_for(audience)).then(|| wording.state(min, max))
    }

    fn mistake(&self, spec: &Spec) -> Option<&'static str> {
        spec.kind()?.compare(self.min.as_ref()?, self.max.as_ref()?).is_gt().then_some(CROSSED)
    }
}
