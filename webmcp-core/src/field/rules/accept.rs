//! `accept`: the extensions and media types of a file, applied as a browser's file picker does.

use super::{Attributes, Rule};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Mistake, unless};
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
    pub const fn accept(self) -> Mistake {
        unless(matches!(self.item, ItemClass::File), "`accept` needs an `Upload` field")
    }
}

impl Accept {
    /// What people call the types: `PDF` for `.pdf`, and `JPEG` for `image/jpeg`.
    fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.0.split(',').map(|entry| name_of(&entry.trim().to_ascii_lowercase())) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}

fn name_of(entry: &str) -> String {
    let format = match entry.split_once('/') {
        None => entry.trim_start_matches('.'),
        Some((family, "*")) => return family.into(),
        Some(("text", "plain")) => "txt",
        Some(("audio", "mpeg")) => "mp3",
        Some((_, "msword")) => "doc",
        Some((_, "vnd.ms-excel")) => "xls",
        Some((_, subtype)) if subtype.ends_with("wordprocessingml.document") => "docx",
        Some((_, subtype)) if subtype.ends_with("spreadsheetml.sheet") => "xlsx",
        Some((_, subtype)) => subtype.trim_start_matches("x-").trim_end_matches("+xml"),
    };
    format.to_ascii_uppercase()
}

impl Rule for Accept {
    fn check_file(&self, spec: &Spec, file: &Upload) -> Result<(), FieldError> {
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
        let message = spec.explanation.unwrap_or("must be a file of type {accept}");
        Err(FieldError::new("file_type", message).with("accept", self.names().join(", ")))
    }

    fn attributes(&self, _: &Spec, _: &str, attributes: &mut Attributes) {
        attributes.push(("accept", self.0.into()));
    }
}
