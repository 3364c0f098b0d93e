//! `length`: the number of characters in a text.

use compact_str::ToCompactString;

use super::{Attributes, Audience, Rule, Sentence, Wording, crossed, is_between};
use crate::error::FieldError;
use crate::field::class::{Verdict, unless};
use crate::field::{Class, Kind, Spec};
use crate::json::Json;

const ERROR: Wording = Wording::new(
    "must be from {min} to {max} characters long",
    "must be at least {min} characters long",
    "must be at most {max} characters long",
)
.exactly("must be {min} characters long");
const ERROR_FOR_ONE: Wording = Wording::always("must be 1 character long");
const WORDS: Wording =
    Wording::new("{min} to {max} characters.", "At least {min} characters.", "At most {max} characters.");

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Length {
    pub(crate) min: Option<usize>,
    pub(crate) max: Option<usize>,
}

impl Length {
    pub(super) fn is_set(&self) -> bool {
        self.min.is_some() || self.max.is_some()
    }
}

impl Spec {
    pub fn length(mut self, min: Option<usize>, max: Option<usize>) -> Self {
        let length = &mut self.rules.length;
        length.min = length.min.max(min);
        length.max = length.max.into_iter().chain(max).min();
        self
    }
}

impl Class {
    pub const fn length(self) -> Verdict {
        unless(
            self.is_textual(),
            "`length` counts characters of text; use `range` for numbers and dates, or `items` for a list",
        )
    }
}

impl Rule for Length {
    fn check(&self, spec: &Spec, text: &str) -> Result<(), FieldError> {
        if !spec.kind().is_some_and(Kind::is_textual) || is_between(text.chars().count(), self.min, self.max)
        {
            return Ok(());
        }
        let wording = if self.max == Some(1) { ERROR_FOR_ONE } else { ERROR };
        Err(wording.state(self.min, self.max).into_error("length"))
    }

    fn attributes(&self, _: &Spec, _: &str, attributes: &mut Attributes) {
        attributes.extend(self.min.map(|min| ("minlength", min.to_compact_string())));
        attributes.extend(self.max.map(|max| ("maxlength", max.to_compact_string())));
    }

    fn keywords(&self, _: &Spec, _: Audience, schema: &mut Json) {
        schema.set_some("minLength", self.min);
        schema.set_some("maxLength", self.max);
    }

    fn words(&self, _: &Spec, audience: Audience) -> Option<Sentence> {
        (audience == Audience::Form).then(|| WORDS.state(self.min, self.max))
    }

    fn mistake(&self, _: &Spec) -> Option<&'static str> {
        crossed(self.min, self.max)
    }
}
