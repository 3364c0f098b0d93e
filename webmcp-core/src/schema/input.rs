use super::{arguments, describe};
use crate::field::{Audience, Item, Kind, Spec, Specs, Value, Widget};
use crate::json::{Json, to_inert};
use crate::locale::Locale;

pub(crate) const MAX_BYTES: usize = 16 * 1024;

// JSON Schema's `time` and `date-time` formats demand an offset, which local times lack.
const TIME: &str = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";
const DATE_TIME: &str =
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";

/// The schema that agents get. Run-time choice lists that would make it too large are left out,
/// the longest first.
pub(crate) fn input_schema(tool: &str, specs: &Specs, locale: Option<&Locale>) -> Json {
    let mut writer = Writer { locale, ..Writer::new(Audience::Schema) };
    loop {
        let schema = legible(writer.object(specs, &Value::Absent));
        if to_inert(&schema).len() <= MAX_BYTES {
            return schema;
        }
        let Some((count, field)) = writer.longest_loaded_list(specs) else { return schema };
        tracing::warn!(
            tool,
            field,
            count,
            "choices left out of a schema over 16 KB; the server still enforces them"
        );
        writer.most_choices = count - 1;
    }
}

/// The same without anything that a default decides. A default may be computed, as today's date is,
/// and this schema has to be equal in every process.
pub(crate) fn constant_schema(specs: &Specs) -> Json {
    let mut specs = specs.clone();
    mask_defaults(&mut specs);
    legible(Writer::new(Audience::Schema).object(&specs, &Value::Absent))
}

/// Takes each default away, and leaves its field optional.
fn mask_defaults(specs: &mut Specs) {
    specs.edit_each(|spec| {
        if spec.default.is_some() {
            spec.optional = true;
            spec.default = None;
        }
        if let Item::Group(fields) = &mut spec.item {
            mask_defaults(fields);
        }
    });
}

/// The schema for comparing releases. It has every label, and the bounds that agents get only in words.
pub(crate) fn manifest_schema(specs: &Specs) -> Json {
    Writer::new(Audience::Manifest).object(specs, &Value::Absent)
}

/// Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1.
/// A thin space is beyond it.
fn legible(mut schema: Json) -> Json {
    let highest = schema.to_string().chars().max().unwrap_or_default();
    if ('\u{80}'..='\u{ff}').contains(&highest) {
        schema.set("description", "\u{2009}");
    }
    schema
}

/// Such a label tells an agent nothing, and the dialog makes it from the name.
fn repeats_name(spec: &Spec) -> bool {
    let mut plain = spec.name.replace('_', " ");
    if let Some(initial) = plain.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    plain == spec.label
}

struct Writer<'a> {
    audience: Audience,
    locale: Option<&'a Locale>,
    /// A loader's list of more choices than this is left out.
    most_choices: usize,
}

impl Writer<'_> {
    fn new(audience: Audience) -> Self {
        Self { audience, locale: None, most_choices: usize::MAX }
    }

    /// The length and the field of the longest list from a loader that the schema still has.
    fn longest_loaded_list(&self, specs: &Specs) -> Option<(usize, String)> {
        let mut lists = Vec::new();
        specs.walk(&mut |path, spec| {
            if spec.loaded_choices && self.lists_choices(spec) {
                lists.extend(spec.rules.choices.as_ref().map(|choices| (choices.len(), path.to_owned())));
            }
        });
        lists.into_iter().max()
    }

    fn lists_choices(&self, spec: &Spec) -> bool {
        let count = spec.rules.choices.as_ref().map_or(0, |choices| choices.len());
        count > 0 && (count <= self.most_choices || !spec.loaded_choices)
    }

    fn object(&self, specs: &Specs, stored: &Value) -> Json {
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            let stored = spec.stored.as_ref().unwrap_or(stored.child(position));
            properties.push((spec.name.to_string(), self.property(spec, stored)));
            if spec.is_required() && stored.is_empty() {
                required.push(Json::from(&*spec.name));
            }
        }
        let mut schema = Json::object([("type", "object".into()), ("properties", Json::Object(properties))]);
        if !required.is_empty() {
            schema.set("required", Json::Array(required));
        }
        schema.set("additionalProperties", false);
        schema
    }

    fn property(&self, spec: &Spec, stored: &Value) -> Json {
        let mut schema = match spec.list {
            Some(list) => {
                let items = self.item(spec, &Value::Absent);
                let mut schema = Json::object([("type", "array".into()), ("items", items)]);
                list.keywords(&mut schema);
                if list.unique || spec.has_choices() {
                    schema.set("uniqueItems", true);
                }
                schema
            }
            None => self.item(spec, &spec.fallback(stored)),
        };
        if self.audience == Audience::Manifest || !repeats_name(spec) {
            schema.set("title", &*spec.label);
        }
        let description = describe(spec, self.audience, self.locale);
        if !description.is_empty() {
            schema.set("description", Json::String(description));
        }
        if *stored == Value::Absent {
            schema.set_some("default", default(spec));
        }
        schema
    }

    fn item(&self, spec: &Spec, stored: &Value) -> Json {
        match &spec.item {
            Item::Group(specs) => self.object(specs, stored),
            Item::Scalar(_) if spec.has_choices() => self.choice(spec),
            Item::Scalar(kind) => self.scalar(spec, *kind),
            Item::File => Json::object([]),
        }
    }

    fn choice(&self, spec: &Spec) -> Json {
        let mut schema = Json::object([("type", "string".into())]);
        if let Some(choices) = spec.rules.choices.as_ref().filter(|_| self.lists_choices(spec)) {
            schema.set("enum", Json::from_iter(choices.iter().map(|choice| choice.value())));
        }
        schema
    }

    fn scalar(&self, spec: &Spec, kind: Kind) -> Json {
        let name = match kind {
            Kind::Bool => "boolean",
            Kind::Decimal => "number",
            Kind::Integer { .. } if !spec.is_wide() => "integer",
            _ => "string",
        };
        let mut schema = Json::object([("type", name.into())]);
        match kind {
            Kind::Email => schema.set("format", "email"),
            Kind::Url => schema.set("format", "uri"),
            Kind::Date => schema.set("format", "date"),
            Kind::Time => schema.set("pattern", TIME),
            Kind::DateTime => schema.set("pattern", DATE_TIME),
            Kind::Integer { .. } if spec.is_wide() => schema.set("pattern", "^-?[0-9]+$"),
            _ => schema.set_some("format", spec.rules.format),
        }
        spec.rules.iter().for_each(|rule| rule.keywords(spec, self.audience, &mut schema));
        if spec.widget == Some(Widget::Color) && spec.rules.pattern.is_none() {
            schema.set("pattern", "^#[0-9a-fA-F]{6}$");
        }
        schema
    }
}

/// Text and dates have none here: their defaults, such as today's date, would change every snapshot.
fn default(spec: &Spec) -> Option<Json> {
    let kind = spec.kind().filter(|_| spec.list.is_none())?;
    let default = spec.default.filter(|_| kind.is_numeric() || matches!(kind, Kind::Bool | Kind::Choice))?;
    let value = default();
    (!value.is_missing()).then(|| arguments::item(spec, &value))
}
