//! Turns values as people and agents spell them into canonical text.
//!
//! A spelling with one meaning is accepted and any other is refused with its cause. Every reader
//! takes trimmed text and works in linear time.

mod calendar;
mod characters;
mod contact;
mod number;

use std::borrow::Cow;

#[cfg(feature = "jiff")]
pub(crate) use calendar::ZONED_DATE_TIME;
pub(crate) use calendar::{Clock, Day, date, date_time, time};
pub(crate) use characters::{is_blank, plain, trim};
pub(crate) use contact::{email, phone, url};
pub(crate) use number::{compare, decimal, from_decimal_comma, integer, on_step, to_decimal_comma};

/// Why a text was refused. The message reads on from the field's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SpellingError {
    pub(crate) code: &'static str,
    pub(crate) message: &'static str,
}

const fn error(code: &'static str, message: &'static str) -> SpellingError {
    SpellingError { code, message }
}

const NOT_BOOLEAN: SpellingError = error("boolean", "must be true or false");
const NOT_COLOR: SpellingError = error("color", "must be a colour written as #rrggbb, such as #1a73e8");

/// Canonical: `true` or `false`.
pub(crate) fn boolean(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    if is_any_of(text, &["true", "on", "1", "yes", "y", "checked"]) {
        Ok("true".into())
    } else if is_any_of(text, &["false", "off", "0", "no", "n", "unchecked"]) {
        Ok("false".into())
    } else {
        Err(NOT_BOOLEAN)
    }
}

/// Canonical: `#rrggbb` in lower case, the only form that every colour control keeps.
pub(crate) fn color(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    let hex = text.strip_prefix('#').unwrap_or(text);
    let has_hash = hex.len() < text.len();
    match hex.len() {
        _ if !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => Err(NOT_COLOR),
        6 => Ok(format!("#{}", hex.to_ascii_lowercase()).into()),
        3 if has_hash => {
            let doubled = hex.chars().flat_map(|digit| [digit.to_ascii_lowercase(); 2]);
            Ok(std::iter::once('#').chain(doubled).collect())
        }
        _ => Err(NOT_COLOR),
    }
}

fn is_any_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// True of the empty text too.
fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits after the leading digits.
fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

#[cfg(test)]
mod tests;

/// Browsers send each line break as CRLF, but count it as one character.
pub(crate) fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
