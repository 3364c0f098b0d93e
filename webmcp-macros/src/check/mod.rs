//! The checks that do not need a field's type. `expand::type_checks` has the others.

mod conditions;
mod text;

use syn::Ident;
use syn::ext::IdentExt;

pub(crate) use self::conditions::tagged;
use crate::ast::{Enum, Field, FieldAttrs, Risk, Role, Struct, Tool, Variant};
use crate::errors::{Errors, closest};
use crate::parse::type_name;
use crate::rules::Rule;

/// The annotations that other attributes set, and those attributes.
const HINTS: [(&str, &str); 3] = [
    ("readOnlyHint", "read_only"),
    ("consequentialHint", "consequential"),
    ("untrustedContentHint", "untrusted_output"),
];

pub(crate) fn tool(item: &mut Struct<'_>, tool: &Tool, errors: &mut Errors) {
    texts(item.ident, tool, errors);
    risk(tool, errors);
    annotations(tool, errors);
    fields(item, errors);
    for field in item.fields.iter_mut().filter(|field| field.attrs.is_human_only()) {
        if let Some(message) = tool.human_only_error(field.ident) {
            errors.add(field.ident.span(), message);
            field.has_error = true;
        }
    }
}

fn texts(ident: &Ident, tool: &Tool, errors: &mut Errors) {
    match &tool.name {
        Some(name) => text::tool_name(name, errors),
        None if tool.has_error => {}
        None => text::tool_name(&type_name(ident, None), errors),
    }
    let missing = "agents choose a tool by its description; add a doc comment, or `description = \"…\"`";
    match &tool.description {
        Some(text) if text.value.trim().is_empty() => errors.add(text.span, missing),
        Some(text) => text::prose("description", text, text::TOOL_DESCRIPTION, errors),
        None if tool.has_error => {}
        None => errors.add(ident.span(), missing),
    }
    text::caption("title", tool.title.as_ref(), errors);
    text::caption("button's text", tool.submit.as_ref(), errors);
    match tool.phrase.as_ref().map(|phrase| &phrase.value) {
        Some(phrase) if text::is_padded(phrase) => {
            errors.add(phrase.span, "remove the space around the phrase")
        }
        phrase => text::caption("phrase", phrase, errors),
    }
    for example in &tool.examples {
        text::prose("prompt", &example.prompt, text::TOOL_DESCRIPTION, errors);
    }
}

fn risk(tool: &Tool, errors: &mut Errors) {
    if let [first, second, ..] = &tool.risks[..] {
        let (first, word) = (first.value.word(), second.value.word());
        errors.add(
            second.key,
            format!("`{word}` contradicts `{first}`; one word sets the risk, so remove the other"),
        );
    }
    let reads = tool.risks.iter().any(|risk| risk.value == Risk::ReadOnly);
    if let Some(post) = tool.post.filter(|_| !reads && !tool.has_error) {
        errors.add(post, "a tool that writes is always sent by POST; remove `post`, or add `read_only`");
    }
    if let Some(word) = tool.runs_at_once() {
        for (key, span) in [("wait", tool.wait), ("phrase", tool.phrase.as_ref().map(|phrase| phrase.key))] {
            if let Some(span) = span {
                let problem =
                    format!("`{key}` is for a tool that the visitor confirms, and `{word}` runs at once");
                errors.add(span, format!("{problem}; remove one of them"));
            }
        }
    }
    if let (Some(_), Some(script)) = (tool.native, tool.script) {
        errors.add(
            script,
            "`native` leaves the tool to the browser, and `script` to the page's script; remove one of them",
        );
    }
}

fn annotations(tool: &Tool, errors: &mut Errors) {
    for (index, annotation) in tool.annotations.iter().enumerate() {
        let (key, span) = (&annotation.key.value, annotation.key.span);
        if let Some((_, word)) = HINTS.iter().find(|(hint, _)| hint == key) {
            errors.add(
                span,
                format!("`{key}` follows from the declaration; remove it, and use `{word}` to set it"),
            );
        } else if tool.annotations[..index].iter().any(|other| other.key.value == *key) {
            errors.add(span, format!("`{key}` is given twice; remove one"));
        }
    }
}

pub(crate) fn fields(item: &mut Struct<'_>, errors: &mut Errors) {
    for index in 0..item.fields.len() {
        let field = &item.fields[index];
        if field.has_error {
            continue;
        }
        let before = errors.count();
        if field.role == Role::Named {
            name(field, &item.fields[..index], errors);
        }
        text::caption("label", field.attrs.label.as_ref(), errors);
        text::caption("item label", field.attrs.item_label.as_ref(), errors);
        text::help(field.attrs.help.as_ref(), errors);
        field.attrs.rules.iter().for_each(|rule| rule.check(errors));
        placement(&field.attrs, errors);
        source_of_choices(&field.attrs, errors);
        explanation(&field.attrs, errors);
        if let Some(slider) = field.attrs.widget.as_ref().filter(|widget| widget.is("range"))
            && !field.attrs.rules.iter().any(Rule::is_closed_range)
        {
            errors.add(slider.0.span, "a slider needs both ends; add `range(min = …, max = …)`");
        }
        for ident in field.attrs.checks.iter().flat_map(|check| &check.siblings) {
            sibling(ident, field, &item.fields, errors);
        }
        conditions::when(&item.fields, index, errors);
        item.fields[index].has_error = errors.count() > before;
    }
}

/// `lookup` and `choices_by` each bring their own choices and control.
fn source_of_choices(attrs: &FieldAttrs, errors: &mut Errors) {
    let sources = attrs.rules.iter().filter_map(|rule| match rule {
        Rule::Choices(key) => Some(("choices", *key)),
        Rule::ChoicesBy(field) => Some(("choices_by", field.key)),
        Rule::Lookup(key) => Some(("lookup", *key)),
        _ => None,
    });
    let Some((word, key)) = sources.clone().find(|(word, _)| *word != "choices") else { return };
    let others = [
        sources.map(|(other, _)| other).find(|other| *other != word),
        attrs.widget.as_ref().map(|_| "widget"),
        attrs.placements.iter().map(|placement| placement.value.word()).find(|word| *word != "agent_only"),
        (word == "lookup" && attrs.is_human_only()).then_some("human_only"),
    ];
    if let Some(other) = others.into_iter().flatten().next() {
        errors.add(key, format!("`{word}` contradicts `{other}`; remove one of them"));
    }
}

fn explanation(attrs: &FieldAttrs, errors: &mut Errors) {
    let Some(words) = &attrs.explain else { return };
    if attrs.rules.iter().any(|rule| matches!(rule, Rule::Pattern(_) | Rule::Accept(_))) {
        text::prose("explanation", words, text::IN_SCHEMA, errors);
    } else {
        errors.add(words.span, "`explain` puts a `pattern` or `accept` into words; add one, or use `help`");
    }
}

fn placement(attrs: &FieldAttrs, errors: &mut Errors) {
    let [first, later @ ..] = &attrs.placements[..] else { return };
    let others = [
        later.first().map(|second| second.value.word()),
        attrs.fixed.map(|_| "fixed"),
        attrs.widget.as_ref().map(|_| "widget"),
        attrs.is_human_only().then_some("human_only"),
    ];
    if let Some(other) = others.into_iter().flatten().next() {
        errors.add(first.key, format!("`{}` contradicts `{other}`; remove one of them", first.value.word()));
    }
}

fn name(field: &Field<'_>, earlier: &[Field<'_>], errors: &mut Errors) {
    let name = &field.name;
    match earlier.iter().find(|other| other.role == Role::Named && other.name.value == name.value) {
        Some(Field { ident, .. }) => {
            errors.add(
                name.span,
                format!("`{ident}` already has the name {:?}; rename one of them", name.value),
            );
        }
        None => text::parameter_name(name, errors),
    }
}

fn sibling(ident: &Ident, field: &Field<'_>, fields: &[Field<'_>], errors: &mut Errors) {
    let message = match fields.iter().find(|other| other.ident.unraw() == ident.unraw()) {
        Some(other) if other.ident == field.ident => {
            format!("the check already gets `{ident}` as its first argument; list only other fields")
        }
        Some(other) if other.role == Role::Skipped => {
            format!("`{ident}` is skipped, so it is never submitted; remove it from the check")
        }
        Some(_) => return,
        None => no_such_field(&ident.to_string(), fields, "list other fields by their Rust names"),
    };
    errors.add(ident.span(), message);
}

fn no_such_field(name: &str, fields: &[Field<'_>], fix: &str) -> String {
    let names: Vec<_> = fields.iter().map(|field| field.ident.to_string()).collect();
    match closest(name, names.iter().map(String::as_str)) {
        Some(known) => format!("this struct has no field `{name}`; did you mean `{known}`?"),
        None => format!("this struct has no field `{name}`; {fix}"),
    }
}

pub(crate) fn choice(item: &Enum<'_>, errors: &mut Errors) {
    variants(item.variants.iter(), errors);
}

fn variants<'v>(all: impl Iterator<Item = &'v Variant<'v>>, errors: &mut Errors) {
    let choices: Vec<_> = all.filter(|variant| !variant.skipped).collect();
    for (index, variant) in choices.iter().enumerate() {
        let value = &variant.value;
        if value.value.is_empty() {
            errors.add(
                value.span,
                "an empty value means that nothing was chosen; make the field an `Option` instead",
            );
        } else if text::is_padded(value) {
            errors.add(
                value.span,
                "input is trimmed, so this could never be chosen; remove the space around it",
            );
        } else if let Some(other) = choices[..index].iter().find(|other| other.value.value == value.value) {
            let problem = format!("`{}` already has the value {:?}", other.ident, value.value);
            errors.add(value.span, format!("{problem}; rename one of them"));
        } else {
            text::prose("value", value, text::IN_SCHEMA, errors);
        }
        text::caption("label", variant.label.as_ref(), errors);
        text::help(variant.help.as_ref(), errors);
    }
}
