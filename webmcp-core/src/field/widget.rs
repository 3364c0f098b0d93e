use super::class::{ItemClass, Objection, unless};
use super::{Class, Kind};

/// A control that the declaration asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Widget {
    Textarea,
    Select,
    Radios,
    Checkboxes,
    Buttons,
    Number,
    Range,
    Color,
    Search,
    Password,
}

impl Class {
    pub const fn widget(self, widget: Widget, has_choices: bool) -> Objection {
        let choices =
            has_choices || matches!(self.item, ItemClass::Scalar(Kind::Choice) | ItemClass::Unknown);
        let yes_or_no = !self.list && matches!(self.item, ItemClass::Scalar(Kind::Bool));
        match widget {
            Widget::Select => unless(
                choices || yes_or_no,
                "a select needs choices; derive `Choice` on the field's type, or add `choices`",
            ),
            Widget::Radios => unless(
                (choices || yes_or_no) && !self.list,
                "radios need a single choice; derive `Choice` on the field's type, or use \"checkboxes\" for a list",
            ),
            Widget::Buttons => unless(
                choices && !self.list,
                "buttons need a single choice; derive `Choice` on the field's type, or add `choices`",
            ),
            Widget::Checkboxes => unless(
                choices && self.list,
                "checkboxes need a list of choices; use \"radios\" for a single one",
            ),
            Widget::Range | Widget::Number => unless(
                matches!(
                    self.item,
                    ItemClass::Scalar(Kind::Integer { .. } | Kind::Decimal) | ItemClass::Unknown
                ),
                "this widget needs a number field",
            ),
            Widget::Textarea | Widget::Password | Widget::Search | Widget::Color => {
                unless(self.is_textual(), "this widget needs a text field")
            }
        }
    }
}
