//! One field of a form that is being rendered, and the element around a field that only applies at times.

use std::fmt;

use compact_str::{CompactString, format_compact};
use maud::{Markup, PreEscaped, Render};

use super::control::Control;
use super::fieldset::{InnerLayout, RowIndex};
use super::html::{Id, Tag};
use super::part::Element;
use super::render::Rendering;
use super::{Layout, Part};
use crate::FieldError;
use crate::field::{Condition, Kind, Spec, Specs, Value};
use crate::locale::fill;
use crate::schema::{any_of, only_if};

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
    pub(super) escaped_id: Markup,
    pub(super) value: &'a Value,
    pub(super) errors: &'a [&'a FieldError],
    /// The browser must not insist on a field whose group may stay empty.
    pub(super) in_optional_group: bool,
    /// The field, or a group around it, does not always apply.
    pub(super) is_conditional: bool,
    /// Set if this is one row of the list that `spec` describes.
    pub(super) row: Option<RowIndex>,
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
        !self.errors.is_empty()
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
        self.lay_out(InnerLayout { fields: Some(&layout), table: None })
    }

    /// Renders a list of structs as a table. `head` has a `<th>` for each of the `<td>`s that `cells` gives a row.
    ///
    /// A first column names each row. Its buttons get a last one, unless you [place them](Layout::row_buttons).
    ///
    /// ```
    /// # use maud::html;
    /// # fn layout(fields: &webmcp_core::Layout<'_>) -> maud::Markup {
    /// fields.get("lines").table(html! { th { "Item" } th { "Price" } }, |row| {
    ///     html! { td { (row.get("item")) } td { (row.get("price")) } }
    /// })
    /// # }
    /// ```
    pub fn table(&self, head: Markup, cells: impl Fn(&Layout<'_>) -> Markup) -> Markup {
        if !self.is_rows() {
            self.form.mistake(format_args!("`{}` has no rows for a table", self.path));
        }
        self.lay_out(InnerLayout { fields: Some(&cells), table: Some(&head) })
    }

    fn lay_out(&self, layout: InnerLayout<'_>) -> Markup {
        let mut out = String::new();
        if self.is_withheld() {
            self.write_left_out(&mut out);
        } else if self.spec.fields().is_some() {
            self.write_section(&mut out, |out| self.write_fieldset(out, layout));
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

    pub(super) fn control_id(&self) -> Id<'_> {
        Id::new(&self.escaped_id)
    }

    /// The id of the field's errors, if it has any.
    pub(super) fn error_id(&self) -> Option<Id<'_>> {
        self.is_invalid().then(|| self.control_id().with("-error"))
    }

    /// The value, unless it must never go back to the browser.
    pub(super) fn shown(&self) -> &'a Value {
        if self.spec.is_secret() { &Value::Absent } else { self.value }
    }

    fn write_content(&self, out: &mut String) {
        if self.is_fieldset() {
            return self.write_fieldset(out, InnerLayout::default());
        }
        match &self.form.theme().field {
            Some(theme) if !self.in_theme => theme(&Self { in_theme: true, ..self.clone() }).render_to(out),
            _ => self.write_whole(out),
        }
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
        self.write_section(out, |out| self.write_content(out));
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

/// The stylesheet has a rule for each case up to this one.
const STYLED_CASES: usize = 12;

impl BoundField<'_> {
    /// Puts your own markup for a conditional field in the element that shows only while the field applies.
    ///
    /// A field that is spliced whole has that element already. For a field that always applies, this adds nothing.
    ///
    /// ```
    /// # fn layout(fields: &webmcp_core::Layout<'_>) -> maud::Markup {
    /// let reason = fields.get("reason");
    /// reason.section(maud::html! { (reason.label()) (reason.control().class("wide")) (reason.errors()) })
    /// # }
    /// ```
    pub fn section(&self, content: impl Render) -> Markup {
        let mut out = String::new();
        self.write_section(&mut out, |out| content.render_to(out));
        PreEscaped(out)
    }

    /// Script hides the section by `data-webmcp-when`. Without script the stylesheet does, by matching its
    /// `data-webmcp-case` with the `data-webmcp-shows` of a controller's options. Without either, its legend says
    /// when it applies.
    fn write_section(&self, out: &mut String, write_content: impl FnOnce(&mut String)) {
        // A list's section is around all of its rows, and a theme renders inside the section.
        if !self.spec.is_conditional() || self.row.is_some() || self.in_theme {
            return write_content(out);
        }
        if !self.spec.has_control() {
            return;
        }
        let conditions = || self.spec.conditions.iter();
        let group = self.path.strip_suffix(&*self.spec.name).unwrap_or_default();
        let when: Vec<_> = conditions()
            .map(|condition| {
                let values: Vec<_> = condition.values.iter().map(|value| value.as_str()).collect();
                (format!("{group}{}", condition.controller), values)
            })
            .collect();
        let is_styled = conditions().all(|condition| self.is_styled(condition));
        let mut tag = Tag::open(out, "fieldset");
        tag.class("webmcp-when").render("data-webmcp-when", serde_json::to_string(&when).unwrap_or_default());
        tag.some("data-webmcp-case", case_list(conditions()).filter(|_| is_styled)).end();

        let legend: Vec<_> = conditions().filter_map(|condition| self.in_words(condition)).collect();
        Tag::open(out, "legend").around(legend.join(" "));
        write_content(out);
        *out += "</fieldset>";
    }

    /// The cases that this field's option with this value meets.
    pub(super) fn cases_shown_by(&self, value: &str) -> Option<String> {
        if !self.spec.is_controller {
            return None;
        }
        let conditions = self.siblings.iter().flat_map(|spec| &spec.conditions);
        case_list(conditions.filter(|each| each.controller == self.spec.name && each.accepts(value)))
    }

    /// A browser would insist on a field that does not apply, so script makes it `required` while it does.
    pub(super) fn required_attribute(&self) -> &'static str {
        if self.is_conditional { "data-webmcp-required" } else { "required" }
    }

    /// Whether a checked option tells that the condition holds.
    fn is_styled(&self, condition: &Condition) -> bool {
        let has_option = |controller: &Spec| {
            let is_unticked = controller.is_checkbox() && condition.accepts("false");
            controller.has_control() && !controller.is_buttons() && !is_unticked
        };
        condition.case <= STYLED_CASES && self.siblings.controller(condition).is_some_and(has_option)
    }

    fn in_words(&self, condition: &Condition) -> Option<String> {
        let (controller, form) = (self.siblings.controller(condition)?, self.form);
        if controller.is_checkbox() {
            let is_ticked = condition.accepts("true");
            let words =
                if is_ticked { "Only if {field} is ticked." } else { "Only if {field} is not ticked." };
            return Some(fill(&form.translate(words), &[("field", &controller.label)]));
        }
        let labels: Vec<_> = (condition.values.iter())
            .map(|value| match &controller.rules.choices {
                Some(choices) => choices.find(value).map_or(value.as_str(), |choice| choice.label()).into(),
                None if controller.kind() == Some(Kind::Bool) => {
                    form.translate(if value == "true" { "Yes" } else { "No" })
                }
                None => value.as_str().into(),
            })
            .collect();
        let labels = labels.iter().map(AsRef::as_ref);
        // Submit buttons show no label of their field.
        if controller.is_buttons() {
            let words = form.translate("Only if you press {button}.");
            return Some(fill(&words, &[("button", &any_of(labels, form.locale()))]));
        }
        Some(only_if(controller, &controller.label, labels, form.locale()))
    }
}

fn case_list<'c>(conditions: impl Iterator<Item = &'c Condition>) -> Option<String> {
    let mut cases: Vec<_> = conditions.map(|condition| condition.case).collect();
    cases.sort_unstable();
    cases.dedup();
    let cases: Vec<_> = cases.iter().map(|case| format_compact!("{case}")).collect();
    (!cases.is_empty()).then(|| cases.join(" "))
}
