use std::borrow::Cow;

use foldhash::HashSet;

use super::{Decoder, Mode, check};
use crate::field::Spec;
use crate::value::{Path, Value};
use crate::{Errors, FieldError, Fields, Upload};

/// One field, or one item of a list, on its way to being a Rust value.
#[doc(hidden)]
pub struct Slot<'a> {
    pub(super) spec: &'a Spec,
    pub(super) value: &'a mut Value,
    pub(super) inherited: &'a Value,
    pub(super) path: Path<'a>,
    pub(super) errors: &'a mut Errors,
    pub(super) mode: Mode,
}

impl<'a> Slot<'a> {
    /// Puts the stored or default value in place of one that was not sent. Returns false if there
    /// is nothing to decode, and the field's Rust default, if any, stands in.
    #[inline]
    pub(super) fn merge(&mut self) -> bool {
        let is_given = self.value.is_text() && !self.spec.human_only && self.spec.fields().is_none();
        is_given || self.fall_back()
    }

    fn fall_back(&mut self) -> bool {
        let spec = self.spec;
        if spec.human_only && self.mode.dry_run && !spec.fixed {
            *self.value = Value::Absent;
            return spec.optional;
        }
        let is_group = spec.list.is_none() && spec.fields().is_some();
        if is_group && !spec.fixed {
            let has = |test| spec.fields().is_some_and(|fields| fields.any(test));
            if let Some(default) = spec.default
                && self.value.is_empty()
                && !spec.optional
                && (spec.stored.is_none() && *self.inherited == Value::Absent && !has(|inner| inner.stored.is_some()))
                // In a whole form, an empty group may be one in which the visitor unticked everything.
                && !(self.mode.whole && has(|inner| inner.is_checkbox() || inner.list.is_some()))
            {
                *self.value = default();
                return false;
            }
            return true;
        }
        if !self.value.is_missing() {
            return true;
        }
        let silent_when_empty = spec.list.is_some() || spec.is_checkbox();
        if *self.value == Value::Absent && (spec.fixed || !(self.mode.whole && silent_when_empty)) {
            *self.value = spec.fallback(self.inherited).into_owned();
        }
        match spec.default {
            Some(default) if self.value.is_missing() && !spec.optional && !silent_when_empty => {
                *self.value = default();
                !self.value.is_missing()
            }
            _ => true,
        }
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
    #[inline]
    pub(crate) fn is_missing(&self) -> bool {
        !self.value.is_text() && self.has_nothing()
    }

    fn has_nothing(&self) -> bool {
        let is_group = self.spec.fields().is_some();
        // Rows that the visitor added and left empty are an error, not nothing.
        let has_rows = is_group && matches!(&self.value, Value::List(rows) if !rows.is_empty());
        let inherits = is_group && self.spec.list.is_none() && !self.mode.whole;
        self.value.is_empty() && !has_rows && (!inherits || self.for_fields().is_empty())
    }

    /// The canonical text if it passes the rules, unless the reader has refused it already.
    #[inline]
    pub(crate) fn scalar(&mut self) -> Option<Result<&str, FieldError>> {
        (!matches!(self.value, Value::Misshapen)).then(|| check::scalar(self.spec, self.value))
    }

    pub(crate) fn file(&mut self) -> Option<Upload> {
        if *self.value == Value::Misshapen {
            return None;
        }
        check::file(self.spec, self.value).map_err(|error| self.fail(error)).ok()
    }

    pub fn group<T: Fields>(&mut self) -> Option<T> {
        let specs = self.spec.fields().filter(|_| *self.value != Value::Misshapen)?;
        let inherited = self.for_fields();
        T::decode_fields(&mut Decoder {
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
        let (spec, is_rows) = (self.spec, self.spec.fields().is_some());
        let items = match &mut *self.value {
            Value::Misshapen => return false,
            Value::List(items) => items.as_mut_slice(),
            Value::Absent | Value::Blank => &mut [],
            single => std::slice::from_mut(single),
        };
        let (mut count, mut valid) = (0, true);
        // Empty controls are skipped but keep their numbers, so that errors land beside the right one.
        for (index, value) in items.iter_mut().enumerate().filter(|(_, item)| is_rows || !item.is_missing()) {
            count += 1;
            let path = if spec.has_rows() { Path::Row(&self.path, index) } else { self.path };
            let inherited = &Value::Absent;
            valid &= decode(&mut Slot { spec, value, inherited, path, errors: self.errors, mode: self.mode })
                .is_some();
        }
        if valid && spec.rules.choices.is_some() && has_repeats(items) {
            self.fail_repeated();
            return false;
        }
        check::count(spec, count).map_err(|error| self.fail(error)).is_ok() && valid
    }

    #[cold]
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
    if items.len() > 8 {
        let mut seen = HashSet::default();
        return !items.iter().filter_map(Value::text).all(|text| seen.insert(text));
    }
    let repeats = |(item, earlier): (&Value, &[Value])| {
        item.text().is_some_and(|text| earlier.iter().any(|other| other.text() == Some(text)))
    };
    (1..items.len()).filter_map(|last| items[..=last].split_last()).any(repeats)
}
