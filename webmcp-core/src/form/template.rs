//! A field's markup with holes for what changes between requests, so that the rest is made once.

use std::collections::HashSet;

use compact_str::CompactString;

use super::html::escape;
use crate::FieldError;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Template {
    pub(super) text: String,
    holes: Vec<(usize, Hole)>,
}

pub(super) enum Hole {
    Value,
    /// The attribute is written if the field has this value.
    Chosen(CompactString, &'static str),
    /// Text that an invalid field has in place of the next so many bytes.
    Invalid(String, usize),
    /// The messages, after this opening tag.
    Errors(String),
}

impl Template {
    pub(super) fn hole(&mut self, hole: Hole) {
        self.holes.push((self.text.len(), hole));
    }

    pub(super) fn fill<'a>(
        &self,
        out: &mut String,
        value: &Value,
        errors: impl Iterator<Item = &'a FieldError> + Clone,
    ) {
        let is_valid = errors.clone().next().is_none();
        let chosen = Chosen::of(value);
        let mut written = 0;
        for (at, hole) in &self.holes {
            match hole {
                Hole::Value if let Some(text) = value.text() => {
                    out.push_str(&self.text[written..*at]);
                    escape(out, text);
                    written = *at;
                }
                Hole::Chosen(choice, attribute) if chosen.has(choice) => {
                    out.push_str(&self.text[written..*at]);
                    out.push_str(attribute);
                    written = *at;
                }
                Hole::Invalid(text, replaced) if !is_valid => {
                    out.push_str(&self.text[written..*at]);
                    out.push_str(text);
                    written = at + replaced;
                }
                Hole::Errors(opening) if !is_valid => {
                    out.push_str(&self.text[written..*at]);
                    for (index, error) in errors.clone().enumerate() {
                        out.push_str(if index > 0 { "<br>" } else { opening });
                        escape(out, &error.message());
                    }
                    out.push_str("</p>");
                    written = *at;
                }
                _ => {}
            }
        }
        out.push_str(&self.text[written..]);
    }
}

/// A long list is put in a set, so that looking for each choice in it is not quadratic.
enum Chosen<'a> {
    One(&'a str),
    Few(&'a Value),
    Many(HashSet<&'a str>),
}

impl<'a> Chosen<'a> {
    fn of(value: &'a Value) -> Self {
        match value {
            Value::List(items) if items.len() > 8 => {
                Self::Many(items.iter().filter_map(Value::text).collect())
            }
            _ => value.text().map_or(Self::Few(value), Self::One),
        }
    }

    fn has(&self, choice: &str) -> bool {
        match self {
            Self::One(text) => *text == choice && !choice.is_empty(),
            Self::Few(value) => is_chosen(value, choice),
            Self::Many(texts) => texts.contains(choice) && !choice.is_empty(),
        }
    }
}

/// The empty choice stands for no value.
pub(super) fn is_chosen(value: &Value, choice: &str) -> bool {
    match choice {
        "" => value.is_missing(),
        _ => value.items().iter().any(|item| item.text() == Some(choice)),
    }
}
