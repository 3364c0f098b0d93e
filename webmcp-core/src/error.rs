//! Errors in what was submitted, as data.

use std::borrow::Cow;
use std::fmt;

use compact_str::{CompactString, format_compact};
use serde::Serialize;

use crate::locale::{Locale, fill, translate};

/// The code of the warning on a form that comes back although it may have been done.
pub const MAY_BE_DONE: &str = "may_be_done";

/// One error in one field.
///
/// The message reads on from the field's name: `must be from 1 to 12`. Plain text converts into an
/// error with the code `custom`.
///
/// ```
/// # use webmcp_core::FieldError;
/// let error = FieldError::new("sold_out", "only {left} seats left").with("left", 3).at("guests");
/// assert_eq!(error.to_string(), "guests: only 3 seats left");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    field: CompactString,
    code: Cow<'static, str>,
    template: Cow<'static, str>,
    values: Vec<(&'static str, CompactString)>,
    /// The template with its values in it, if it has any. An answer says each message several times.
    filled: String,
    allowed: Vec<CompactString>,
    /// The values describe a field that agents may not know of.
    is_private: bool,
}

impl FieldError {
    /// An error with a stable code for programs and a message for people and agents.
    pub fn new(code: impl Into<Cow<'static, str>>, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details { code: code.into(), template: message.into(), ..Details::default() }))
    }

    /// The error for a record that has changed since its form was shown. It has the code `conflict`.
    ///
    /// The library reports it if saving would undo that change. A handler returns it if its own update finds
    /// another version.
    pub fn conflict() -> Self {
        Self::new(
            "conflict",
            "This has changed since the page was opened. Check the form, then send it again if it is still right.",
        )
    }

    /// Fills the placeholder `{name}` in the message, after translation.
    #[must_use]
    pub fn with(mut self, name: &'static str, value: impl fmt::Display) -> Self {
        self.0.values.push((name, format_compact!("{value}")));
        self.fill();
        self
    }

    /// Names the field, as the form does: `guests`, `address.zipCode`, `passengers[1].name`.
    ///
    /// A field's own check needs none. An error without a field is about the whole form.
    #[must_use]
    pub fn at(mut self, field: impl AsRef<str>) -> Self {
        self.0.field = field.as_ref().into();
        self
    }

    /// The field's path, which is empty for an error about the whole form.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// The stable code, such as `required` or `range`.
    pub fn code(&self) -> &str {
        &self.0.code
    }

    /// The message, with its placeholders filled.
    pub fn message(&self) -> &str {
        if self.0.values.is_empty() { &self.0.template } else { &self.0.filled }
    }

    /// Gives a placeholder another value.
    pub(crate) fn replace(&mut self, name: &'static str, value: impl fmt::Display) {
        self.0.values.retain(|(other, _)| *other != name);
        self.0.values.push((name, format_compact!("{value}")));
        self.fill();
    }

    fn fill(&mut self) {
        if !self.0.values.is_empty() {
            self.0.filled = fill(&self.0.template, &self.0.values);
        }
    }

    pub(crate) fn required() -> Self {
        Self::new("required", "is required")
    }

    /// Fills `{cause}`. A parser's message can quote its whole input, so only the start is kept.
    pub(crate) fn with_cause(self, cause: &dyn fmt::Display) -> Self {
        self.with("cause", format_args!("{:.160}", cause.to_string()))
    }

    pub(crate) fn allowing(mut self, allowed: Vec<CompactString>) -> Self {
        self.0.allowed = allowed;
        self
    }

    /// Puts the error's own field, if it has one, beneath `path`.
    pub(crate) fn under(mut self, path: &impl fmt::Display) -> Self {
        let mut whole = format_compact!("{path}");
        let own = self.field();
        if !whole.is_empty() && !own.is_empty() && !own.starts_with('[') {
            whole.push('.');
        }
        self.0.field = whole + own;
        self
    }
}

/// An error as a result lists it.
#[derive(Clone, Debug, Serialize)]
#[doc(hidden)]
pub struct ErrorJson<'a> {
    field: &'a str,
    code: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed: Vec<&'a str>,
}

impl<'a> From<&'a FieldError> for ErrorJson<'a> {
    fn from(error: &'a FieldError) -> Self {
        let bound = |name| {
            let (_, text) = error.0.values.iter().find(|(known, _)| *known == name)?;
            // Up to fifteen digits survive a JavaScript number.
            let number = text.parse::<serde_json::Number>().ok().filter(|_| text.len() <= 15);
            Some(number.map_or_else(|| text.as_str().into(), Into::into))
        };
        Self {
            field: error.field(),
            code: error.code(),
            message: error.message(),
            min: bound("min"),
            max: bound("max"),
            allowed: error.0.allowed.iter().map(CompactString::as_str).collect(),
        }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field() {
            "" => f.write_str(self.message()),
            field => write!(f, "{field}: {}", self.message()),
        }
    }
}

impl std::error::Error for FieldError {}

impl From<&'static str> for FieldError {
    fn from(message: &'static str) -> Self {
        Self::new("custom", message)
    }
}

impl From<String> for FieldError {
    fn from(message: String) -> Self {
        Self::new("custom", message)
    }
}

/// The errors of a submission, which dereference to a slice. The first hundred are kept and the
/// rest are counted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Errors {
    list: Vec<FieldError>,
    omitted: usize,
}

impl Errors {
    const KEPT: usize = 100;

    /// No errors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an error.
    pub fn push(&mut self, error: impl Into<FieldError>) {
        self.push_with(|| error.into());
    }

    /// How many errors there were beyond those kept.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    /// Adds an error that is only worth making if it will be kept.
    pub(crate) fn push_with(&mut self, error: impl FnOnce() -> FieldError) {
        if self.is_full() {
            self.omitted += 1;
        } else {
            self.list.push(error());
        }
    }

    pub(crate) fn append_under(&mut self, other: Errors, path: &impl fmt::Display) {
        self.omitted += other.omitted;
        self.extend(other.into_iter().map(|error| error.under(path)));
    }

    #[doc(hidden)]
    pub fn translate(&mut self, locale: Option<&Locale>) {
        if let Some(locale) = locale {
            for error in &mut self.list {
                locale.rewrite(&mut error.0.template);
                error.fill();
            }
        }
    }

    /// Marks the choices, bounds and values in these fields' errors as being for the visitor alone.
    pub(crate) fn keep_private(&mut self, is_human_only: impl Fn(&str) -> bool) {
        for error in &mut self.list {
            error.0.is_private = !error.0.values.is_empty() && is_human_only(error.field());
        }
    }

    /// The errors as a result may tell them. A private one keeps only its field and its code.
    #[doc(hidden)]
    #[must_use]
    pub fn for_agents(mut self, locale: Option<&Locale>) -> Self {
        for error in self.list.iter_mut().filter(|error| error.0.is_private) {
            let message = translate(locale, "is not valid; the form tells the visitor why");
            *error = FieldError::new(error.0.code.clone(), message).at(error.field());
        }
        self
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut FieldError> {
        self.list.iter_mut()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.list.len() >= Self::KEPT
    }
}

impl std::ops::Deref for Errors {
    type Target = [FieldError];

    fn deref(&self) -> &[FieldError] {
        &self.list
    }
}

impl<E: Into<FieldError>> From<E> for Errors {
    fn from(error: E) -> Self {
        Self { list: vec![error.into()], omitted: 0 }
    }
}

impl Extend<FieldError> for Errors {
    fn extend<I: IntoIterator<Item = FieldError>>(&mut self, errors: I) {
        errors.into_iter().for_each(|error| self.push(error));
    }
}

impl FromIterator<FieldError> for Errors {
    fn from_iter<I: IntoIterator<Item = FieldError>>(errors: I) -> Self {
        let mut all = Self::new();
        all.extend(errors);
        all
    }
}

impl IntoIterator for Errors {
    type Item = FieldError;
    type IntoIter = std::vec::IntoIter<FieldError>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
