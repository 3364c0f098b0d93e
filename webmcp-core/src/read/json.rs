//! JSON arguments. Values stay raw until their field is known, so numbers keep every digit.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Reader, Refusal, text_value};
use crate::FieldError;
use crate::field::{Item, Kind, Spec, Specs};
use crate::json::MAX_SAFE_INTEGER;
use crate::value::{Path, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    Exact,
    /// They have been through JavaScript.
    Rounded,
}

impl Reader<'_> {
    pub(super) fn arguments(&mut self, text: &str, numbers: Numbers) -> Result<Value, Refusal> {
        self.submission.has_arguments = true;
        self.submission.is_whole = false;
        let text = text.trim_start_matches('\u{feff}').trim_ascii();
        if matches!(text, "" | "null") {
            return Ok(Value::Absent);
        }
        if is_deeper_than(text, self.limits.nesting) {
            return Err(Refusal::too_deep(self.limits.nesting));
        }
        if !text.starts_with('{') {
            serde_json::from_str::<&RawValue>(text).map_err(|error| Refusal::broken_json(&error))?;
            return Err(Refusal::not_an_object());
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
    fn group(&mut self, specs: &Specs, json: &str, path: &Path<'_>) -> Result<Value, Refusal> {
        let mut values = Value::absent(specs.len());
        let mut last = 0;
        each_member(json, &mut |key, json| {
            self.reader.count_keys(1)?;
            let Some((position, spec)) = specs.find_from(last, key) else {
                self.reader.submission.errors.push_with(|| unknown(specs, key, path));
                return Ok(());
            };
            last = position;
            let path = Path::Field(path, spec.name);
            let value = match spec {
                Spec { fixed: true, .. } => {
                    self.fail(&path, "fixed", "is set by the page and cannot be given")
                }
                Spec { human_only: true, .. } => {
                    self.fail(&path, "human_only", "can only be entered by the visitor")
                }
                Spec { list: Some(_), .. } => self.list(spec, json, &path)?,
                _ => self.item(spec, json, &path)?,
            };
            values[position] = if values[position] == Value::Absent || values[position] == value {
                value
            } else {
                self.fail(&path, "repeated", "was sent more than once, with different values")
            };
            Ok(())
        })?;
        Ok(Value::Group(values))
    }

    fn list(&mut self, spec: &Spec, json: &str, path: &Path<'_>) -> Result<Value, Refusal> {
        // Free text that looks like a list might be just that text.
        let is_free_text = spec.kind() == Some(Kind::Text) && spec.rules.choices.is_none();
        let json = if is_free_text { json.into() } else { unwrap_string(json, '[')? };
        if !json.starts_with('[') {
            return Ok(match self.item(spec, &json, &Path::Row(path, 0))? {
                Value::Blank => Value::Blank,
                item => Value::List(vec![item]),
            });
        }
        let mut items = Vec::new();
        each_member(&json, &mut |_, json| {
            self.reader.count_keys(1)?;
            if items.len() >= self.reader.limits.list_length {
                return Err(Refusal::list_too_long(self.reader.limits.list_length));
            }
            items.push(self.item(spec, json, &Path::Row(path, items.len()))?);
            Ok(())
        })?;
        Ok(Value::List(items))
    }

    fn item(&mut self, spec: &Spec, json: &str, path: &Path<'_>) -> Result<Value, Refusal> {
        Ok(match (&spec.item, json.as_bytes().first()) {
            (_, Some(b'n')) => Value::Blank,
            (_, Some(b'[')) => {
                let (mut count, mut value) = (0, Value::Blank);
                each_member(json, &mut |_, json| {
                    count += 1;
                    if count == 1 {
                        value = self.item(spec, json, path)?;
                    }
                    self.reader.count_keys(1)
                })?;
                if count > 1 { self.fail(path, "type", "must be one value, not a list") } else { value }
            }
            (Item::Group(specs), _) => match unwrap_string(json, '{')? {
                json if json.starts_with('{') => self.group(specs, &json, path)?,
                json if json == "\"\"" => Value::Blank,
                _ => self.fail(path, "type", "must be an object"),
            },
            (_, Some(b'{')) => self.fail(path, "type", "must be one value, not an object"),
            (_, Some(b'"')) => text_value(spec, &string(json)?),
            (_, Some(b't' | b'f')) => Value::Text(json.into()),
            _ if self.numbers == Numbers::Rounded
                && spec.kind() != Some(Kind::Decimal)
                && is_unsafe(json) =>
            {
                self.fail(
                    path,
                    "precision",
                    "is too large for a JSON number to hold exactly; send it as a string",
                )
            }
            _ => Value::Number(json.into()),
        })
    }

    fn fail(&mut self, path: &Path<'_>, code: &'static str, message: &'static str) -> Value {
        self.reader.submission.errors.push_with(|| FieldError::new(code, message).under(path));
        Value::Misshapen
    }
}

fn is_unsafe(number: &str) -> bool {
    number.parse::<f64>().is_ok_and(|number| number.abs() > MAX_SAFE_INTEGER as f64)
}

fn unknown(specs: &Specs, key: &str, path: &Path<'_>) -> FieldError {
    let key: String = key.chars().take(64).collect();
    let fold = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let names = specs.iter().filter(|spec| spec.is_argument()).map(|spec| spec.name);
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

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn string(json: &str) -> Result<Cow<'_, str>, Refusal> {
    match json.strip_prefix('"').and_then(|json| json.strip_suffix('"')) {
        Some(plain) if !plain.as_bytes().contains(&b'\\') => Ok(plain.into()),
        _ => serde_json::from_str(json).map(Cow::Owned).map_err(|error| Refusal::broken_json(&error)),
    }
}

/// Models often send an object or a list as a string of JSON.
fn unwrap_string(json: &str, opening: char) -> Result<Cow<'_, str>, Refusal> {
    if json.starts_with('"') {
        let inner = string(json)?;
        let inner = inner.trim_ascii();
        if inner.starts_with(opening)
            && !is_deeper_than(inner, 32)
            && serde_json::from_str::<&RawValue>(inner).is_ok()
        {
            return Ok(inner.to_owned().into());
        }
    }
    Ok(json.into())
}

/// Each level is parsed again by the level above, so depth is bounded before any of it starts.
fn is_deeper_than(json: &str, limit: usize) -> bool {
    // Counting in bytes lets the compiler vectorise it.
    let openings = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(matches!(byte, b'[' | b'{'))).sum::<u8>();
    if json.as_bytes().chunks(128).map(openings).map(usize::from).sum::<usize>() <= limit {
        return false;
    }
    let (mut depth, mut in_string) = (0usize, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) if depth == limit => return true,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

type Visit<'a> = dyn FnMut(&str, &str) -> Result<(), Refusal> + 'a;

/// Visits the members of an object, or the items of an array with empty keys.
fn each_member(json: &str, visit: &mut Visit<'_>) -> Result<(), Refusal> {
    let mut members = Members { visit, refusal: None };
    let mut parser = serde_json::Deserializer::from_str(json);
    let parsed = parser.deserialize_any(&mut members).and_then(|()| parser.end());
    parsed.map_err(|error| members.refusal.unwrap_or_else(|| Refusal::broken_json(&error)))
}

struct Members<'a, 'f> {
    visit: &'a mut Visit<'f>,
    refusal: Option<Refusal>,
}

impl Members<'_, '_> {
    fn member<E: serde::de::Error>(&mut self, key: &str, value: &RawValue) -> Result<(), E> {
        (self.visit)(key, value.get()).map_err(|refusal| {
            self.refusal = Some(refusal);
            E::custom("refused")
        })
    }
}

impl<'de> Visitor<'de> for &mut Members<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.member(&key, value)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.member("", item)?;
        }
        Ok(())
    }
}
