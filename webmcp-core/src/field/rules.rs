use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use compact_str::{CompactString, format_compact};

use super::Pattern;

/// Rules that a [`Scalar`](super::Scalar) type brings to every field of that type.
///
/// The server enforces them, and the HTML and the schema state them. A field's own attributes can
/// narrow them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Rules {
    pub(crate) min_length: Option<usize>,
    pub(crate) max_length: Option<usize>,
    pub(crate) min: Option<CompactString>,
    pub(crate) max: Option<CompactString>,
    pub(crate) step: Option<CompactString>,
    pub(crate) pattern: Option<&'static Pattern>,
    pub(crate) choices: Option<Arc<[Choice]>>,
    pub(crate) ticked: bool,
    pub(crate) max_size: Option<usize>,
    pub(crate) accept: &'static str,
    /// The schema's `format`, where the kind implies none.
    pub(crate) format: Option<&'static str>,
}

impl Rules {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// The fewest characters, counted in code points.
    pub fn min_length(self, min: usize) -> Self {
        Self { min_length: Some(min), ..self }
    }

    /// The most characters, counted in code points.
    pub fn max_length(self, max: usize) -> Self {
        Self { max_length: Some(max), ..self }
    }

    /// The lowest number, or the earliest date or time.
    pub fn min(self, min: impl Display) -> Self {
        Self { min: Some(format_compact!("{min}")), ..self }
    }

    /// The highest number, or the latest date or time.
    pub fn max(self, max: impl Display) -> Self {
        Self { max: Some(format_compact!("{max}")), ..self }
    }

    /// The only values allowed.
    pub fn choices(self, choices: impl IntoIterator<Item = impl Into<Choice>>) -> Self {
        Self { choices: Some(choices.into_iter().map(Into::into).collect()), ..self }
    }
}

/// One of the values that a field offers.
///
/// A `(value, label)` pair, a string, and a variant of an enum that derives `Choice` convert into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) value: CompactString,
    pub(crate) label: Cow<'static, str>,
    pub(crate) help: Cow<'static, str>,
}

impl Choice {
    /// A value as it is submitted, and the label that people see.
    pub fn new(value: impl Display, label: impl Into<Cow<'static, str>>) -> Self {
        Self { value: format_compact!("{value}"), label: label.into(), help: "".into() }
    }

    /// Explains the choice, beside its control and in the schema's description.
    #[must_use]
    pub fn help(self, help: impl Into<Cow<'static, str>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The value as it is submitted.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The label that people see.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Whether the label says something that the value does not.
    pub(crate) fn has_own_label(&self) -> bool {
        !Self::alike(&self.value, &self.label)
    }

    /// Compares without regard to case, or to how words are joined.
    pub(crate) fn alike(a: &str, b: &str) -> bool {
        fn fold(text: &str) -> impl Iterator<Item = char> {
            // Elsewhere a hyphen has a meaning, as in `A-` and `1-2`.
            let joins_words = |at: usize| {
                text[..at].ends_with(char::is_alphabetic) && text[at + 1..].starts_with(char::is_alphabetic)
            };
            let spaced = text.char_indices().map(|(at, c)| (at, if c == '_' || c == '-' { ' ' } else { c }));
            spaced.filter(move |&(at, c)| c != ' ' || !joins_words(at)).flat_map(|(_, c)| c.to_lowercase())
        }
        fold(a).eq(fold(b))
    }
}

impl<V: Display, L: Display> From<(V, L)> for Choice {
    fn from((value, label): (V, L)) -> Self {
        Self::new(value, label.to_string())
    }
}

impl From<&str> for Choice {
    fn from(value: &str) -> Self {
        (value, value).into()
    }
}

impl From<String> for Choice {
    fn from(value: String) -> Self {
        value.as_str().into()
    }
}
