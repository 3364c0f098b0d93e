//! What a Rust type means as a field.

mod class;
mod contact;
mod containers;
mod external;
mod meaning;
mod pattern;
mod rules;
mod scalars;
mod spec;
mod specs;
mod upload;
mod via_serde;

use std::borrow::Cow;

pub use class::{Bound, Class};
pub use contact::{Email, Phone, WebUrl};
pub use pattern::Pattern;
#[cfg(feature = "regex")]
pub use pattern::Regex;
pub use rules::{Choice, Rules};
pub(crate) use spec::{Item, List, Memo};
pub use spec::{Spec, Widget, humanize};
pub(crate) use specs::Specs;
pub use upload::Upload;
pub use via_serde::ViaSerde;

use crate::FieldError;
use crate::decode::{Decoder, Slot};
use crate::spelling::{self, Misspelt};
use crate::value::Value;

/// A type that one control can hold. Implement it to use your own type as a field.
///
/// The library reads the spellings of [`KIND`](Self::KIND) and checks the rules first, so `parse`
/// sees only canonical, non-empty text.
///
/// ```
/// # use webmcp_core::{FieldError, Scalar};
/// struct Sku(String);
///
/// impl Scalar for Sku {
///     fn parse(text: &str) -> Result<Self, FieldError> {
///         match text.split_once('-') {
///             Some(_) => Ok(Sku(text.to_uppercase())),
///             None => Err("must look like RUG-114".into()),
///         }
///     }
///
///     fn format(&self) -> String {
///         self.0.clone()
///     }
/// }
/// ```
pub trait Scalar: Sized {
    /// Decides the control, the schema's type and the accepted spellings.
    const KIND: Kind = Kind::Text;

    /// Makes the value from canonical text.
    fn parse(text: &str) -> Result<Self, FieldError>;

    /// The text that `parse` would turn back into this value.
    fn format(&self) -> String;

    /// Rules that hold for every field of this type.
    fn rules() -> Rules {
        Rules::new()
    }

    #[doc(hidden)]
    const CLASS: Class = Class::scalar(Self::KIND);

    #[doc(hidden)]
    fn spec() -> Spec {
        Spec::scalar(Self::KIND, Self::rules())
    }
}

/// The sort of text that a [`Scalar`] is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
// Otherwise the tag would be as wide as the bounds.
#[repr(u8)]
pub enum Kind {
    /// Any text, trimmed.
    Text,
    /// One of the choices in the type's [`Rules`].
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
    #[inline]
    pub(crate) fn spell(self, text: &str, is_number: bool) -> Result<Cow<'_, str>, Misspelt> {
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
        if self.is_numeric() { spelling::compare(a, b) } else { a.cmp(b) }
    }

    pub(crate) const fn is_textual(self) -> bool {
        matches!(self, Self::Text | Self::Email | Self::Url | Self::Phone)
    }

    pub(crate) const fn is_numeric(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal)
    }

    pub(crate) const fn has_clock(self) -> bool {
        matches!(self, Self::Time | Self::DateTime)
    }
}

/// A type that can be a field of a tool: a [`Scalar`], an [`Upload`], a struct that derives
/// [`Fields`], or an `Option`, `Vec` or set of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a tool",
    label = "unsupported field type",
    note = "derive `Choice` on an enum or `Fields` on a struct, implement `Scalar`, or wrap the type in `ViaSerde`",
    note = "types from jiff, chrono, time, rust_decimal, uuid and url need the webmcp-axum feature of that name"
)]
pub trait Field: Sized {
    #[doc(hidden)]
    const CLASS: Class;
    #[doc(hidden)]
    fn describe() -> Spec;
    /// Gives `None` after reporting an error, or when a dry run leaves the field out.
    #[doc(hidden)]
    fn decode(slot: &mut Slot<'_>) -> Option<Self>;
    #[doc(hidden)]
    fn encode(&self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Field for T {
    const CLASS: Class = <T as Scalar>::CLASS;

    fn describe() -> Spec {
        T::spec()
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        slot.scalar()?.and_then(T::parse).map_err(|error| slot.fail(error)).ok()
    }

    fn encode(&self) -> Value {
        match self.format() {
            text if text.is_empty() => Value::Blank,
            text => Value::Exact(text.into()),
        }
    }
}

/// A struct of fields: a tool, a nested group, a row of a list, or a part to flatten. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of fields",
    note = "add `#[derive(Fields)]` to it"
)]
pub trait Fields: Sized {
    #[doc(hidden)]
    const HUMAN_ONLY: bool;
    #[doc(hidden)]
    fn describe_fields(specs: &mut Vec<Spec>);
    #[doc(hidden)]
    fn decode_fields(decoder: &mut Decoder<'_>) -> Option<Self>;
    #[doc(hidden)]
    fn encode_fields(&self, values: &mut Vec<Value>);
}
