//! `min_size` and `max_size`: the number of bytes in a file.

use super::{Rule, crossed};
use crate::error::FieldError;
use crate::field::class::{ItemClass, Mistake, unless};
use crate::field::{Class, Spec, Upload};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FileSize {
    min: Option<usize>,
    max: Option<usize>,
}

impl Spec {
    pub fn min_size(mut self, bytes: usize) -> Self {
        self.rules.file_size.get_or_insert_default().min = Some(bytes);
        self
    }

    pub fn max_size(mut self, bytes: usize) -> Self {
        self.rules.file_size.get_or_insert_default().max = Some(bytes);
        self
    }

    pub(crate) fn max_file_size(&self) -> Option<usize> {
        self.rules.file_size.as_ref()?.max
    }

    pub(crate) fn takes_empty_files(&self) -> bool {
        self.rules.file_size.as_ref().is_some_and(|size| size.min == Some(0))
    }
}

impl Class {
    pub const fn file_size(self) -> Mistake {
        unless(
            matches!(self.item, ItemClass::File),
            "only an `Upload` field has a size; use `length` for text",
        )
    }
}

impl Rule for FileSize {
    fn check_file(&self, _: &Spec, file: &Upload) -> Result<(), FieldError> {
        let size = file.size();
        if let Some(max) = self.max.filter(|max| size > *max) {
            return Err(error("must be at most {size}", max).with("max", max));
        }
        match self.min.filter(|min| size < *min) {
            Some(min) => Err(error("must be at least {size}", min).with("min", min)),
            None => Ok(()),
        }
    }

    fn mistake(&self, _: &Spec) -> Option<&'static str> {
        crossed(self.min, self.max)
    }
}

fn error(message: &'static str, bytes: usize) -> FieldError {
    let units = [(1 << 20, "MB"), (1_000_000, "MB"), (1 << 10, "KB"), (1000, "KB")];
    let (unit, name) = units.into_iter().find(|(unit, _)| bytes.is_multiple_of(*unit)).unwrap_or((1, "B"));
    FieldError::new("file_size", message).with("size", format_args!("{} {name}", bytes / unit))
}
