//! A field's description for agents: its help, then the rules that nothing else tells them.

use std::fmt::Display;

use crate::field::{Kind, Spec};
use crate::locale::{fill, translate};
use crate::{Choice, Locale};

const MAX_CHARS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    /// Reads our schema.
    Schema,
    /// Reads the schema that the browser makes of the form, which loses most limits.
    Form,
}

pub(crate) fn describe(spec: &Spec, audience: Audience, locale: Option<&Locale>) -> String {
    let mut text = Sentences { text: spec.help.to_string(), locale };
    let (rules, is_form) = (&spec.rules, audience == Audience::Form);
    if is_form && text.text.is_empty() {
        text.text = spec.label.to_string();
    }
    let (min, max) = (rules.min.as_ref(), rules.max.as_ref());
    match spec.kind().filter(|_| rules.choices.is_none()) {
        Some(kind) if kind.is_textual() && is_form => {
            match kind {
                Kind::Email => text.add("An email address.", &[]),
                Kind::Url => text.add("An http or https address.", &[]),
                _ => {}
            }
            let lengths =
                ["{min} to {max} characters.", "At least {min} characters.", "At most {max} characters."];
            text.bounds(rules.min_length, rules.max_length, lengths);
        }
        Some(kind) if kind.is_numeric() => {
            let is_text = if is_form { !spec.is_number_control() } else { spec.is_wide() };
            if is_text {
                text.add(
                    if kind == Kind::Decimal {
                        "A number, as a string."
                    } else {
                        "A whole number, as a string."
                    },
                    &[],
                );
                text.bounds(min, max, ["From {min} to {max}.", "At least {min}.", "At most {max}."]);
            }
            if let Some(step) = rules.step.as_deref().filter(|_| is_text || !spec.steps_from_zero()) {
                text.add(
                    "In steps of {step} from {base}.",
                    &[("step", step), ("base", spec.step_base().unwrap_or("0"))],
                );
            }
        }
        Some(kind @ (Kind::Date | Kind::Time | Kind::DateTime)) => {
            match kind {
                Kind::Time => text.add("As HH:MM.", &[]),
                Kind::DateTime => text.add("As YYYY-MM-DDTHH:MM.", &[]),
                _ => {}
            }
            text.bounds(min, max, ["From {min} to {max}.", "{min} or later.", "{max} or earlier."]);
            if let Some(step) = &rules.step {
                text.add("In steps of {step} seconds.", &[("step", step)]);
            }
        }
        _ => {}
    }
    if let Some(list) = spec.list.filter(|_| is_form && !spec.has_rows()) {
        text.bounds(
            list.min,
            list.max,
            ["Choose {min} to {max}.", "Choose at least {min}.", "Choose at most {max}."],
        );
    }
    let choices = rules.choices.as_deref().unwrap_or_default();
    text.choices(choices);
    // Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1.
    // A thin space is beyond it.
    let is_ascii = text.text.is_ascii()
        && rules.pattern.is_none_or(|pattern| pattern.html.is_ascii())
        && choices.iter().all(|choice| choice.value.is_ascii() && choice.label.is_ascii());
    if is_form && !is_ascii {
        text.text.push('\u{2009}');
    }
    text.text
}

struct Sentences<'a> {
    text: String,
    locale: Option<&'a Locale>,
}

impl Sentences<'_> {
    fn add(&mut self, template: &str, values: &[(&str, &str)]) {
        self.push(&fill(&translate(self.locale, template), values));
    }

    fn bounds<B: Display>(&mut self, min: Option<B>, max: Option<B>, [both, at_least, at_most]: [&str; 3]) {
        let template = match (&min, &max) {
            (Some(_), Some(_)) => both,
            (Some(_), None) => at_least,
            (None, Some(_)) => at_most,
            (None, None) => return,
        };
        let [min, max] = [min, max].map(|bound| bound.map(|bound| bound.to_string()).unwrap_or_default());
        self.add(template, &[("min", &min), ("max", &max)]);
    }

    fn choices(&mut self, choices: &[Choice]) {
        for choice in choices {
            let meaning = match (choice.has_own_label(), &*choice.help) {
                (false, "") => continue,
                (false, help) => help.to_owned(),
                (true, "") => choice.label.to_string(),
                (true, help) => format!("{}, {help}", choice.label),
            };
            if !self.push(&format!("{}: {}.", choice.value, meaning.trim_end_matches('.'))) {
                break;
            }
        }
    }

    /// Adds a sentence if hosts would still accept the description. Errors state the rest.
    fn push(&mut self, sentence: &str) -> bool {
        let joint = match self.text.chars().next_back() {
            None => "",
            Some(last) if last.is_alphanumeric() => ". ",
            Some(_) => " ",
        };
        let fits = self.text.chars().count() + joint.len() + sentence.chars().count() <= MAX_CHARS;
        if fits {
            self.text += joint;
            self.text.extend(sentence.chars().map(|c| if c.is_control() { ' ' } else { c }));
        }
        fits
    }
}
