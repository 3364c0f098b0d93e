//! The pieces of a form, for layouts that place them one by one.

use std::fmt::{self, Display};

use maud::{Markup, Render, html};

use super::fieldset::InnerLayout;
use super::html::{Attributes, Tag, Text};
use super::render::Rendering;
use super::{BoundField, BoundOption};
use crate::error::MAY_BE_DONE;
use crate::input::{BoundForm, Change};
use crate::locale::fill;

/// How many changes of each kind the summary lists after a conflict.
const MOST_CHANGES: usize = 20;

/// One element of a form, which takes further attributes before it is spliced.
#[must_use]
pub struct Part<'a> {
    form: &'a Rendering<'a>,
    element: Element<'a>,
    attributes: Attributes,
}

pub(super) enum Element<'a> {
    Label(BoundField<'a>),
    Control(BoundField<'a>),
    Help(BoundField<'a>),
    Errors(BoundField<'a>),
    OptionLabel(&'a BoundOption<'a>),
    OptionControl(&'a BoundOption<'a>),
    OptionHelp(&'a BoundOption<'a>),
    Submit,
    /// The submit buttons of a tool that has one for each of this field's choices.
    Buttons(BoundField<'a>),
    Summary,
    Nothing,
}

impl<'a> Part<'a> {
    pub(super) fn new(form: &'a Rendering<'a>, element: Element<'a>, attributes: Attributes) -> Self {
        Self { form, element, attributes }
    }

    pub(super) fn of_field(field: &BoundField<'a>, element: Element<'a>) -> Self {
        let element =
            if field.spec.has_control() && !field.is_withheld() { element } else { Element::Nothing };
        Self::new(field.form, element, Attributes::default())
    }

    /// Adds classes.
    pub fn class(self, class: impl Display) -> Self {
        self.attr("class", class)
    }

    /// Sets any attribute, such as `hx-get` or `rows`, in place of the library's own.
    ///
    /// `false` removes a boolean attribute such as `disabled` or `required`.
    pub fn attr(mut self, name: &str, value: impl Display) -> Self {
        self.attributes.add(name, &value);
        self
    }

    /// Like [`attr`](Self::attr), and does nothing for `None`.
    pub fn maybe_attr(self, name: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }
}

impl Render for Part<'_> {
    fn render_to(&self, out: &mut String) {
        let extra = &self.attributes;
        if let Some(mistake) = extra.mistake(&["id", "name", "aria-describedby"]) {
            return self.form.mistake(mistake);
        }
        match &self.element {
            Element::Label(field) => field.write_label(out, extra),
            Element::Control(field) if field.spec.is_buttons() => field.write_buttons(out, extra),
            Element::Control(field) if field.is_fieldset() => {
                field.write_fieldset(out, InnerLayout::default())
            }
            Element::Control(field) => {
                field.write_control(out, extra);
                field.write_stored_secret(out);
            }
            Element::Help(field) => field.write_help(out, extra),
            Element::Errors(field) => field.write_errors(out, extra),
            Element::OptionLabel(option) => option.write_label(out, extra),
            Element::OptionControl(option) => option.write_control(out, extra),
            Element::OptionHelp(option) => option.write_help(out, extra),
            Element::Submit => self.form.write_submit(out, extra),
            Element::Buttons(field) => {
                self.form.write_before_submit(out);
                field.write_help(out, Attributes::NONE);
                field.write_errors(out, Attributes::NONE);
                field.write_buttons(out, extra);
            }
            Element::Summary => self.form.write_summary(out, extra),
            Element::Nothing => {}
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

impl Rendering<'_> {
    fn write_summary(&self, out: &mut String, extra: &Attributes) {
        self.has_summary.set(true);
        let Some(bound) = self.bound.filter(|bound| !bound.errors.is_empty()) else { return };
        // Custom checks run after the rules, so their errors come out of turn.
        let mut errors: Vec<_> =
            bound.errors.iter().map(|error| (self.specs.position_of(error.field()), error)).collect();
        errors.sort_by_key(|(position, _)| *position);
        let may_be_done = bound.errors.iter().any(|error| error.code() == MAY_BE_DONE);
        let heading =
            if may_be_done { "Before you send this again:" } else { "The form was not sent. Please check:" };
        let mut tag = Tag::open_with(out, "div", extra);
        tag.class("webmcp-summary").word("role", "alert").word("tabindex", "-1").flag("autofocus", true);
        tag.around(html! {
            p { (Text(&self.translate(heading))) }
            ul {
                @for (_, error) in errors {
                    @if let Some(label) = self.specs.label_of(error.field(), None) {
                        li { a href={ "#" (self.id_of(error.field())) } { (label) ": " (Text(error.message())) } }
                    } @else {
                        li { (error) }
                    }
                }
            }
            @if bound.is_edit() {
                (self.changes(bound, Change::Own, "webmcp-own", "Your changes, which are not saved yet:"))
                (self.changes(bound, Change::Newer, "webmcp-newer", "The form now has these saved values:"))
                (self.changes(bound, Change::Replaces, "webmcp-saved", "Sending it again replaces these saved values:"))
            }
        });
    }

    /// After a conflict, one list of what has changed.
    fn changes(&self, bound: &BoundForm, change: Change, class: &str, heading: &str) -> Markup {
        let lines = bound.changes(change);
        html! {
            @if !lines.is_empty() {
                div class=(class) {
                    p { (self.translate(heading)) }
                    ul {
                        @for line in lines.iter().take(MOST_CHANGES) { li { (line) } }
                        @if lines.len() > MOST_CHANGES { li { "…" } }
                    }
                }
            }
        }
    }

    fn write_submit(&self, out: &mut String, extra: &Attributes) {
        self.write_before_submit(out);
        let info = &self.tool.info;
        let text = [info.submit, info.title].into_iter().find(|text| !text.is_empty()).unwrap_or("Submit");
        Tag::open_with(out, "button", extra).word("type", "submit").around(Text(&self.translate(text)));
    }

    /// The place for a live form's preview, and the phrase.
    pub(super) fn write_before_submit(&self, out: &mut String) {
        if self.has_reached_submit.replace(true) {
            return;
        }
        if self.tool.info.live && self.scope.framework.has_preview(self.tool) {
            // Script fills it, since without script it would stay the same while the values change.
            *out += r#"<dl class="webmcp-preview" aria-live="polite" data-webmcp-private></dl>"#;
        }
        if !self.tool.info.phrase.is_empty() {
            self.write_phrase(out);
        }
    }

    /// Like any confirmation, the phrase guards against a slip, so the browser checks it.
    fn write_phrase(&self, out: &mut String) {
        let (id, phrase) = (self.id_of("_phrase"), self.translate(self.tool.info.phrase));
        let label = fill(&self.translate("Type “{phrase}” to confirm"), &[("phrase", &phrase)]);
        let field = html! {
            div.webmcp-field {
                label for=(id) { (label) }
                input type="text" id=(id) name="_phrase" pattern=(literal_pattern(&phrase))
                    autocomplete="off" required data-webmcp-human;
            }
        };
        field.render_to(out);
    }
}

/// The regular expression that matches only this text.
fn literal_pattern(text: &str) -> String {
    let escape = |c| r"^$\.*+?()[]{}|/".contains(c).then_some('\\');
    text.chars().flat_map(|c| escape(c).into_iter().chain([c])).collect()
}
