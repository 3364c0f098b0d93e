//! The rules that a declaration can give a field. Each has one file, with its builder for generated
//! code, its compile-time check, its check of a value, its HTML attributes, its schema keywords and
//! its words.

mod accept;
mod file_size;
mod items;
mod length;
mod pattern;
mod range;
mod step;
mod ticked;

use std::fmt::Display;

use compact_str::{CompactString, format_compact};

pub(crate) use items::List;
pub use pattern::Pattern;
#[cfg(feature = "regex")]
pub use pattern::Regex;

use super::{Choice, Choices, Spec, Upload};
use crate::error::FieldError;
use crate::json::Json;
use crate::locale::{Locale, fill, translate};

/// Rules that a [`Scalar`](crate::Scalar) type brings to every field of that type.
///
/// The server enforces them, and the HTML and the schema state them. A field's own attributes can
/// narrow them.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Rules {
    pub(crate) length: length::Length,
    pub(crate) pattern: Option<&'static Pattern>,
    pub(crate) range: range::Range,
    pub(crate) step: Option<step::Step>,
    pub(crate) ticked: Option<ticked::Ticked>,
    pub(crate) file_size: Option<file_size::FileSize>,
    pub(crate) accept: Option<accept::Accept>,
    pub(crate) choices: Option<Choices>,
    /// The schema's `format`, where the kind implies none.
    pub(crate) format: Option<&'static str>,
}

impl Rules {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// The fewest characters, counted in code points.
    pub fn min_length(mut self, min: usize) -> Self {
        self.length.min = Some(min);
        self
    }

    /// The most characters, counted in code points.
    pub fn max_length(mut self, max: usize) -> Self {
        self.length.max = Some(max);
        self
    }

    /// The lowest number, or the earliest date or time.
    pub fn min(mut self, min: impl Display) -> Self {
        self.range.min = Some(format_compact!("{min}"));
        self
    }

    /// The highest number, or the latest date or time.
    pub fn max(mut self, max: impl Display) -> Self {
        self.range.max = Some(format_compact!("{max}"));
        self
    }

    /// The only values allowed.
    pub fn choices(self, choices: impl IntoIterator<Item = impl Into<Choice>>) -> Self {
        Self { choices: Some(choices.into_iter().map(Into::into).collect()), ..self }
    }

    /// The rules that are set, in the order in which they are checked and stated.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Rule> {
        let all: [Option<&dyn Rule>; _] = [
            self.length.is_set().then_some(&self.length),
            self.pattern.map(|rule| rule as _),
            self.range.is_set().then_some(&self.range),
            self.step.as_ref().map(|rule| rule as _),
            self.ticked.as_ref().map(|rule| rule as _),
            self.file_size.as_ref().map(|rule| rule as _),
            self.accept.as_ref().map(|rule| rule as _),
        ];
        all.into_iter().flatten()
    }
}

/// A rule for one value, or for each item of a list. It implements the parts that it has.
pub(crate) trait Rule {
    /// Checks canonical text.
    fn check(&self, _: &Spec, _text: &str) -> Result<(), FieldError> {
        Ok(())
    }

    fn check_file(&self, _: &Spec, _: &Upload) -> Result<(), FieldError> {
        Ok(())
    }

    /// Tells the browser. `control` is an input's `type`, or `textarea`.
    fn attributes(&self, _: &Spec, _control: &str, _: &mut Attributes) {}

    /// What the browser adds to its own message, where that would not explain the attributes.
    fn hint(&self, _: &Spec, _control: &str) -> Option<Sentence> {
        None
    }

    /// Adds to the value's schema.
    fn keywords(&self, _: &Spec, _: Audience, _schema: &mut Json) {}

    /// Says whatever the audience's schema cannot.
    fn words(&self, _: &Spec, _: Audience) -> Option<Sentence> {
        None
    }

    /// Why no value could meet the rule. A bound may be a constant that the macro cannot read.
    fn mistake(&self, _: &Spec) -> Option<&'static str> {
        None
    }
}

type Attributes = Vec<(&'static str, CompactString)>;

impl Spec {
    /// The attributes with which a browser checks the rules. `control` is an input's `type`, or `textarea`.
    pub(crate) fn rule_attributes(&self, control: &str, locale: Option<&Locale>) -> Attributes {
        let mut attributes = Vec::new();
        self.rules.iter().for_each(|rule| rule.attributes(self, control, &mut attributes));
        let hint = self.rules.iter().find_map(|rule| rule.hint(self, control));
        attributes.extend(hint.map(|hint| ("title", hint.translated(locale).into())));
        attributes
    }

    pub(crate) fn rule_mistakes(&self) -> impl Iterator<Item = &'static str> {
        let of_list = self.list.and_then(List::mistake);
        self.rules.iter().filter_map(|rule| rule.mistake(self)).chain(of_list)
    }
}

/// Who reads a field's schema and description.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// An agent with our schema.
    Schema,
    /// An agent with the schema that the browser makes of the form, which loses most limits.
    Form,
    /// Whoever compares releases, and needs each rule as a keyword.
    Manifest,
}

/// Words for a description, with the placeholders apart so that they can be translated.
pub(crate) struct Sentence {
    template: &'static str,
    values: Vec<(&'static str, CompactString)>,
    /// The field's label, if the template reads on from that as an error does.
    subject: Option<String>,
}

impl Sentence {
    pub(crate) fn new(template: &'static str) -> Self {
        Self { template, values: Vec::new(), subject: None }
    }

    /// The application's words for a rule, which are an error's too: `must have 7 digits`.
    fn of_rule(spec: &Spec, words: &'static str) -> Self {
        Self {
            subject: words.starts_with(char::is_lowercase).then(|| spec.label.to_string()),
            ..Self::new(words)
        }
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.values.push((name, format_compact!("{value}")));
        self
    }

    pub(crate) fn translated(&self, locale: Option<&Locale>) -> String {
        let text = fill(&translate(locale, self.template), &self.values);
        match &self.subject {
            Some(label) => format!("{label} {}.", text.trim_end_matches('.')),
            None => text,
        }
    }

    fn into_error(self, code: &'static str) -> FieldError {
        let error = FieldError::new(code, self.template);
        self.values.into_iter().fold(error, |error, (name, value)| error.with(name, value))
    }
}

/// The ways to state a minimum and a maximum.
struct Wording {
    between: &'static str,
    at_least: &'static str,
    at_most: &'static str,
    exactly: &'static str,
}

impl Wording {
    /// For words that have no shorter form when the bounds are equal.
    const fn new(between: &'static str, at_least: &'static str, at_most: &'static str) -> Self {
        Self { between, at_least, at_most, exactly: between }
    }

    const fn always(words: &'static str) -> Self {
        Self::new(words, words, words)
    }

    const fn exactly(self, exactly: &'static str) -> Self {
        Self { exactly, ..self }
    }

    fn state<B: Display + PartialEq>(&self, min: Option<B>, max: Option<B>) -> Sentence {
        match (min, max) {
            (Some(min), Some(max)) => {
                let template = if min == max { self.exactly } else { self.between };
                Sentence::new(template).with("min", min).with("max", max)
            }
            (Some(min), None) => Sentence::new(self.at_least).with("min", min),
            (None, Some(max)) => Sentence::new(self.at_most).with("max", max),
            (None, None) => Sentence::new(""),
        }
    }
}

const CROSSED: &str = "its minimum is above its maximum";

fn is_between(count: usize, min: Option<usize>, max: Option<usize>) -> bool {
    min.is_none_or(|min| count >= min) && max.is_none_or(|max| count <= max)
}

fn crossed(min: Option<usize>, max: Option<usize>) -> Option<&'static str> {
    (min? > max?).then_some(CROSSED)
}

/// Whether the control has `min`, `max` and `step`.
fn is_stepper(control: &str) -> bool {
    matches!(control, "number" | "range" | "date" | "time" | "datetime-local")
}
