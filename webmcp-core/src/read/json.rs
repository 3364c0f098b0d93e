//! JSON arguments, read in one pass by following the declaration.

use super::cursor::Cursor;
use super::{Reader, Refusal, is_trimmed, text_value};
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
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii();
        if matches!(text, "" | "null") {
            return Ok(Value::Absent);
        }
        let (specs, mut json) = (self.specs, Cursor::new(text, self.limits.nesting));
        if json.peek() != b'{' {
            json.skip().and_then(|()| json.end())?;
            return Err(Refusal::not_an_object());
        }
        let mut arguments = Arguments { reader: self, json, numbers };
        let values = arguments.group(specs, &Path::Root)?;
        arguments.json.end().map(|()| values)
    }
}

struct Arguments<'r, 'a> {
    reader: &'r mut Reader<'a>,
    json: Cursor<'r>,
    numbers: Numbers,
}

impl<'a> Arguments<'_, 'a> {
    fn group(&mut self, specs: &Specs, path: &Path<'_>) -> Result<Value, Refusal> {
        let (mut values, mut next) = (Value::absent(specs.len()), 0);
        self.json.enter()?;
        while self.json.next_member()? {
            self.reader.count_key()?;
            // Arguments mostly come in the order of the schema.
            let field = match specs.get(next) {
                Some(spec) if self.json.eat_key(spec.name) => Some((next, spec)),
                _ => self.look_up(specs, path)?,
            };
            let Some((position, spec)) = field else { continue };
            next = position + 1;
            let path = Path::Field(path, spec.name);
            let value = match spec {
                Spec { fixed: true, .. } => {
                    self.refuse(&path, "fixed", "is set by the page and cannot be given")
                }
                Spec { human_only: true, .. } => {
                    self.refuse(&path, "human_only", "can only be entered by the visitor")
                }
                Spec { list: Some(_), .. } => self.list(spec, &path),
                _ => self.item(spec, &path),
            }?;
            match &mut values[position] {
                place @ Value::Absent => *place = value,
                earlier if *earlier == value => {}
                earlier => {
                    *earlier = self.fail(&path, "repeated", "was sent more than once, with different values");
                }
            }
        }
        Ok(Value::Group(values))
    }

    /// Reads a key. If it is no field's, its value is skipped too.
    fn look_up<'s>(
        &mut self,
        specs: &'s Specs,
        path: &Path<'_>,
    ) -> Result<Option<(usize, &'s Spec)>, Refusal> {
        let key = self.json.key()?;
        let field = specs.find(&key);
        if field.is_none() {
            self.reader.submission.errors.push_with(|| unknown(specs, &key, path));
            self.json.skip()?;
        }
        Ok(field)
    }

    fn list(&mut self, spec: &Spec, path: &Path<'_>) -> Result<Value, Refusal> {
        if self.json.peek() != b'[' {
            return self.lone_item(spec, path);
        }
        let mut items = Vec::with_capacity(4);
        self.json.enter()?;
        while self.json.next_item()? {
            self.reader.count_key()?;
            if items.len() >= self.reader.limits.list_length {
                return Err(Refusal::list_too_long(self.reader.limits.list_length));
            }
            items.push(self.item(spec, &Path::Row(path, items.len()))?);
        }
        Ok(Value::List(items))
    }

    /// What stands in the place of a list: its only item, or the list as a string.
    fn lone_item(&mut self, spec: &Spec, path: &Path<'_>) -> Result<Value, Refusal> {
        // Free text that looks like a list might be just that text.
        let is_free_text = spec.kind() == Some(Kind::Text) && spec.rules.choices.is_none();
        if !is_free_text && let Some(json) = self.embedded(b'[') {
            return self.within(&json).list(spec, path);
        }
        Ok(match self.item(spec, &Path::Row(path, 0))? {
            Value::Blank => Value::Blank,
            item => Value::List(vec![item]),
        })
    }

    #[inline(always)]
    fn item(&mut self, spec: &Spec, path: &Path<'_>) -> Result<Value, Refusal> {
        match (self.json.peek(), &spec.item) {
            (b'[', _) => self.only_item(spec, path),
            (_, Item::Group(specs)) => self.nested(specs, path),
            (b'"', _) => Ok(match self.json.plain_string() {
                Some(text) if is_trimmed(text) => Value::Exact(text.into()),
                Some(text) => text_value(spec, text),
                None => text_value(spec, &self.json.string()?),
            }),
            (b'{', _) => self.refuse(path, "type", "must be one value, not an object"),
            _ => self.literal(spec, path),
        }
    }

    fn literal(&mut self, spec: &Spec, path: &Path<'_>) -> Result<Value, Refusal> {
        let is_rounded = self.numbers == Numbers::Rounded && spec.kind() != Some(Kind::Decimal);
        Ok(match self.json.literal()? {
            "null" => Value::Blank,
            word @ ("true" | "false") => Value::Exact(word.into()),
            number if is_rounded && is_unsafe(number) => self.fail(
                path,
                "precision",
                "is too large for a JSON number to hold exactly; send it as a string",
            ),
            number => Value::Number(number.into()),
        })
    }

    /// A list in the place of one value.
    fn only_item(&mut self, spec: &Spec, path: &Path<'_>) -> Result<Value, Refusal> {
        let (mut count, mut value) = (0, Value::Blank);
        self.json.enter()?;
        while self.json.next_item()? {
            self.reader.count_key()?;
            count += 1;
            match count {
                1 => value = self.item(spec, path)?,
                _ => self.json.skip()?,
            }
        }
        Ok(if count > 1 { self.fail(path, "type", "must be one value, not a list") } else { value })
    }

    fn nested(&mut self, specs: &Specs, path: &Path<'_>) -> Result<Value, Refusal> {
        if let Some(json) = self.embedded(b'{') {
            return self.within(&json).group(specs, path);
        }
        let is_blank = match self.json.peek() {
            b'{' => return self.group(specs, path),
            b'"' => self.json.string()?.is_empty(),
            _ => self.json.literal()? == "null",
        };
        Ok(if is_blank { Value::Blank } else { self.fail(path, "type", "must be an object") })
    }

    /// Takes the next value if it is a string of JSON, as which models often send an object or a list.
    fn embedded(&mut self, opening: u8) -> Option<String> {
        if self.json.peek() != b'"' {
            return None;
        }
        let mut after = self.json.clone();
        let text = after.string().ok()?;
        let mut inner = Cursor::new(&text, self.reader.limits.nesting);
        (inner.peek() == opening && inner.skip().is_ok() && inner.end().is_ok()).then(|| {
            self.json = after;
            text.as_ref().to_owned()
        })
    }

    fn within<'s>(&'s mut self, json: &'s str) -> Arguments<'s, 'a> {
        let json = Cursor::new(json.trim_ascii_start(), self.reader.limits.nesting);
        Arguments { reader: self.reader, json, numbers: self.numbers }
    }

    /// Skips the next value, which cannot be used.
    fn refuse(
        &mut self,
        path: &Path<'_>,
        code: &'static str,
        message: &'static str,
    ) -> Result<Value, Refusal> {
        self.json.skip().map(|()| self.fail(path, code, message))
    }

    #[cold]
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
