//! The standard library's scalar types.

use std::num::NonZero;

use crate::error::FieldError;
use crate::field::{Kind, Scalar};

/// Why a type cannot hold a text: its spelling, or else its size.
pub(super) fn unfit<T: Scalar>(text: &str) -> FieldError {
    match T::KIND.spell(text, false) {
        Ok(_) => FieldError::new("range", "is too large or has too many digits"),
        Err(fault) => fault.into(),
    }
}

impl Scalar for String {
    fn parse(text: &str) -> Result<Self, FieldError> {
        Ok(text.into())
    }

    fn format(&self) -> String {
        self.clone()
    }
}

impl Scalar for Box<str> {
    fn parse(text: &str) -> Result<Self, FieldError> {
        Ok(text.into())
    }

    fn format(&self) -> String {
        self.to_string()
    }
}

impl Scalar for bool {
    const KIND: Kind = Kind::Bool;

    fn parse(text: &str) -> Result<Self, FieldError> {
        Ok(Self::KIND.spell(text, false)? == "true")
    }

    fn format(&self) -> String {
        self.to_string()
    }
}

macro_rules! integers {
    (each $($type:ty: $min:expr, $max:expr;)*) => {$(
        impl Scalar for $type {
            const KIND: Kind = Kind::Integer { min: $min as i128, max: $max as u128 };

            fn parse(text: &str) -> Result<Self, FieldError> {
                text.parse().map_err(|_| unfit::<Self>(text))
            }

            fn format(&self) -> String {
                self.to_string()
            }
        }
    )*};
    (signed $($type:ty)*) => { integers!(each $($type: <$type>::MIN, <$type>::MAX;)*); };
    (unsigned $($type:ty)*) => { integers!(each $($type: 0, <$type>::MAX; NonZero<$type>: 1, <$type>::MAX;)*); };
}

integers!(signed i8 i16 i32 i64 i128 isize);
integers!(unsigned u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($type:ty)*) => {$(
        impl Scalar for $type {
            const KIND: Kind = Kind::Decimal;

            fn parse(text: &str) -> Result<Self, FieldError> {
                text.parse().ok().filter(|number: &Self| number.is_finite()).ok_or_else(|| unfit::<Self>(text))
            }

            fn format(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

floats!(f32 f64);
