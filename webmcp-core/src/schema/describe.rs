//! A field's description for agents: its help, when it applies, and the rules that nothing else tells them.
//!
//! Providers refuse `if` and `oneOf`, so a condition is told in words.

use crate::field::{Audience, Choice, Choices, Condition, Dependence, Kind, Sentence, Spec, Specs};
use crate::json::Json;
use crate::locale::{Locale, fill, translate};

/// Hosts drop a tool that has a longer description of an argument.
const MAX_CHARS: usize = 256;

/// For the schema that a browser makes of the form. It has the choices' labels already.
pub(crate) fn describe_for_form(spec: &Spec, locale: Option<&Locale>) -> String {
    let mut description = Description::of(spec, "", Audience::Form, locale);
    let choices = spec.rules.choices.as_deref().unwrap_or_default();
    description.push_all(&explanations(choices));
    // Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1.
    // A thin space is beyond it.
    let is_ascii = description.0.is_ascii()
        && spec.rules.pattern.is_none_or(|pattern| pattern.html.is_ascii())
        && choices.iter().all(|choice| choice.value.is_ascii() && choice.label.is_ascii());
    if is_ascii { description.0 } else { description.0 + "\u{2009}" }
}

pub(crate) fn add_to_description(schema: &mut Json, sentence: &str) {
    let mut description = Description(schema.text("description").unwrap_or_default().into());
    if description.push(sentence) {
        schema.set("description", description.0);
    }
}

pub(super) struct Description(pub(super) String);

impl Description {
    /// `condition` says when the field applies. No error could make up for that, so the help gives way to it.
    pub(super) fn of(spec: &Spec, condition: &str, audience: Audience, locale: Option<&Locale>) -> Self {
        let is_form = audience == Audience::Form;
        let start = if is_form && spec.help.is_empty() { &spec.label } else { &spec.help };
        let mut sentences = Vec::new();
        if let Some(button) = spec.required_for {
            sentences.push(Sentence::new("Required when submitting with {button}.").with("button", button));
        }
        if let Some(dependence) = &spec.dependence {
            sentences.push(Sentence::new("The choices depend on {field}.").with("field", dependence.on));
        } else if spec.lookup {
            sentences
                .push(Sentence::new("Give its name or its value. If several match, the error lists them."));
        } else if spec.rules.choices.is_none() {
            sentences.extend(spelling(spec, audience));
            sentences.extend(spec.rules.iter().filter_map(|rule| rule.words(spec, audience)));
        }
        if is_form && !spec.has_rows() {
            sentences.extend(spec.list.and_then(|list| list.words()));
        }
        let mut description = match condition.chars().count() {
            0 => Self(cut(start, MAX_CHARS)),
            length => Self(cut(start, MAX_CHARS.saturating_sub(length + 2))),
        };
        if !condition.is_empty() {
            description.push(&cut(condition, MAX_CHARS - 2));
        }
        for sentence in sentences {
            description.push(&sentence.translated(locale));
        }
        description
    }

    /// Adds a sentence if hosts would still accept the description. Errors state the rest.
    pub(super) fn push(&mut self, sentence: &str) -> bool {
        let joint = match self.0.chars().next_back() {
            None => "",
            Some(last) if last.is_alphanumeric() => ". ",
            Some(_) => " ",
        };
        let fits = self.0.chars().count() + joint.len() + sentence.chars().count() <= MAX_CHARS;
        if fits {
            self.0 += joint;
            self.0.extend(sentence.chars().map(|c| if c.is_control() { ' ' } else { c }));
        }
        fits
    }

    /// Adds all of the sentences or none, since part of a list would pass for the whole.
    pub(super) fn push_all(&mut self, sentences: &[String]) -> bool {
        let before = self.0.len();
        let fits = sentences.iter().all(|sentence| self.push(sentence));
        if !fits {
            self.0.truncate(before);
        }
        fits
    }
}

fn cut(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return String::with_capacity(MAX_CHARS) + text;
    }
    text.chars().take(most.saturating_sub(1)).chain((most > 0).then_some('…')).collect()
}

/// A sentence for each choice whose label or help says more than its value.
pub(super) fn explanations(choices: &[Choice]) -> Vec<String> {
    let explain = |choice: &Choice| match (choice.has_own_label(), &*choice.help) {
        (false, "") => None,
        (false, help) => Some(sentence(choice, help)),
        (true, "") => Some(sentence(choice, &choice.label)),
        (true, help) => Some(sentence(choice, &[choice.label(), ", ", help].concat())),
    };
    // No more could fit.
    choices.iter().filter_map(explain).take(MAX_CHARS).collect()
}

/// The same without the help.
pub(super) fn labels(choices: &[Choice]) -> Vec<String> {
    let labelled = choices.iter().filter(|choice| choice.has_own_label());
    labelled.map(|choice| sentence(choice, &choice.label)).take(MAX_CHARS).collect()
}

/// A sentence for each value of the field that these choices depend on: `With acme: 1 (Anvil), 2 (Rope).`
pub(super) fn groups(dependence: &Dependence, locale: Option<&Locale>) -> Vec<String> {
    let describe = |(value, choices): &(_, Choices)| {
        let captions: Vec<_> = choices.iter().take(MAX_CHARS).map(Choice::caption).collect();
        let sentence = Sentence::new("With {value}: {choices}.").with("value", value);
        sentence.with("choices", captions.join(", ")).translated(locale)
    };
    dependence.groups.iter().take(MAX_CHARS).map(describe).collect()
}

fn sentence(choice: &Choice, meaning: &str) -> String {
    [choice.value(), ": ", meaning.trim_end_matches('.'), "."].concat()
}

/// How to write the value, where the schema's type does not say.
fn spelling(spec: &Spec, audience: Audience) -> Option<Sentence> {
    if let Some(zone) = &spec.zone {
        let words = match audience {
            Audience::Form => "As YYYY-MM-DDTHH:MM in {zone}.",
            _ => "As YYYY-MM-DDTHH:MM in {zone}, or with Z or an offset.",
        };
        return Some(Sentence::new(words).with("zone", zone.name()));
    }
    Some(Sentence::new(match spec.kind()? {
        Kind::Email if audience == Audience::Form => "An email address.",
        Kind::Url if audience == Audience::Form => "An http or https address.",
        Kind::Decimal if !spec.is_number_for(audience) => "A number, as a string.",
        Kind::Integer { .. } if !spec.is_number_for(audience) => "A whole number, as a string.",
        Kind::Time => "As HH:MM.",
        Kind::DateTime => "As YYYY-MM-DDTHH:MM.",
        _ => return None,
    }))
}

/// The sentence for one condition, with the controller and its values as the reader knows them.
pub(crate) fn only_if<'v>(
    controller: &Spec,
    name: &str,
    values: impl Iterator<Item = &'v str>,
    locale: Option<&Locale>,
) -> String {
    let words = match controller.list {
        Some(_) => "Only if {field} includes {value}.",
        None => "Only if {field} is {value}.",
    };
    fill(&translate(locale, words), &[("field", name), ("value", &any_of(values, locale))])
}

pub(crate) fn any_of<'v>(values: impl Iterator<Item = &'v str>, locale: Option<&Locale>) -> String {
    let either = translate(locale, "{one} or {other}");
    let join = |one, other| fill(&either, &[("one", one), ("other", other)]);
    values.map(String::from).reduce(join).unwrap_or_default()
}

/// Empty for a field that always applies.
pub(super) fn condition_words(
    specs: &Specs,
    spec: &Spec,
    is_required: bool,
    locale: Option<&Locale>,
) -> String {
    let sentence = |condition: &Condition| {
        let values = condition.values.iter().map(|value| value.as_str());
        Some(only_if(specs.controller(condition)?, condition.controller, values, locale))
    };
    let mut sentences: Vec<_> = spec.conditions.iter().filter_map(sentence).collect();
    if spec.is_conditional() && is_required {
        sentences.push(translate(locale, "Then it is required.").into());
    }
    sentences.join(" ")
}

/// The same as keywords, so that a manifest shows a change.
pub(super) fn condition_keywords(spec: &Spec, schema: &mut Json) {
    if !spec.is_conditional() {
        return;
    }
    let values = |condition: &Condition| condition.values.iter().map(|value| value.as_str()).collect();
    let members = spec.conditions.iter().map(|condition| (condition.controller.into(), values(condition)));
    schema.set("x-when", Json::Object(members.collect()));
    schema.set_some("x-required", spec.is_required().then_some(true));
}
