//! The description of one field, which the reader, the decoder, the schema and the form all follow.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use maud::Markup;

use super::{
    Audience, Choice, Condition, Dependence, Fields, Kind, List, Rules, Source, Specs, Value, Widget, Zone,
};
use crate::error::FieldError;
use crate::json::{MAX_SAFE_INTEGER, Written};
use crate::spelling;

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
    /// Set if the field is an instant, which people see and type in this zone.
    pub(crate) zone: Option<Arc<dyn Zone>>,
    /// The value of the submit button that needs the field to be filled in.
    pub(crate) required_for: Option<&'static str>,
    /// The rows have buttons that move them.
    pub(crate) reorder: bool,
    /// The field's files are written to disk as they arrive.
    pub(crate) is_spooled: bool,
    /// The field applies only while all of these hold.
    pub(crate) conditions: Vec<Condition>,
    /// Another field's condition is about this one.
    pub(crate) is_controller: bool,
    /// The field is an `Option` only because it does not always apply.
    pub(crate) is_demanded: bool,
    pub(crate) source: Source,
    pub(crate) mistakes: Vec<String>,
    pub(crate) derived: Arc<Derived>,
}

/// The texts that follow from a field's description alone. Each is worked out when it is first needed.
///
/// [`Specs`] empties them whenever it lets a field be changed or translated, so a request shares them only for
/// the fields that are as declared.
#[derive(Default)]
pub(crate) struct Derived {
    /// The value of `toolparamdescription`.
    pub(crate) form_description: OnceLock<Markup>,
    /// With the type of control that they are for.
    pub(crate) rule_attributes: OnceLock<(&'static str, Vec<(&'static str, Markup)>)>,
    pub(crate) schema: OnceLock<Written>,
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

    pub fn reorder(mut self) -> Self {
        if !self.has_rows() || self.list.is_some_and(|list| list.unique) {
            self.mistakes.push("`reorder` needs a `Vec` whose items each have their own controls".into());
        }
        Self { reorder: true, ..self }
    }

    pub fn required_for(self, button: &'static str) -> Self {
        Self { required_for: Some(button), ..self }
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

/// What follows from the description.
impl Spec {
    /// Whether agents know of the field.
    pub(crate) fn is_argument(&self) -> bool {
        !self.human_only && !self.fixed && !self.is_carried() && !self.is_vacant()
    }

    /// Whether the field is a lone checkbox, which sends nothing when unticked.
    pub(crate) fn is_checkbox(&self) -> bool {
        self.kind() == Some(Kind::Bool)
            && self.list.is_none()
            && !self.optional
            && self.widget.is_none()
            && !self.has_choices()
    }

    /// Whether the form's submit buttons are the field's choices.
    pub(crate) fn is_buttons(&self) -> bool {
        self.widget == Some(Widget::Buttons) && self.has_control()
    }

    /// Whether the field is a list whose items each have their own controls.
    pub(crate) fn has_rows(&self) -> bool {
        self.list.is_some() && !self.has_choices() && !matches!(self.item, Item::File)
    }

    pub(crate) fn row_label(&self) -> &str {
        if self.item_label.is_empty() { &self.label } else { &self.item_label }
    }

    /// Whether leaving the field empty is an error, when it applies and nothing is stored.
    pub(crate) fn is_required(&self) -> bool {
        let has_default = self.default.is_some_and(|default| self.list.is_none() || !default().is_empty());
        if self.rules.ticked.is_some() {
            return true;
        }
        if self.optional || has_default {
            return false;
        }
        if let Some(list) = self.list {
            return list.min > Some(0);
        }
        match &self.item {
            Item::Group(specs) => specs.iter().any(|spec| spec.is_argument() && spec.is_always_required()),
            Item::Scalar(_) | Item::File => !self.is_checkbox(),
        }
    }

    pub(crate) fn is_always_required(&self) -> bool {
        !self.is_conditional() && self.is_required()
    }

    /// Whether the field is an integer that a JavaScript number could not always hold.
    pub(crate) fn is_wide(&self) -> bool {
        let wide = |bound: &Option<CompactString>| {
            let magnitude =
                bound.as_ref().and_then(|bound| bound.trim_start_matches('-').parse::<u128>().ok());
            magnitude.is_none_or(|magnitude| magnitude > MAX_SAFE_INTEGER)
        };
        matches!(self.item, Item::Scalar(Kind::Integer { .. }))
            && (wide(&self.rules.range.min) || wide(&self.rules.range.max))
    }

    /// What an omitted field takes, given what its group has for it. Secrets are never prefilled.
    pub(crate) fn fallback<'a>(&'a self, inherited: &'a Value) -> Cow<'a, Value> {
        match (&self.stored, inherited) {
            _ if self.human_only && !self.fixed => Cow::Owned(Value::Absent),
            (Some(stored), _) => Cow::Borrowed(stored),
            (None, Value::Absent) => Cow::Owned(self.default.map_or(Value::Absent, |default| default())),
            (None, inherited) => Cow::Borrowed(inherited),
        }
    }

    /// Whether a browser may leave the field out of a submission altogether.
    pub(crate) fn may_send_nothing(&self) -> bool {
        if !self.has_control() {
            return !self.is_carried();
        }
        let is_silent = self.list.is_some()
            || self.is_checkbox()
            || matches!(self.widget, Some(Widget::Radios | Widget::Buttons));
        is_silent || self.fields().is_some_and(|specs| specs.iter().all(Self::may_send_nothing))
    }

    pub(crate) fn has_choices(&self) -> bool {
        self.rules.choices.is_some() || self.loaded_choices
    }

    pub(crate) fn has_lookups(&self) -> bool {
        self.lookup || self.fields().is_some_and(|fields| fields.any(|spec| spec.lookup))
    }

    /// Whether the value is never sent back to the browser.
    pub(crate) fn is_secret(&self) -> bool {
        self.human_only && self.kind() != Some(Kind::Bool) && !self.has_choices()
    }

    pub(crate) fn is_trimmed(&self) -> bool {
        !self.untrimmed && self.widget != Some(Widget::Password)
    }

    /// Whether the field may be empty.
    pub(crate) fn can_be_cleared(&self) -> bool {
        self.optional || self.list.is_some_and(|list| list.min.unwrap_or(0) == 0)
    }

    /// Whether a human-only field that is left blank keeps this stored value. A box that must be ticked is a
    /// consent, which is asked for each time.
    pub(crate) fn keeps(&self, stored: &Value) -> bool {
        let is_unticked = self.is_checkbox() && stored.text() == Some("false");
        self.rules.ticked.is_none() && !stored.is_empty() && !is_unticked
    }

    /// Whether a form with this value has no control for the field.
    pub(crate) fn is_withheld(&self, value: &Value) -> bool {
        *value == Value::Kept && !self.human_only
    }

    /// How the form shows a canonical value, if the visitor would misread that.
    pub(crate) fn localised(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Exact(text) | Value::Text(text) if let Some(zone) = &self.zone => {
                zone.read(text.trim()).ok().map(|instant| Value::Text(zone.show(&instant).into()))
            }
            Value::Exact(text) | Value::Number(text) if self.decimal_comma => {
                spelling::to_decimal_comma(text).map(|text| Value::Text(text.into()))
            }
            _ => None,
        }
    }

    /// The canonical spelling of trimmed, non-empty text.
    pub(crate) fn spell<'t>(&self, text: &'t str, is_number: bool) -> Result<Cow<'t, str>, FieldError> {
        match &self.zone {
            Some(zone) => zone.read(text).map(Cow::Owned),
            None => Ok(self.kind().unwrap_or(Kind::Text).spell(text, is_number)?),
        }
    }

    /// Canonical text as the visitor's clock shows it, if the field is an instant.
    pub(crate) fn on_clock(&self, canonical: &str) -> CompactString {
        self.zone.as_ref().map_or_else(|| canonical.into(), |zone| zone.local(canonical).into())
    }

    /// The text that rules apply to.
    pub(crate) fn text_of<'a>(&self, value: &'a Value) -> Option<&'a str> {
        match value {
            Value::Text(text) if self.is_trimmed() => Some(text.trim()),
            other => other.text(),
        }
    }

    /// Whether a list's item counts. A control that was left empty does not, but an empty row does.
    pub(crate) fn is_item(&self, item: &Value) -> bool {
        self.fields().is_some() || !item.is_missing()
    }

    pub(crate) fn items_of<'a>(&self, list: &'a Value) -> impl Iterator<Item = &'a Value> {
        list.items().iter().filter(|item| self.is_item(item))
    }

    /// Whether the audience's schema has the value as a number, with keywords for its bounds.
    pub(crate) fn is_number_for(&self, audience: Audience) -> bool {
        match audience {
            Audience::Form => self.is_number_control(),
            Audience::Schema | Audience::Manifest => {
                self.kind().is_some_and(Kind::is_numeric) && !self.is_wide()
            }
        }
    }

    /// Whether the control is `type="number"` or a slider. Chromium's form tools round every JSON
    /// number that is not a 32-bit integer, so other fields are text.
    pub(crate) fn is_number_control(&self) -> bool {
        let fits =
            |bound: &Option<CompactString>| bound.as_ref().is_some_and(|bound| bound.parse::<i32>().is_ok());
        let is_small = matches!(self.kind(), Some(Kind::Integer { .. }))
            && fits(&self.rules.range.min)
            && fits(&self.rules.range.max);
        is_small && !self.lookup || matches!(self.widget, Some(Widget::Number | Widget::Range))
    }

    /// What a form shows before anything is submitted.
    pub(crate) fn initial(&self, inherited: &Value) -> Value {
        if self.human_only && !self.fixed && self.keeps(self.stored.as_ref().unwrap_or(inherited)) {
            return Value::Kept;
        }
        let value = self.fallback(inherited);
        match self.list {
            Some(_) => Value::List(value.items().iter().map(|item| self.initial_item(item)).collect()),
            // Defaults inside an empty optional group would make it present.
            None if self.optional && value.is_missing() => Value::Absent,
            None => self.initial_item(&value),
        }
    }

    pub(crate) fn new_row(&self) -> Value {
        match self.initial_item(&Value::Absent) {
            Value::Absent => Value::Blank,
            row => row,
        }
    }

    pub(crate) fn initial_item(&self, value: &Value) -> Value {
        match &self.item {
            Item::Group(specs) => specs.initial(value),
            // Each date and time library has its own way to write seconds.
            Item::Scalar(kind) if kind.has_clock() && self.zone.is_none() => {
                let canonical = value.text().and_then(|text| kind.spell(text, false).ok());
                canonical.map_or_else(|| value.clone(), |text| Value::Exact(text.into()))
            }
            Item::Scalar(_) | Item::File => self.localised(value).unwrap_or_else(|| value.clone()),
        }
    }
}

/// Where a field is in its form.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[doc(hidden)]
pub enum Placement {
    #[default]
    Control,
    /// The page carries its value back.
    Hidden,
    /// The same, and that value has to be the loader's.
    Version,
    /// Only the schema has it.
    AgentOnly,
}

impl Spec {
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub(crate) fn has_control(&self) -> bool {
        self.placement == Placement::Control && !self.fixed && !self.is_vacant()
    }

    /// Whether the page holds the value in a hidden field.
    pub(crate) fn is_carried(&self) -> bool {
        matches!(self.placement, Placement::Hidden | Placement::Version) && !self.fixed
    }

    pub(crate) fn is_version(&self) -> bool {
        self.placement == Placement::Version
    }
}

impl Specs {
    /// The name and text of each field that the page carries.
    pub(crate) fn carried<'a>(&'a self, values: &'a Value) -> impl Iterator<Item = (&'a str, &'a str)> {
        let carried = self
            .iter()
            .enumerate()
            .filter(|(at, spec)| spec.is_carried() && *values.child(*at) != Value::Kept);
        carried.map(|(position, spec)| (&*spec.name, values.child(position).text().unwrap_or_default()))
    }

    pub(crate) fn version(&self) -> Option<(usize, &Spec)> {
        self.iter().enumerate().find(|(_, spec)| spec.is_version())
    }
}
