//! Text that is known to be an email address, a web address or a telephone number.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::FieldError;
use crate::field::{Kind, Scalar};

macro_rules! checked_text {
    ($($(#[$doc:meta])* $name:ident: $kind:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// It dereferences to `str`. Make one with `parse`.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl $name {
            /// The text as it was entered, in its canonical spelling.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl Scalar for $name {
            const KIND: Kind = $kind;

            fn parse(text: &str) -> Result<Self, FieldError> {
                Ok(Self($kind.spell(text, false)?.into()))
            }

            fn format(&self) -> String {
                self.0.clone()
            }
        }

        impl std::str::FromStr for $name {
            type Err = FieldError;

            fn from_str(text: &str) -> Result<Self, FieldError> {
                Scalar::parse(text.trim())
            }
        }

        impl TryFrom<String> for $name {
            type Error = FieldError;

            fn try_from(text: String) -> Result<Self, FieldError> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> String {
                value.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )*};
}

checked_text! {
    /// An email address, by the rule that browsers apply to `type="email"`. An international domain is held in ASCII.
    Email: Kind::Email;
    /// An absolute `http` or `https` address.
    WebUrl: Kind::Url;
    /// A telephone number: digits, with an optional `+` and the usual separators.
    Phone: Kind::Phone;
}
