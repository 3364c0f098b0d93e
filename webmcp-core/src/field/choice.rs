//! The values that a field offers, and how a text picks one.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use compact_str::{CompactString, format_compact};
use foldhash::HashMap;

use super::class::{ItemClass, Mistake, unless};
use super::{Class, Kind, Spec};
use crate::error::FieldError;
use crate::spelling;

/// How many choices an error lists.
const LISTED: usize = 20;

/// More choices than this would bury the one wrong item of a list.
const FEW: usize = 10;

/// One of the values that a field offers.
///
/// A `(value, label)` pair, a string, and a variant of an enum that derives `Choice` convert into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) value: CompactString,
    pub(crate) label: Cow<'static, str>,
    pub(crate) help: Cow<'static, str>,
    /// It is only there because a record has it.
    pub(crate) is_withdrawn: bool,
}

impl Choice {
    /// A value as it is submitted, and the label that people see.
    pub fn new(value: impl Display, label: impl Into<Cow<'static, str>>) -> Self {
        Self { value: format_compact!("{value}"), label: label.into(), help: "".into(), is_withdrawn: false }
    }

    /// Explains the choice, beside its control and in the schema's description.
    #[must_use]
    pub fn help(self, help: impl Into<Cow<'static, str>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The value as it is submitted.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The label that people see.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The value, and as much of the label as twenty choices have room for in one error.
    pub(crate) fn caption(&self) -> String {
        if !self.has_own_label() {
            return self.value.to_string();
        }
        let cut = if self.label.chars().count() > 80 { "…" } else { "" };
        format!("{} ({:.80}{cut})", self.value, self.label)
    }

    /// Adds what tells the choice from its namesakes.
    pub(crate) fn with_help(&self, caption: String) -> String {
        if self.help.is_empty() {
            caption
        } else {
            format!("{caption} – {:.80}", self.help.trim_end_matches('.'))
        }
    }

    /// Whether the label says something that the value does not.
    pub(crate) fn has_own_label(&self) -> bool {
        fold(&self.value).ne(fold(&self.label))
    }
}

impl<V: Display, L: Display> From<(V, L)> for Choice {
    fn from((value, label): (V, L)) -> Self {
        Self::new(value, label.to_string())
    }
}

impl From<&str> for Choice {
    fn from(value: &str) -> Self {
        (value, value).into()
    }
}

impl From<String> for Choice {
    fn from(value: String) -> Self {
        value.as_str().into()
    }
}

/// A field's choices, which dereference to a slice.
#[derive(Clone, Debug)]
pub(crate) struct Choices(Arc<Indexed>);

/// One request can name thousands of choices, so none is found by a search.
#[derive(Debug)]
struct Indexed {
    list: Vec<Choice>,
    by_value: OnceLock<HashMap<CompactString, usize>>,
    by_folded_text: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Choices {
    pub(crate) fn none() -> Self {
        Self::from_iter([])
    }

    /// The choice that has exactly this value.
    pub(crate) fn find(&self, value: &str) -> Option<&Choice> {
        let positions = self.0.by_value.get_or_init(|| {
            self.iter().enumerate().rev().map(|(position, choice)| (choice.value.clone(), position)).collect()
        });
        self.get(*positions.get(value)?)
    }

    /// The only choice whose value or label is like the text.
    pub(crate) fn guess(&self, text: &str) -> Result<&Choice, FieldError> {
        let folded: String = fold(spelling::trim(text)).collect();
        match self.0.by_folded_text.get_or_init(|| self.fold_all()).get(&folded).map(Vec::as_slice) {
            Some(&[only]) => Ok(&self[only]),
            Some(several) => {
                let choices =
                    several.iter().map(|position| &self[*position]).filter(|choice| !choice.is_withdrawn);
                Err(listing("ambiguous", "could mean any of {allowed}", choices, |choice| {
                    choice.with_help(choice.caption())
                }))
            }
            None if self.offered().next().is_none() => {
                Err(FieldError::new("choice", "has nothing to choose from"))
            }
            None if self.len() > LISTED => {
                let message = "must be one of the offered values, such as {allowed}";
                Err(listing("choice", message, self.offered(), Choice::caption))
            }
            None => Err(listing("choice", "must be one of {allowed}", self.offered(), Choice::caption)),
        }
    }

    /// The same for one of several values, whose error has to say which.
    pub(crate) fn guess_item(&self, text: &str) -> Result<&Choice, FieldError> {
        self.guess(text).map_err(|error| {
            if error.code() != "choice" || self.offered().next().is_none() {
                return error;
            }
            let message = match self.len() {
                ..=FEW => "has “{value}”, which is not one of {allowed}",
                _ => "has “{value}”, which is not one of the choices",
            };
            listing("choice", message, self.offered(), Choice::caption)
                .with("value", format_args!("{text:.80}"))
        })
    }

    /// An error lists only these, since whoever reads it may not be allowed to see a stored value.
    pub(crate) fn offered(&self) -> impl Iterator<Item = &Choice> {
        self.iter().filter(|choice| !choice.is_withdrawn)
    }

    /// Whether each label, given as a value, picks its own choice.
    pub(crate) fn are_told_by_label(&self) -> bool {
        self.iter().all(|choice| {
            self.find(&choice.label).or_else(|| self.guess(choice.label.trim()).ok()) == Some(choice)
        })
    }

    fn fold_all(&self) -> HashMap<String, Vec<usize>> {
        let mut index = HashMap::<_, Vec<_>>::default();
        for (position, choice) in self.iter().enumerate() {
            for text in [choice.value(), choice.label()] {
                let positions = index.entry(fold(spelling::trim(text)).collect()).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        index
    }

    pub(crate) fn edit_each(&mut self, edit: impl FnMut(&mut Choice)) {
        let mut list = self.to_vec();
        list.iter_mut().for_each(edit);
        *self = list.into_iter().collect();
    }
}

pub(super) fn listing<'a>(
    code: &'static str,
    message: &'static str,
    choices: impl Iterator<Item = &'a Choice>,
    caption: fn(&Choice) -> String,
) -> FieldError {
    let listed: Vec<_> = choices.take(LISTED).collect();
    let captions: Vec<_> = listed.iter().copied().map(caption).collect();
    let allowed = listed.iter().map(|choice| choice.value.clone()).collect();
    FieldError::new(code, message).with("allowed", captions.join(", ")).allowing(allowed)
}

/// The text without its case, and without whatever joins its words.
fn fold(text: &str) -> impl Iterator<Item = char> {
    // Elsewhere a hyphen has a meaning, as in `A-` and `1-2`.
    let joins_words = |at: usize| {
        text[..at].ends_with(char::is_alphabetic) && text[at + 1..].starts_with(char::is_alphabetic)
    };
    let kept = text.char_indices().filter_map(move |(at, c)| match c {
        ' ' | '_' | '-' => (!joins_words(at)).then_some(' '),
        _ => Some(c),
    });
    kept.flat_map(char::to_lowercase)
}

impl FromIterator<Choice> for Choices {
    fn from_iter<I: IntoIterator<Item = Choice>>(choices: I) -> Self {
        let list = choices.into_iter().collect();
        Self(Arc::new(Indexed { list, by_value: OnceLock::new(), by_folded_text: OnceLock::new() }))
    }
}

impl std::ops::Deref for Choices {
    type Target = [Choice];

    fn deref(&self) -> &[Choice] {
        &self.0.list
    }
}

impl PartialEq for Choices {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.list == other.0.list
    }
}

impl Spec {
    pub fn choices(self) -> Self {
        Self { loaded_choices: true, ..self }
    }

    /// The choice whose value is this text, in this or its canonical spelling.
    pub(super) fn exact_choice<'c>(
        &self,
        choices: &'c Choices,
        text: &str,
        is_number: bool,
    ) -> Option<&'c Choice> {
        choices.find(text).or_else(|| choices.find(&self.kind()?.spell(text, is_number).ok()?))
    }
}

impl Class {
    pub const fn choices(self) -> Mistake {
        unless(
            matches!(self.item, ItemClass::Scalar(_) | ItemClass::Unknown),
            "`choices` needs a single value or a list of single values",
        )
    }

    pub const fn lookup(self) -> Mistake {
        match self.item {
            ItemClass::Scalar(Kind::Choice | Kind::Bool) => {
                Some("this type lists its own choices; remove `lookup`")
            }
            ItemClass::Scalar(_) | ItemClass::Unknown => None,
            _ => Some("`lookup` needs a single value or a list of single values"),
        }
    }
}
