//! `accept`: the extensions and media types of a file, applied as a browser's file picker does.

use super::{Attributes, Rule};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Objection, unless};
use crate::field::{Class, Spec, Upload};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Accept(&'static str);

impl Spec {
    pub fn accept(mut self, accept: &'static str) -> Self {
        self.rules.accept = Some(Accept(accept));
        self
    }
}

impl Class {
    pub const fn accept(self) -> Objection {
        unless(matches!(self.item, ItemClass::File), "`accept` needs an `Upload` field")
    }
}

impl Rule for Accept {
    fn check_file(&self, file: &Upload) -> Result<(), FieldError> {
        let name = file.file_name().to_ascii_lowercase();
        let media_type =
            file.content_type().split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        let fits = |entry: &str| match entry.strip_suffix('*') {
            Some(family) => media_type.starts_with(family),
            None if entry.starts_with('.') => name.ends_with(entry),
            None => media_type == entry,
        };
        if self.0.to_ascii_lowercase().split(',').map(str::trim).any(fits) {
            return Ok(());
        }
        Err(FieldError::new("file_type", "must be a file of type {accept}").with("accept", self.0))
    }

    fn attributes(&self, _: &Spec, _: &str, attributes: &mut Attributes) {
        attributes.push(("accept", self.0.into()));
    }
}
