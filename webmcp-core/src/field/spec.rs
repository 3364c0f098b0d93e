//! The description of one field, which the reader, the decoder, the schema and the form all follow.

use std::borrow::Cow;

use compact_str::CompactString;

use super::{
    Choice, Condition, Dependence, Fields, Kind, List, Placement, Rules, Source, Specs, Value, Widget,
};

#[derive(Clone, Default)]
#[must_use]
#[doc(hidden)]
pub struct Spec {
    pub(crate) name: Cow<'static, str>,
    pub(crate) label: Cow<'static, str>,
    /// What one row of a list is called, if that differs from the label.
    pub(crate) item_label: Cow<'static, str>,
    pub(crate) help: Cow<'static, str>,
    pub(crate) placeholder: Cow<'static, str>,
    pub(crate) autocomplete: &'static str,
    /// The application's words for the `pattern` or `accept` rule.
    pub(crate) explanation: Option<&'static str>,
    pub(crate) widget: Option<Widget>,
    pub(crate) placement: Placement,
    pub(crate) item: Item,
    /// Set if the field holds several items. The rules apply to each of them.
    pub(crate) list: Option<List>,
    pub(crate) rules: Rules,
    pub(crate) optional: bool,
    pub(crate) human_only: bool,
    /// Only the loader gives the value.
    pub(crate) fixed: bool,
    /// The choices come from the loader.
    pub(crate) loaded_choices: bool,
    pub(crate) dependence: Option<Dependence>,
    /// The choices are searched for, and never listed.
    pub(crate) lookup: bool,
    pub(crate) default: Option<fn() -> Value>,
    pub(crate) stored: Option<Value>,
    /// `stored` is from a record, not from `Setup::value`.
    pub(crate) is_recorded: bool,
    /// The stored texts that trimming or a browser's line breaks would alter.
    pub(crate) untidy_texts: Vec<CompactString>,
    pub(crate) untrimmed: bool,
    /// The field is a number in a text control, for a visitor who writes decimals with a comma.
    pub(crate) decimal_comma: bool,
    /// The field applies only while all of these hold.
    pub(crate) conditions: Vec<Condition>,
    /// Another field's condition is about this one.
    pub(crate) is_controller: bool,
    /// The field is an `Option` only because it does not always apply.
    pub(crate) is_demanded: bool,
    pub(crate) source: Source,
    pub(crate) mistakes: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) enum Item {
    Scalar(Kind),
    #[default]
    File,
    Group(Specs),
}

/// Called by generated code.
impl Spec {
    pub fn group<T: Fields>() -> Self {
        Self::new(Item::Group(Specs::of::<T>()))
    }

    /// The field that picks an enum's variant.
    pub fn tag(variants: impl IntoIterator<Item = Choice>) -> Self {
        Self::scalar(Kind::Choice, Rules::new().choices(variants))
    }

    pub fn named(self, name: &'static str, label: impl Into<Cow<'static, str>>, help: &'static str) -> Self {
        Self { name: name.into(), label: label.into(), help: help.into(), ..self }
    }

    pub fn item_label(mut self, label: &'static str) -> Self {
        if self.list.is_none() {
            self.mistakes.push("`item_label` needs a `Vec` or a set; use `label`".into());
        }
        Self { item_label: label.into(), ..self }
    }

    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    pub fn autocomplete(self, autocomplete: &'static str) -> Self {
        Self { autocomplete, ..self }
    }

    pub fn explain(self, explanation: &'static str) -> Self {
        Self { explanation: Some(explanation), ..self }
    }

    pub fn widget(self, widget: Widget) -> Self {
        Self { widget: Some(widget), ..self }
    }

    pub fn default(self, default: fn() -> Value) -> Self {
        // Only the loader says which of the fields of a `Dynamic` may stay empty.
        Self { default: Some(default).filter(|_| !self.is_dynamic()), ..self }
    }

    pub fn human_only(mut self) -> Self {
        self.human_only = true;
        if let Item::Group(specs) = &mut self.item {
            specs.edit_each(|spec| *spec = spec.clone().human_only());
        }
        self
    }

    pub fn untrimmed(mut self) -> Self {
        if self.kind() != Some(Kind::Text) {
            self.mistakes.push("`untrimmed` needs a field of plain text".into());
        }
        Self { untrimmed: true, ..self }
    }

    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }
}

impl Spec {
    pub(crate) fn new(item: Item) -> Self {
        Self { item, ..Default::default() }
    }

    pub(crate) fn scalar(kind: Kind, mut rules: Rules) -> Self {
        let range = std::mem::take(&mut rules.range);
        let mut spec = Self { rules, ..Self::new(Item::Scalar(kind)) };
        if let Kind::Integer { min, max } = kind {
            spec = spec.min(min).max(max);
        }
        if let Some(min) = range.min {
            spec = spec.min(min);
        }
        if let Some(max) = range.max {
            spec = spec.max(max);
        }
        spec
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        match self.item {
            Item::Scalar(kind) => Some(kind),
            Item::File | Item::Group(_) => None,
        }
    }

    pub(crate) fn fields(&self) -> Option<&Specs> {
        match &self.item {
            Item::Group(specs) => Some(specs),
            Item::Scalar(_) | Item::File => None,
        }
    }
}

/// The default label: `zip_code` and `ZipCode` both become `Zip code`.
#[doc(hidden)]
pub fn humanize(name: &str) -> String {
    let mut label = String::new();
    let mut previous = '_';
    let mut letters = name.trim_matches('_').chars().peekable();
    while let Some(c) = letters.next() {
        let follows_acronym = previous.is_uppercase() && letters.peek().is_some_and(|c| c.is_lowercase());
        if c == '_' || (c.is_uppercase() && (previous.is_lowercase() || follows_acronym)) {
            label.push(' ');
        }
        match c {
            '_' => {}
            _ if label.is_empty() => label.extend(c.to_uppercase()),
            _ if !follows_acronym && previous.is_uppercase() => label.push(c),
            _ if letters.peek().is_some_and(|c| c.is_uppercase()) => label.push(c),
            _ => label.extend(c.to_lowercase()),
        }
        previous = c;
    }
    label
}
