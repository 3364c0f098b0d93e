use std::fmt;

use compact_str::CompactString;
use maud::{Markup, PreEscaped, Render};

use super::cache::CachedMarkup;
use super::control::Control;
use super::fieldset::RowIndex;
use super::part::Element;
use super::rendering::Rendering;
use super::{Layout, Part};
use crate::FieldError;
use crate::field::{Spec, Specs, Value};

/// One field of a form that is being rendered, with its value and errors.
///
/// Splice it whole, or place its [`label`](Self::label), [`control`](Self::control),
/// [`help`](Self::help) and [`errors`](Self::errors) yourself.
#[derive(Clone)]
pub struct BoundField<'a> {
    pub(super) form: &'a Rendering<'a>,
    pub(super) spec: &'a Spec,
    /// The fields of the struct that it belongs to.
    pub(super) siblings: &'a Specs,
    pub(super) path: CompactString,
    pub(super) value: &'a Value,
    /// The browser must not insist on a field whose group may stay empty.
    pub(super) in_optional_group: bool,
    /// The field, or a group around it, does not always apply.
    pub(super) is_conditional: bool,
    /// Set if this is one row of the list that `spec` describes.
    pub(super) row: Option<RowIndex>,
    /// The theme is rendering this field.
    pub(super) in_theme: bool,
    pub(super) blank: Option<&'a CachedMarkup>,
}

impl<'a> BoundField<'a> {
    /// The control's name, such as `guests` or `passengers[0].name`.
    pub fn name(&self) -> &str {
        &self.path
    }

    /// The control's id.
    pub fn id(&self) -> String {
        [self.form.id, "-", &self.path].concat()
    }

    /// The text that the control shows, which is empty for a secret.
    pub fn value(&self) -> &str {
        self.shown().shown_text().unwrap_or_default()
    }

    /// The control's `type`, or `lookup`, `select`, `textarea`, `radios`, `checkboxes`, `buttons`, `group` or `rows`.
    pub fn widget(&self) -> &'static str {
        match Control::of(self.spec) {
            _ if self.spec.is_buttons() => "buttons",
            _ if self.is_rows() => "rows",
            _ if self.spec.fields().is_some() => "group",
            Control::Input if self.spec.lookup => "lookup",
            Control::Input => self.input_type(),
            Control::Textarea => "textarea",
            Control::Select => "select",
            Control::Checkbox => "checkbox",
            Control::Radios => "radios",
            Control::Checkboxes => "checkboxes",
            Control::File => "file",
        }
    }

    /// Whether the field must be filled in. For a conditional field, that is while it applies.
    pub fn is_required(&self) -> bool {
        self.spec.is_required() && !self.in_optional_group && self.row.is_none() && !self.has_stored_secret()
    }

    /// Whether the field has errors.
    pub fn is_invalid(&self) -> bool {
        !self.own_errors().is_empty()
    }

    /// The `<label>`. For radios and checkboxes, whose group is named by the control, a `<span>`.
    pub fn label(&self) -> Part<'a> {
        Part::of_field(self, Element::Label(self.clone()))
    }

    /// The control. For radios and checkboxes, a `<fieldset>` of them; attributes go on each one.
    pub fn control(&self) -> Part<'a> {
        Part::of_field(self, Element::Control(self.clone()))
    }

    /// The help text, or nothing.
    pub fn help(&self) -> Part<'a> {
        Part::of_field(self, Element::Help(self.clone()))
    }

    /// The error messages, or nothing.
    pub fn errors(&self) -> Part<'a> {
        Part::of_field(self, Element::Errors(self.clone()))
    }

    /// Renders a nested struct, or each row of a list of them, with your own markup inside the fieldset.
    pub fn layout(&self, layout: impl Fn(&Layout<'_>) -> Markup) -> Markup {
        let mut out = String::new();
        if self.is_withheld() {
            self.write_left_out(&mut out);
        } else if self.spec.fields().is_some() {
            self.write_section(&mut out, |out| self.write_fieldset(out, Some(&layout)));
        } else {
            self.form.mistake(format_args!("`{}` has no fields to lay out", self.path));
        }
        PreEscaped(out)
    }

    /// Whether the form comes back without this field, because it would show a stored value that was not sent.
    pub(super) fn is_withheld(&self) -> bool {
        self.spec.is_withheld(self.value)
    }

    /// Whether the field is human-only, and keeps a stored value if it is left blank.
    pub(super) fn has_stored_secret(&self) -> bool {
        self.spec.human_only && matches!(self.value, Value::Kept | Value::Cleared)
    }

    pub(super) fn is_rows(&self) -> bool {
        self.spec.has_rows() && self.row.is_none()
    }

    pub(super) fn is_fieldset(&self) -> bool {
        self.is_rows() || self.spec.fields().is_some()
    }

    pub(super) fn id_of(&self, suffix: &str) -> Markup {
        self.form.id_of(&self.path, suffix)
    }

    /// The value, unless it must never go back to the browser.
    pub(super) fn shown(&self) -> &'a Value {
        if self.spec.is_secret() { &Value::Absent } else { self.value }
    }

    pub(super) fn own_errors(&self) -> &'a [&'a FieldError] {
        self.form.errors_by_field.get(self.name()).map_or(&[], Vec::as_slice)
    }

    fn write(&self, out: &mut String) {
        self.write_section(out, |out| self.write_content(out));
    }

    fn write_content(&self, out: &mut String) {
        if self.is_fieldset() {
            return self.write_fieldset(out, None);
        }
        match &self.form.theme().field {
            Some(theme) if !self.in_theme => theme(&Self { in_theme: true, ..self.clone() }).render_to(out),
            _ => self.write_whole(out),
        }
    }

    /// Where the field's markup is cached, if it is the same for each request.
    fn cached_markup(&self) -> Option<&'a CachedMarkup> {
        // A theme is the application's code, which runs each time.
        if self.form.submitted.is_some() || self.form.theme().field.is_some() {
            return None;
        }
        // The buttons of rows hold the form's URL.
        if self.spec.has_rows() || self.spec.fields().is_some_and(|fields| fields.any(Spec::has_rows)) {
            return None;
        }
        self.blank
    }
}

impl Render for BoundField<'_> {
    fn render_to(&self, out: &mut String) {
        if !self.spec.has_control() || self.spec.is_buttons() {
            return;
        }
        if self.is_withheld() {
            return self.write_left_out(out);
        }
        let Some(cached) = self.cached_markup() else { return self.write(out) };
        cached.write(out, self.form.escaped_id, |escaped_id| {
            let mut markup = String::with_capacity(640);
            BoundField { form: &Rendering { escaped_id, ..*self.form }, ..self.clone() }.write(&mut markup);
            markup
        });
    }
}

impl fmt::Display for BoundField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render().0)
    }
}

impl fmt::Debug for BoundField<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoundField").field("name", &self.path).finish_non_exhaustive()
    }
}
