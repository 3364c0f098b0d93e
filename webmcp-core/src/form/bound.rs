use std::fmt;

use compact_str::CompactString;
use maud::{Markup, PreEscaped, Render};

use super::Layout;
use super::context::Context;
use super::control::{Blueprint, Control};
use super::part::{BoundOption, Part, Piece};
use super::template::{STAND_INS, StandIns, Template};
use crate::FieldError;
use crate::field::Value;
use crate::field::{Kind, Spec};
use crate::scan::Needles;

/// One field of a form that is being rendered, with its value and errors.
///
/// Splice it whole, or place its [`label`](Self::label), [`control`](Self::control),
/// [`help`](Self::help) and [`errors`](Self::errors) yourself.
#[derive(Clone)]
pub struct BoundField<'a> {
    pub(super) form: &'a Context<'a>,
    pub(super) spec: &'a Spec,
    pub(super) path: CompactString,
    pub(super) value: &'a Value,
    /// The field is in an optional group, so the browser must not insist on it.
    pub(super) lenient: bool,
    /// This is one row of a list of plain values, with this number.
    pub(super) number: Option<CompactString>,
    /// The theme is rendering this field.
    pub(super) in_theme: bool,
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
        self.shown().text().unwrap_or_default()
    }

    /// The control's `type`, or `select`, `textarea`, `radios`, `checkboxes`, `group` or `rows`.
    pub fn widget(&self) -> &'static str {
        match Control::of(self.spec) {
            _ if self.is_rows() => "rows",
            _ if self.spec.fields().is_some() => "group",
            Control::Input => self.input_type(),
            Control::Textarea => "textarea",
            Control::Select => "select",
            Control::Checkbox => "checkbox",
            Control::Radios => "radios",
            Control::Checkboxes => "checkboxes",
            Control::File => "file",
        }
    }

    /// Whether the field must be filled in.
    pub fn is_required(&self) -> bool {
        self.spec.is_required() && !self.lenient && self.number.is_none()
    }

    /// Whether the field has errors.
    pub fn is_invalid(&self) -> bool {
        !self.faults().is_empty()
    }

    /// The `<label>`. For radios and checkboxes, whose group is named by the control, a `<span>`.
    pub fn label(&self) -> Part<'_> {
        Part::new(self, Piece::Label)
    }

    /// The control. For radios and checkboxes, a `<fieldset>` of them; attributes go on each one.
    pub fn control(&self) -> Part<'_> {
        Part::new(self, Piece::Control)
    }

    /// The help text, or nothing.
    pub fn help(&self) -> Part<'_> {
        Part::new(self, Piece::Help)
    }

    /// The error messages, or nothing.
    pub fn errors(&self) -> Part<'_> {
        Part::new(self, Piece::Errors)
    }

    /// A radio or checkbox for each choice, to lay out yourself.
    pub fn options(&self) -> impl Iterator<Item = BoundOption<'_>> {
        self.blueprint().choices().into_iter().enumerate().map(|(index, choice)| BoundOption {
            field: self,
            index,
            choice,
        })
    }

    /// Renders a nested struct, or each row of a list of them, with your own markup inside the fieldset.
    pub fn layout(&self, layout: impl Fn(&Layout<'_>) -> Markup) -> Markup {
        let mut out = String::new();
        if self.spec.fields().is_some() {
            self.write_structure(&mut out, Some(&layout));
        } else {
            self.form.mistake(format_args!("`{}` has no fields to lay out", self.path));
        }
        PreEscaped(out)
    }

    pub(super) fn is_rows(&self) -> bool {
        self.spec.has_rows() && self.number.is_none()
    }

    pub(super) fn is_structure(&self) -> bool {
        self.is_rows() || self.spec.fields().is_some()
    }

    pub(super) fn shown(&self) -> &'a Value {
        self.spec.shown(self.value)
    }

    pub(super) fn faults(&self) -> &[FieldError] {
        self.form.faults(&self.path)
    }

    /// An `<input>` would silently remove the line breaks.
    fn needs_textarea(&self) -> bool {
        self.value().as_bytes().contains(&b'\n') && Control::of(self.spec) == Control::Input
    }

    /// A time control would empty itself.
    fn is_finer_than_milliseconds(&self) -> bool {
        self.spec.kind().is_some_and(Kind::has_clock)
            && self.value().rsplit_once('.').is_some_and(|(_, fraction)| fraction.len() > 3)
    }

    fn input_type(&self) -> &'static str {
        if self.is_finer_than_milliseconds() { "text" } else { self.spec.input_type(self.lenient) }
    }

    fn has_lost_file(&self) -> bool {
        self.value.items().iter().any(|item| matches!(item, Value::File(_))) && !self.is_invalid()
    }

    pub(super) fn blueprint(&self) -> Blueprint<'_> {
        let spec = self.spec;
        Blueprint {
            spec,
            control: if self.needs_textarea() { Control::Textarea } else { Control::of(spec) },
            id: self.id(),
            name: &self.path,
            number: self.number.as_deref(),
            help: if self.number.is_some() { "" } else { &spec.help },
            required: self.is_required(),
            invalid: self.is_invalid(),
            lenient: self.lenient,
            input_type: self.input_type(),
            lost_file: self.has_lost_file(),
            declarative: self.form.declarative,
            locale: self.form.locale(),
        }
    }

    pub(super) fn write(&self, out: &mut String, make: impl FnOnce(&Blueprint<'_>, &mut Template)) {
        self.template(make).fill(out, self.shown(), self.faults());
    }

    fn template(&self, make: impl FnOnce(&Blueprint<'_>, &mut Template)) -> Template {
        let mut template = Template::new();
        make(&self.blueprint(), &mut template);
        template
    }

    fn usual_template(&self) -> &'a Template {
        self.spec.html.usual[usize::from(self.is_invalid())].0.get_or_init(|| {
            let mut template = self.template(|field, out| field.whole(out));
            self.form.write_link(&mut template.link, &self.path, &self.spec.label);
            template.into()
        })
    }

    fn movable_template(&self) -> &'a Template {
        let pair = &self.spec.html.movable[usize::from(self.form.declarative)];
        pair[usize::from(self.is_invalid())].0.get_or_init(|| {
            let (StandIns { id, name, .. }, mut template) = (&*STAND_INS, Template::new());
            Blueprint { id: id.clone(), name, ..self.blueprint() }.whole(&mut template);
            template.movable().into()
        })
    }
}

impl Spec {
    pub(super) fn shown<'a>(&self, value: &'a Value) -> &'a Value {
        if self.is_secret() { &Value::Absent } else { value }
    }

    /// False if the value might change more of the markup than a template's holes.
    #[inline]
    pub(super) fn fits_template(&self, value: &Value) -> bool {
        match value.text() {
            Some(text) if self.kind().is_some_and(Kind::has_clock) => {
                const { Needles::of(b".\n") }.find(text).is_none()
            }
            Some(text) => {
                const { Needles::of(b"\n") }.find(text).is_none() || Control::of(self) != Control::Input
            }
            None => !value.items().iter().any(|item| matches!(item, Value::File(_))),
        }
    }
}

impl Render for BoundField<'_> {
    fn render_to(&self, out: &mut String) {
        if self.spec.fixed {
            // The loader gives the value again on submission.
        } else if self.is_structure() {
            self.write_structure(out, None);
        } else if let Some(theme) =
            self.form.theme().and_then(|theme| theme.field.as_ref()).filter(|_| !self.in_theme)
        {
            theme(&BoundField { in_theme: true, ..self.clone() }).render_to(out);
        } else if self.number.is_some() || !self.spec.fits_template(self.value) {
            self.write(out, |field, out| field.whole(out));
        } else if self.form.is_usual && !self.path.contains('[') {
            self.usual_template().fill(out, self.shown(), self.faults());
        } else {
            self.movable_template().fill_at(out, &self.id(), &self.path, self.shown(), self.faults());
        }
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
