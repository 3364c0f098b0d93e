//! Looks up the texts of `lookup` fields, before anything is checked or rendered.

use foldhash::HashMap;
use serde::Serialize;

use super::Submission;
use crate::error::FieldError;
use crate::field::{Finder, Kind, LookedUp, Records, Spec, Specs, Value};
use crate::setup::{ResolvedFields, without_rows};
use crate::tool::Declaration;

/// Each text costs the application a few queries, so one submission can have only this many new ones.
const MOST_TEXTS: usize = 100;

/// One value of a lookup field.
struct Target<'v> {
    /// Without row numbers.
    field: String,
    kind: Kind,
    value: &'v mut Value,
}

fn collect<'v>(spec: &Spec, field: String, value: &'v mut Value, targets: &mut Vec<Target<'v>>) {
    match (value, spec.fields(), spec.kind()) {
        (Value::List(items), ..) => {
            items.iter_mut().for_each(|item| collect(spec, field.clone(), item, targets));
        }
        (Value::Group(values), Some(fields), _) => {
            for (inner, value) in fields.iter().zip(values) {
                collect(inner, format!("{field}.{}", inner.name), value, targets);
            }
        }
        (value, _, Some(kind)) if spec.lookup && value.text().is_some() => {
            targets.push(Target { field, kind, value });
        }
        _ => {}
    }
}

fn targets_in<'v>(specs: &Specs, group: &'v mut Value) -> Vec<Target<'v>> {
    let mut targets = Vec::new();
    if let Value::Group(values) = group {
        for (spec, value) in specs.iter().zip(values) {
            collect(spec, spec.name.to_string(), value, &mut targets);
        }
    }
    targets
}

impl ResolvedFields {
    /// Finds the labels of the stored values.
    pub async fn look_up<R: Records>(&mut self, records: &mut R) -> Result<(), R::Error> {
        let mut fields = Vec::new();
        self.specs().walk(&mut |path, spec| {
            if spec.has_lookups() && spec.stored.is_some() && !spec.fixed {
                fields.push(path.to_owned());
            }
        });
        for path in fields {
            let Some(spec) = self.specs_mut().edit(&path) else { continue };
            let (mut stored, mut targets) = (spec.stored.take().unwrap_or_default(), Vec::new());
            collect(spec, path, &mut stored, &mut targets);
            for Target { field, kind, value } in targets {
                let text = value.text().unwrap_or_default();
                match (Finder { records, field: &field, kind }).value(text).await? {
                    Some(found) => *value = found,
                    // A record keeps its value even if that is not offered any more.
                    None if spec.is_recorded => {}
                    None => {
                        let error = FieldError::new("choice", "matches nothing");
                        *value = LookedUp::refused(text, error, Vec::new());
                    }
                }
            }
            spec.stored = Some(stored);
        }
        Ok(())
    }
}

impl Submission {
    /// Puts the record that each text stands for, or the reason why there is none, in the text's place.
    pub async fn look_up<R: Records>(&mut self, records: &mut R) -> Result<(), R::Error> {
        let specs = self.fields.specs();
        let mut stored = specs.initial(&Value::Absent);
        let stored = targets_in(specs, &mut stored);
        let mut room = 0..MOST_TEXTS;
        for (values, is_typed) in [(&mut self.values, true), (&mut self.arguments, false)] {
            // A value that was left as it is needs no search, and is kept whatever that would find.
            let mut known = HashMap::default();
            for Target { field, value, .. } in &stored {
                let text = if is_typed { value.shown_text() } else { value.text() };
                known.insert((field.clone(), text.unwrap_or_default().to_owned()), Value::clone(value));
            }
            for Target { field, kind, value } in targets_in(specs, values) {
                let (Value::Text(text) | Value::Number(text)) = value else { continue };
                let key = (field, text.trim().to_owned());
                let (mut finder, text) = (Finder { records, field: &key.0, kind }, &key.1);
                *value = match known.get(&key) {
                    Some(value) => value.clone(),
                    None if room.next().is_none() => LookedUp::refused(text, too_many(), Vec::new()),
                    None if is_typed => finder.typed(text).await?,
                    None => finder.argument(text).await?,
                };
                known.insert(key, value.clone());
            }
        }
        Ok(())
    }
}

fn too_many() -> FieldError {
    FieldError::new("items", "was not looked up; send at most {max} new values at a time")
        .with("max", MOST_TEXTS)
}

/// What a combobox lists for a text.
#[derive(Serialize)]
#[doc(hidden)]
pub struct Suggestions {
    pub matches: Vec<Suggestion>,
    pub has_more: bool,
}

#[derive(Serialize)]
#[doc(hidden)]
pub struct Suggestion {
    value: String,
    label: String,
    help: String,
    /// What to put in the control.
    text: String,
}

impl Declaration {
    /// The paths of the `lookup` fields, without row numbers.
    pub fn lookups(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.specs().walk(&mut |path, spec| paths.extend(spec.lookup.then(|| path.to_owned())));
        paths
    }
}

impl ResolvedFields {
    /// `None` unless the control is a lookup's that this visitor can change.
    pub async fn suggest<R: Records>(
        &self,
        control: &str,
        text: &str,
        records: &mut R,
    ) -> Result<Option<Suggestions>, R::Error> {
        let spec = self.specs().at(control);
        let Some(kind) = spec.filter(|spec| spec.lookup && !spec.fixed).and_then(Spec::kind) else {
            return Ok(None);
        };
        let found = Finder { records, field: &without_rows(control), kind }.offers(text.trim()).await?;
        let matches = found.records.iter().map(|record| Suggestion {
            value: record.value().into(),
            label: record.label().into(),
            help: record.help.to_string(),
            text: found.text_for(record),
        });
        Ok(Some(Suggestions { matches: matches.collect(), has_more: found.has_more }))
    }
}
