//! The checks that need a field's type, which a macro cannot see. Generated code runs them in
//! constants, and each returns the compile error's text. Each rule and widget adds its own.

use super::Kind;

/// As much of a field's type as is known at compile time.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Class {
    pub(super) item: ItemClass,
    pub(super) list: bool,
    pub(super) optional: bool,
    too_deep: bool,
    pub human_only: bool,
}

#[derive(Clone, Copy)]
pub(super) enum ItemClass {
    Scalar(Kind),
    /// A scalar whose kind is only known at run time.
    Unknown,
    File,
    Group,
}

/// How a `range` or `step` was written.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Bound {
    Integer { negative: bool, magnitude: u128 },
    Fraction,
    Date,
    Time,
    DateTime,
    Constant,
}

pub(super) type Mistake = Option<&'static str>;

pub(super) const fn unless(allowed: bool, message: &'static str) -> Mistake {
    if allowed { None } else { Some(message) }
}

impl Class {
    pub(crate) const UNKNOWN: Self = Self::new(ItemClass::Unknown, false);
    pub(crate) const FILE: Self = Self::new(ItemClass::File, true);

    const fn new(item: ItemClass, human_only: bool) -> Self {
        Self { item, list: false, optional: false, too_deep: false, human_only }
    }

    pub(crate) const fn scalar(kind: Kind) -> Self {
        Self::new(ItemClass::Scalar(kind), false)
    }

    pub const fn group(human_only: bool) -> Self {
        Self::new(ItemClass::Group, human_only)
    }

    pub(crate) const fn optional(self) -> Self {
        Self { optional: true, too_deep: self.too_deep || self.optional, ..self }
    }

    pub(crate) const fn list(self) -> Self {
        Self { list: true, too_deep: self.too_deep || self.list || self.optional, ..self }
    }

    pub(super) const fn is_textual(self) -> bool {
        match self.item {
            ItemClass::Scalar(kind) => kind.is_textual(),
            item => matches!(item, ItemClass::Unknown),
        }
    }

    pub const fn shape(self) -> Mistake {
        unless(
            !self.too_deep,
            "a form cannot hold `Option<Option<_>>`, `Vec<Option<_>>` or `Vec<Vec<_>>`; remove one level, or make the item a struct that derives `Fields`",
        )
    }
}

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
    pub const fn widget(self, widget: Widget, has_choices: bool) -> Mistake {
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
