//! The pieces of a field, for layouts that place them one by one.

use std::fmt::{self, Display};

use maud::Render;

use super::BoundField;
use super::context::Context;
use super::html::Attributes;
use super::template::is_chosen;
use crate::Choice;

/// One element of a form, which takes further attributes before it is spliced.
#[must_use]
pub struct Part<'a> {
    form: &'a Context<'a>,
    element: Element<'a>,
    attributes: Attributes,
}

enum Element<'a> {
    Of(&'a BoundField<'a>, Piece<'a>),
    Submit,
    Summary,
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Label,
    Control,
    Help,
    Errors,
    OptionLabel(usize, &'a Choice),
    OptionControl(usize, &'a Choice),
    OptionHelp(usize, &'a Choice),
}

impl<'a> Part<'a> {
    pub(super) fn new(field: &'a BoundField<'a>, piece: Piece<'a>) -> Self {
        Self { form: field.form, element: Element::Of(field, piece), attributes: Attributes::default() }
    }

    pub(super) fn submit(form: &'a Context<'a>) -> Self {
        let attributes = form.theme().map(|theme| theme.submit.clone()).unwrap_or_default();
        Self { form, element: Element::Submit, attributes }
    }

    pub(super) fn summary(form: &'a Context<'a>) -> Self {
        let attributes = form.theme().map(|theme| theme.summary.clone()).unwrap_or_default();
        Self { form, element: Element::Summary, attributes }
    }

    /// Adds classes.
    pub fn class(self, class: impl Display) -> Self {
        self.attr("class", class)
    }

    /// Sets any attribute, such as `hx-get` or `rows`, in place of the library's own.
    pub fn attr(mut self, name: &str, value: impl Display) -> Self {
        self.attributes.add(name, &value);
        self
    }
}

impl Render for Part<'_> {
    fn render_to(&self, out: &mut String) {
        let extra = &self.attributes;
        if let Some(mistake) = extra.mistake(&["id", "name", "aria-describedby"]) {
            return self.form.mistake(mistake);
        }
        match self.element {
            Element::Submit => self.form.write_submit(out, extra),
            Element::Summary => self.form.write_summary(out, extra),
            Element::Of(field, _) if field.spec.fixed => {}
            Element::Of(field, Piece::Control) if field.is_structure() => field.write_structure(out, None),
            Element::Of(field, piece) => field.write(out, |field, out| match piece {
                Piece::Label => field.label(out, extra),
                Piece::Control => field.control(out, extra),
                Piece::Help => field.help(out, extra),
                Piece::Errors => field.errors(out, extra),
                Piece::OptionLabel(index, choice) => field.option_label(out, index, choice, extra),
                Piece::OptionControl(index, choice) => field.option_control(out, index, choice, extra),
                Piece::OptionHelp(index, choice) => field.option_help(out, index, choice, extra),
            }),
        }
    }
}

impl Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render().0)
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").finish_non_exhaustive()
    }
}

/// One radio or checkbox of a field that has choices.
#[derive(Debug)]
pub struct BoundOption<'a> {
    pub(super) field: &'a BoundField<'a>,
    pub(super) index: usize,
    pub(super) choice: Choice,
}

impl BoundOption<'_> {
    /// The value that is submitted.
    pub fn value(&self) -> &str {
        &self.choice.value
    }

    /// Whether the option is chosen.
    pub fn is_checked(&self) -> bool {
        is_chosen(self.field.value, self.value())
    }

    /// The `<label>`.
    pub fn label(&self) -> Part<'_> {
        Part::new(self.field, Piece::OptionLabel(self.index, &self.choice))
    }

    /// The `<input>`.
    pub fn control(&self) -> Part<'_> {
        Part::new(self.field, Piece::OptionControl(self.index, &self.choice))
    }

    /// The choice's help text, or nothing.
    pub fn help(&self) -> Part<'_> {
        Part::new(self.field, Piece::OptionHelp(self.index, &self.choice))
    }
}
