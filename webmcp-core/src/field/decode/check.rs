//! One value's way from what was sent to canonical text that passes the rules.

use std::borrow::Cow;

use crate::error::FieldError;
use crate::field::{Kind, Spec, Upload, Value, Widget};
use crate::spelling::{self, Misspelt};

/// Checks a value, and makes its text canonical in place.
pub(super) fn scalar<'v>(spec: &Spec, value: &'v mut Value) -> Result<&'v str, FieldError> {
    if let Value::LookedUp(found) = value {
        found.value.as_ref().map_err(FieldError::clone)?;
    } else if let Some(canonical) = respell(spec, value)? {
        *value = canonical;
    }
    let text = spec.text_of(value).unwrap_or_default();
    spec.rules.iter().try_for_each(|rule| rule.check(spec, text))?;
    Ok(text)
}

/// The value that the form shows from now on, if that differs from what was sent.
fn respell(spec: &Spec, value: &Value) -> Result<Option<Value>, FieldError> {
    let text = match spec.text_of(value) {
        Some(text) => text,
        None if !value.is_missing() => return Err(FieldError::new("type", "must be text, not a file")),
        None if spec.is_checkbox() => return Ok(Some(Value::Exact("false".into()))),
        None => return Err(FieldError::required()),
    };
    let canonical = match value {
        Value::Text(_) if spec.decimal_comma => {
            spelling::from_decimal_comma(&spelling::plain(text))?.into_owned().into()
        }
        _ => canonical(spec, text, matches!(value, Value::Number(_)))?,
    };
    if matches!(value, Value::Text(_)) && text.contains('\0') {
        return Err(FieldError::new("control", "must not contain a null character"));
    }
    // A textarea is shown again as it was typed, with the space around it.
    let shown = if spec.widget == Some(Widget::Textarea) { Some(text) } else { value.text() };
    Ok((shown != Some(&canonical)).then(|| Value::Exact(canonical.into())))
}

impl Spec {
    /// The text by which two values are told apart, or `None` for an empty one or an unticked box.
    pub(crate) fn comparable_text<'v>(&self, value: &'v Value) -> Option<Cow<'v, str>> {
        let text = value.text()?.trim();
        let spelt = match self.kind()? {
            _ if self.has_choices() || self.lookup => None,
            _ if self.decimal_comma && matches!(value, Value::Text(_)) => {
                spelling::from_decimal_comma(&spelling::plain(text)).ok().map(|text| text.into_owned().into())
            }
            _ if self.widget == Some(Widget::Color) => spelling::color(text).ok(),
            kind => kind.spell(text, matches!(value, Value::Number(_))).ok(),
        };
        let text = match spelt.unwrap_or(text.into()) {
            text if text.contains('\r') => spelling::unix_lines(&text).into_owned().into(),
            text => text,
        };
        (!(spelling::is_blank(&text) || self.is_checkbox() && text == "false")).then_some(text)
    }
}

fn canonical<'t>(spec: &'t Spec, text: &'t str, is_number: bool) -> Result<Cow<'t, str>, FieldError> {
    let kind = spec.kind().unwrap_or(Kind::Text);
    if let Some(choices) = &spec.rules.choices {
        if let Some(dependence) = spec.dependence.as_ref().filter(|_| choices.is_empty()) {
            let message = "has nothing to choose from with this value of {field}";
            return Err(FieldError::new("choice", message).with("field", dependence.on));
        }
        let exact = spec.exact_choice(choices, text, is_number);
        return Ok(exact.map_or_else(|| choices.guess(text), Ok)?.value().into());
    }
    if spec.widget == Some(Widget::Color) {
        return Ok(spelling::color(spelling::trim(text))?);
    }
    kind.spell(text, is_number).map_err(|fault| misspelt(spec, fault))
}

fn misspelt(spec: &Spec, fault: Misspelt) -> FieldError {
    let range = &spec.rules.range;
    match range.min.as_ref().zip(range.max.as_ref()) {
        Some((min, max)) if fault.code == "integer" => {
            let message = "must be a whole number from {min} to {max}";
            FieldError::new("integer", message).with("min", min).with("max", max)
        }
        _ => fault.into(),
    }
}

pub(super) fn file(spec: &Spec, value: &Value) -> Result<Upload, FieldError> {
    if value.is_missing() {
        return Err(FieldError::required());
    }
    let Value::File(file) = value else {
        return Err(FieldError::new("type", "must be a file, sent as multipart/form-data"));
    };
    spec.rules.iter().try_for_each(|rule| rule.check_file(spec, file))?;
    Ok(Upload::clone(file))
}
