//! What a Rust type means as a field.

mod choice;
mod class;
mod condition;
mod decode;
mod dependence;
mod dynamic;
mod kind;
mod lookup;
mod rules;
mod spec;
mod specs;
mod stored;
mod types;
mod value;
mod zone;

pub use choice::Choice;
pub(crate) use choice::Choices;
pub use class::{Bound, Class, Widget};
pub(crate) use condition::Condition;
pub(crate) use decode::Mode;
pub use decode::{Decoder, Slot};
pub(crate) use dependence::Dependence;
pub(crate) use dynamic::Source;
pub use dynamic::{Dynamic, DynamicField};
pub use kind::Kind;
pub(crate) use lookup::{Finder, LookedUp};
pub use lookup::{Records, Search};
#[cfg(feature = "regex")]
pub use rules::Regex;
pub(crate) use rules::{Audience, List, Sentence};
pub use rules::{Pattern, Rules};
pub(crate) use spec::Item;
pub use spec::{Placement, Spec, humanize};
pub(crate) use specs::Specs;
pub use types::{Email, Phone, TempFile, Upload, ViaSerde, WebUrl};
pub use value::Value;
pub(crate) use value::{
    CLEAR_FIELDS, FileFault, MOVE_TO, Path, REMOVE_ROW, ROW_NUMBER, RowChange, RowId, steps,
};
pub(crate) use zone::Zone;

use crate::error::FieldError;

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

    /// For text that the field has accepted, which may be a stored choice that is not offered any more.
    #[doc(hidden)]
    fn parse_checked(text: &str) -> Result<Self, FieldError> {
        Self::parse(text)
    }

    #[doc(hidden)]
    const CLASS: Class = Class::scalar(Self::KIND);

    #[doc(hidden)]
    fn spec() -> Spec {
        Spec::scalar(Self::KIND, Self::rules())
    }
}

/// A type that can be a field of a tool: a [`Scalar`], an [`Upload`] or [`TempFile`], a struct or enum that derives
/// [`Fields`], [`Dynamic`], or an `Option`, `Vec` or set of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a tool",
    label = "unsupported field type",
    note = "derive `Choice` on an enum or `Fields` on a struct, implement `Scalar`, or wrap the type in `ViaSerde`",
    note = "types from jiff, chrono, time, rust_decimal, uuid and url need the webmcp-axum feature of that name, and the major version that it uses",
    note = "an instant is a field without its zone: use `jiff::Timestamp`, `chrono::DateTime<Utc>` or `time::OffsetDateTime`"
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
    /// The value of a field with `when` while it does not apply.
    #[doc(hidden)]
    fn nothing() -> Option<Self> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Field for T {
    const CLASS: Class = <T as Scalar>::CLASS;

    fn describe() -> Spec {
        T::spec()
    }

    fn decode(slot: &mut Slot<'_>) -> Option<Self> {
        slot.scalar(T::parse_checked)
    }

    fn encode(&self) -> Value {
        match self.format() {
            text if text.is_empty() => Value::Blank,
            text => Value::Exact(text.into()),
        }
    }

    fn nothing() -> Option<Self> {
        (T::KIND == Kind::Bool).then(|| T::parse("false").ok())?
    }
}

/// A struct or tagged enum of fields: a tool, a nested group, a row of a list, or a part to flatten. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of fields",
    note = "add `#[derive(Fields)]` to it",
    note = "a variant that holds a plain value needs a name for it: `Card {{ number: String }}`"
)]
pub trait Fields: Sized {
    #[doc(hidden)]
    const HUMAN_ONLY: bool;
    /// The number of fields, after flattening.
    #[doc(hidden)]
    const LEN: usize;
    #[doc(hidden)]
    fn describe_fields(specs: &mut Vec<Spec>);
    #[doc(hidden)]
    fn decode_fields(decoder: &mut Decoder<'_>) -> Option<Self>;
    #[doc(hidden)]
    fn encode_fields(&self, values: &mut Vec<Value>);
}

/// What a [`Setup`](crate::Setup) takes as a field's value: a [`Field`], or borrowed text.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the value of a field",
    note = "pass a value of the field's own type, or a `&str`"
)]
pub trait FieldValue {
    #[doc(hidden)]
    fn into_value(self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<T: Field> FieldValue for T {
    fn into_value(self) -> Value {
        self.encode()
    }
}

impl FieldValue for &str {
    fn into_value(self) -> Value {
        self.to_owned().encode()
    }
}

impl FieldValue for &String {
    fn into_value(self) -> Value {
        self.encode()
    }
}

impl FieldValue for Option<&str> {
    fn into_value(self) -> Value {
        self.map(str::to_owned).encode()
    }
}
