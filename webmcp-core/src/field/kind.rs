use std::borrow::Cow;

use crate::error::FieldError;
use crate::spelling::{self, SpellingError};

/// The sort of text that a [`Scalar`](super::Scalar) is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Any text, trimmed.
    Text,
    /// One of the choices in the type's [`Rules`](super::Rules).
    Choice,
    /// An email address.
    Email,
    /// An absolute `http` or `https` address.
    Url,
    /// A telephone number.
    Phone,
    /// `true` or `false`.
    Bool,
    /// A whole number, such as `-12`.
    Integer {
        /// The least that the type holds.
        min: i128,
        /// The most that the type holds.
        max: u128,
    },
    /// A number without an exponent, such as `12345.67`.
    Decimal,
    /// `YYYY-MM-DD`.
    Date,
    /// `HH:MM`, with seconds if they are not zero.
    Time,
    /// A date, `T` and a time, without an offset.
    DateTime,
}

impl Kind {
    /// The canonical spelling of trimmed, non-empty text.
    pub(crate) fn spell(self, text: &str, is_number: bool) -> Result<Cow<'_, str>, SpellingError> {
        let plain = match self {
            Self::Text | Self::Choice => text.into(),
            // An international address may have any script's digits.
            Self::Url | Self::Email => spelling::trim(text).into(),
            _ => spelling::plain(text),
        };
        match plain {
            Cow::Borrowed(text) => self.spell_plain(text, is_number),
            Cow::Owned(text) => Ok(self.spell_plain(&text, is_number)?.into_owned().into()),
        }
    }

    fn spell_plain(self, text: &str, is_number: bool) -> Result<Cow<'_, str>, SpellingError> {
        match self {
            Self::Text | Self::Choice => Ok(text.into()),
            Self::Email => spelling::email(text),
            Self::Url => spelling::url(text),
            Self::Phone => spelling::phone(text),
            Self::Bool => spelling::boolean(text),
            Self::Integer { .. } => spelling::integer(text, is_number),
            Self::Decimal => spelling::decimal(text, is_number),
            Self::Date => spelling::date(text),
            Self::Time => spelling::time(text),
            Self::DateTime => spelling::date_time(text),
        }
    }

    /// Orders canonical text.
    pub(crate) fn compare(self, a: &str, b: &str) -> std::cmp::Ordering {
        if self.is_numeric() {
            return spelling::compare(a, b);
        }
        // An instant's `Z` would sort after the seconds of a later one.
        a.trim_end_matches('Z').cmp(b.trim_end_matches('Z'))
    }

    pub(crate) const fn is_textual(self) -> bool {
        matches!(self, Self::Text | Self::Email | Self::Url | Self::Phone)
    }

    pub(crate) const fn is_numeric(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal)
    }

    /// Whether values can have bounds.
    pub(crate) const fn is_ordered(self) -> bool {
        self.is_numeric() || self.has_clock() || matches!(self, Self::Date)
    }

    pub(crate) const fn has_clock(self) -> bool {
        matches!(self, Self::Time | Self::DateTime)
    }
}

impl From<SpellingError> for FieldError {
    fn from(error: SpellingError) -> Self {
        Self::new(error.code, error.message)
    }
}
