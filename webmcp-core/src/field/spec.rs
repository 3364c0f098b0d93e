//! The description of one field, which the reader, the decoder, the schema and the form all follow.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Display;
use std::sync::OnceLock;

use compact_str::{CompactString, format_compact};
use foldhash::HashMap;

use super::{Fields, Kind, Pattern, Rules, Specs};
use crate::form::Templates;
use crate::value::Value;

#[derive(Clone)]
#[must_use]
#[doc(hidden)]
pub struct Spec {
    pub(crate) name: &'static str,
    pub(crate) label: Cow<'static, str>,
    /// What one row of a list is called, if that differs from the label.
    pub(crate) item_label: Cow<'static, str>,
    pub(crate) help: Cow<'static, str>,
    pub(crate) placeholder: Cow<'static, str>,
    pub(crate) autocomplete: &'static str,
    pub(crate) widget: Option<Widget>,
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
    pub(crate) default: Option<fn() -> Value>,
    pub(crate) stored: Option<Value>,
    pub(crate) mistakes: Vec<String>,
    pub(crate) html: Templates,
    pub(crate) schema: Memo<String>,
    pub(crate) choice_index: Memo<HashMap<CompactString, usize>>,
}

#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Item {
    Scalar(Kind),
    File,
    Group(Specs),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct List {
    pub(crate) min: Option<usize>,
    pub(crate) max: Option<usize>,
    pub(crate) unique: bool,
}

/// A control that the declaration asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Widget {
    Textarea,
    Select,
    Radios,
    Checkboxes,
    Number,
    Range,
    Color,
    Search,
    Password,
}

/// Work done once for a spec. A clone starts empty, since specs are only cloned to be changed.
pub(crate) struct Memo<T>(pub(crate) OnceLock<T>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Memo<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Called by generated code.
impl Spec {
    pub fn group<T: Fields>() -> Self {
        Self::new(Item::Group(Specs::of::<T>()))
    }

    pub fn named(self, name: &'static str, label: impl Into<Cow<'static, str>>, help: &'static str) -> Self {
        Self { name, label: label.into(), help: help.into(), ..self }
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

    pub fn widget(self, widget: Widget) -> Self {
        Self { widget: Some(widget), ..self }
    }

    pub fn default(self, default: fn() -> Value) -> Self {
        Self { default: Some(default), ..self }
    }

    pub fn human_only(mut self) -> Self {
        self.human_only = true;
        if let Item::Group(specs) = &mut self.item {
            specs.edit_each(|spec| *spec = spec.clone().human_only());
        }
        self
    }

    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    pub fn choices(self) -> Self {
        Self { loaded_choices: true, ..self }
    }

    pub fn length(mut self, min: Option<usize>, max: Option<usize>) -> Self {
        self.rules.min_length = self.rules.min_length.max(min);
        self.rules.max_length = self.rules.max_length.into_iter().chain(max).min();
        self
    }

    pub fn items(mut self, min: Option<usize>, max: Option<usize>) -> Self {
        self.list = self.list.map(|list| List { min, max, ..list });
        self
    }

    pub fn min(mut self, min: impl Display) -> Self {
        self.narrow(&min, Ordering::Greater);
        self
    }

    pub fn max(mut self, max: impl Display) -> Self {
        self.narrow(&max, Ordering::Less);
        self
    }

    pub fn step(mut self, step: impl Display) -> Self {
        self.rules.step = self.canonical(Kind::Decimal, &step);
        self
    }

    pub fn pattern(mut self, pattern: &'static Pattern) -> Self {
        self.rules.pattern = Some(pattern);
        self
    }

    pub fn ticked(mut self) -> Self {
        self.rules.ticked = true;
        self
    }

    pub fn max_size(mut self, bytes: usize) -> Self {
        self.rules.max_size = Some(bytes);
        self
    }

    pub fn accept(mut self, accept: &'static str) -> Self {
        self.rules.accept = accept;
        self
    }
}

impl Spec {
    pub(crate) fn new(item: Item) -> Self {
        Self {
            name: "",
            label: "".into(),
            item_label: "".into(),
            help: "".into(),
            placeholder: "".into(),
            autocomplete: "",
            widget: None,
            item,
            list: None,
            rules: Rules::new(),
            optional: false,
            human_only: false,
            fixed: false,
            loaded_choices: false,
            default: None,
            stored: None,
            mistakes: Vec::new(),
            html: Default::default(),
            schema: Memo::default(),
            choice_index: Memo::default(),
        }
    }

    pub(crate) fn scalar(kind: Kind, mut rules: Rules) -> Self {
        let (min, max) = (rules.min.take(), rules.max.take());
        let mut spec = Self { rules, ..Self::new(Item::Scalar(kind)) };
        if let Kind::Integer { min, max } = kind {
            spec = spec.min(min).max(max);
        }
        min.iter().for_each(|min| spec.narrow(min, Ordering::Greater));
        max.iter().for_each(|max| spec.narrow(max, Ordering::Less));
        spec
    }

    /// Takes a bound if it lies further `inward` than the present one.
    pub(crate) fn narrow(&mut self, bound: &dyn Display, inward: Ordering) {
        let Some(kind) =
            self.kind().filter(|kind| kind.is_numeric() || kind.has_clock() || *kind == Kind::Date)
        else {
            return self.mistakes.push("only a number, date or time can have bounds".into());
        };
        let Some(bound) = self.canonical(kind, bound) else { return };
        let present = if inward.is_gt() { &mut self.rules.min } else { &mut self.rules.max };
        if present.as_ref().is_none_or(|present| kind.compare(&bound, present) == inward) {
            *present = Some(bound);
        }
    }

    fn canonical(&mut self, kind: Kind, value: &dyn Display) -> Option<CompactString> {
        let text = format_compact!("{value}");
        let spelt = kind.spell(&text, true).map(CompactString::from);
        spelt.map_err(|fault| self.mistakes.push(format!("the bound `{text}` {}", fault.message))).ok()
    }

    pub(crate) fn kind(&self) -> Option<Kind> {
        match self.item {
            Item::Scalar(kind) => Some(kind),
            _ => None,
        }
    }

    pub(crate) fn fields(&self) -> Option<&Specs> {
        match &self.item {
            Item::Group(specs) => Some(specs),
            _ => None,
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
