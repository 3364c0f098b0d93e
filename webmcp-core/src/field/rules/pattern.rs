//! `pattern`: a regular expression that the whole text matches.

use super::{Attributes, Audience, Rule, Sentence};
use crate::error::FieldError;
use crate::field::class::{Mistake, unless};
use crate::field::{Class, Spec};
use crate::json::Json;

/// One pattern in the three dialects that the macro derived from it.
#[derive(Debug)]
#[doc(hidden)]
pub struct Pattern {
    pub(crate) html: &'static str,
    schema: &'static str,
    is_match: fn(&str) -> bool,
}

impl Pattern {
    pub const fn new(html: &'static str, schema: &'static str, is_match: fn(&str) -> bool) -> Self {
        Self { html, schema, is_match }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.html == other.html
    }
}

impl Spec {
    pub fn pattern(mut self, pattern: &'static Pattern) -> Self {
        self.rules.pattern = Some(pattern);
        self
    }
}

impl Class {
    pub const fn pattern(self) -> Mistake {
        unless(self.is_textual(), "`pattern` needs a text field; use `check` for other types")
    }
}

impl Rule for Pattern {
    fn check(&self, spec: &Spec, text: &str) -> Result<(), FieldError> {
        if (self.is_match)(text) {
            return Ok(());
        }
        let message = spec.explanation.unwrap_or("must match the pattern {pattern}");
        Err(FieldError::new("pattern", message).with("pattern", self.html))
    }

    fn hint(&self, spec: &Spec, _: &str) -> Option<Sentence> {
        spec.explanation.map(Sentence::new)
    }

    fn words(&self, spec: &Spec, _: Audience) -> Option<Sentence> {
        spec.explanation.map(|words| Sentence::of_rule(spec, words))
    }

    fn attributes(&self, _: &Spec, control: &str, attributes: &mut Attributes) {
        if control != "textarea" {
            attributes.push(("pattern", self.html.into()));
        }
    }

    fn keywords(&self, _: &Spec, _: Audience, schema: &mut Json) {
        schema.set("pattern", self.schema);
    }
}

/// A pattern in the regex crate's dialect, compiled when it is first used.
#[cfg(feature = "regex")]
#[doc(hidden)]
pub struct Regex(&'static str, std::sync::OnceLock<Option<regex::Regex>>);

#[cfg(feature = "regex")]
impl Regex {
    pub const fn new(source: &'static str) -> Self {
        Self(source, std::sync::OnceLock::new())
    }

    pub fn is_match(&self, text: &str) -> bool {
        // The macro has checked the syntax and the size.
        let compile = || {
            let regex = regex::RegexBuilder::new(self.0).size_limit(64 << 20).build();
            regex.inspect_err(|error| tracing::error!(%error, "a pattern refuses every value")).ok()
        };
        self.1.get_or_init(compile).as_ref().is_some_and(|regex| regex.is_match(text))
    }
}
