//! `ticked`: a checkbox that the visitor has to tick. The control states it by being `required`.

use super::{Audience, Rule};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Mistake, unless};
use crate::field::{Class, Kind, Spec};
use crate::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ticked;

impl Spec {
    pub fn ticked(mut self) -> Self {
        self.rules.ticked = Some(Ticked);
        self
    }
}

impl Class {
    pub const fn ticked(self) -> Mistake {
        let plain = !self.list && !self.optional;
        unless(plain && matches!(self.item, ItemClass::Scalar(Kind::Bool)), "`ticked` needs a `bool` field")
    }
}

impl Rule for Ticked {
    fn check(&self, _: &Spec, text: &str) -> Result<(), FieldError> {
        if text == "true" { Ok(()) } else { Err(FieldError::new("ticked", "must be ticked")) }
    }

    fn keywords(&self, _: &Spec, _: Audience, schema: &mut Json) {
        schema.set("enum", Json::from_iter([true]));
    }
}
