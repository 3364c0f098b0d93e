//! The element around a field that only applies at times.
//!
//! Script hides it by `data-webmcp-when`. Without script the stylesheet does, by matching its `data-webmcp-case`
//! with the `data-webmcp-shows` of a controller's options. Without either, its legend says when it applies.

use compact_str::format_compact;
use maud::{Markup, PreEscaped, Render};

use super::BoundField;
use super::html::Tag;
use crate::field::{Condition, Kind, Spec};
use crate::locale::fill;
use crate::schema::{any_of, only_if};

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

    pub(super) fn write_section(&self, out: &mut String, write_content: impl FnOnce(&mut String)) {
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
        tag.class("webmcp-when").set("data-webmcp-when", serde_json::to_string(&when).unwrap_or_default());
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
