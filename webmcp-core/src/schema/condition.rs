//! When a field applies. Providers refuse `if` and `oneOf`, so agents are told in words.

use crate::field::{Condition, Spec, Specs};
use crate::json::Json;
use crate::locale::{Locale, fill, translate};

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
pub(super) fn words(specs: &Specs, spec: &Spec, is_required: bool, locale: Option<&Locale>) -> String {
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
pub(super) fn keywords(spec: &Spec, schema: &mut Json) {
    if !spec.is_conditional() {
        return;
    }
    let values = |condition: &Condition| condition.values.iter().map(|value| value.as_str()).collect();
    let members = spec.conditions.iter().map(|condition| (condition.controller.into(), values(condition)));
    schema.set("x-when", Json::Object(members.collect()));
    schema.set_some("x-required", spec.is_required().then_some(true));
}
