use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use syn::{Error, Result};

/// The compile errors of one item, gathered so that they are reported together.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    pub(crate) fn add(&mut self, span: Span, message: impl Display) {
        self.0.push(Error::new(span, message));
    }

    pub(crate) fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    /// Gives the value, or keeps the error.
    pub(crate) fn handle<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Lets a caller tell whether a step added any, and avoid follow-on errors.
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_compile_errors(self) -> Option<TokenStream> {
        (!self.0.is_empty()).then(|| self.0.into_iter().map(Error::into_compile_error).collect())
    }
}

/// The known word that `word` is most likely a misspelling of.
pub(crate) fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances =
        known.into_iter().map(|known| (strsim::osa_distance(&word, &known.to_lowercase()), known));
    let near = distances.filter(|(distance, _)| *distance <= word.len().div_ceil(4));
    near.min_by_key(|(distance, _)| *distance).map(|(_, known)| known)
}
