//! JSON arguments, read by following the declaration.

use std::str::FromStr;

use super::{ReadRejection, Reader, text_value};
use crate::error::FieldError;
use crate::field::{
    CLEAR_FIELDS, Item, Kind, MOVE_TO, Path, REMOVE_ROW, ROW_NUMBER, RowChange, Spec, Specs, Value,
};
use crate::json::MAX_SAFE_INTEGER;
use crate::json::raw::{self, Raw};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    Exact,
    /// They have been through JavaScript.
    Rounded,
}

impl Reader<'_> {
    pub(super) fn arguments(&mut self, text: &str, numbers: Numbers) -> Result<Value, ReadRejection> {
        self.submission.has_arguments = true;
        self.submission.is_whole = false;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii();
        if matches!(text, "" | "null") {
            return Ok(Value::Absent);
        }
        if raw::is_deeper(text, self.limits.nesting) {
            return Err(ReadRejection::too_deep(self.limits.nesting));
        }
        if !text.starts_with('{') {
            Raw::parse(text)?;
            return Err(ReadRejection::malformed("the arguments must be a JSON object"));
        }
        let specs = self.specs;
        Arguments { reader: self, numbers }.group(specs, text, &Path::Root)
    }
}

struct Arguments<'r, 'a> {
    reader: &'r mut Reader<'a>,
    numbers: Numbers,
}

impl Arguments<'_, '_> {
    fn group(&mut self, specs: &Specs, object: &str, path: &Path<'_>) -> Result<Value, ReadRejection> {
        let mut values = vec![Value::Absent; specs.len()];
        let (mut change, mut cleared) = (RowChange::default(), Vec::new());
        let is_row = matches!(path, Path::Row(..));
        raw::each(object, |key, raw| -> Result<(), ReadRejection> {
            self.reader.count_key()?;
            let Some((position, spec)) = specs.find(key) else {
                let own_path = Path::Field(path, key);
                match key {
                    CLEAR_FIELDS => self.names(raw, &mut cleared, &own_path)?,
                    ROW_NUMBER if is_row => change.number = self.number(raw, &own_path)?,
                    MOVE_TO if is_row => change.move_to = self.number(raw, &own_path)?,
                    REMOVE_ROW if is_row => change.removes = self.flag(raw, &own_path)?,
                    _ => self.reader.submission.errors.push_with(|| unknown(specs, key, path)),
                }
                return Ok(());
            };
            let path = Path::Field(path, &spec.name);
            let value = self.field(spec, raw, &path)?;
            match &mut values[position] {
                place @ Value::Absent => *place = value,
                earlier if *earlier == value => {}
                earlier => {
                    *earlier = self.fail(&path, "repeated", "was sent more than once, with different values");
                }
            }
            Ok(())
        })?;
        let mut group = Value::Group(values);
        for name in cleared {
            if let Err(error) = clear(specs, &mut group, &name) {
                let error = error.with("name", format_args!("{name:.64}"));
                self.reader.submission.errors.push_with(|| error.under(&Path::Field(path, CLEAR_FIELDS)));
            }
        }
        if change != RowChange::default() {
            group.attach(specs.len(), Value::RowChange(change.into()));
        }
        Ok(group)
    }

    /// Reads a list of names, or a lone one.
    fn names(&mut self, raw: Raw<'_>, names: &mut Vec<String>, path: &Path<'_>) -> Result<(), ReadRejection> {
        match raw {
            Raw::Null => {}
            Raw::Array(array) => raw::each(array, |_, raw| {
                self.reader.count_key()?;
                self.names(raw, names, path)
            })?,
            Raw::String(string) => {
                let text = raw::unquote(string)?;
                match self.embedded(&text) {
                    Some(list @ Raw::Array(_)) => self.names(list, names, path)?,
                    _ => names.extend(Some(text.trim().to_owned()).filter(|name| !name.is_empty())),
                }
            }
            _ => _ = self.fail(path, "type", "must be a list of field names"),
        }
        Ok(())
    }

    fn number(&mut self, raw: Raw<'_>, path: &Path<'_>) -> Result<Option<usize>, ReadRejection> {
        self.word(
            raw,
            Kind::Integer { min: 0, max: u32::MAX.into() },
            path,
            "must be a row's number, such as 1",
        )
    }

    fn flag(&mut self, raw: Raw<'_>, path: &Path<'_>) -> Result<bool, ReadRejection> {
        Ok(self.word(raw, Kind::Bool, path, "must be true or false")?.unwrap_or_default())
    }

    /// Reads a value in any of the spellings that a field of its kind takes.
    fn word<T: FromStr>(
        &mut self,
        raw: Raw<'_>,
        kind: Kind,
        path: &Path<'_>,
        error: &'static str,
    ) -> Result<Option<T>, ReadRejection> {
        let text = match raw {
            Raw::Null | Raw::String(r#""""#) => return Ok(None),
            Raw::String(string) => raw::unquote(string)?,
            Raw::Bool(text) | Raw::Number(text) | Raw::Array(text) | Raw::Object(text) => text.into(),
        };
        let value =
            kind.spell(text.trim(), matches!(raw, Raw::Number(_))).ok().and_then(|text| text.parse().ok());
        if value.is_none() {
            self.fail(path, "type", error);
        }
        Ok(value)
    }

    fn field(&mut self, spec: &Spec, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        if spec.fixed || spec.is_carried() && !spec.is_version() {
            return Ok(self.fail(path, "fixed", "is set by the page and cannot be given"));
        }
        if spec.human_only {
            return Ok(self.fail(path, "human_only", "can only be entered by the visitor"));
        }
        if spec.list.is_some() { self.list(spec, raw, path) } else { self.item(spec, raw, path) }
    }

    fn list(&mut self, spec: &Spec, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        let Raw::Array(array) = raw else { return self.lone_item(spec, raw, path) };
        let (mut items, max) = (Vec::new(), self.reader.limits.list_length);
        raw::each(array, |_, raw| {
            self.reader.count_key()?;
            if items.len() >= max {
                return Err(ReadRejection::list_too_long(max));
            }
            items.push(self.item(spec, raw, &Path::Row(path, items.len()))?);
            Ok(())
        })?;
        Ok(Value::List(items))
    }

    /// What stands in the place of a list: its only item, or the list as a string.
    fn lone_item(&mut self, spec: &Spec, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        if let Raw::String(string) = raw
            && let Some(list @ Raw::Array(_)) = self.embedded(&raw::unquote(string)?)
        {
            return self.list(spec, list, path);
        }
        Ok(match self.item(spec, raw, &Path::Row(path, 0))? {
            nothing @ (Value::Blank | Value::Null) => nothing,
            item => Value::List(vec![item]),
        })
    }

    fn item(&mut self, spec: &Spec, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        if let Raw::Array(array) = raw {
            return self.only_item(spec, array, path);
        }
        match &spec.item {
            Item::Group(specs) => self.nested(specs, raw, path),
            Item::Scalar(_) | Item::File => self.scalar(spec, raw, path),
        }
    }

    fn scalar(&mut self, spec: &Spec, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        let is_rounded = self.numbers == Numbers::Rounded && spec.kind() != Some(Kind::Decimal);
        Ok(match raw {
            Raw::Null => Value::Null,
            Raw::Bool(word) => Value::Exact(word.into()),
            Raw::Number(number) if is_rounded && is_unsafe(number) => {
                let message = "is too large for a JSON number to hold exactly; send it as a string";
                self.fail(path, "precision", message)
            }
            Raw::Number(number) => Value::Number(number.into()),
            Raw::String(string) => text_value(spec, &raw::unquote(string)?),
            Raw::Array(_) | Raw::Object(_) => self.fail(path, "type", "must be one value, not an object"),
        })
    }

    /// A list in the place of one value.
    fn only_item(&mut self, spec: &Spec, array: &str, path: &Path<'_>) -> Result<Value, ReadRejection> {
        let mut items = Vec::new();
        raw::each(array, |_, raw| {
            items.push(raw);
            self.reader.count_key()
        })?;
        match items[..] {
            [] => Ok(Value::Blank),
            [only] => self.item(spec, only, path),
            _ => Ok(self.fail(path, "type", "must be one value, not a list")),
        }
    }

    fn nested(&mut self, specs: &Specs, raw: Raw<'_>, path: &Path<'_>) -> Result<Value, ReadRejection> {
        if let Raw::String(string) = raw
            && let Some(Raw::Object(object)) = self.embedded(&raw::unquote(string)?)
        {
            return self.group(specs, object, path);
        }
        match raw {
            Raw::Object(object) => self.group(specs, object, path),
            Raw::Null => Ok(Value::Null),
            Raw::String(r#""""#) => Ok(Value::Blank),
            _ => Ok(self.fail(path, "type", "must be an object")),
        }
    }

    /// Models often send an object or a list as a string of JSON.
    fn embedded<'t>(&self, text: &'t str) -> Option<Raw<'t>> {
        if raw::is_deeper(text, self.reader.limits.nesting) { None } else { Raw::parse(text).ok() }
    }

    fn fail(&mut self, path: &Path<'_>, code: &'static str, message: &'static str) -> Value {
        self.reader.submission.errors.push_with(|| FieldError::new(code, message).under(path));
        Value::Misshapen
    }
}

/// Empties the field that `clear_fields` names, which may be in a group: `address.street`.
fn clear(specs: &Specs, group: &mut Value, name: &str) -> Result<(), FieldError> {
    let unknown = || FieldError::new("unknown", "names {name}, which is not an argument");
    let (first, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
    let Some((position, spec)) = specs.find(first).filter(|(_, spec)| spec.is_argument()) else {
        let clearable = specs.iter().filter(|spec| spec.is_argument() && spec.can_be_cleared());
        return Err(unknown().allowing(clearable.take(20).map(|spec| spec.name.as_ref().into()).collect()));
    };
    let value = &mut group.group_mut(specs.len())[position];
    match spec.fields() {
        _ if rest.is_empty() && says_nothing(value) => *value = Value::Blank,
        _ if rest.is_empty() => {
            return Err(FieldError::new(
                "repeated",
                "names {name}, which is also given a value; do one or the other",
            ));
        }
        Some(_) if spec.list.is_some() => {
            let message =
                "names {name}; to empty a field of a row, give that row's item its own clear_fields";
            return Err(FieldError::new("unknown", message));
        }
        Some(_) if *value == Value::Blank => {}
        Some(fields) => clear(fields, value, &rest[1..])?,
        None => return Err(unknown()),
    }
    Ok(())
}

/// Whether an argument holds no value, as when a model in strict mode fills it with `null`.
fn says_nothing(argument: &Value) -> bool {
    match argument {
        Value::Group(values) => values.iter().all(says_nothing),
        Value::List(items) => items.is_empty(),
        other => *other == Value::Null || other.is_missing(),
    }
}

fn is_unsafe(number: &str) -> bool {
    number.parse::<f64>().is_ok_and(|number| number.abs() > MAX_SAFE_INTEGER as f64)
}

fn unknown(specs: &Specs, key: &str, path: &Path<'_>) -> FieldError {
    let key: String = key.chars().take(64).collect();
    let fold = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let names = specs.iter().filter(|spec| spec.is_argument()).map(|spec| &*spec.name);
    let scored = names.clone().map(|name| (strsim::jaro_winkler(&fold(&key), &fold(name)), name));
    let error = match scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, name)) => {
            FieldError::new("unknown", "is not an argument; did you mean {name}?").with("name", name)
        }
        None => FieldError::new("unknown", "is not an argument")
            .allowing(names.take(20).map(Into::into).collect()),
    };
    error.at(Path::Field(path, &key).to_string())
}
