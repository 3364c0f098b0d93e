//! The values of `length`, `items`, `range`, `step` and file sizes.

use quote::ToTokens;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, Result, UnOp};

use super::args::{Arg, KnownKeys, ungroup};
use crate::ast::{Bound, BoundValue, Count, Interval, Keyed, Moment};
use crate::errors::Errors;

const ENDS: KnownKeys = KnownKeys {
    place: "among bounds",
    keys: &["min", "max"],
    advice: &[(&["equal", "exact"], "give `min` and `max` the same value")],
};

const NOT_CONSTANT: &str =
    "a bound is a literal or a constant; set one that is only known at run time in the tool's loader";

pub(super) fn interval<T>(
    arg: &Arg,
    end: fn(&Arg) -> Result<T>,
    errors: &mut Errors,
) -> Result<Keyed<Interval<T>>> {
    let mut interval = Interval { min: None, max: None };
    ENDS.read(arg.list("min = …, max = …", errors)?, errors, |arg, _| {
        *if arg.key == "min" { &mut interval.min } else { &mut interval.max } = Some(end(arg)?);
        Ok(())
    });
    Ok(arg.keyed(interval))
}

pub(super) fn count(arg: &Arg) -> Result<Count> {
    let expr: Expr = arg.value("10")?;
    let value = match ungroup(&expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(count), .. }) => Some(count.base10_parse()?),
        Expr::Lit(_) | Expr::Unary(_) => {
            return Err(Error::new_spanned(expr, "write a whole number that is not negative"));
        }
        Expr::Call(_) | Expr::MethodCall(_) => return Err(Error::new_spanned(expr, NOT_CONSTANT)),
        _ => None,
    };
    Ok(Count { expr, value })
}

pub(super) fn bound(arg: &Arg) -> Result<Bound> {
    let expr: Expr = arg.value("10")?;
    let value = match signed(&expr) {
        (negative, Expr::Lit(ExprLit { lit: Lit::Int(number), .. })) => {
            let magnitude = number.base10_parse()?;
            BoundValue::Integer { negative: negative && magnitude > 0, magnitude }
        }
        (negative, Expr::Lit(ExprLit { lit: Lit::Float(number), .. })) => {
            BoundValue::Fraction(float_text(negative, number))
        }
        (false, Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => moment(&text.value()).ok_or_else(|| {
            Error::new(
                text.span(),
                "write a number without quotes, or a real date or time as \"2027-03-04\", \"19:30\" or \"2027-03-04T19:30\"; set a moving bound in the tool's loader",
            )
        })?,
        (_, Expr::Path(_)) => BoundValue::Constant,
        _ => return Err(Error::new_spanned(expr, NOT_CONSTANT)),
    };
    Ok(Bound { tokens: expr.into_token_stream(), value })
}

/// Takes a minus sign off an expression.
pub(super) fn signed(expr: &Expr) -> (bool, &Expr) {
    match ungroup(expr) {
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => (true, ungroup(expr)),
        other => (false, other),
    }
}

/// The literal as JSON would have it: Rust also allows `1.` and `01.5`.
pub(super) fn float_text(negative: bool, number: &syn::LitFloat) -> String {
    let digits = number.base10_digits().trim_end_matches('.').trim_start_matches('0');
    let zero = if digits.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    format!("{}{zero}{digits}", if negative { "-" } else { "" })
}

fn moment(text: &str) -> Option<BoundValue> {
    let (moment, text) = match text.split_once('T') {
        Some((day, clock)) => (Moment::DateTime, format!("{}T{}", date(day)?, time(clock)?)),
        None if text.contains(':') => (Moment::Time, time(text)?.to_owned()),
        None => (Moment::Date, date(text)?.to_owned()),
    };
    Some(BoundValue::Moment(moment, text))
}

fn date(text: &str) -> Option<&str> {
    let [year, month, day] = text.split('-').collect::<Vec<_>>()[..] else { return None };
    let year = digits(year, 4).filter(|year| *year > 0)?;
    let days = match digits(month, 2)? {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => return None,
    };
    (1..=days).contains(&digits(day, 2)?).then_some(text)
}

/// Drops zero seconds, so that equal times have equal text.
fn time(text: &str) -> Option<&str> {
    match text.split(':').map(|part| digits(part, 2)).collect::<Option<Vec<_>>>()?[..] {
        [0..24, 0..60] | [0..24, 0..60, 1..60] => Some(text),
        [0..24, 0..60, 0] => text.strip_suffix(":00"),
        _ => None,
    }
}

fn digits(text: &str, width: usize) -> Option<u32> {
    text.parse().ok().filter(|_| text.len() == width && !text.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_are_real_and_in_one_spelling() {
        for text in ["2028-02-29", "2000-02-29", "00:00", "23:59:59", "2027-03-04T19:30:00"] {
            assert!(moment(text).is_some(), "{text}");
        }
        for text in
            ["2027-02-29", "2100-02-29", "2027-04-31", "2027-13-01", "2027-3-4", "24:00", "+1:30", "5", ""]
        {
            assert!(moment(text).is_none(), "{text}");
        }
        assert_eq!(time("19:00:00"), Some("19:00"));
    }

    #[test]
    fn floats_are_written_as_json() {
        let text = |source| float_text(false, &syn::parse_str(source).unwrap());
        assert_eq!(
            ["1.", "01.5", "0.25f32", "0.", "1_000.5", "0e3"].map(text),
            ["1", "1.5", "0.25", "0", "1000.5", "0e3"]
        );
    }
}
