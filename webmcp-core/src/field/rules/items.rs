//! `items`: the length of a list. Unlike the other rules, it is about the list and not each item.

use super::{Sentence, Wording, crossed, is_between};
use crate::error::FieldError;
use crate::field::class::{Mistake, unless};
use crate::field::{Class, Spec};
use crate::json::Json;

const ERROR: Wording = Wording::new(
    "must have from {min} to {max} items",
    "must have at least {min} items",
    "must have at most {max} items",
)
.exactly("must have {min} items");
const ERROR_FOR_ONE: Wording = Wording::always("must have only 1 item");
const WORDS: Wording =
    Wording::new("Choose {min} to {max}.", "Choose at least {min}.", "Choose at most {max}.");

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct List {
    pub(crate) min: Option<usize>,
    pub(crate) max: Option<usize>,
    pub(crate) unique: bool,
}

impl Spec {
    pub fn items(mut self, min: Option<usize>, max: Option<usize>) -> Self {
        self.list = self.list.map(|list| List { min, max, ..list });
        self
    }
}

impl Class {
    pub const fn items(self) -> Mistake {
        unless(self.list, "`items` needs a `Vec` or a set; use `length` for text")
    }
}

impl List {
    pub(crate) fn check(self, count: usize) -> Result<(), FieldError> {
        if is_between(count, self.min, self.max) {
            return Ok(());
        }
        if count == 0 && self.min == Some(1) {
            return Err(FieldError::required());
        }
        let wording = if self.max == Some(1) { ERROR_FOR_ONE } else { ERROR };
        Err(wording.state(self.min, self.max).into_error("items"))
    }

    pub(crate) fn keywords(self, schema: &mut Json) {
        schema.set_some("minItems", self.min);
        schema.set_some("maxItems", self.max);
    }

    /// For a group of checkboxes, which has no attributes for this.
    pub(crate) fn words(self) -> Option<Sentence> {
        self.min.or(self.max).map(|_| WORDS.state(self.min, self.max))
    }

    pub(super) fn mistake(self) -> Option<&'static str> {
        crossed(self.min, self.max)
    }
}
