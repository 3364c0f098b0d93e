use super::{Audience, describe};
use crate::Locale;
use crate::decode::push_item;
use crate::field::{Item, Kind, Spec, Specs, Widget};
use crate::json::{Object, push_array, push_string};
use crate::value::Value;

pub(crate) const MAX_BYTES: usize = 16 * 1024;

// JSON Schema's `time` and `date-time` formats demand an offset, which local times lack.
const TIME: &str = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";
const DATE_TIME: &str =
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";

/// The schema that agents get. Run-time choice lists that would make it too large are left out,
/// the longest first.
pub(crate) fn input_schema(tool: &str, specs: &Specs, locale: Option<&Locale>) -> String {
    let mut writer = Writer { locale, longest_list: usize::MAX, is_manifest: false };
    loop {
        let schema = legible(writer.root(specs));
        let mut longest = None;
        if schema.len() > MAX_BYTES {
            specs.walk(&mut |path, spec| {
                let count =
                    spec.rules.choices.as_ref().filter(|_| spec.loaded_choices).map(|choices| choices.len());
                let candidate = count.filter(|count| (1..=writer.longest_list).contains(count));
                longest = longest.take().max(candidate.map(|count| (count, path.to_owned())));
            });
        }
        let Some((count, field)) = longest else { return schema };
        tracing::warn!(
            tool,
            field,
            count,
            "choices left out of a schema over 16 KB; the server still enforces them"
        );
        writer.longest_list = count - 1;
    }
}

/// Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1.
/// A thin space is beyond it.
fn legible(mut schema: String) -> String {
    if !schema.is_ascii() && schema.chars().all(|c| c <= '\u{ff}') {
        schema.insert_str(schema.len() - 1, ",\"description\":\"\u{2009}\"");
    }
    schema
}

/// Such a label tells an agent nothing, and the dialog makes it from the name.
fn repeats_name(spec: &Spec) -> bool {
    let plain = spec.name.replace('_', " ");
    let mut letters = plain.chars();
    letters
        .next()
        .map(|initial| initial.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .eq(spec.label.chars())
}

/// The schema for comparing releases. It has every label, and the bounds that agents get only in words.
pub(crate) fn manifest_schema(specs: &Specs) -> String {
    Writer { locale: None, longest_list: usize::MAX, is_manifest: true }.root(specs)
}

struct Writer<'a> {
    locale: Option<&'a Locale>,
    longest_list: usize,
    is_manifest: bool,
}

impl Writer<'_> {
    fn root(&self, specs: &Specs) -> String {
        Object::build(|schema| self.object(schema, specs, &Value::Absent))
    }

    fn object(&self, schema: &mut Object<'_>, specs: &Specs, stored: &Value) {
        let arguments = specs.iter().enumerate().filter(|(_, spec)| spec.is_argument());
        let arguments =
            arguments.map(|(position, spec)| (spec, spec.stored.as_ref().unwrap_or(stored.child(position))));
        let mut properties = schema.text("type", "object").object("properties");
        for (spec, stored) in arguments.clone() {
            let write = || Object::build(|property| self.property(property, spec, stored));
            if *stored == Value::Absent && self.longest_list == usize::MAX && !self.is_manifest {
                properties.raw(spec.name, spec.schema.0.get_or_init(write));
            } else {
                properties.raw(spec.name, &write());
            }
        }
        drop(properties);
        let mut required =
            arguments.filter(|(spec, stored)| spec.is_required() && stored.is_empty()).peekable();
        if required.peek().is_some() {
            push_array(schema.key("required"), required, |out, (spec, _)| push_string(out, spec.name));
        }
        schema.raw("additionalProperties", "false");
    }

    fn property(&self, schema: &mut Object<'_>, spec: &Spec, stored: &Value) {
        if let Some(list) = spec.list {
            self.item(&mut schema.text("type", "array").object("items"), spec, &Value::Absent);
            schema.some("minItems", list.min).some("maxItems", list.max);
            schema.flag("uniqueItems", list.unique || spec.has_choices());
        } else {
            self.item(schema, spec, &spec.fallback(stored));
        }
        if self.is_manifest || !repeats_name(spec) {
            schema.text("title", &spec.label);
        }
        let description = describe(spec, Audience::Schema, self.locale);
        if !description.is_empty() {
            schema.text("description", &description);
        }
        // Other defaults, such as today's date, would differ from one process to the next.
        let is_stable =
            spec.kind().is_some_and(|kind| kind.is_numeric() || matches!(kind, Kind::Bool | Kind::Choice));
        let default = spec.default.filter(|_| is_stable && spec.list.is_none() && *stored == Value::Absent);
        if let Some(default) = default.map(|default| default()).filter(|default| !default.is_missing()) {
            push_item(schema.key("default"), spec, &default);
        }
    }

    fn item(&self, schema: &mut Object<'_>, spec: &Spec, stored: &Value) {
        let rules = &spec.rules;
        let kind = match &spec.item {
            Item::Group(specs) => return self.object(schema, specs, stored),
            Item::Scalar(kind) => *kind,
            Item::File => return,
        };
        if spec.has_choices() {
            schema.text("type", "string");
            let is_listed = |count| count > 0 && (count <= self.longest_list || !spec.loaded_choices);
            if let Some(choices) = rules.choices.as_ref().filter(|choices| is_listed(choices.len())) {
                push_array(schema.key("enum"), choices.iter(), |out, choice| push_string(out, &choice.value));
            }
        } else if kind == Kind::Bool {
            schema.text("type", "boolean").some("enum", rules.ticked.then_some([true]));
        } else if kind.is_numeric() && !spec.is_wide() {
            schema.text("type", if kind == Kind::Decimal { "number" } else { "integer" });
            let step = rules.step.as_ref().filter(|_| spec.steps_from_zero());
            for (key, number) in
                [("minimum", rules.min.as_ref()), ("maximum", rules.max.as_ref()), ("multipleOf", step)]
            {
                if let Some(number) = number {
                    schema.raw(key, number);
                }
            }
        } else {
            self.string(schema, spec, kind);
        }
    }

    fn string(&self, schema: &mut Object<'_>, spec: &Spec, kind: Kind) {
        let rules = &spec.rules;
        let (format, pattern) = match kind {
            Kind::Email => (Some("email"), None),
            Kind::Url => (Some("uri"), None),
            Kind::Date => (Some("date"), None),
            Kind::Time => (None, Some(TIME)),
            Kind::DateTime => (None, Some(DATE_TIME)),
            Kind::Integer { .. } => (None, Some("^-?[0-9]+$")),
            _ => (rules.format, (spec.widget == Some(Widget::Color)).then_some("^#[0-9a-fA-F]{6}$")),
        };
        schema.text("type", "string").some("format", format);
        schema.some("minLength", rules.min_length).some("maxLength", rules.max_length);
        schema.some("pattern", rules.pattern.map(|pattern| pattern.schema).or(pattern));
        if self.is_manifest {
            schema.some("formatMinimum", rules.min.as_deref()).some("formatMaximum", rules.max.as_deref());
        }
    }
}
