//! The rules, and the error that each one gives.

use std::borrow::Cow;

use compact_str::CompactString;

use crate::field::{Item, Kind, List, Spec, Widget};
use crate::spelling::{self, Misspelt};
use crate::value::Value;
use crate::{Choice, FieldError, Rules, Upload};

/// How many choices an error lists.
const LISTED: usize = 20;

/// Checks a value, and makes its text canonical in place.
pub(super) fn scalar<'v>(spec: &Spec, value: &'v mut Value) -> Result<&'v str, FieldError> {
    let kind = match &spec.item {
        Item::Scalar(kind) => kind,
        _ => &Kind::Text,
    };
    let respelt = match &*value {
        Value::Exact(text) => respell(spec, kind, text, false)?,
        Value::Number(text) => respell(spec, kind, text, true)?,
        other => tidy(spec, kind, other)?,
    };
    if let Some(text) = respelt {
        *value = Value::Exact(text);
    }
    let text = spec.text_of(value).unwrap_or_default();
    rules(spec, kind, text).map(|()| text)
}

/// The canonical text, unless it is just this.
#[inline(always)]
fn respell(
    spec: &Spec,
    kind: &Kind,
    text: &str,
    is_number: bool,
) -> Result<Option<CompactString>, FieldError> {
    let canonical = match &spec.rules.choices {
        Some(choices) if choices.len() <= LISTED && choices.iter().any(|choice| choice.value == text) => {
            return Ok(None);
        }
        Some(choices) => return Ok(Some(choose(spec, choices, *kind, text, is_number)?.value.clone())),
        None if spec.widget == Some(Widget::Color) => spelling::color(text),
        None => kind.spell(text, is_number),
    };
    match canonical {
        Ok(Cow::Borrowed(same)) if std::ptr::eq(same, text) => Ok(None),
        Ok(other) => Ok(Some(other.into())),
        Err(fault) => Err(misspelt(spec, fault)),
    }
}

/// The same for a value that may be missing, or may need trimming.
#[inline(never)]
fn tidy(spec: &Spec, kind: &Kind, value: &Value) -> Result<Option<CompactString>, FieldError> {
    let text = match spec.text_of(value) {
        Some(text) => text,
        None if !value.is_missing() => return Err(FieldError::new("type", "must be text, not a file")),
        None if spec.is_checkbox() => return Ok(Some(CompactString::const_new("false"))),
        None => return Err(required()),
    };
    let respelt = respell(spec, kind, text, false)?;
    if text.contains('\0') {
        return Err(FieldError::new("control", "must not contain a null character"));
    }
    // A textarea is shown again as it was typed.
    let is_shown = spec.widget == Some(Widget::Textarea) || value.text() == Some(text);
    Ok(respelt.or_else(|| (!is_shown).then(|| text.into())))
}

#[cold]
fn misspelt(spec: &Spec, fault: Misspelt) -> FieldError {
    match (fault.code, &spec.rules.min, &spec.rules.max) {
        ("integer", Some(min), Some(max)) => {
            FieldError::new("integer", "must be a whole number from {min} to {max}")
                .with("min", min)
                .with("max", max)
        }
        _ => fault.into(),
    }
}

fn required() -> FieldError {
    FieldError::new("required", "is required")
}

#[inline]
fn rules(spec: &Spec, kind: &Kind, text: &str) -> Result<(), FieldError> {
    let rules = &spec.rules;
    if kind.is_textual() {
        if rules.min_length.is_some() || rules.max_length.is_some() {
            length(rules, text)?;
        }
        rules.pattern.map_or(Ok(()), |pattern| pattern.check(text))
    } else if rules.ticked && text != "true" {
        Err(FieldError::new("ticked", "must be ticked"))
    } else {
        if rules.min.is_some() || rules.max.is_some() {
            range(rules, *kind, text)?;
        }
        rules.step.as_deref().map_or(Ok(()), |size| step(spec, *kind, text, size))
    }
}

fn length(rules: &Rules, text: &str) -> Result<(), FieldError> {
    const MESSAGES: Messages = [
        "must be from {min} to {max} characters long",
        "must be at least {min} characters long",
        "must be at most {max} characters long",
        "must be {min} characters long",
    ];
    let (min, max) = (rules.min_length, rules.max_length);
    // A character has one to four bytes, which mostly settles it without counting.
    if is_between(text.len().div_ceil(4), min, None) && is_between(text.len(), None, max)
        || is_between(text.chars().count(), min, max)
    {
        return Ok(());
    }
    Err(bounded(
        "length",
        min,
        max,
        if max == Some(1) { &["must be 1 character long"; 4] } else { &MESSAGES },
    ))
}

fn range(rules: &Rules, kind: Kind, text: &str) -> Result<(), FieldError> {
    const NUMBERS: Messages =
        ["must be from {min} to {max}", "must be at least {min}", "must be at most {max}", "must be {min}"];
    const MOMENTS: Messages = [
        "must be from {min} to {max}",
        "must be {min} or later",
        "must be {max} or earlier",
        "must be {min}",
    ];
    let (min, max) = (rules.min.as_deref(), rules.max.as_deref());
    if min.is_none_or(|min| kind.compare(text, min).is_ge())
        && max.is_none_or(|max| kind.compare(text, max).is_le())
    {
        return Ok(());
    }
    Err(bounded("range", min, max, if kind.is_numeric() { &NUMBERS } else { &MOMENTS }))
}

#[inline(never)]
fn step(spec: &Spec, kind: Kind, text: &str, size: &str) -> Result<(), FieldError> {
    let base = spec.step_base();
    let (on_step, message) = if kind.has_clock() {
        let seconds =
            |text: &str| spelling::seconds(text.rsplit('T').next()?).map(|seconds| seconds.to_string());
        let base = base.and_then(seconds);
        let on_step = seconds(text)
            .is_some_and(|seconds| spelling::on_step(&seconds, base.as_deref().unwrap_or("0"), size));
        (on_step, "must be in steps of {step} seconds from {base}")
    } else {
        (spelling::on_step(text, base.unwrap_or("0"), size), "must be in steps of {step} from {base}")
    };
    let base = base.unwrap_or(if kind.has_clock() { "00:00" } else { "0" });
    if on_step { Ok(()) } else { Err(FieldError::new("step", message).with("step", size).with("base", base)) }
}

#[inline(never)]
fn choose<'a>(
    spec: &Spec,
    choices: &'a [Choice],
    kind: Kind,
    text: &str,
    is_number: bool,
) -> Result<&'a Choice, FieldError> {
    // A list may name every choice, and a search for each would be quadratic.
    let index = (spec.list.is_some() && choices.len() > LISTED).then(|| {
        let positions =
            || choices.iter().enumerate().rev().map(|(at, choice)| (choice.value.clone(), at)).collect();
        spec.choice_index.0.get_or_init(positions)
    });
    let exactly = |text: &str| match index {
        Some(index) => choices.get(*index.get(text)?),
        None => choices.iter().find(|choice| choice.value == text),
    };
    if let Some(choice) = exactly(text).or_else(|| exactly(&kind.spell(text, is_number).ok()?)) {
        return Ok(choice);
    }
    let alike = choices.iter().filter(|choice| {
        choice.value.trim() == text
            || Choice::alike(&choice.value, text)
            || Choice::alike(&choice.label, text)
    });
    let matches: Vec<_> = alike.take(LISTED).collect();
    let (code, message, listed) = match matches[..] {
        [only] => return Ok(only),
        [] if choices.is_empty() => return Err(FieldError::new("choice", "has nothing to choose from")),
        [] if choices.len() > LISTED => (
            "choice",
            "must be one of the offered values, such as {allowed}",
            choices[..LISTED].iter().collect(),
        ),
        [] => ("choice", "must be one of {allowed}", choices.iter().collect()),
        _ => ("ambiguous", "could mean any of {allowed}", matches),
    };
    let allowed: Vec<_> = listed.iter().map(|choice| choice.value.clone()).collect();
    Err(FieldError::new(code, message).with("allowed", allowed.join(", ")).allowing(allowed))
}

pub(super) fn file(spec: &Spec, value: &Value) -> Result<Upload, FieldError> {
    let (max_size, accept) = (spec.rules.max_size, spec.rules.accept);
    match value {
        Value::File(file) => match max_size.filter(|max| file.bytes().len() > *max) {
            Some(max) => Err(too_large(max)),
            None if accept.is_empty() || file.is_among(accept) => Ok((**file).clone()),
            None => {
                Err(FieldError::new("file_type", "must be a file of type {accept}").with("accept", accept))
            }
        },
        _ if value.is_missing() => Err(required()),
        _ => Err(FieldError::new("type", "must be a file, sent as multipart/form-data")),
    }
}

fn too_large(max: usize) -> FieldError {
    let units = [(1 << 20, "MB"), (1_000_000, "MB"), (1 << 10, "KB"), (1000, "KB")];
    let (unit, name) = units.into_iter().find(|(unit, _)| max.is_multiple_of(*unit)).unwrap_or((1, "B"));
    let size = format!("{} {name}", max / unit);
    FieldError::new("file_size", "must be at most {size}").with("size", size).with("max", max)
}

pub(super) fn count(spec: &Spec, count: usize) -> Result<(), FieldError> {
    const MESSAGES: Messages = [
        "must have from {min} to {max} items",
        "must have at least {min} items",
        "must have at most {max} items",
        "must have {min} items",
    ];
    match spec.list.unwrap_or_default() {
        List { min, max, .. } if is_between(count, min, max) => Ok(()),
        List { min: Some(1), .. } if count == 0 => Err(required()),
        List { min, max: max @ Some(1), .. } => {
            Err(bounded("items", min, max, &["must have only 1 item"; 4]))
        }
        List { min, max, .. } => Err(bounded("items", min, max, &MESSAGES)),
    }
}

fn is_between(count: usize, min: Option<usize>, max: Option<usize>) -> bool {
    min.is_none_or(|min| count >= min) && max.is_none_or(|max| count <= max)
}

/// For both bounds, a minimum, a maximum, and equal bounds.
type Messages = [&'static str; 4];

#[cold]
fn bounded<B: std::fmt::Display + PartialEq>(
    code: &'static str,
    min: Option<B>,
    max: Option<B>,
    &[between, at_least, at_most, exactly]: &Messages,
) -> FieldError {
    let message = match (&min, &max) {
        _ if min == max => exactly,
        (Some(_), Some(_)) => between,
        (Some(_), None) => at_least,
        (None, _) => at_most,
    };
    let bounds = [("min", min), ("max", max)].into_iter().filter_map(|(name, bound)| Some((name, bound?)));
    bounds.fold(FieldError::new(code, message), |error, (name, bound)| error.with(name, bound))
}
