use std::borrow::Cow;

use foldhash::{HashSet, HashSetExt};

use super::{Decoder, Mode, check};
use crate::error::{Errors, FieldError};
use crate::field::{Fields, Path, Spec, Upload, Value};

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
    pub(super) fn merge(&mut self) -> bool {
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
    pub(super) fn skip(&mut self) {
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
        let parsed = check::scalar(self.spec, self.value).and_then(parse);
        parsed.map_err(|error| self.fail(error)).ok()
    }

    pub(crate) fn file(&mut self) -> Option<Upload> {
        if *self.value == Value::Misshapen {
            return None;
        }
        check::file(self.spec, self.value).map_err(|error| self.fail(error)).ok()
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
