//! The choices of a field, as radios, checkboxes or the options of a `<select>`.

use std::borrow::Cow;
use std::fmt::Display;

use foldhash::HashSet;

use super::control::Control;
use super::html::{Attributes, Id, Tag, Text};
use super::part::Element;
use super::{BoundField, Part};
use crate::Choice;
use crate::field::{Dependence, Kind, Value};
use crate::setup::without_rows;

/// One radio or checkbox of a field that has choices.
#[derive(Debug)]
pub struct BoundOption<'a> {
    field: &'a BoundField<'a>,
    index: usize,
    choice: Cow<'a, Choice>,
    is_checked: bool,
}

impl BoundOption<'_> {
    /// The value that is submitted.
    pub fn value(&self) -> &str {
        &self.choice.value
    }

    /// Whether the option is chosen.
    pub fn is_checked(&self) -> bool {
        self.is_checked
    }

    /// The `<label>`.
    pub fn label(&self) -> Part<'_> {
        Part::of_field(self.field, Element::OptionLabel(self))
    }

    /// The `<input>`.
    pub fn control(&self) -> Part<'_> {
        Part::of_field(self.field, Element::OptionControl(self))
    }

    /// The choice's help text, or nothing.
    pub fn help(&self) -> Part<'_> {
        Part::of_field(self.field, Element::OptionHelp(self))
    }

    pub(super) fn write_label(&self, out: &mut String, extra: &Attributes) {
        Tag::open_with(out, "label", extra).render("for", self.id()).around(Text(&self.choice.label));
    }

    pub(super) fn write_control(&self, out: &mut String, extra: &Attributes) {
        let field = self.field;
        let is_radio = field.holds_one_choice();
        let mut tag = Tag::open_with(out, "input", extra);
        tag.word("type", if is_radio { "radio" } else { "checkbox" }).render("id", self.id());
        tag.set("name", field.name()).set("value", self.value());
        tag.flag(field.required_attribute(), is_radio && field.is_required());
        tag.some("data-webmcp-shows", field.cases_shown_by(self.value()));
        if self.index == 0 {
            field.describe_for_browser(&mut tag);
        }
        field.memory_attributes(&mut tag, "");
        field.link_notes(&mut tag, self.help_id()).flag("checked", self.is_checked).end();
    }

    pub(super) fn write_help(&self, out: &mut String, extra: &Attributes) {
        if let Some(id) = self.help_id() {
            Tag::open_with(out, "p", extra)
                .class("webmcp-help")
                .render("id", id)
                .around(Text(&self.choice.help));
        }
    }

    /// The first option has the field's own id, so that the summary's link reaches it.
    fn id(&self) -> Id<'_> {
        if self.index == 0 { self.field.control_id() } else { self.field.control_id().option(self.index) }
    }

    fn help_id(&self) -> Option<Id<'_>> {
        (!self.choice.help.is_empty()).then(|| self.field.control_id().option(self.index).with("-help"))
    }
}

impl BoundField<'_> {
    /// A radio or checkbox for each choice, to lay out yourself.
    pub fn options(&self) -> impl Iterator<Item = BoundOption<'_>> {
        let mut chosen: Vec<_> = self.shown().items().iter().filter_map(Value::text).collect();
        chosen.sort_unstable();
        let choices = self.empty_choice().map(Cow::Owned).into_iter().chain(self.choices());
        choices.enumerate().map(move |(index, choice)| {
            let is_checked = match choice.value() {
                "" => self.value.is_missing(),
                value => chosen.binary_search(&value).is_ok(),
            };
            BoundOption { field: self, index, choice, is_checked }
        })
    }

    /// The radio or checkbox with this value, for one row of a table. `None` if that is not offered.
    pub fn option(&self, value: impl Display) -> Option<BoundOption<'_>> {
        let value = value.to_string();
        self.options().find(|option| option.value() == value)
    }

    pub(super) fn write_options(&self, out: &mut String, extra: &Attributes) {
        for option in self.options() {
            *out += r#"<div class="webmcp-choice">"#;
            option.write_control(out, extra);
            option.write_label(out, Attributes::NONE);
            option.write_help(out, Attributes::NONE);
            *out += "</div>";
        }
    }

    pub(super) fn write_buttons(&self, out: &mut String, extra: &Attributes) {
        let is_handed_over = self.form.bound.is_some_and(|bound| bound.hand_over().is_some());
        let mut group = Tag::open(out, "div");
        group.class("webmcp-buttons").word("role", "group").set("aria-label", &self.spec.label).end();
        for (index, choice) in self.choices().enumerate() {
            let mut tag = Tag::open_with(out, "button", extra);
            // The summary's link leads to the first.
            tag.word("type", "submit").some("id", (index == 0).then(|| self.control_id()));
            tag.set("name", self.name()).set("value", choice.value()).text("title", &choice.help);
            tag.some("aria-describedby", self.error_id());
            tag.flag("data-webmcp-filled", is_handed_over && self.value() == choice.value());
            tag.around(&choice.label);
        }
        *out += "</div>";
    }

    pub(super) fn write_select_options(&self, out: &mut String) {
        match &self.spec.dependence {
            Some(dependence) => self.write_option_groups(out, dependence),
            None => {
                self.options().for_each(|each| self.write_select_option(out, &each.choice, each.is_checked))
            }
        }
    }

    fn write_select_option(&self, out: &mut String, choice: &Choice, is_selected: bool) {
        let mut tag = Tag::open(out, "option");
        tag.set("value", choice.value()).text("title", &choice.help);
        tag.some("data-webmcp-shows", self.cases_shown_by(choice.value()));
        tag.flag("selected", is_selected).around(Text(&choice.label));
    }

    /// Each group has the label of the other field's choice. Script hides those that do not apply.
    fn write_option_groups(&self, out: &mut String, dependence: &Dependence) {
        let mut chosen: HashSet<_> = self.shown().items().iter().filter_map(Value::text).collect();
        let name = format!("{}{}", self.path.trim_end_matches(|c| c != '.'), dependence.on);
        let leader = self.form.specs.at(&without_rows(&name));
        let others = leader.and_then(|leader| leader.rules.choices.as_ref());
        if let Some(empty) = self.empty_choice() {
            self.write_select_option(out, &empty, self.value.is_missing());
        }
        for (value, choices) in &dependence.groups {
            let Some(other) = others.and_then(|others| others.find(value)) else { continue };
            Tag::open(out, "optgroup").set("label", &other.label).set("data-webmcp-for", value).end();
            for choice in choices.iter() {
                // A choice that several groups have is selected in only one.
                self.write_select_option(out, choice, chosen.remove(choice.value()));
            }
            *out += "</optgroup>";
        }
    }

    /// A list whose items each have a row holds one choice in each.
    fn holds_one_choice(&self) -> bool {
        self.spec.list.is_none() || self.spec.has_rows()
    }

    /// The choice that stands for no value, where the control needs one.
    fn empty_choice(&self) -> Option<Choice> {
        let spec = self.spec;
        let may_be_empty = spec.optional || self.in_optional_group || self.has_stored_secret();
        let label = match Control::of(spec) {
            _ if !self.holds_one_choice() => return None,
            Control::Radios if may_be_empty => self.form.translate("None"),
            Control::Select if may_be_empty || spec.default.is_none() || spec.dependence.is_some() => {
                "".into()
            }
            _ => return None,
        };
        Some(Choice::new("", if spec.placeholder.is_empty() { label } else { spec.placeholder.clone() }))
    }

    pub(super) fn choices(&self) -> impl Iterator<Item = Cow<'_, Choice>> {
        let listed = self.spec.rules.choices.as_deref();
        let is_yes_or_no = listed.is_none() && self.spec.kind() == Some(Kind::Bool);
        let answers = if is_yes_or_no { &[(true, "Yes"), (false, "No")][..] } else { &[] };
        let answers =
            answers.iter().map(|(value, label)| Cow::Owned(Choice::new(value, self.form.translate(label))));
        listed.unwrap_or_default().iter().map(Cow::Borrowed).chain(answers)
    }
}
