//! The rules, and the error that each one gives.

use std::borrow::Cow;

use compact_str::CompactString;

use crate::field::{Kind, Spec, Widget};
use crate::spelling;
use crate::value::Value;
use crate::{Choice, FieldError, Upload};

/// How many choices an error lists.
const LISTED: usize = 20;

/// Checks a value, and makes its text canonical in place.
pub(super) fn scalar(spec: &Spec, value: &mut Value) -> Result<(), FieldError> {
    if spec.is_checkbox() && value.is_missing() {
        *value = Value::Text(CompactString::const_new("false"));
    }
    let kind = spec.kind().unwrap_or(Kind::Text);
    let Some(text) = spec.text_of(value) else {
        return Err(if value.is_missing() {
            required()
        } else {
            FieldError::new("type", "must be text, not a file")
        });
    };
    let is_number = matches!(value, Value::Number(_));
    let canonical = match &spec.rules.choices {
        Some(choices) => Cow::Borrowed(&*choose(spec, choices, kind, text, is_number)?.value),
        None if spec.widget == Some(Widget::Color) => spelling::color(text)?,
        None => kind.spell(text, is_number).map_err(|fault| {
            match (fault.code, &spec.rules.min, &spec.rules.max) {
                ("integer", Some(min), Some(max)) => {
                    FieldError::new("integer", "must be a whole number from {min} to {max}")
                        .with("min", min)
                        .with("max", max)
                }
                _ => fault.into(),
            }
        })?,
    };
    let verdict = rules(spec, kind, &canonical);
    // A textarea is shown again as it was typed.
    let shown = if spec.widget == Some(Widget::Textarea) { Some(text) } else { value.text() };
    if !shown.is_some_and(|shown| std::ptr::eq(shown, &*canonical) || shown == canonical) {
        *value = Value::Exact(canonical.into());
    }
    verdict
}

fn required() -> FieldError {
    FieldError::new("required", "is required")
}

fn rules(spec: &Spec, kind: Kind, text: &str) -> Result<(), FieldError> {
    let rules = &spec.rules;
    if rules.ticked && text != "true" {
        return Err(FieldError::new("ticked", "must be ticked"));
    }
    if kind.is_textual() {
        if text.as_bytes().contains(&0) {
            return Err(FieldError::new("control", "must not contain a null character"));
        }
        if rules.min_length.is_some() || rules.max_length.is_some() {
            let messages = [
                "must be from {min} to {max} characters long",
                "must be at least {min} characters long",
                "must be at most {max} characters long",
                "must be {min} characters long",
            ];
            let messages =
                if rules.max_length == Some(1) { ["must be 1 character long"; 4] } else { messages };
            let length = if text.is_ascii() { text.len() } else { text.chars().count() };
            counted("length", length, rules.min_length, rules.max_length, messages)?;
        }
        if let Some(pattern) = rules.pattern
            && !pattern.regex().is_ok_and(|regex| regex.is_match(text))
        {
            return Err(
                FieldError::new("pattern", "must match the pattern {pattern}").with("pattern", pattern.html)
            );
        }
        return Ok(());
    }
    let (min, max) = (rules.min.as_deref(), rules.max.as_deref());
    if min.is_some_and(|min| kind.compare(text, min).is_lt())
        || max.is_some_and(|max| kind.compare(text, max).is_gt())
    {
        let messages = if kind.is_numeric() {
            [
                "must be from {min} to {max}",
                "must be at least {min}",
                "must be at most {max}",
                "must be {min}",
            ]
        } else {
            [
                "must be from {min} to {max}",
                "must be {min} or later",
                "must be {max} or earlier",
                "must be {min}",
            ]
        };
        return Err(bounded("range", min, max, messages));
    }
    rules.step.as_deref().map_or(Ok(()), |size| step(spec, kind, text, size))
}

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
    let list = spec.list.unwrap_or_default();
    if count == 0 && list.min == Some(1) {
        return Err(required());
    }
    let messages = [
        "must have from {min} to {max} items",
        "must have at least {min} items",
        "must have at most {max} items",
        "must have {min} items",
    ];
    let messages = if list.max == Some(1) { ["must have only 1 item"; 4] } else { messages };
    counted("items", count, list.min, list.max, messages)
}

/// For both bounds, a minimum, a maximum, and equal bounds.
type Messages = [&'static str; 4];

fn counted(
    code: &'static str,
    count: usize,
    min: Option<usize>,
    max: Option<usize>,
    messages: Messages,
) -> Result<(), FieldError> {
    if min.is_some_and(|min| count < min) || max.is_some_and(|max| count > max) {
        return Err(bounded(code, min, max, messages));
    }
    Ok(())
}

fn bounded<B: std::fmt::Display + PartialEq>(
    code: &'static str,
    min: Option<B>,
    max: Option<B>,
    messages: Messages,
) -> FieldError {
    let [between, at_least, at_most, exactly] = messages;
    let message = match (&min, &max) {
        _ if min == max => exactly,
        (Some(_), Some(_)) => between,
        (Some(_), None) => at_least,
        (None, _) => at_most,
    };
    let bounds = [("min", min), ("max", max)].into_iter().filter_map(|(name, bound)| Some((name, bound?)));
    bounds.fold(FieldError::new(code, message), |error, (name, bound)| error.with(name, bound))
}
