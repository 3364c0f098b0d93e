//! Names and values, as forms and queries send them.

use std::borrow::Cow;

use super::{FormState, ReadRejection, Reader, text_value};
use crate::error::FieldError;
use crate::field::{FileFault, Item, Kind, RowId, Spec, Upload, Value, steps};
use crate::limits::Limits;

/// `_keep.<path>` stands in for a field that a layout left out.
pub(crate) const KEEP: &str = "_keep.";

/// `_clear.<path>` is the box that removes a human-only field's stored value.
pub(crate) const CLEAR: &str = "_clear.";

/// `_lost.<path>` says that a file was chosen earlier. The value `true` is the box that does without it.
pub(crate) const LOST: &str = "_lost.";

pub(super) enum RowEdit {
    Add(String),
    Remove(String),
    Up(String),
    Down(String),
}

/// Where a key leads.
struct Target<'s, 'v> {
    spec: &'s Spec,
    value: &'v mut Value,
    /// The key named a list, not one of its rows.
    is_list: bool,
}

impl<'a> Reader<'a> {
    /// Reads a query or a URL-encoded body.
    pub(super) fn urlencoded(&mut self, input: &[u8]) -> Result<(), ReadRejection> {
        for pair in input.split(|byte| *byte == b'&').filter(|pair| !pair.is_empty()) {
            let mut halves = pair.splitn(2, |byte| *byte == b'=');
            // A key that cannot be decoded is no field's, and neither is the empty one.
            let key = unescape(halves.next().unwrap_or_default()).unwrap_or_default();
            self.read(&key, || unescape(halves.next().unwrap_or_default()))?;
        }
        Ok(())
    }

    /// Reads a text part of a multipart body.
    pub fn text(&mut self, key: &str, value: &[u8]) -> Result<(), ReadRejection> {
        self.read(key, || str::from_utf8(value).map(Cow::Borrowed).map_err(|_| ReadRejection::not_utf8()))
    }

    /// Reads a file part of a multipart body.
    pub fn file(&mut self, key: &str, file: Upload) -> Result<(), ReadRejection> {
        self.count_key()?;
        self.put(key, |spec| {
            Ok(match file.size() {
                // This is how browsers send a file control in which nothing was chosen.
                0 if file.file_name().is_empty() => Value::Blank,
                0 if !spec.takes_empty_files() => Value::NoFile(FileFault::Empty),
                _ => Value::File(file.into()),
            })
        })
    }

    /// Only values that are used get decoded, so a damaged tracking parameter does no harm.
    fn read<'v>(
        &mut self,
        key: &str,
        text: impl FnOnce() -> Result<Cow<'v, str>, ReadRejection>,
    ) -> Result<(), ReadRejection> {
        self.count_key()?;
        match key {
            "_id" => self.submission.id = Some(text()?).filter(|id| !id.is_empty()).map(Into::into),
            "_form" => self.submission.state = FormState::read(&text()?, self.specs),
            // One that cannot be read counts as none, which loses nothing.
            "_shown" => self.submission.shown = serde_json::from_str(&text()?).ok(),
            "_instance" => {
                self.submission.instance = Some(text()?).filter(|id| id.len() == 16).map(Into::into)
            }
            "_sent" => self.submission.is_whole = true,
            "_args" => self.arguments = Some(text()?.into()),
            "_add" => self.row_edit = Some(RowEdit::Add(text()?.into())),
            "_remove" => self.row_edit = Some(RowEdit::Remove(text()?.into())),
            "_up" => self.row_edit = Some(RowEdit::Up(text()?.into())),
            "_down" => self.row_edit = Some(RowEdit::Down(text()?.into())),
            _ if let Some(path) = key.strip_prefix(LOST) => {
                *self.lost.entry(path.into()).or_default() |= text()? == "true"
            }
            _ if key.starts_with(KEEP) => self.kept.push([key[KEEP.len()..].into(), text()?.into()]),
            _ if key.starts_with(CLEAR) => self.cleared.push(key[CLEAR.len()..].into()),
            _ => self.put(key, |spec| Ok(text_value(spec, &text()?)))?,
        }
        Ok(())
    }

    fn put(
        &mut self,
        key: &str,
        make: impl FnOnce(&Spec) -> Result<Value, ReadRejection>,
    ) -> Result<(), ReadRejection> {
        let max = self.limits.list_length;
        let Some(Target { spec, value, is_list }) = self.locate(key)? else { return Ok(()) };
        let mut fault = None;
        match (make(spec)?, value) {
            (Value::Blank, value @ Value::Absent) => *value = Value::Blank,
            (Value::Blank, _) => {}
            (new, row) if let Some(fields) = spec.fields() => {
                let is_row = spec.list.is_some() && !is_list;
                match new.text().and_then(|label| label.parse().ok()).filter(|_| is_row) {
                    Some(label) => row.set_row_id(fields.len(), RowId { label, stored: None }),
                    None => {
                        fault = Some(FieldError::new(
                            "type",
                            "is a group; send each of its fields under its own name",
                        ))
                    }
                }
            }
            (new, value) if is_list => match value.list_mut() {
                items if items.len() < max => items.push(new),
                _ => return Err(ReadRejection::list_too_long(max)),
            },
            // A hidden `false` before a checkbox is a common way to send an unticked box.
            (new, value) if value.is_missing() || spec.kind() == Some(Kind::Bool) => *value = new,
            (new, value) if *value == new => {}
            _ => fault = Some(FieldError::new("repeated", "was sent more than once, with different values")),
        }
        if let Some(fault) = fault {
            self.submission.errors.push(fault.at(key.chars().take(200).collect::<String>()));
        }
        self.submission.is_whole = true;
        Ok(())
    }

    pub(super) fn mark_kept(&mut self) -> Result<(), ReadRejection> {
        for [path, _] in std::mem::take(&mut self.kept) {
            if let Some(Target { value: value @ Value::Absent, .. }) = self.locate(&path)? {
                *value = Value::Kept;
            }
        }
        Ok(())
    }

    /// A new value removes the stored one too, so the box only counts beside an empty control.
    pub(super) fn mark_cleared(&mut self) -> Result<(), ReadRejection> {
        for path in std::mem::take(&mut self.cleared) {
            if let Some(target) =
                self.locate(&path)?.filter(|target| target.spec.human_only && target.value.is_empty())
            {
                *target.value = Value::Cleared;
            }
        }
        Ok(())
    }

    pub(super) fn mark_lost(&mut self) -> Result<(), ReadRejection> {
        for (path, _) in std::mem::take(&mut self.lost).into_iter().filter(|(_, is_given_up)| !is_given_up) {
            if let Some(Target { spec: Spec { item: Item::File, .. }, value, .. }) = self.locate(&path)?
                && value.is_empty()
            {
                *value = Value::NoFile(FileFault::Lost);
            }
        }
        Ok(())
    }

    /// Finds a key's place, making the groups and rows on the way. An unknown key has none.
    fn locate(&mut self, key: &str) -> Result<Option<Target<'a, '_>>, ReadRejection> {
        if let Some((position, spec)) = self.specs.find(key) {
            let value = &mut self.submission.values.group_mut(self.specs.len())[position];
            return Ok((!spec.fixed).then_some(Target { spec, value, is_list: spec.list.is_some() }));
        }
        self.locate_path(key)
    }

    /// Follows a key through the declaration, before anything is allocated for it.
    fn locate_path(&mut self, key: &str) -> Result<Option<Target<'a, '_>>, ReadRejection> {
        let Limits { nesting, row_index, .. } = *self.limits;
        let (mut route, mut field, mut is_list) = (Vec::new(), None, false);
        for name in steps(key) {
            if route.len() >= nesting {
                return Err(ReadRejection::too_deep(nesting));
            }
            if is_list {
                if !name.bytes().all(|byte| byte.is_ascii_digit()) {
                    return Ok(None);
                }
                let index = name.parse().ok().filter(|index| *index <= row_index);
                route.push(Step::Row(index.ok_or_else(|| ReadRejection::row_index(row_index))?));
                is_list = false;
                continue;
            }
            let Some(specs) = field.map_or(Some(self.specs), Spec::fields) else { return Ok(None) };
            let Some((position, spec)) = specs.find(name).filter(|(_, spec)| !spec.fixed) else {
                return Ok(None);
            };
            route.push(Step::Field { position, of: specs.len() });
            (field, is_list) = (Some(spec), spec.list.is_some());
        }
        let Some(spec) = field else { return Ok(None) };
        Ok(Some(Target { spec, value: self.value_at(&route)?, is_list }))
    }

    fn value_at(&mut self, route: &[Step]) -> Result<&mut Value, ReadRejection> {
        let Limits { keys, list_length, .. } = *self.limits;
        let mut value = &mut self.submission.values;
        for step in route {
            value = match *step {
                Step::Field { position, of } => &mut value.group_mut(of)[position],
                Step::Row(index) => {
                    let rows = value.list_mut();
                    // Skipped numbers take memory until the gaps are closed, so they count as keys.
                    self.keys += index.saturating_sub(rows.len());
                    if self.keys > keys {
                        return Err(ReadRejection::too_many_keys(keys));
                    } else if index >= rows.len() {
                        rows.resize(index + 1, Value::Absent);
                    }
                    if rows.len() > list_length
                        && rows.iter().filter(|row| **row != Value::Absent).count() >= list_length
                        && rows[index] == Value::Absent
                    {
                        return Err(ReadRejection::list_too_long(list_length));
                    }
                    &mut rows[index]
                }
            };
        }
        Ok(value)
    }

    pub(super) fn edit_rows(&mut self, edit: &RowEdit) -> Result<(), ReadRejection> {
        self.submission.edits_rows = true;
        self.submission.is_whole = true;
        let (path, index) = match edit {
            RowEdit::Add(list) => (list.as_str(), None),
            RowEdit::Remove(row) | RowEdit::Up(row) | RowEdit::Down(row) => {
                let (list, index) = row.trim_end_matches(']').rsplit_once(['[', '.']).unwrap_or_default();
                (list, index.parse::<usize>().ok())
            }
        };
        let Some(Target { spec, value, is_list: true }) = self.locate(path)? else { return Ok(()) };
        let Some(list) = spec.list.filter(|_| spec.has_rows()) else { return Ok(()) };
        let rows = value.list_mut();
        match (edit, index.filter(|index| *index < rows.len())) {
            (RowEdit::Add(_), _) => {
                rows.retain(|row| *row != Value::Absent);
                if list.max.is_none_or(|max| rows.len() < max) {
                    rows.push(spec.new_row());
                }
            }
            (RowEdit::Remove(_), Some(index)) => rows[index] = Value::Absent,
            (RowEdit::Up(_), Some(index @ 1..)) => rows.swap(index - 1, index),
            (RowEdit::Down(_), Some(index)) if index + 1 < rows.len() => rows.swap(index, index + 1),
            _ => {}
        }
        Ok(())
    }
}

/// Refuses the damage that the usual decoders replace or pass through, which would change a value silently.
fn unescape(encoded: &[u8]) -> Result<Cow<'_, str>, ReadRejection> {
    if !encoded.iter().any(|byte| matches!(byte, b'%' | b'+')) {
        return str::from_utf8(encoded).map(Cow::Borrowed).map_err(|_| ReadRejection::not_utf8());
    }
    let (mut bytes, mut rest) = (Vec::with_capacity(encoded.len()), encoded.iter());
    while let Some(&byte) = rest.next() {
        let mut digit = || char::from(*rest.next()?).to_digit(16);
        let broken = || ReadRejection::malformed("the request has broken percent-encoding; write % as %25");
        bytes.push(match byte {
            b'+' => b' ',
            b'%' => digit().zip(digit()).map(|(high, low)| (high * 16 + low) as u8).ok_or_else(broken)?,
            _ => byte,
        });
    }
    String::from_utf8(bytes).map(Cow::Owned).map_err(|_| ReadRejection::not_utf8())
}

enum Step {
    Field { position: usize, of: usize },
    Row(usize),
}
