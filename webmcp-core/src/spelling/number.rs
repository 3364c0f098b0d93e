//! Numbers as decimal text, so that nothing is rounded on the way in.
//!
//! Canonical: an optional `-`, digits without leading zeros, and an optional `.` with digits.
//! Zero has no sign.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::iter::repeat_n;

use super::{SpellingError, all_digits, error, split_digits};

const NOT_INTEGER: SpellingError = error("integer", "must be a whole number, such as 12");
const INTEGER_EXPONENT: SpellingError =
    error("integer", "must be a whole number written out in digits, without an exponent");
const NOT_NUMBER: SpellingError = error("number", "must be a number, such as 12.5");
const NUMBER_EXPONENT: SpellingError =
    error("number", "must be a number written out in digits, without an exponent");
const TOO_MANY_DIGITS: SpellingError = error("number", "is too large or has too many digits");
const AMBIGUOUS_INTEGER: SpellingError =
    error("ambiguous", "has a separator that could mark thousands or decimals; write digits only");
const AMBIGUOUS_NUMBER: SpellingError = error(
    "ambiguous",
    "has a comma that could mark thousands or decimals; write thousands as 1234 and decimals as 1.234",
);
const AMBIGUOUS_POINT: SpellingError = error(
    "ambiguous",
    "has a point that could mark thousands or decimals; write thousands as 1234 and decimals as 1,234",
);

/// Wide enough for every `f64`, and it bounds what an exponent can make us allocate.
const MAX_EXPONENT: usize = 400;

const GROUP_MARKS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// Exponents are refused: Chromium rounds a large number to `2.14748e+9` when it fills a form.
pub(crate) fn integer(text: &str, from_json_number: bool) -> Result<Cow<'_, str>, SpellingError> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if starts_nonzero(digits) && all_digits(digits) || text == "0" {
        return Ok(text.into());
    }
    if split_exponent(text).is_some() {
        return Err(INTEGER_EXPONENT);
    }
    let (negative, unsigned) = split_sign(text);
    if !from_json_number && (could_be_thousands(unsigned, ',') || could_be_thousands(unsigned, '.')) {
        return Err(AMBIGUOUS_INTEGER);
    }
    match split_point(unsigned) {
        Some((whole, fraction)) if is_zero(fraction) => Ok(assemble(negative, whole, "").into()),
        _ => Err(NOT_INTEGER),
    }
}

/// An exponent is trusted only in a JSON number, which no browser has rounded.
pub(crate) fn decimal(text: &str, from_json_number: bool) -> Result<Cow<'_, str>, SpellingError> {
    if let Some((mantissa, exponent)) = split_exponent(text) {
        return if from_json_number {
            expand(mantissa, exponent).map(Cow::Owned)
        } else {
            Err(NUMBER_EXPONENT)
        };
    }
    let (negative, unsigned) = split_sign(text);
    if could_be_thousands(unsigned, ',') {
        return Err(AMBIGUOUS_NUMBER);
    }
    let (whole, fraction) = split_point(unsigned).ok_or(NOT_NUMBER)?;
    Ok(assemble(negative, whole, fraction).into())
}

/// Reads a number where the comma marks decimals, so that `1,500` is clear and `1.500` is not.
pub(crate) fn from_decimal_comma(text: &str) -> Result<Cow<'_, str>, SpellingError> {
    let (_, unsigned) = split_sign(text);
    if could_be_thousands(unsigned, '.') {
        return Err(AMBIGUOUS_POINT);
    }
    if could_be_thousands(unsigned, ',') {
        return Ok(decimal(&text.replace(',', "."), false)?.into_owned().into());
    }
    decimal(text, false)
}

/// The spelling of a canonical number that [`from_decimal_comma`] reads, if that differs.
pub(crate) fn to_decimal_comma(canonical: &str) -> Option<String> {
    could_be_thousands(split_sign(canonical).1, '.').then(|| canonical.replace('.', ","))
}

fn is_zero(digits: &str) -> bool {
    digits.bytes().all(|digit| digit == b'0')
}

fn starts_nonzero(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'1'..=b'9', ..])
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['-', '−']) {
        Some(unsigned) => (true, unsigned),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn split_exponent(text: &str) -> Option<(&str, &str)> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let (_, power) = split_sign(exponent);
    let is_number = !power.is_empty() && all_digits(power) && split_point(split_sign(mantissa).1).is_some();
    is_number.then_some((mantissa, exponent))
}

fn could_be_thousands(unsigned: &str, mark: char) -> bool {
    let (lead, rest) = split_digits(unsigned);
    is_leading_group(lead)
        && rest.strip_prefix(mark).is_some_and(|group| group.len() == 3 && all_digits(group))
}

fn is_leading_group(digits: &str) -> bool {
    digits.len() <= 3 && starts_nonzero(digits) && all_digits(digits)
}

/// The whole part, group marks included, and the fraction. A last `.` or `,` is the decimal mark
/// unless it is repeated.
fn split_point(unsigned: &str) -> Option<(&str, &str)> {
    let (whole, fraction) = unsigned
        .rmatch_indices(['.', ','])
        .next()
        .map(|(at, mark)| (&unsigned[..at], mark, &unsigned[at + 1..]))
        .filter(|(whole, mark, _)| !whole.contains(mark))
        .map_or((unsigned, ""), |(whole, _, fraction)| (whole, fraction));
    let has_digits = !whole.is_empty() || !fraction.is_empty();
    (has_digits && all_digits(fraction) && (all_digits(whole) || is_grouped(whole)))
        .then_some((whole, fraction))
}

/// `1,234,567`, or `12,34,567` as in India, with one kind of mark throughout.
fn is_grouped(whole: &str) -> bool {
    let (lead, rest) = split_digits(whole);
    let Some(mark) = rest.chars().next().filter(|mark| GROUP_MARKS.contains(mark)) else { return false };
    let groups_of = |width: usize| {
        let mut groups = rest[mark.len_utf8()..].split(mark);
        groups.next_back().is_some_and(|last| last.len() == 3 && all_digits(last))
            && groups.all(|group| group.len() == width && all_digits(group))
    };
    is_leading_group(lead) && (groups_of(3) || mark == ',' && lead.len() <= 2 && groups_of(2))
}

fn assemble(negative: bool, whole: &str, fraction: &str) -> String {
    let whole = whole.trim_start_matches('0');
    let mut text = String::new();
    if negative && !(whole.is_empty() && is_zero(fraction)) {
        text.push('-');
    }
    if whole.is_empty() {
        text.push('0');
    }
    text.extend(whole.chars().filter(char::is_ascii_digit));
    if !fraction.is_empty() {
        text.push('.');
        text.push_str(fraction);
    }
    text
}

fn expand(mantissa: &str, exponent: &str) -> Result<String, SpellingError> {
    let (negative, unsigned) = split_sign(mantissa);
    let (whole, fraction) = split_point(unsigned).filter(|(whole, _)| all_digits(whole)).ok_or(NOT_NUMBER)?;
    let (leftwards, power) = split_sign(exponent);
    let power = power.parse().ok().filter(|power| *power <= MAX_EXPONENT).ok_or(TOO_MANY_DIGITS)?;
    let (digits, point) = if leftwards {
        ([&"0".repeat(power), whole, fraction].concat(), whole.len())
    } else {
        ([whole, fraction, &"0".repeat(power.saturating_sub(fraction.len()))].concat(), whole.len() + power)
    };
    let (whole, fraction) = digits.split_at(point);
    Ok(assemble(negative, whole, fraction))
}

/// A canonical number taken apart, without the fraction's trailing zeros.
struct Parts<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
}

impl<'a> Parts<'a> {
    fn of(canonical: &'a str) -> Self {
        let (negative, unsigned) = split_sign(canonical);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, _) = split_digits(rest.strip_prefix('.').unwrap_or_default());
        Self { negative, whole, fraction: fraction.trim_end_matches('0') }
    }

    fn magnitude(&self) -> impl Ord {
        (self.whole.len(), self.whole, self.fraction)
    }

    /// The digits of the magnitude times ten to the power of `scale`.
    fn digits(&self, scale: usize) -> impl Iterator<Item = u8> {
        let written = self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0');
        written.chain(repeat_n(0, scale - self.fraction.len()))
    }

    /// The least non-negative remainder. `modulus` starts with a zero, which leaves room to shift.
    fn remainder(&self, scale: usize, modulus: &[u8]) -> Vec<u8> {
        let mut remainder = vec![0; modulus.len()];
        for digit in self.digits(scale) {
            remainder.remove(0);
            remainder.push(digit);
            while remainder.as_slice() >= modulus {
                subtract(&mut remainder, modulus);
            }
        }
        if self.negative && remainder.iter().any(|digit| *digit != 0) {
            let mut complement = modulus.to_vec();
            subtract(&mut complement, &remainder);
            return complement;
        }
        remainder
    }
}

fn subtract(larger: &mut [u8], smaller: &[u8]) {
    let mut borrow = 0;
    for (digit, other) in larger.iter_mut().zip(smaller).rev() {
        let difference = 10 + *digit - other - borrow;
        (*digit, borrow) = (difference % 10, u8::from(difference < 10));
    }
}

/// Orders canonical numbers exactly.
pub(crate) fn compare(a: &str, b: &str) -> Ordering {
    let (a, b) = (Parts::of(a), Parts::of(b));
    match (a.negative, b.negative) {
        (false, false) => a.magnitude().cmp(&b.magnitude()),
        (true, true) => b.magnitude().cmp(&a.magnitude()),
        _ => b.negative.cmp(&a.negative),
    }
}

/// Whether `value` lies a whole number of steps from `base`. A step of zero allows everything.
pub(crate) fn on_step(value: &str, base: &str, step: &str) -> bool {
    let (value, base, step) = (Parts::of(value), Parts::of(base), Parts::of(step));
    let scale = base.fraction.len().max(step.fraction.len());
    let modulus: Vec<u8> =
        std::iter::once(0).chain(step.digits(scale).skip_while(|digit| *digit == 0)).collect();
    modulus == [0]
        || value.fraction.len() <= scale
            && value.remainder(scale, &modulus) == base.remainder(scale, &modulus)
}
