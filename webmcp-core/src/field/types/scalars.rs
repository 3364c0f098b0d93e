//! The standard library's scalar types.

use std::num::NonZero;
use std::str::FromStr;

use crate::error::FieldError;
use crate::field::{Kind, Scalar};

/// Why a type cannot hold a text: its spelling, or else its size.
pub(super) fn unfit<T: Scalar>(text: &str) -> FieldError {
    match T::KIND.spell(text, false) {
        Ok(_) => FieldError::new("range", "is too large or has too many digits"),
        Err(error) => error.into(),
    }
}

scalar!(String, Kind::Text, |text| Ok(text.into()));
scalar!(Box<str>, Kind::Text, |text| Ok(text.into()));
scalar!(bool, Kind::Bool, |text| Ok(Kind::Bool.spell(text, false)? == "true"));
scalar!(f32, Kind::Decimal, |text| finite(text));
scalar!(f64, Kind::Decimal, |text| finite(text));

fn finite<T: Scalar + FromStr + Copy + Into<f64>>(text: &str) -> Result<T, FieldError> {
    text.parse().ok().filter(|&number: &T| number.into().is_finite()).ok_or_else(|| unfit::<T>(text))
}

macro_rules! integers {
    (each $($type:ty: $min:expr, $max:expr;)*) => {$(
        scalar!($type, Kind::Integer { min: $min as i128, max: $max as u128 }, |text| {
            text.parse().map_err(|_| unfit::<Self>(text))
        });
    )*};
    (signed $($type:ty)*) => { integers!(each $($type: <$type>::MIN, <$type>::MAX;)*); };
    (unsigned $($type:ty)*) => { integers!(each $($type: 0, <$type>::MAX; NonZero<$type>: 1, <$type>::MAX;)*); };
}

integers!(signed i8 i16 i32 i64 i128 isize);
integers!(unsigned u8 u16 u32 u64 u128 usize);
