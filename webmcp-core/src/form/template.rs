//! A field's markup with holes for what changes between requests, so that the rest is made once.

use std::sync::LazyLock;

use compact_str::CompactString;
use foldhash::HashSet;

use super::html::escape;
use super::marker::push_random_id;
use crate::FieldError;
use crate::field::Memo;
use crate::field::Value;

/// Stand for a control's id and name while its markup is made. No text can imitate them, as they are random.
pub(super) struct StandIns {
    /// Both are this and one letter.
    mark: String,
    pub(super) id: String,
    pub(super) name: String,
}

pub(super) static STAND_INS: LazyLock<StandIns> = LazyLock::new(|| {
    let mut mark = String::new();
    push_random_id(&mut mark);
    StandIns { id: format!("{mark}i"), name: format!("{mark}n"), mark }
});

/// A field's templates, in pairs for when it is valid and invalid.
#[derive(Clone, Default)]
pub(crate) struct Templates {
    /// For its place in the tool's usual form.
    pub(super) usual: [Memo<Box<Template>>; 2],
    /// For any other form or row, without and with the attributes from which a browser makes a tool.
    pub(super) movable: [[Memo<Box<Template>>; 2]; 2],
}

impl Templates {
    /// The start of the field's entries in the error summary, once it has been shown as invalid.
    pub(super) fn summary_link(&self) -> Option<&str> {
        let [_, invalid] = &self.usual;
        Some(&invalid.0.get()?.link)
    }
}

pub(super) struct Template {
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
    Id,
    Name,
}

impl Template {
    pub(super) fn new() -> Self {
        Self { holes: Vec::new(), text: String::with_capacity(512), link: String::new() }
    }

    pub(super) fn hole(&mut self, hole: Hole) {
        self.holes.push((self.text.clone(), hole));
        self.text.clear();
    }

    /// Makes holes of the [`STAND_INS`].
    pub(super) fn movable(self) -> Self {
        let (mut movable, StandIns { mark, id, .. }) = (Self::new(), &*STAND_INS);
        for (text, hole) in
            self.holes.into_iter().map(|(text, hole)| (text, Some(hole))).chain([(self.text, None)])
        {
            let mut start = 0;
            for at in memchr::memmem::find_iter(text.as_bytes(), mark) {
                movable.text += &text[start..at];
                movable.hole(if text[at..].starts_with(id) { Hole::Id } else { Hole::Name });
                start = at + id.len();
            }
            movable.text += &text[start..];
            hole.into_iter().for_each(|hole| movable.hole(hole));
        }
        movable
    }

    /// `faults` starts with the field's first error, if it has any.
    #[inline]
    pub(super) fn fill(&self, out: &mut String, value: &Value, faults: &[FieldError]) {
        self.fill_at(out, "", "", value, faults);
    }

    #[inline]
    pub(super) fn fill_at(
        &self,
        out: &mut String,
        id: &str,
        name: &str,
        value: &Value,
        faults: &[FieldError],
    ) {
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
                Hole::Id => escape(out, id),
                Hole::Name => escape(out, name),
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
