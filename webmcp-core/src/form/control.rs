//! The markup of one field: its label, control, help and errors.

use maud::{Markup, Render, html};

use super::html::{Attributes, Tag, id_list};
use super::{BoundField, Privacy};
use crate::field::{Item, Kind, Spec, Value, Widget};
use crate::input::CLEAR;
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

impl BoundField<'_> {
    /// The default layout.
    pub(super) fn write_whole(&self, out: &mut String) {
        let none = Attributes::NONE;
        match self.control_for_value() {
            Control::Radios | Control::Checkboxes => {
                self.describe_for_browser(Tag::open(out, "fieldset").class("webmcp-field")).end();
                Tag::open(out, "legend").around(self.caption());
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
            Tag::open_with(out, "span", extra).around(self.caption());
        } else {
            Tag::open_with(out, "label", extra).set("for", self.id_of("")).around(self.caption());
        }
    }

    pub(super) fn caption(&self) -> Markup {
        match self.row {
            Some(row) => html! { (self.spec.row_label()) " " span data-webmcp-number { (row.number()) } },
            None => match self.mark() {
                "" => self.spec.label.render(),
                mark => html! { (self.spec.label) " " span.webmcp-mark { (self.form.translate(mark)) } },
            },
        }
    }

    /// What tells required fields from optional ones, if the theme does.
    fn mark(&self) -> &str {
        let (spec, theme) = (self.spec, self.form.theme());
        // A group's own mark covers its fields if it is optional. Otherwise each has its own.
        let is_group = spec.fields().is_some() && spec.list.is_none();
        if self.in_optional_group || is_group && !spec.optional {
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
            tag.class("webmcp-help").set("id", self.id_of("-help")).around(&self.spec.help);
        }
    }

    pub(super) fn write_errors(&self, out: &mut String, extra: &Attributes) {
        if let [first, later @ ..] = self.own_errors() {
            let messages = html! { (first.message()) @for error in later { br; (error.message()) } };
            let mut tag = Tag::open_with(out, "p", extra);
            tag.class("webmcp-error").set("id", self.id_of("-error")).around(messages);
        }
        // Live checks put their errors here.
        if self.form.tool.info.live && !self.is_fieldset() {
            Tag::open(out, "template").set("data-webmcp-error", self.name()).end();
            Tag::open_with(out, "p", extra).class("webmcp-error").set("id", self.id_of("-error")).around("");
            *out += "</template>";
        }
    }

    pub(super) fn write_control(&self, out: &mut String, extra: &Attributes) {
        match self.control_for_value() {
            Control::Input if self.spec.lookup => self.write_lookup(out, extra),
            Control::Input => {
                let mut tag = Tag::open_with(out, "input", extra);
                self.typing_attributes(tag.set("type", self.input_type()));
                self.control_attributes(&mut tag);
                tag.some("value", (!self.spec.is_secret()).then(|| self.value())).end();
            }
            Control::Textarea => {
                // The parser drops one newline here, which would otherwise be the value's own.
                let text = html! { "\n" (self.value()) };
                self.control_attributes(&mut Tag::open_with(out, "textarea", extra)).around(text);
            }
            Control::Select => {
                let options = self.select_options();
                let mut tag = Tag::open_with(out, "select", extra);
                tag.some(
                    "data-webmcp-follows",
                    self.spec.dependence.as_ref().map(|dependence| dependence.on),
                );
                self.control_attributes(&mut tag).around(options);
            }
            Control::Checkbox => {
                let mut tag = Tag::open_with(out, "input", extra);
                self.control_attributes(tag.set("type", "checkbox").set("value", "true"));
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
                self.control_attributes(Tag::open_with(out, "input", extra).set("type", "file")).end();
                if self.has_lost_file() {
                    let text = self.form.translate("Choose the file again.");
                    Tag::open(out, "p").class("webmcp-error").set("id", self.id_of("-again")).around(text);
                }
            }
        }
    }

    /// Says that a human-only field has a stored value, and offers to remove it if the field may be empty.
    pub(super) fn write_stored_secret(&self, out: &mut String) {
        if !self.has_stored_secret() {
            return;
        }
        let (id, form) = (self.id_of("-clear"), self.form);
        let label =
            fill(&form.translate("Remove the saved value of {field}"), &[("field", &self.spec.label)]);
        let markup = html! {
            div.webmcp-stored {
                p.webmcp-help id=(self.id_of("-stored")) {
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
        let list = (!offers.is_empty()).then(|| self.id_of("-offers"));
        let mut tag = Tag::open_with(out, "input", extra);
        tag.set("type", "text").flag("data-webmcp-lookup", true).some("list", list.as_ref());
        self.control_attributes(&mut tag).set("value", self.value()).end();
        if let Some(id) = list {
            html! { datalist id=(id) { @for offer in offers { option value=(offer) {} } } }.render_to(out);
        }
    }

    fn control_attributes<'t, 'o>(&self, tag: &'t mut Tag<'o>) -> &'t mut Tag<'o> {
        let spec = self.spec;
        tag.set("id", self.id_of(""))
            .set("name", self.name())
            .flag(self.required_attribute(), self.is_required());
        self.rule_attributes(tag);
        if matches!(Control::of(spec), Control::Input | Control::Textarea) {
            tag.text("placeholder", &spec.placeholder);
        }
        tag.flag("multiple", spec.list.is_some() && !spec.has_rows());
        self.memory_attributes(tag, spec.autocomplete);
        self.describe_for_browser(tag);
        self.link_notes(tag, self.has_lost_file().then(|| self.id_of("-again")))
    }

    /// What a browser may suggest for a control, and may remember of it.
    pub(super) fn memory_attributes(&self, tag: &mut Tag<'_>, tokens: &str) {
        let spec = self.spec;
        // A box that everyone has to tick tells nothing about the visitor.
        if spec.human_only && spec.rules.ticked.is_none() {
            self.form.scope.require(Privacy::Confidential);
        }
        tag.flag("data-webmcp-human", spec.human_only);
        if spec.human_only && spec.widget != Some(Widget::Password) {
            // With any other value, the browser's history would keep what is entered. The runtime sets the tokens.
            tag.set("autocomplete", "off").text("data-webmcp-autocomplete", tokens);
        } else {
            tag.text("autocomplete", if spec.lookup && tokens.is_empty() { "off" } else { tokens });
        }
    }

    /// The rules that a browser can check.
    fn rule_attributes(&self, tag: &mut Tag<'_>) {
        let control = match self.control_for_value() {
            _ if self.spec.lookup => return,
            Control::Input => self.input_type(),
            Control::Textarea => "textarea",
            Control::File => "file",
            Control::Select | Control::Checkbox | Control::Radios | Control::Checkboxes => return,
        };
        for (name, value) in self.spec.rule_attributes(control, self.form.locale()) {
            tag.set(name, value.as_str());
        }
    }

    /// Lets a number or a time be typed in full, with the right keypad.
    fn typing_attributes(&self, tag: &mut Tag<'_>) {
        let (rules, kind) = (&self.spec.rules, self.spec.kind().unwrap_or(Kind::Text));
        if self.input_type() != "text" {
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
            tag.set("toolparamtitle", &self.spec.label);
            tag.set("toolparamdescription", describe_for_form(self.spec, self.form.locale()));
        }
        tag
    }

    /// Ties a control to the field's help and errors, and to a note that is only about this control.
    pub(super) fn link_notes<'t, 'o>(&self, tag: &'t mut Tag<'o>, note: Option<Markup>) -> &'t mut Tag<'o> {
        let help = self.has_help().then(|| self.id_of("-help"));
        let stored = self.has_stored_secret().then(|| self.id_of("-stored"));
        let error = self.is_invalid().then(|| self.id_of("-error"));
        tag.some("aria-invalid", self.is_invalid().then_some("true"));
        tag.some("aria-describedby", id_list([note, help, stored, error].into_iter().flatten()))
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
        self.value.items().iter().any(|item| matches!(item, Value::File(_))) && !self.is_invalid()
    }
}
