//! What follows from a field's description, for the decoder, the schema and the form alike.

use std::borrow::Cow;

use compact_str::CompactString;

use super::{Audience, Item, Kind, Spec, Value, Widget};
use crate::json::MAX_SAFE_INTEGER;
use crate::spelling;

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
            Value::Exact(text) | Value::Number(text) if self.decimal_comma => {
                spelling::to_decimal_comma(text).map(|text| Value::Text(text.into()))
            }
            _ => None,
        }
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

    fn initial_item(&self, value: &Value) -> Value {
        match &self.item {
            Item::Group(specs) => specs.initial(value),
            // Each date and time library has its own way to write seconds.
            Item::Scalar(kind) if kind.has_clock() => {
                let canonical = value.text().and_then(|text| kind.spell(text, false).ok());
                canonical.map_or_else(|| value.clone(), |text| Value::Exact(text.into()))
            }
            Item::Scalar(_) | Item::File => self.localised(value).unwrap_or_else(|| value.clone()),
        }
    }
}
