//! Fields whose choices are searched for, and how a text comes to stand for one record.

use std::sync::Arc;

use compact_str::CompactString;

use super::choice::listing;
use super::{Choice, Kind, Spec, Value};
use crate::error::FieldError;

/// How many matches are offered.
const OFFERED: usize = 10;

/// A longer text is not searched for.
const LONGEST_TEXT: usize = 300;

/// What a lookup is asked for: one record by its value, or those whose labels match a text.
#[derive(Clone, Debug)]
pub struct Search {
    text: String,
    is_value: bool,
}

impl Search {
    /// The value of the one record that is wanted. It is a valid spelling of the field's type.
    ///
    /// `None` if records are wanted by their labels.
    pub fn value(&self) -> Option<&str> {
        self.is_value.then_some(&self.text)
    }

    /// A label or part of one, with single spaces, or else the value. It can be empty.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The most records that are of use.
    pub fn limit(&self) -> usize {
        if self.is_value { 1 } else { OFFERED + 1 }
    }
}

/// The application's lookups for one tool.
#[doc(hidden)]
pub trait Records: Send {
    type Error;

    fn search(
        &mut self,
        field: &str,
        search: Search,
    ) -> impl Future<Output = Result<Vec<Choice>, Self::Error>> + Send;
}

/// What came of looking a text up.
#[derive(Debug, PartialEq)]
#[doc(hidden)]
pub struct LookedUp {
    /// What the control shows. If there is a value, sending this text gives that value again.
    pub(crate) text: String,
    pub(crate) value: Result<CompactString, FieldError>,
    /// Texts for the records that may have been meant.
    pub(crate) offers: Vec<String>,
    /// The record, if its label alone does not say which it is.
    namesake: Option<Choice>,
}

impl LookedUp {
    fn found(text: impl Into<String>, record: Choice) -> Value {
        let (text, value) = (text.into(), Ok(record.value.clone()));
        let namesake = (text != label_of(&record)).then_some(record);
        Value::LookedUp(Arc::new(Self { text, value, offers: Vec::new(), namesake }))
    }

    /// What a person needs in order to know which record it is.
    pub(crate) fn caption(&self) -> String {
        self.namesake.as_ref().map_or_else(|| self.text.clone(), |record| record.with_help(self.text.clone()))
    }

    pub(crate) fn refused(text: &str, error: FieldError, offers: Vec<String>) -> Value {
        Value::LookedUp(Arc::new(Self { text: text.into(), value: Err(error), offers, namesake: None }))
    }
}

impl Spec {
    pub fn lookup(self) -> Self {
        Self { lookup: true, ..self }
    }
}

/// The records whose labels match a text.
pub(crate) struct Matches {
    pub(crate) records: Vec<Choice>,
    pub(crate) has_more: bool,
}

impl Matches {
    /// The records that have exactly this text as their value or label.
    fn exact(&self, text: &str) -> Vec<&Choice> {
        let folded = words(text).to_lowercase();
        let is_exact = |record: &&Choice| record.value == text || label_of(record).to_lowercase() == folded;
        self.records.iter().filter(is_exact).collect()
    }

    /// The record that the text names. Part of a label is enough if it is whole words, and fits nothing else.
    fn named_by(&self, text: &str) -> Option<&Choice> {
        let padded = |text: &str| {
            format!(" {} ", words(&text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ")))
        };
        // A bare number is a value, and must not pick “Room 7” because no record has the value 7.
        let is_part_of = |record: &Choice| {
            text.contains(char::is_alphabetic) && padded(&record.label).contains(&padded(text))
        };
        match (self.exact(text).as_slice(), self.records.as_slice()) {
            (&[only], _) => Some(only),
            ([], [only]) if is_part_of(only) => Some(only),
            _ => None,
        }
    }

    /// A text that picks one of these records. It is the bare label unless another record may have that too.
    pub(crate) fn text_for(&self, record: &Choice) -> String {
        let label = label_of(record);
        if !self.has_more && self.exact(&label).len() == 1 { label } else { with_value(record) }
    }

    fn rejection(&self, text: &str) -> Value {
        let exact = self.exact(text);
        let meant = if exact.is_empty() { self.records.iter().collect() } else { exact };
        let (code, message) = match meant.len() {
            0 => return LookedUp::refused(text, FieldError::new("choice", "matches nothing"), Vec::new()),
            1 => ("choice", "has no exact match; the nearest is {allowed}"),
            _ if self.has_more => ("ambiguous", "has many matches, such as {allowed}"),
            _ => ("ambiguous", "could mean any of {allowed}"),
        };
        let offers = meant.iter().map(|record| self.text_for(record)).collect();
        LookedUp::refused(
            text,
            listing(code, message, meant.into_iter(), |record| record.with_help(with_value(record))),
            offers,
        )
    }
}

/// One field's lookup.
pub(crate) struct Finder<'a, R> {
    pub(crate) records: &'a mut R,
    /// Without row numbers.
    pub(crate) field: &'a str,
    pub(crate) kind: Kind,
}

impl<R: Records> Finder<'_, R> {
    /// For an agent's argument, which is a value if any record has it.
    pub(crate) async fn argument(&mut self, text: &str) -> Result<Value, R::Error> {
        match self.value(text).await? {
            Some(found) => Ok(found),
            None => self.typed(text).await,
        }
    }

    /// For a control's text, which is ambiguous if it is one record's value and another's label.
    pub(crate) async fn typed(&mut self, text: &str) -> Result<Value, R::Error> {
        if let Some(record) = self.spelled_out(text).await? {
            return Ok(LookedUp::found(text, record));
        }
        let matches = self.candidates(text).await?;
        match matches.named_by(text).cloned() {
            Some(record) if label_of(&record) == text => Ok(LookedUp::found(text, record)),
            Some(record) => self.named(record).await,
            None => Ok(matches.rejection(text)),
        }
    }

    /// `None` if no record has the value.
    pub(crate) async fn value(&mut self, text: &str) -> Result<Option<Value>, R::Error> {
        let Some(record) = self.record(text).await? else { return Ok(None) };
        self.named(record).await.map(Some)
    }

    /// What to offer for a control's text, which may be one that was picked before.
    pub(crate) async fn offers(&mut self, text: &str) -> Result<Matches, R::Error> {
        let label = self.spelled_out(text).await?.map(|record| label_of(&record));
        self.candidates(label.as_deref().unwrap_or(text)).await
    }

    /// The record that a text such as `Ada (17)` stands for.
    async fn spelled_out(&mut self, text: &str) -> Result<Option<Choice>, R::Error> {
        let Some((_, value)) = text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")) else {
            return Ok(None);
        };
        Ok(self.record(value).await?.filter(|record| with_value(record) == text))
    }

    /// The records whose labels match the text, after the one that has it as its value.
    async fn candidates(&mut self, text: &str) -> Result<Matches, R::Error> {
        let mut records = self.search(&words(text), false).await?;
        let has_more = records.len() > OFFERED;
        if let Some(first) = self.record(text).await? {
            records.retain(|record| record.value != first.value);
            records.insert(0, first);
        }
        records.truncate(OFFERED);
        Ok(Matches { records, has_more })
    }

    /// Finds the text by which a control can show the record.
    async fn named(&mut self, record: Choice) -> Result<Value, R::Error> {
        let label = label_of(&record);
        let matches = self.candidates(&label).await?;
        let is_enough = matches.named_by(&label).is_some_and(|named| named.value == record.value);
        Ok(LookedUp::found(if is_enough { label } else { with_value(&record) }, record))
    }

    async fn record(&mut self, text: &str) -> Result<Option<Choice>, R::Error> {
        let Ok(value) = self.kind.spell(text, false) else { return Ok(None) };
        if let Kind::Integer { min, max } = self.kind
            && !value.parse().is_ok_and(|number: i128| number >= min && (number < 0 || number as u128 <= max))
        {
            return Ok(None);
        }
        Ok(self.search(&value, true).await?.into_iter().find(|record| record.value == value))
    }

    async fn search(&mut self, text: &str, is_value: bool) -> Result<Vec<Choice>, R::Error> {
        // Some databases fail on a null character.
        if text.chars().count() > LONGEST_TEXT || text.contains('\0') {
            return Ok(Vec::new());
        }
        self.records.search(self.field, Search { text: text.into(), is_value }).await
    }
}

/// The label as an `<input>` can hold it.
fn label_of(record: &Choice) -> String {
    words(&record.label)
}

fn with_value(record: &Choice) -> String {
    format!("{} ({})", label_of(record), record.value).trim_start().into()
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
