//! The checks that need a field's type, which a macro cannot see. Generated code runs them in
//! constants, and each returns the compile error's text.

use super::{Kind, Widget};

/// As much of a field's type as is known at compile time.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Class {
    item: Item,
    list: bool,
    optional: bool,
    too_deep: bool,
    pub human_only: bool,
}

#[derive(Clone, Copy)]
enum Item {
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

type Verdict = Option<&'static str>;

const fn unless(allowed: bool, message: &'static str) -> Verdict {
    if allowed { None } else { Some(message) }
}

impl Class {
    pub(crate) const UNKNOWN: Self = Self::new(Item::Unknown, false);
    pub(crate) const FILE: Self = Self::new(Item::File, true);

    const fn new(item: Item, human_only: bool) -> Self {
        Self { item, list: false, optional: false, too_deep: false, human_only }
    }

    pub(crate) const fn scalar(kind: Kind) -> Self {
        Self::new(Item::Scalar(kind), false)
    }

    pub const fn group(human_only: bool) -> Self {
        Self::new(Item::Group, human_only)
    }

    pub(crate) const fn optional(self) -> Self {
        Self { optional: true, too_deep: self.too_deep || self.optional, ..self }
    }

    pub(crate) const fn list(self) -> Self {
        Self { list: true, too_deep: self.too_deep || self.list || self.optional, ..self }
    }

    const fn is_textual(self) -> bool {
        match self.item {
            Item::Scalar(kind) => kind.is_textual(),
            item => matches!(item, Item::Unknown),
        }
    }

    const fn is_scalar(self) -> bool {
        matches!(self.item, Item::Scalar(_) | Item::Unknown)
    }

    pub const fn shape(self) -> Verdict {
        unless(
            !self.too_deep,
            "a form cannot hold `Option<Option<_>>`, `Vec<Option<_>>` or `Vec<Vec<_>>`; remove one level, or make the item a struct that derives `Fields`",
        )
    }

    pub const fn length(self) -> Verdict {
        unless(
            self.is_textual(),
            "`length` counts characters of text; use `range` for numbers and dates, or `items` for a list",
        )
    }

    pub const fn pattern(self) -> Verdict {
        unless(self.is_textual(), "`pattern` needs a text field; use `check` for other types")
    }

    pub const fn items(self) -> Verdict {
        unless(self.list, "`items` needs a `Vec` or a set; use `length` for text")
    }

    pub const fn file(self) -> Verdict {
        unless(matches!(self.item, Item::File), "`max_size` and `accept` need an `Upload` field")
    }

    pub const fn choices(self) -> Verdict {
        unless(self.is_scalar(), "`choices` needs a single value or a list of single values")
    }

    pub const fn ticked(self) -> Verdict {
        let plain = !self.list && !self.optional;
        unless(plain && matches!(self.item, Item::Scalar(Kind::Bool)), "`ticked` needs a `bool` field")
    }

    pub const fn range(self, bound: Bound) -> Verdict {
        let kind = match self.item {
            Item::Scalar(kind) => kind,
            Item::Unknown => return None,
            Item::File | Item::Group => Kind::Text,
        };
        match (kind, bound) {
            (Kind::Integer { min, max }, Bound::Integer { negative, magnitude }) => unless(
                if negative { min < 0 && magnitude <= min.unsigned_abs() } else { magnitude <= max },
                "the field's type cannot hold this bound; change the bound or use a wider type",
            ),
            (
                Kind::Integer { .. } | Kind::Decimal | Kind::Date | Kind::Time | Kind::DateTime,
                Bound::Constant,
            )
            | (Kind::Decimal, Bound::Integer { .. } | Bound::Fraction)
            | (Kind::Date, Bound::Date)
            | (Kind::Time, Bound::Time)
            | (Kind::DateTime, Bound::DateTime) => None,
            (Kind::Integer { .. }, _) => Some("the bound of an integer field must be a whole number"),
            (Kind::Decimal, _) => Some("the bound of a decimal field must be a number"),
            (Kind::Date, _) => Some("write the bound of a date field as \"2027-03-04\""),
            (Kind::Time, _) => Some("write the bound of a time field as \"19:30\""),
            (Kind::DateTime, _) => Some("write the bound of a date-time field as \"2027-03-04T19:30\""),
            _ => Some("`range` needs a number, date or time; use `length` for text, or `items` for a list"),
        }
    }

    pub const fn step(self, step: Bound) -> Verdict {
        match self.item {
            Item::Scalar(Kind::Decimal) | Item::Unknown => None,
            Item::Scalar(Kind::Integer { .. } | Kind::Time | Kind::DateTime) => unless(
                !matches!(step, Bound::Fraction),
                "this field's `step` must be a whole number; for a time it counts seconds",
            ),
            _ => Some("`step` needs a number, a time or a date-time"),
        }
    }

    pub const fn widget(self, widget: Widget, has_choices: bool) -> Verdict {
        let choices = has_choices || matches!(self.item, Item::Scalar(Kind::Choice) | Item::Unknown);
        let yes_or_no = !self.list && matches!(self.item, Item::Scalar(Kind::Bool));
        match widget {
            Widget::Select => unless(
                choices || yes_or_no,
                "a select needs choices; derive `Choice` on the field's type, or add `choices`",
            ),
            Widget::Radios => unless(
                (choices || yes_or_no) && !self.list,
                "radios need a single choice; derive `Choice` on the field's type, or use \"checkboxes\" for a list",
            ),
            Widget::Checkboxes => unless(
                choices && self.list,
                "checkboxes need a list of choices; use \"radios\" for a single one",
            ),
            Widget::Range | Widget::Number => unless(
                matches!(self.item, Item::Scalar(Kind::Integer { .. } | Kind::Decimal) | Item::Unknown),
                "this widget needs a number field",
            ),
            _ => unless(self.is_textual(), "this widget needs a text field"),
        }
    }
}
