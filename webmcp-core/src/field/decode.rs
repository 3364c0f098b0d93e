//! Turns values into the user's struct, merging in stored values and checking every rule.

use std::borrow::Cow;

use foldhash::{HashSet, HashSetExt};

use super::{Field, Fields, FileFault, Path, Spec, Specs, Upload, Value, Widget};
use crate::error::{Errors, FieldError};
use crate::spelling;

#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) whole: bool,
    pub(crate) dry_run: bool,
}

/// What the function of a `check` attribute returns.
#[diagnostic::on_unimplemented(
    message = "the function of a `check` attribute must return `Result<(), impl Into<Errors>>`, and cannot be async",
    label = "this returns something else",
    note = "give an async function, which can take extractors, to `ToolRouter::check` instead"
)]
#[doc(hidden)]
pub trait CheckResult {
    fn into_result(self) -> Result<(), Errors>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<Errors>> CheckResult for Result<(), E> {
    fn into_result(self) -> Result<(), Errors> {
        self.map_err(Into::into)
    }
}

/// Walks the fields of one struct for generated code.
#[doc(hidden)]
pub struct Decoder<'a> {
    specs: &'a Specs,
    values: &'a mut [Value],
    /// The stored or default value of the struct as a whole.
    inherited: &'a Value,
    path: &'a Path<'a>,
    position: usize,
    errors: &'a mut Errors,
    mode: Mode,
}

impl<'a> Decoder<'a> {
    /// For a tool's own fields.
    pub(crate) fn new(specs: &'a Specs, values: &'a mut Value, errors: &'a mut Errors, mode: Mode) -> Self {
        let values = values.group_mut(specs.len());
        Self { specs, values, inherited: &Value::Absent, path: &Path::Root, position: 0, errors, mode }
    }

    /// Makes the Rust value of one of a tool's fields, which has been merged and checked already.
    pub(crate) fn again<T: Field>(spec: &Spec, value: &Value, mode: Mode) -> Option<T> {
        let (value, errors) = (&mut value.clone(), &mut Errors::new());
        T::decode(&mut Slot { spec, value, inherited: &Value::Absent, path: Path::Root, errors, mode })
    }

    /// Decodes the next field.
    pub fn field<T>(
        &mut self,
        decode: fn(&mut Slot<'_>) -> Option<T>,
        default: Option<fn() -> T>,
    ) -> Option<T> {
        let spec = self.specs.get(self.position)?;
        let (applies, narrowed) =
            (self.specs.applies(spec, self.values), spec.narrowed(self.specs, self.values));
        let mut slot = self.next_slot(narrowed.as_deref().unwrap_or(spec))?;
        if !applies {
            slot.skip();
            return None;
        }
        if slot.merge() { decode(&mut slot) } else { default.map(|default| default()) }
    }

    /// Decodes the next field, which has `when`.
    pub fn dependent<T: Field>(&mut self, default: Option<fn() -> T>) -> Option<T> {
        let spec = self.specs.get(self.position)?;
        let is_nothing =
            !self.specs.applies(spec, self.values) && !self.specs.is_in_other_variant(spec, self.values);
        let value = self.field(T::decode, default);
        if is_nothing { T::nothing() } else { value }
    }

    /// Decodes an enum's tag, as its position among these values.
    pub fn variant(&mut self, values: &[&str]) -> Option<usize> {
        let spec = self.specs.get(self.position)?;
        let tag = self.field(String::decode, None)?;
        let position = values.iter().position(|value| *value == tag);
        // A loader may have given the tag other choices.
        if position.is_none() {
            self.fail(&spec.name, FieldError::new("choice", "is not one of the choices").into());
        }
        position
    }

    /// Reports the errors of a custom check beneath a field, or beneath the struct if `field` is empty.
    pub fn check(&mut self, field: &str, verdict: impl CheckResult) -> bool {
        verdict.into_result().map_err(|errors| self.fail(field, errors)).is_ok()
    }

    fn fail(&mut self, field: &str, mut errors: Errors) {
        if errors.is_empty() {
            errors.push(FieldError::new("custom", "is not valid"));
        }
        let path = Path::Field(self.path, field);
        self.errors.append_under(errors, if field.is_empty() { self.path } else { &path });
    }

    #[inline]
    fn next_slot<'s>(&'s mut self, spec: &'s Spec) -> Option<Slot<'s>> {
        let position = self.position;
        self.position += 1;
        Some(Slot {
            spec,
            value: self.values.get_mut(position)?,
            inherited: self.inherited.child(position),
            path: Path::Field(self.path, &spec.name),
            errors: self.errors,
            mode: self.mode,
        })
    }
}

/// One field, or one item of a list, on its way to being a Rust value.
#[doc(hidden)]
pub struct Slot<'a> {
    spec: &'a Spec,
    value: &'a mut Value,
    inherited: &'a Value,
    path: Path<'a>,
    errors: &'a mut Errors,
    mode: Mode,
}

impl<'a> Slot<'a> {
    /// Puts the stored or default value in place of one that was not sent. Returns false if there
    /// is nothing to decode, and the field's Rust default, if any, stands in.
    fn merge(&mut self) -> bool {
        let spec = self.spec;
        if spec.human_only && self.mode.dry_run && !spec.fixed {
            *self.value = Value::Absent;
            return spec.optional;
        }
        if spec.list.is_none() && spec.fields().is_some() && !spec.fixed {
            return self.merge_group();
        }
        if !self.value.is_missing() {
            return true;
        }
        let is_silent_when_empty = spec.list.is_some() || spec.is_checkbox();
        let was_emptied = self.mode.whole && is_silent_when_empty && spec.has_control();
        if *self.value == Value::Absent && !was_emptied {
            *self.value = spec.fallback(self.inherited).into_owned();
        }
        match spec.default {
            Some(default) if self.value.is_missing() && !spec.optional && !is_silent_when_empty => {
                *self.value = default();
                !self.value.is_missing()
            }
            _ => true,
        }
    }

    /// For a field that does not apply. Its control keeps what it holds, for a visitor who switches back.
    fn skip(&mut self) {
        let was_emptied = self.mode.whole && self.spec.may_send_nothing();
        if self.spec.human_only && self.mode.dry_run {
            *self.value = Value::Absent;
        } else if *self.value == Value::Absent && !was_emptied {
            *self.value = self.spec.initial(self.inherited);
        }
    }

    pub(crate) fn spec(&self) -> &'a Spec {
        self.spec
    }

    /// What is attached to a group of `len` fields.
    pub(crate) fn attached(&self, len: usize) -> &[Value] {
        self.value.children().get(len..).unwrap_or_default()
    }

    /// A group takes its default as a whole only if nothing is known of any of its fields.
    fn merge_group(&mut self) -> bool {
        let spec = self.spec;
        let Some(default) = spec.default.filter(|_| !spec.optional && spec.is_left_empty(self.value)) else {
            return true;
        };
        let has = |test| spec.fields().is_some_and(|fields| fields.any(test));
        if spec.stored.is_some() || *self.inherited != Value::Absent || has(|inner| inner.stored.is_some()) {
            return true;
        }
        // In a whole form, an empty group may be one in which the visitor unticked everything.
        if self.mode.whole && has(|inner| inner.is_checkbox() || inner.list.is_some()) {
            return true;
        }
        *self.value = default();
        false
    }

    /// What the fields of a group inherit.
    fn for_fields(&self) -> Cow<'a, Value> {
        match self.value {
            _ if self.spec.fixed => Cow::Borrowed(self.inherited),
            Value::Blank => Cow::Owned(Value::Absent),
            _ if self.spec.list.is_some() => Cow::Owned(Value::Absent),
            _ => self.spec.fallback(self.inherited),
        }
    }

    /// Whether an optional field is `None`.
    pub(crate) fn is_missing(&self) -> bool {
        if self.spec.is_demanded && !self.spec.fixed {
            return false;
        }
        let is_group = self.spec.fields().is_some();
        // Rows that the visitor added and left empty are an error, not nothing.
        let has_rows = is_group && matches!(&self.value, Value::List(rows) if !rows.is_empty());
        let inherits = is_group && self.spec.list.is_none() && !self.mode.whole;
        self.spec.is_left_empty(self.value) && !has_rows && (!inherits || self.for_fields().is_empty())
    }

    /// Parses the canonical text, if it passes the rules and the reader has not refused it already.
    pub(crate) fn scalar<T>(&mut self, parse: fn(&str) -> Result<T, FieldError>) -> Option<T> {
        if *self.value == Value::Misshapen {
            return None;
        }
        let parsed = check_scalar(self.spec, self.value).and_then(parse);
        parsed.map_err(|error| self.fail(error)).ok()
    }

    pub(crate) fn file(&mut self) -> Option<Upload> {
        if *self.value == Value::Misshapen {
            return None;
        }
        check_file(self.spec, self.value).map_err(|error| self.fail(error)).ok()
    }

    pub fn group<T: Fields>(&mut self) -> Option<T> {
        self.fields(T::decode_fields)
    }

    pub(crate) fn fields<T>(&mut self, decode: impl FnOnce(&mut Decoder<'_>) -> Option<T>) -> Option<T> {
        let specs = self.spec.fields().filter(|_| *self.value != Value::Misshapen)?;
        let inherited = self.for_fields();
        decode(&mut Decoder {
            specs,
            values: self.value.group_mut(specs.len()),
            inherited: &inherited,
            path: &self.path,
            position: 0,
            errors: self.errors,
            mode: self.mode,
        })
    }

    /// Decodes each item, and returns whether the list and all of them were valid.
    pub(crate) fn each_item(&mut self, decode: &mut dyn FnMut(&mut Slot<'_>) -> Option<()>) -> bool {
        let (spec, list) = (self.spec, self.spec.list.unwrap_or_default());
        let count = spec.items_of(self.value).count();
        let items = match &mut *self.value {
            Value::Misshapen => return false,
            Value::List(items) => items.as_mut_slice(),
            missing if missing.is_missing() => &mut [],
            single => std::slice::from_mut(single),
        };
        // Empty controls are skipped but keep their numbers, so that errors land beside the right one.
        let filled = items.iter_mut().enumerate().filter(|(_, item)| spec.is_item(item));
        // The list's own error covers the rows that its form has no room for.
        let room = list.max.filter(|_| spec.has_rows()).unwrap_or(count);
        let mut valid = true;
        for (index, value) in filled.take(room) {
            let path = if spec.has_rows() { Path::Row(&self.path, index) } else { self.path };
            let inherited = &Value::Absent;
            let mut item = Slot { spec, value, inherited, path, errors: self.errors, mode: self.mode };
            valid &= decode(&mut item).is_some();
            // Without rows, each further error would be about the same control.
            if !valid && !spec.has_rows() && self.errors.is_full() {
                break;
            }
        }
        if valid && (spec.rules.choices.is_some() || spec.lookup) && has_repeats(items) {
            self.fail_repeated();
            return false;
        }
        list.check(count).map_err(|error| self.fail(error)).is_ok() && valid
    }

    pub(crate) fn fail(&mut self, error: FieldError) {
        // serde's messages can quote the value.
        let is_quoting = self.spec.human_only && error.code() == "invalid";
        let error = if is_quoting { FieldError::new("invalid", "is not valid") } else { error };
        self.errors.push_with(|| error.under(&self.path));
    }

    pub(crate) fn fail_repeated(&mut self) {
        self.fail(FieldError::new("unique", "must not have the same value twice"));
    }
}

fn has_repeats(items: &[Value]) -> bool {
    let mut seen = HashSet::with_capacity(items.len());
    !items.iter().filter_map(Value::text).all(|text| seen.insert(text))
}

/// Checks a value, and makes its text canonical in place.
fn check_scalar<'v>(spec: &Spec, value: &'v mut Value) -> Result<&'v str, FieldError> {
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
        _ => canonical(spec, text, value)?,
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
        let text = self.kind().and(value.text())?.trim();
        let spelt = if self.has_choices() || self.lookup {
            None
        } else if self.decimal_comma && matches!(value, Value::Text(_)) {
            spelling::from_decimal_comma(&spelling::plain(text)).ok().map(|text| text.into_owned().into())
        } else if self.widget == Some(Widget::Color) {
            spelling::color(text).ok()
        } else {
            self.spell(text, matches!(value, Value::Number(_))).ok()
        };
        let text = match spelt.unwrap_or(text.into()) {
            text if text.contains('\r') => spelling::unix_lines(&text).into_owned().into(),
            text => text,
        };
        (!(spelling::is_blank(&text) || self.is_checkbox() && text == "false")).then_some(text)
    }
}

fn canonical<'t>(spec: &'t Spec, text: &'t str, value: &Value) -> Result<Cow<'t, str>, FieldError> {
    let is_number = matches!(value, Value::Number(_));
    if let Some(choices) = &spec.rules.choices {
        if let Some(dependence) = spec.dependence.as_ref().filter(|_| choices.is_empty()) {
            let message = "has nothing to choose from with this value of {field}";
            return Err(FieldError::new("choice", message).with("field", dependence.on));
        }
        let choice = match spec.exact_choice(choices, text, is_number) {
            Some(exact) => exact,
            // An error must not quote the application's own value, which the caller may never have seen.
            None if spec.list.is_some() && !matches!(value, Value::Exact(_)) => choices.guess_item(text)?,
            None => choices.guess(text)?,
        };
        return Ok(choice.value().into());
    }
    if spec.widget == Some(Widget::Color) {
        return Ok(spelling::color(spelling::trim(text))?);
    }
    spec.spell(text, is_number).map_err(|error| spelling_error(spec, error))
}

fn spelling_error(spec: &Spec, error: FieldError) -> FieldError {
    let range = &spec.rules.range;
    match range.min.as_ref().zip(range.max.as_ref()) {
        Some((min, max)) if error.code() == "integer" => {
            let message = "must be a whole number from {min} to {max}";
            FieldError::new("integer", message).with("min", min).with("max", max)
        }
        _ => error,
    }
}

fn check_file(spec: &Spec, value: &Value) -> Result<Upload, FieldError> {
    match value {
        Value::File(file) => {
            spec.rules.iter().try_for_each(|rule| rule.check_file(spec, file))?;
            Ok(Upload::clone(file))
        }
        Value::NoFile(FileFault::Empty) => Err(FieldError::new("file_size", "must not be an empty file")),
        Value::NoFile(FileFault::Lost) => Err(FieldError::new("file_lost", "has to be chosen again")),
        _ if value.is_missing() => Err(FieldError::required()),
        _ => Err(FieldError::new("type", "must be a file, sent as multipart/form-data")),
    }
}
