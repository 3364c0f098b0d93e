//! The Rust types that are fields without any work by the application.

/// Implements `Scalar` for a type that displays as its text.
macro_rules! scalar {
    ($type:ty, $kind:expr, |$text:ident| $parse:expr) => {
        impl crate::Scalar for $type {
            const KIND: crate::Kind = $kind;

            fn parse($text: &str) -> Result<Self, crate::FieldError> {
                $parse
            }

            fn format(&self) -> String {
                self.to_string()
            }
        }
    };
}

mod contact;
mod containers;
mod external;
mod scalars;
mod upload;
mod via_serde;

pub use contact::{Email, Phone, WebUrl};
pub use upload::{TempFile, Upload};
pub use via_serde::ViaSerde;
