//! `length`: the number of characters in a text.

use compact_str::{ToCompactString, format_compact};

use super::{Attributes, Audience, Rule, Sentence, Wording, crossed, is_between};
use crate::error::FieldError;
use crate::field::class::{Mistake, unless};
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

    /// `maxlength` counts UTF-16 units and would cut a valid text short, whereas a pattern counts code
    /// points as the server does. A control that has no room for one is judged by the server alone.
    fn is_pattern(&self, spec: &Spec, control: &str) -> bool {
        let has_room =
            spec.rules.pattern.is_none() && matches!(control, "text" | "search" | "url" | "password");
        self.max.is_some() && has_room
    }
}

/// Whether each character of a valid value is one UTF-16 unit.
fn has_narrow_characters(control: &str) -> bool {
    matches!(control, "email" | "tel")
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
    pub const fn length(self) -> Mistake {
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

    fn attributes(&self, spec: &Spec, control: &str, attributes: &mut Attributes) {
        attributes.extend(self.min.map(|min| ("minlength", min.to_compact_string())));
        let Some(max) = self.max else { return };
        if has_narrow_characters(control) {
            attributes.push(("maxlength", max.to_compact_string()));
        } else if self.is_pattern(spec, control) {
            let (min, space) = (self.min.unwrap_or(0), if spec.is_trimmed() { r"\s*" } else { "" });
            attributes.push(("pattern", format_compact!(r"{space}[\s\S]{{{min},{max}}}{space}")));
        }
    }

    fn hint(&self, spec: &Spec, control: &str) -> Option<Sentence> {
        self.is_pattern(spec, control).then(|| WORDS.state(self.min, self.max))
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
