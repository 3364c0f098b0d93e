//! Rules that no value could meet, whatever the field's type.

use quote::ToTokens;
use syn::Error;

use crate::ast::{Bound, BoundValue, Count, FieldAttrs, Interval, Keyed, Text, Widget};
use crate::mistakes::Mistakes;

pub(super) fn check(attrs: &FieldAttrs, mistakes: &mut Mistakes) {
    for Keyed { value: Interval { min, max }, .. } in attrs.length.iter().chain(&attrs.items) {
        match (min, max) {
            (Some(Count { expr, value: Some(min) }), Some(Count { value: Some(max), .. })) if min > max => {
                mistakes.push(crossed(expr));
            }
            (_, Some(max)) => above_zero(max, mistakes),
            _ => {}
        }
    }
    if let Some(size) = &attrs.max_size {
        above_zero(&size.value, mistakes);
    }

    let ends = attrs.range.as_ref().and_then(|range| range.value.min.as_ref().zip(range.value.max.as_ref()));
    match (ends, &attrs.widget) {
        (Some((min, max)), _) if exceeds(&min.value, &max.value) => mistakes.push(crossed(&min.tokens)),
        (None, Some(Keyed { key, value: Widget::Range })) => {
            mistakes.add(*key, "a slider needs both ends; add `range(min = …, max = …)`");
        }
        _ => {}
    }
    if let Some(step) = &attrs.step {
        check_step(step, mistakes);
    }
    if let Some(accept) = &attrs.accept {
        check_accept(&accept.value, mistakes);
    }
}

fn crossed(min: impl ToTokens) -> Error {
    Error::new_spanned(min, "`min` is greater than `max`, so nothing would be valid; swap them")
}

fn above_zero(count: &Count, mistakes: &mut Mistakes) {
    if count.value == Some(0) {
        mistakes.push(Error::new_spanned(
            &count.expr,
            "a limit of 0 allows nothing; raise it, or remove the field",
        ));
    }
}

fn check_step(step: &Bound, mistakes: &mut Mistakes) {
    let message = match &step.value {
        BoundValue::Moment(..) => "write `step` as a number; for a time it counts seconds",
        value if approximate(value).is_some_and(|step| step <= 0.0) => "make `step` greater than 0",
        _ => return,
    };
    mistakes.push(Error::new_spanned(&step.tokens, message));
}

fn check_accept(accept: &Text, mistakes: &mut Mistakes) {
    let is_file_type = |entry: &str| match entry.split_once('/') {
        Some((kind, subtype)) => !kind.is_empty() && !subtype.is_empty(),
        None => entry.len() > 1 && entry.starts_with('.'),
    };
    let mut entries = accept.value.split(',').map(str::trim);
    if let Some(entry) = entries.find(|entry| !is_file_type(entry) || entry.contains(char::is_whitespace)) {
        let fix = "list extensions and media types, as in \".pdf, image/*\"";
        mistakes.add(accept.span, format!("{entry:?} is not a file type; {fix}"));
    }
}

fn exceeds(min: &BoundValue, max: &BoundValue) -> bool {
    use BoundValue::{Integer, Moment};
    match (min, max) {
        (Integer { negative: false, magnitude: min }, Integer { negative: false, magnitude: max }) => {
            min > max
        }
        (Integer { negative: true, magnitude: min }, Integer { negative: true, magnitude: max }) => min < max,
        (Moment(a, min), Moment(b, max)) => a == b && min > max,
        _ => approximate(min).zip(approximate(max)).is_some_and(|(min, max)| min > max),
    }
}

fn approximate(value: &BoundValue) -> Option<f64> {
    match value {
        BoundValue::Integer { negative, magnitude } => {
            Some(*magnitude as f64 * if *negative { -1.0 } else { 1.0 })
        }
        BoundValue::Fraction(text) => text.parse().ok(),
        BoundValue::Moment(..) | BoundValue::Constant => None,
    }
}
