//! The markup of one field: its label, control, help and errors.

use super::html::{Attributes, Tag, escape};
use super::template::{Hole, Template};
use crate::field::{Item, Kind, Spec, Widget};
use crate::locale::translate;
use crate::schema::{Audience, describe};
use crate::{Choice, Locale};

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
        match (spec.widget, &spec.item) {
            (_, Item::File) => Self::File,
            (Some(Widget::Radios), _) => Self::Radios,
            (Some(Widget::Select), _) => Self::Select,
            _ if spec.has_choices() && spec.list.is_some() => Self::Checkboxes,
            _ if spec.is_checkbox() => Self::Checkbox,
            _ if spec.has_choices() || spec.kind() == Some(Kind::Bool) => Self::Select,
            (Some(Widget::Textarea), _) => Self::Textarea,
            _ => Self::Input,
        }
    }

    pub(super) fn is_group(self) -> bool {
        matches!(self, Self::Radios | Self::Checkboxes)
    }
}

impl Spec {
    /// A slider or a colour picker always sends a value, so a field that may be empty gets neither.
    pub(super) fn input_type(&self, lenient: bool) -> &'static str {
        let has_value = !lenient && !self.optional && self.list.is_none();
        match (self.widget, self.kind().unwrap_or(Kind::Text)) {
            (Some(Widget::Range), _) if has_value => "range",
            (Some(Widget::Color), _) if has_value => "color",
            (Some(Widget::Search), _) => "search",
            (Some(Widget::Password), _) => "password",
            _ if self.is_number_control() => "number",
            (_, Kind::Email) => "email",
            (_, Kind::Url) => "url",
            (_, Kind::Phone) => "tel",
            (_, Kind::Date) => "date",
            (_, Kind::Time) => "time",
            (_, Kind::DateTime) => "datetime-local",
            _ => "text",
        }
    }
}

/// Everything about a field's markup that does not depend on its value.
pub(super) struct Blueprint<'a> {
    pub(super) spec: &'a Spec,
    pub(super) control: Control,
    pub(super) id: String,
    pub(super) name: &'a str,
    /// The number of a row in a list of plain values.
    pub(super) number: Option<&'a str>,
    pub(super) help: &'a str,
    pub(super) required: bool,
    pub(super) invalid: bool,
    /// The field is in an optional group.
    pub(super) lenient: bool,
    pub(super) input_type: &'static str,
    /// A file was sent, which no page can put back in its control.
    pub(super) lost_file: bool,
    /// The form has the attributes from which a browser makes a tool.
    pub(super) declarative: bool,
    pub(super) locale: Option<&'a Locale>,
}

impl Blueprint<'_> {
    /// The default layout.
    pub(super) fn whole(&self, out: &mut Template) {
        let none = Attributes::NONE;
        let (opening, closing) = match self.control {
            Control::Radios | Control::Checkboxes => ("<fieldset class=\"webmcp-field\"", "</fieldset>"),
            Control::Checkbox => ("<div class=\"webmcp-field webmcp-choice\">", "</div>"),
            _ => ("<div class=\"webmcp-field\">", "</div>"),
        };
        out.text += opening;
        if self.control.is_group() {
            self.describe(&mut Tag::bare(&mut out.text)).end();
            self.caption(Tag::open(&mut out.text, "legend", none), "legend");
            self.help(out, none);
            self.options(out, none);
        } else if self.control == Control::Checkbox {
            self.control(out, none);
            self.label(out, none);
            self.help(out, none);
        } else {
            self.label(out, none);
            self.help(out, none);
            self.control(out, none);
        }
        self.errors(out, none);
        out.text += closing;
    }

    pub(super) fn label(&self, out: &mut Template, extra: &Attributes) {
        if self.control.is_group() {
            self.caption(Tag::open(&mut out.text, "span", extra), "span");
        } else {
            let mut tag = Tag::open(&mut out.text, "label", extra);
            tag.set("for", &self.id);
            self.caption(tag, "label");
        }
    }

    pub(super) fn caption(&self, mut tag: Tag<'_>, name: &str) {
        tag.end();
        escape(tag.out, if self.number.is_some() { self.spec.row_label() } else { &self.spec.label });
        if let Some(number) = self.number {
            tag.out.extend([" <span data-webmcp-number>", number, "</span>"]);
        }
        tag.out.extend(["</", name, ">"]);
    }

    pub(super) fn help(&self, out: &mut Template, extra: &Attributes) {
        if !self.help.is_empty() {
            let id = format!("{}-help", self.id);
            Tag::open(&mut out.text, "p", extra).class("webmcp-help").set("id", &id).around(self.help, "p");
        }
    }

    pub(super) fn errors(&self, out: &mut Template, extra: &Attributes) {
        if self.invalid {
            let id = format!("{}-error", self.id);
            Tag::open(&mut out.text, "p", extra).class("webmcp-error").set("id", &id).end();
            out.hole(Hole::Messages);
            out.text += "</p>";
        }
    }

    pub(super) fn control(&self, out: &mut Template, extra: &Attributes) {
        let spec = self.spec;
        let name = match self.control {
            Control::Radios | Control::Checkboxes => {
                self.describe(
                    Tag::open(&mut out.text, "fieldset", Attributes::NONE)
                        .set("aria-label", &self.spec.label),
                )
                .end();
                self.options(out, extra);
                out.text += "</fieldset>";
                return;
            }
            Control::Textarea => "textarea",
            Control::Select => "select",
            _ => "input",
        };
        let mut tag = Tag::open(&mut out.text, name, extra);
        match self.control {
            Control::Input => self.input_attributes(&mut tag),
            Control::Checkbox => _ = tag.set("type", "checkbox").set("value", "true"),
            Control::File => _ = tag.set("type", "file"),
            _ => {}
        }
        tag.set("id", &self.id).set("name", self.name).flag("required", self.required);
        if !matches!(self.control, Control::Select | Control::Checkbox) {
            let control = if self.control == Control::Textarea { "textarea" } else { self.input_type };
            spec.rule_attributes(control).iter().for_each(|(name, value)| _ = tag.set(name, value));
        }
        if matches!(self.control, Control::Input | Control::Textarea) {
            tag.text("placeholder", &spec.placeholder);
        }
        tag.flag("multiple", spec.list.is_some() && !spec.has_rows()).text("autocomplete", spec.autocomplete);
        self.describe(tag.flag("data-webmcp-human", spec.human_only)).finish();
        self.validity(out, self.lost_file.then_some("again"));
        match self.control {
            Control::Input if !spec.is_secret() => {
                out.text += " value=\"";
                out.hole(Hole::Value);
                out.text += "\">";
            }
            Control::Textarea => {
                // The parser drops one newline here, which would otherwise be the value's own.
                out.text += ">\n";
                out.hole(Hole::Value);
                out.text += "</textarea>";
            }
            Control::Select => self.select_options(out),
            Control::Checkbox => {
                out.hole(Hole::Chosen("true".into(), " checked"));
                out.text += ">";
            }
            _ => out.text += ">",
        }
        if self.lost_file {
            Tag::open(&mut out.text, "p", Attributes::NONE)
                .class("webmcp-error")
                .set("id", &format!("{}-again", self.id))
                .around(&translate(self.locale, "Choose the file again."), "p");
        }
    }

    fn input_attributes(&self, tag: &mut Tag<'_>) {
        let (spec, rules) = (self.spec, &self.spec.rules);
        let kind = spec.kind().unwrap_or(Kind::Text);
        let name = self.input_type;
        tag.set("type", name);
        if kind.is_numeric() && name == "text" {
            // Neither keypad has a minus sign.
            let is_unsigned = rules.range.min.as_ref().is_some_and(|min| !min.starts_with('-'));
            let keypad = if kind == Kind::Decimal { "decimal" } else { "numeric" };
            tag.some("inputmode", is_unsigned.then_some(keypad));
        } else if !kind.is_textual() && name != "text" {
            let any = (kind == Kind::Decimal || kind.has_clock()).then_some("any");
            tag.some("step", any.filter(|_| rules.step.is_none()));
        }
    }

    fn describe<'t, 'o>(&self, tag: &'t mut Tag<'o>) -> &'t mut Tag<'o> {
        if self.declarative {
            tag.set("toolparamtitle", &self.spec.label);
            tag.set("toolparamdescription", &describe(self.spec, Audience::Form, self.locale));
        }
        tag
    }

    /// `own_note` ends the id of a note that is only about this control, if there is one.
    fn validity(&self, out: &mut Template, own_note: Option<&str>) {
        let notes = [own_note, (!self.help.is_empty()).then_some("help"), self.invalid.then_some("error")];
        let ids: Vec<_> = notes.into_iter().flatten().map(|note| format!("{}-{note}", self.id)).collect();
        let mut tag = Tag::bare(&mut out.text);
        tag.some("aria-invalid", self.invalid.then_some("true")).text("aria-describedby", &ids.join(" "));
    }

    /// The field's choices, after an empty one where the control needs a way to hold no value.
    pub(super) fn choices(&self) -> Vec<Choice> {
        let (spec, text) = (self.spec, |text| translate(self.locale, text).into_owned());
        let empty = match self.control {
            _ if spec.list.is_some() && !spec.has_rows() => None,
            Control::Radios if spec.optional || self.lenient => Some(text("None")),
            Control::Select if spec.optional || self.lenient || spec.default.is_none() => Some(String::new()),
            _ => None,
        };
        let empty = empty.map(|label| {
            Choice::new("", if spec.placeholder.is_empty() { label } else { spec.placeholder.to_string() })
        });
        let listed = match &spec.rules.choices {
            Some(choices) => choices.to_vec(),
            None if spec.kind() == Some(Kind::Bool) => {
                vec![Choice::new(true, text("Yes")), Choice::new(false, text("No"))]
            }
            None => Vec::new(),
        };
        empty.into_iter().chain(listed).collect()
    }

    fn select_options(&self, out: &mut Template) {
        out.text += ">";
        for choice in self.choices() {
            Tag::open(&mut out.text, "option", Attributes::NONE)
                .set("value", &choice.value)
                .text("title", &choice.help);
            out.hole(Hole::Chosen(choice.value, " selected"));
            out.text += ">";
            escape(&mut out.text, &choice.label);
            out.text += "</option>";
        }
        out.text += "</select>";
    }

    fn options(&self, out: &mut Template, extra: &Attributes) {
        for (index, choice) in self.choices().iter().enumerate() {
            out.text += "<div class=\"webmcp-choice\">";
            self.option_control(out, index, choice, extra);
            self.option_label(out, index, choice, Attributes::NONE);
            self.option_help(out, index, choice, Attributes::NONE);
            out.text += "</div>";
        }
    }

    /// The first option has the field's own id, so that the summary's link reaches it.
    fn option_id(&self, index: usize) -> String {
        if index == 0 { self.id.clone() } else { format!("{}-{index}", self.id) }
    }

    pub(super) fn option_control(
        &self,
        out: &mut Template,
        index: usize,
        choice: &Choice,
        extra: &Attributes,
    ) {
        let is_radio =
            self.control != Control::Checkboxes && self.spec.list.is_none() || self.spec.has_rows();
        let mut tag = Tag::open(&mut out.text, "input", extra);
        tag.set("type", if is_radio { "radio" } else { "checkbox" }).set("id", &self.option_id(index));
        tag.set("name", self.name).set("value", &choice.value).flag("required", is_radio && self.required);
        if index == 0 {
            self.describe(&mut tag);
        }
        tag.flag("data-webmcp-human", self.spec.human_only).finish();
        self.validity(out, (!choice.help.is_empty()).then(|| format!("{index}-help")).as_deref());
        out.hole(Hole::Chosen(choice.value.clone(), " checked"));
        out.text += ">";
    }

    pub(super) fn option_label(&self, out: &mut Template, index: usize, choice: &Choice, extra: &Attributes) {
        Tag::open(&mut out.text, "label", extra)
            .set("for", &self.option_id(index))
            .around(&choice.label, "label");
    }

    pub(super) fn option_help(&self, out: &mut Template, index: usize, choice: &Choice, extra: &Attributes) {
        if !choice.help.is_empty() {
            let id = format!("{}-{index}-help", self.id);
            Tag::open(&mut out.text, "p", extra)
                .class("webmcp-help")
                .set("id", &id)
                .around(&choice.help, "p");
        }
    }
}
