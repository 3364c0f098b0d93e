//! The markup of one field: its label, control, help and errors.

use std::borrow::Cow;

use maud::{Markup, PreEscaped, Render, html};

use super::html::{Attributes, Id, Tag, Text};
use super::{BoundField, Privacy};
use crate::field::{FileFault, Item, Kind, Spec, Value, Widget};
use crate::input::{BoundForm, CLEAR, LOST};
use crate::locale::fill;
use crate::schema::describe_for_form;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    Input,
    Textarea,
    Select,
    Checkbox,
    Radios,
    Checkboxes,
    File,
}

impl Control {
    pub(super) fn of(spec: &Spec) -> Self {
        match spec.widget {
            _ if matches!(spec.item, Item::File) => Self::File,
            Some(Widget::Radios) => Self::Radios,
            Some(Widget::Select) => Self::Select,
            _ if spec.has_choices() && spec.list.is_some() => Self::Checkboxes,
            _ if spec.is_checkbox() => Self::Checkbox,
            _ if spec.has_choices() || spec.kind() == Some(Kind::Bool) => Self::Select,
            Some(Widget::Textarea) => Self::Textarea,
            _ => Self::Input,
        }
    }

    fn is_group(self) -> bool {
        matches!(self, Self::Radios | Self::Checkboxes)
    }
}

/// A field's label, with its row's number or the theme's mark.
pub(super) struct Caption<'a>(pub(super) &'a BoundField<'a>);

impl Render for Caption<'_> {
    fn render_to(&self, out: &mut String) {
        let BoundField { spec, form, row, .. } = self.0;
        if let Some(row) = row {
            return html! { (spec.row_label()) " " span data-webmcp-number { (row.number()) } }
                .render_to(out);
        }
        Text(&spec.label).render_to(out);
        if let Some(zone) = &spec.zone {
            html! { " " span.webmcp-zone { "(" (zone.name()) ")" } }.render_to(out);
        }
        let mark = self.0.mark();
        if !mark.is_empty() {
            html! { " " span.webmcp-mark { (form.translate(mark)) } }.render_to(out);
        }
    }
}

impl BoundField<'_> {
    /// The default layout.
    pub(super) fn write_whole(&self, out: &mut String) {
        let none = Attributes::NONE;
        match self.control_for_value() {
            Control::Radios | Control::Checkboxes => {
                self.describe_for_browser(Tag::open(out, "fieldset").class("webmcp-field")).end();
                Tag::open(out, "legend").around(Caption(self));
                self.write_help(out, none);
                self.write_options(out, none);
                self.write_stored_secret(out);
                self.write_errors(out, none);
                *out += "</fieldset>";
            }
            Control::Checkbox => {
                *out += r#"<div class="webmcp-field webmcp-choice">"#;
                self.write_control(out, none);
                self.write_label(out, none);
                self.write_help(out, none);
                self.write_stored_secret(out);
                self.write_errors(out, none);
                *out += "</div>";
            }
            Control::Input | Control::Textarea | Control::Select | Control::File => {
                *out += r#"<div class="webmcp-field">"#;
                self.write_label(out, none);
                self.write_help(out, none);
                self.write_control(out, none);
                self.write_stored_secret(out);
                self.write_errors(out, none);
                *out += "</div>";
            }
        }
    }

    pub(super) fn write_label(&self, out: &mut String, extra: &Attributes) {
        if Control::of(self.spec).is_group() {
            Tag::open_with(out, "span", extra).around(Caption(self));
        } else {
            Tag::open_with(out, "label", extra).render("for", self.control_id()).around(Caption(self));
        }
    }

    /// What tells required fields from optional ones, if the theme does.
    fn mark(&self) -> &str {
        let (spec, theme) = (self.spec, self.form.theme());
        if theme.required_mark.is_empty() && theme.optional_mark.is_empty() {
            return "";
        }
        // A group's own mark covers its fields if it is optional. Otherwise each has its own.
        let is_group = spec.fields().is_some() && spec.list.is_none();
        if self.in_optional_group || is_group && !spec.optional || spec.required_for.is_some() {
            return "";
        }
        if self.is_required() {
            return &theme.required_mark;
        }
        let starts_with_default = spec.default.is_some_and(|default| !default().is_empty());
        if spec.is_checkbox() || starts_with_default { "" } else { &theme.optional_mark }
    }

    /// The help of a list stands above its rows, not in each.
    fn has_help(&self) -> bool {
        !self.spec.help.is_empty() && self.row.is_none()
    }

    pub(super) fn write_help(&self, out: &mut String, extra: &Attributes) {
        if self.has_help() {
            let mut tag = Tag::open_with(out, "p", extra);
            tag.class("webmcp-help")
                .render("id", self.control_id().with("-help"))
                .around(Text(&self.spec.help));
        }
    }

    pub(super) fn write_errors(&self, out: &mut String, extra: &Attributes) {
        if let [first, later @ ..] = self.errors {
            Tag::open_with(out, "p", extra).class("webmcp-error").some("id", self.error_id()).end();
            Text(first.message()).render_to(out);
            for error in later {
                *out += "<br>";
                Text(error.message()).render_to(out);
            }
            *out += "</p>";
        }
        // Live checks put their errors here.
        if self.form.tool.info.live && !self.is_fieldset() {
            Tag::open(out, "template").set("data-webmcp-error", self.name()).end();
            Tag::open_with(out, "p", extra)
                .class("webmcp-error")
                .render("id", self.control_id().with("-error"))
                .around("");
            *out += "</template>";
        }
    }

    pub(super) fn write_control(&self, out: &mut String, extra: &Attributes) {
        match self.control_for_value() {
            Control::Input if self.spec.lookup => self.write_lookup(out, extra),
            Control::Input => {
                let (mut tag, input_type) = (Tag::open_with(out, "input", extra), self.input_type());
                self.typing_attributes(tag.word("type", input_type), input_type);
                self.control_attributes(&mut tag, Some(input_type));
                tag.some("value", (!self.spec.is_secret()).then(|| Text(self.value()))).end();
            }
            Control::Textarea => {
                self.control_attributes(&mut Tag::open_with(out, "textarea", extra), Some("textarea")).end();
                // The parser drops one newline here, which would otherwise be the value's own.
                out.push('\n');
                Text(self.value()).render_to(out);
                *out += "</textarea>";
            }
            Control::Select => {
                let mut tag = Tag::open_with(out, "select", extra);
                tag.some(
                    "data-webmcp-follows",
                    self.spec.dependence.as_ref().map(|dependence| dependence.on),
                );
                self.control_attributes(&mut tag, None).end();
                self.write_select_options(out);
                *out += "</select>";
            }
            Control::Checkbox => {
                let mut tag = Tag::open_with(out, "input", extra);
                self.control_attributes(tag.word("type", "checkbox").word("value", "true"), None);
                tag.some("data-webmcp-shows", self.cases_shown_by("true"));
                tag.flag("checked", self.value() == "true").end();
            }
            Control::Radios | Control::Checkboxes => {
                self.describe_for_browser(Tag::open(out, "fieldset").set("aria-label", &self.spec.label))
                    .end();
                self.write_options(out, extra);
                *out += "</fieldset>";
            }
            Control::File => {
                self.control_attributes(
                    Tag::open_with(out, "input", extra).word("type", "file"),
                    Some("file"),
                )
                .end();
                if self.has_lost_file() {
                    self.write_lost_file(out);
                }
            }
        }
    }

    /// Unless the file is chosen again or given up, the next submission fails, so that it is not lost unnoticed.
    fn write_lost_file(&self, out: &mut String) {
        let (id, form) = (self.control_id().with("-without"), self.form);
        let markup = html! {
            div.webmcp-lost {
                input type="hidden" name={ (LOST) (self.name()) } value="";
                @if !self.is_invalid() {
                    p.webmcp-error id=(self.control_id().with("-again")) { (form.translate("Choose the file again.")) }
                }
                @if !self.is_required() {
                    div.webmcp-choice {
                        input type="checkbox" id=(id) name={ (LOST) (self.name()) } value="true" data-webmcp-human;
                        label for=(id) { (fill(&form.translate("Send without {field}"), &[("field", &self.spec.label)])) }
                    }
                }
            }
        };
        markup.render_to(out);
    }

    /// Says that a human-only field has a stored value, and offers to remove it if the field may be empty.
    pub(super) fn write_stored_secret(&self, out: &mut String) {
        if !self.has_stored_secret() {
            return;
        }
        let (id, form) = (self.control_id().with("-clear"), self.form);
        let label =
            fill(&form.translate("Remove the saved value of {field}"), &[("field", &self.spec.label)]);
        let markup = html! {
            div.webmcp-stored {
                p.webmcp-help id=(self.control_id().with("-stored")) {
                    (form.translate("A value is saved. Leave this empty to keep it."))
                }
                @if self.spec.can_be_cleared() || self.spec.is_checkbox() {
                    div.webmcp-choice {
                        input type="checkbox" id=(id) name={ (CLEAR) (self.name()) } value="true"
                            data-webmcp-human checked[*self.value == Value::Cleared];
                        label for=(id) { (label) }
                    }
                }
            }
        };
        markup.render_to(out);
    }

    /// Script makes a combobox of it. Without, the browser suggests the matches for an ambiguous text.
    fn write_lookup(&self, out: &mut String, extra: &Attributes) {
        let offers = if let Value::LookedUp(found) = self.value { found.offers.as_slice() } else { &[] };
        let list = (!offers.is_empty()).then(|| self.control_id().with("-offers"));
        let mut tag = Tag::open_with(out, "input", extra);
        tag.word("type", "text").flag("data-webmcp-lookup", true).some("list", list);
        self.control_attributes(&mut tag, None).set("value", self.value()).end();
        if let Some(id) = list {
            html! { datalist id=(id) { @for offer in offers { option value=(offer) {} } } }.render_to(out);
        }
    }

    /// `checks` is the type of a control in which a browser checks the rules, or `textarea`.
    fn control_attributes<'t, 'o>(
        &self,
        tag: &'t mut Tag<'o>,
        checks: Option<&'static str>,
    ) -> &'t mut Tag<'o> {
        let spec = self.spec;
        tag.render("id", self.control_id())
            .set("name", self.name())
            .flag(self.required_attribute(), self.is_required());
        if let Some(control) = checks.filter(|_| !spec.lookup) {
            for (name, value) in self.rule_attributes(control).iter() {
                tag.render(name, value);
            }
        }
        if !spec.placeholder.is_empty() && matches!(Control::of(spec), Control::Input | Control::Textarea) {
            tag.set("placeholder", &spec.placeholder);
        }
        tag.flag("multiple", spec.list.is_some() && !spec.has_rows());
        self.memory_attributes(tag, spec.autocomplete);
        self.describe_for_browser(tag);
        self.link_notes(
            tag,
            (self.has_lost_file() && !self.is_invalid()).then(|| self.control_id().with("-again")),
        )
    }

    /// What a browser may suggest for a control, and may remember of it.
    pub(super) fn memory_attributes(&self, tag: &mut Tag<'_>, tokens: &str) {
        let spec = self.spec;
        // A box that everyone has to tick tells nothing about the visitor.
        if spec.human_only && spec.rules.ticked.is_none() {
            self.form.scope.raise_privacy(Privacy::Confidential);
        }
        tag.flag("data-webmcp-human", spec.human_only);
        if spec.human_only && spec.widget != Some(Widget::Password) {
            // With any other value, the browser's history would keep what is entered. The runtime sets the tokens.
            tag.word("autocomplete", "off").text("data-webmcp-autocomplete", tokens);
        } else {
            tag.text("autocomplete", if spec.lookup && tokens.is_empty() { "off" } else { tokens });
        }
    }

    /// A field nearly always has the same control, so the first one's attributes are kept.
    fn rule_attributes(&self, control: &'static str) -> Cow<'_, [(&'static str, Markup)]> {
        let (spec, locale) = (self.spec, self.form.locale());
        let write = || -> Vec<_> {
            spec.rule_attributes(control, locale)
                .into_iter()
                .map(|(name, value)| (name, value.render()))
                .collect()
        };
        let (first, attributes) = spec.derived.rule_attributes.get_or_init(|| (control, write()));
        if *first == control { attributes.into() } else { write().into() }
    }

    /// Lets a number or a time be typed in full, with the right keypad.
    fn typing_attributes(&self, tag: &mut Tag<'_>, input_type: &str) {
        let (rules, kind) = (&self.spec.rules, self.spec.kind().unwrap_or(Kind::Text));
        if input_type != "text" {
            let has_fraction = kind == Kind::Decimal || kind.has_clock();
            tag.some("step", (has_fraction && rules.step.is_none()).then_some("any"));
        } else if kind.is_numeric() {
            // Neither keypad has a minus sign.
            let is_unsigned = rules.range.min.as_ref().is_some_and(|min| !min.starts_with('-'));
            let keypad = if kind == Kind::Decimal { "decimal" } else { "numeric" };
            tag.some("inputmode", is_unsigned.then_some(keypad));
        }
    }

    /// The attributes from which a browser makes an argument of its own tool.
    pub(super) fn describe_for_browser<'t, 'o>(&self, tag: &'t mut Tag<'o>) -> &'t mut Tag<'o> {
        if self.form.is_declarative {
            let (spec, locale) = (self.spec, self.form.locale());
            let write = || Text(&describe_for_form(spec, locale)).render();
            tag.set("toolparamtitle", &spec.label);
            tag.render("toolparamdescription", spec.derived.form_description.get_or_init(write));
        }
        tag
    }

    /// Ties a control to the field's help and errors, and to a note that is only about this control.
    pub(super) fn link_notes<'t, 'o>(&self, tag: &'t mut Tag<'o>, note: Option<Id<'_>>) -> &'t mut Tag<'o> {
        let help = self.has_help().then(|| self.control_id().with("-help"));
        let stored = self.has_stored_secret().then(|| self.control_id().with("-stored"));
        tag.some("aria-invalid", self.is_invalid().then_some(PreEscaped("true")));
        tag.ids("aria-describedby", &[note, help, stored, self.error_id()])
    }

    pub(super) fn input_type(&self) -> &'static str {
        let spec = self.spec;
        // A slider or a colour picker always sends a value, so a field that may be empty gets neither.
        let has_value =
            !self.in_optional_group && !spec.optional && spec.list.is_none() && !self.has_stored_secret();
        match spec.widget {
            Some(Widget::Range) if has_value => return "range",
            Some(Widget::Color) if has_value => return "color",
            Some(Widget::Search) => return "search",
            Some(Widget::Password) => return "password",
            _ => {}
        }
        match spec.kind() {
            _ if spec.is_number_control() => "number",
            _ if self.is_finer_than_milliseconds() => "text",
            _ if spec.zone.as_ref().is_some_and(|zone| zone.needs_offset(self.value())) => "text",
            Some(Kind::Email) => "email",
            Some(Kind::Url) => "url",
            Some(Kind::Phone) => "tel",
            Some(Kind::Date) => "date",
            Some(Kind::Time) => "time",
            Some(Kind::DateTime) => "datetime-local",
            _ => "text",
        }
    }

    /// An `<input>` would silently remove the value's line breaks.
    fn control_for_value(&self) -> Control {
        match Control::of(self.spec) {
            Control::Input if self.value().contains('\n') => Control::Textarea,
            control => control,
        }
    }

    /// A time control would empty itself.
    fn is_finer_than_milliseconds(&self) -> bool {
        self.spec.kind().is_some_and(Kind::has_clock)
            && self.value().rsplit_once('.').is_some_and(|(_, fraction)| fraction.len() > 3)
    }

    /// A file was sent, which no page can put back in its control.
    fn has_lost_file(&self) -> bool {
        let is_lost = |item: &Value| match item {
            Value::File(_) => !self.is_invalid(),
            other => *other == Value::NoFile(FileFault::Lost),
        };
        self.value.items().iter().any(is_lost) && self.form.bound.is_some_and(BoundForm::must_come_back)
    }
}
