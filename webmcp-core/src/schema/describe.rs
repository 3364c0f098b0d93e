//! A field's description for agents: its help, then the rules that nothing else tells them.

use crate::field::{Audience, Choice, Kind, Sentence, Spec};
use crate::locale::{Locale, fill, translate};

const MAX_CHARS: usize = 256;

pub(crate) fn describe(spec: &Spec, audience: Audience, locale: Option<&Locale>) -> String {
    let mut text = Sentences { text: spec.help.to_string(), locale };
    let (rules, is_form) = (&spec.rules, audience == Audience::Form);
    if is_form && text.text.is_empty() {
        text.text = spec.label.to_string();
    }
    if rules.choices.is_none() {
        text.add(spelling(spec, audience).map(Sentence::new));
        rules.iter().for_each(|rule| text.add(rule.words(spec, audience)));
    }
    if is_form && !spec.has_rows() {
        text.add(spec.list.and_then(|list| list.words()));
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

/// How to write the value, where the schema's type does not say.
fn spelling(spec: &Spec, audience: Audience) -> Option<&'static str> {
    match spec.kind()? {
        Kind::Email if audience == Audience::Form => Some("An email address."),
        Kind::Url if audience == Audience::Form => Some("An http or https address."),
        Kind::Decimal if !spec.is_number_for(audience) => Some("A number, as a string."),
        Kind::Integer { .. } if !spec.is_number_for(audience) => Some("A whole number, as a string."),
        Kind::Time => Some("As HH:MM."),
        Kind::DateTime => Some("As YYYY-MM-DDTHH:MM."),
        _ => None,
    }
}

struct Sentences<'a> {
    text: String,
    locale: Option<&'a Locale>,
}

impl Sentences<'_> {
    fn add(&mut self, sentence: Option<Sentence>) {
        if let Some(Sentence { template, values }) = sentence {
            self.push(&fill(&translate(self.locale, template), &values));
        }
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
