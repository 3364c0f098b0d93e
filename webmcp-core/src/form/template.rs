//! A field's markup with holes for what changes between requests, so that the rest is made once.

use std::collections::HashSet;

use compact_str::CompactString;

use super::html::escape;
use crate::FieldError;
use crate::value::Value;

#[derive(Default)]
pub(crate) struct Template {
    /// Each hole, after the text that comes before it.
    holes: Vec<(String, Hole)>,
    /// The text after the last hole.
    pub(super) text: String,
    /// Starts the field's entries in the error summary.
    pub(super) link: String,
}

pub(super) enum Hole {
    Value,
    /// The attribute is written if the field has this value.
    Chosen(CompactString, &'static str),
    Messages,
}

impl Template {
    pub(super) fn hole(&mut self, hole: Hole) {
        self.holes.push((std::mem::take(&mut self.text), hole));
    }

    /// `faults` starts with the field's first error, if it has any.
    #[inline]
    pub(super) fn fill(&self, out: &mut String, value: &Value, faults: &[FieldError]) {
        let (text, many) = (value.text(), many_chosen(value));
        for (before, hole) in &self.holes {
            *out += before;
            match hole {
                Hole::Value => escape(out, text.unwrap_or_default()),
                Hole::Chosen(choice, attribute) => {
                    let is_chosen = match (text, &many) {
                        (Some(text), _) => choice == text && !text.is_empty(),
                        (_, Some(texts)) => texts.contains(&**choice) && !choice.is_empty(),
                        _ => is_chosen(value, choice),
                    };
                    if is_chosen {
                        *out += attribute;
                    }
                }
                Hole::Messages => write_messages(out, faults),
            }
        }
        *out += &self.text;
    }
}

fn write_messages(out: &mut String, faults: &[FieldError]) {
    let [first, later @ ..] = faults else { return };
    escape(out, first.message());
    for error in later.iter().filter(|error| error.field() == first.field()) {
        *out += "<br>";
        escape(out, error.message());
    }
}

/// A long list is put in a set, so that looking for each choice in it is not quadratic.
#[inline]
fn many_chosen(value: &Value) -> Option<HashSet<&str>> {
    match value {
        Value::List(items) if items.len() > 8 => Some(items.iter().filter_map(Value::text).collect()),
        _ => None,
    }
}

/// The empty choice stands for no value.
pub(super) fn is_chosen(value: &Value, choice: &str) -> bool {
    match choice {
        "" => value.is_missing(),
        _ => value.items().iter().any(|item| item.text() == Some(choice)),
    }
}
