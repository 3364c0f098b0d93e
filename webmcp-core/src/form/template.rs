//! A field's markup with holes for what changes between requests, so that the rest is made once.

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
    /// Text for a valid field, and for an invalid one.
    Validity(String, String),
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
        let mut written = 0;
        for (at, hole) in &self.holes {
            let insert = match hole {
                Hole::Chosen(choice, attribute) if is_chosen(value, choice) => attribute,
                Hole::Validity(valid, _) if is_valid => valid.as_str(),
                Hole::Validity(_, invalid) => invalid,
                Hole::Errors(opening) if !is_valid => opening,
                Hole::Value if value.text().is_some() => "",
                _ => continue,
            };
            out.push_str(&self.text[written..*at]);
            out.push_str(insert);
            written = *at;
            match hole {
                Hole::Value => escape(out, value.text().unwrap_or_default()),
                Hole::Errors(_) => {
                    for (index, error) in errors.clone().enumerate() {
                        out.push_str(if index > 0 { "<br>" } else { "" });
                        escape(out, &error.message());
                    }
                    out.push_str("</p>");
                }
                _ => {}
            }
        }
        out.push_str(&self.text[written..]);
    }
}

/// The empty choice stands for no value.
pub(super) fn is_chosen(value: &Value, choice: &str) -> bool {
    match choice {
        "" => value.is_missing(),
        _ => value.items().iter().any(|item| item.text() == Some(choice)),
    }
}
