use compact_str::CompactString;

use super::describe::{
    Description, add_to_description, condition_keywords, condition_words, explanations, groups, labels,
};
use super::{arguments, portable};
use crate::field::{
    Audience, CLEAR_FIELDS, Choices, Item, Kind, MOVE_TO, REMOVE_ROW, ROW_NUMBER, Sentence, Spec, Specs,
    Value, Widget,
};
use crate::json::{Json, Written};
use crate::locale::Locale;

pub(crate) const MAX_BYTES: usize = 16 * 1024;

/// Providers also limit the number of `enum` values in a request.
const MOST_LABELS_AS_VALUES: usize = 100;

// JSON Schema's `time` and `date-time` formats demand an offset, which local times lack.
const TIME: &str = r"^([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";
const INSTANT: &str = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?(Z|[+-][0-9]{2}:[0-9]{2})?$";
const DATE_TIME: &str =
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?$";

/// The schema that agents get. If it would be too large, labels are left out, and then a loader's
/// lists of choices, the longest first.
pub(crate) fn input_schema(tool: &str, specs: &Specs, locale: Option<&Locale>) -> Written {
    let mut writer = Writer { locale, ..Writer::new(Audience::Schema) };
    loop {
        let schema = legible(writer.root(specs));
        if schema.text().len() <= MAX_BYTES {
            return schema;
        }
        if std::mem::take(&mut writer.has_room_for_labels) {
            continue;
        }
        let Some((count, field)) = writer.longest_loaded_list(specs) else {
            if specs.any(Spec::is_dynamic) {
                tracing::error!(tool, "its run-time fields make a schema over 16 KB, which hosts may drop");
            }
            return schema;
        };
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
pub(crate) fn constant_schema(tool: &str, specs: &Specs) -> Written {
    let mut specs = specs.clone();
    mask_defaults(&mut specs);
    input_schema(tool, &specs, None)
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
    Writer::new(Audience::Manifest).root(specs)
}

/// Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1.
/// A thin space is beyond it.
fn legible(mut schema: Json) -> Written {
    let written = schema.write();
    if written.text().is_ascii() || written.text().chars().any(|c| c > '\u{ff}') {
        return written;
    }
    let description = format!("{}\u{2009}", schema.text("description").unwrap_or_default());
    schema.set("description", description);
    schema.write()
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
    has_room_for_labels: bool,
}

impl Writer<'_> {
    fn new(audience: Audience) -> Self {
        Self { audience, locale: None, most_choices: usize::MAX, has_room_for_labels: true }
    }

    fn root(&self, specs: &Specs) -> Json {
        let mut schema = self.object(specs, &Value::Absent, Vec::new());
        if specs.any(|spec| spec.is_argument() && spec.stored.is_some()) {
            let words = "An argument that is omitted or null keeps its current value, if it has one.";
            add_to_description(&mut schema, &self.say(Sentence::new(words)));
        }
        portable::input(&mut schema, self.audience, self.locale);
        schema
    }

    fn say(&self, sentence: Sentence) -> String {
        sentence.translated(self.locale)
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

    /// `stored` is `Kept` where each field may have a stored value. `own` are the library's arguments.
    fn object(&self, specs: &Specs, stored: &Value, own: Vec<(CompactString, Json)>) -> Json {
        let (mut properties, mut required, mut clearable) =
            (own, Vec::with_capacity(specs.len()), Vec::new());
        properties.reserve(specs.len() + 1);
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            let inherited = if *stored == Value::Kept { stored } else { stored.child(position) };
            let stored = spec.stored.as_ref().unwrap_or(inherited);
            let is_required = spec.is_required() && stored.is_empty() && *stored != Value::Kept;
            let condition = condition_words(specs, spec, is_required, self.locale);
            properties.push((spec.name.as_ref().into(), self.derived_property(spec, stored, &condition)));
            if is_required && !spec.is_conditional() {
                required.push(Json::from(&*spec.name));
            }
            if spec.can_be_cleared() && *stored != Value::Absent {
                clearable.push(&*spec.name);
            }
        }
        if !clearable.is_empty() && specs.find(CLEAR_FIELDS).is_none() {
            let mut list = self.own_argument("array", "The names of the fields to empty.");
            list.set(
                "items",
                Json::object([("type", "string".into()), ("enum", Json::from_iter(clearable))]),
            );
            properties.push((CLEAR_FIELDS.into(), list));
        }
        let mut schema = Json::object([("type", "object".into()), ("properties", Json::Object(properties))]);
        if !required.is_empty() {
            schema.set("required", Json::Array(required));
        }
        schema.set("additionalProperties", false);
        schema
    }

    /// An item of a stored list, which says what happens to one row.
    fn row_change(&self, specs: &Specs, stored: &Value) -> Json {
        let own = [
            (
                ROW_NUMBER,
                "integer",
                "The row that this item changes, counted from 1 as the rows are before this call. 0 adds a new row.",
            ),
            (REMOVE_ROW, "boolean", "true removes the row."),
            (
                MOVE_TO,
                "integer",
                "Moves the row to the place of the row that has this number before this call.",
            ),
        ];
        let own = own.map(|(name, kind, words)| (name.into(), self.own_argument(kind, words)));
        let mut schema = self.object(specs, &Value::Kept, own.into());
        if !stored.items().is_empty() {
            schema.set("required", Json::from_iter([ROW_NUMBER]));
        }
        let words = "Give only the rows that change, each with only its fields that change. All else stays.";
        add_to_description(&mut schema, &self.say(Sentence::new(words)));
        let needed = specs.iter().filter(|spec| spec.is_argument() && spec.is_always_required());
        let needed: Vec<_> = needed.map(|spec| &*spec.name).collect();
        if !needed.is_empty() {
            let words = Sentence::new("A new row needs: {fields}.").with("fields", needed.join(", "));
            add_to_description(&mut schema, &self.say(words));
        }
        schema
    }

    fn own_argument(&self, kind: &str, description: &'static str) -> Json {
        Json::object([("type", kind.into()), ("description", self.say(Sentence::new(description)).into())])
    }

    /// Most fields have the same schema in every request, so that is written once.
    fn derived_property(&self, spec: &Spec, stored: &Value, condition: &str) -> Json {
        let is_usual = self.audience == Audience::Schema && self.locale.is_none() && self.has_room_for_labels;
        // A default may be computed, and the other two depend on what is stored.
        let varies = default(spec).is_some() || spec.is_conditional() || spec.fields().is_some();
        if !is_usual || varies {
            return self.property(spec, stored, condition);
        }
        let write = || {
            let mut schema = self.property(spec, stored, condition);
            portable::input(&mut schema, self.audience, None);
            schema.write()
        };
        Json::Written(spec.derived.schema.get_or_init(write).clone())
    }

    fn property(&self, spec: &Spec, stored: &Value, condition: &str) -> Json {
        let mut description = Description::of(spec, condition, self.audience, self.locale);
        let changes_rows = spec.list.is_some() && spec.fields().is_some() && *stored != Value::Absent;
        let mut schema = match &spec.item {
            Item::Group(_) if spec.awaits_fields() => {
                description
                    .push(&self.say(Sentence::new("Its fields vary. Errors name those that are needed.")));
                Json::object([("type", "object".into())])
            }
            Item::Group(specs) if changes_rows => self.row_change(specs, stored),
            Item::Group(specs) if spec.list.is_some() => self.object(specs, &Value::Absent, Vec::new()),
            Item::Group(specs) => self.object(specs, &spec.fallback(stored), Vec::new()),
            Item::Scalar(_) if spec.has_choices() || spec.lookup => self.choice(spec, &mut description),
            Item::Scalar(kind) => self.scalar(spec, *kind),
            Item::File => Json::object([]),
        };
        if let Some(list) = spec.list {
            schema = Json::object([("type", "array".into()), ("items", schema)]);
            // The bounds are on the rows, and not on the number of changes to them.
            if !changes_rows {
                list.keywords(&mut schema);
                schema.set_some("uniqueItems", (list.unique || spec.has_choices()).then_some(true));
            } else if let Some(max) = list.max {
                description.push(
                    &self.say(Sentence::new("The most rows that it can have: {max}.").with("max", max)),
                );
            }
        }
        if self.audience == Audience::Manifest {
            condition_keywords(spec, &mut schema);
        }
        if self.audience == Audience::Manifest || !repeats_name(spec) {
            schema.set("title", &*spec.label);
        }
        if !description.0.is_empty() {
            schema.set("description", description.0);
        }
        if *stored == Value::Absent {
            schema.set_some("default", default(spec));
        }
        schema
    }

    fn choice(&self, spec: &Spec, description: &mut Description) -> Json {
        let mut schema = Json::object([("type", "string".into())]);
        let Some(choices) = spec.rules.choices.as_ref().filter(|choices| !choices.is_empty()) else {
            return schema;
        };
        let groups = spec.dependence.as_ref().map(|dependence| groups(dependence, self.locale));
        if self.lists_choices(spec) && groups.is_some_and(|groups| description.push_all(&groups)) {
            schema.set("enum", Json::from_iter(choices.iter().map(|choice| choice.value())));
        } else if self.lists_choices(spec) {
            schema.set("enum", Json::from_iter(self.explain(choices, description)));
        } else {
            let words = "The {count} choices are too many to list. Give one's value or its label.";
            description.push(&self.say(Sentence::new(words).with("count", choices.len())));
        }
        schema
    }

    /// Puts the labels wherever they fit, and returns the values to list.
    fn explain<'c>(&self, choices: &'c Choices, description: &mut Description) -> Vec<&'c str> {
        let mut values: Vec<_> = choices.iter().map(|choice| choice.value()).collect();
        if self.audience == Audience::Manifest {
            // A change to any of those that fit shows in a snapshot.
            explanations(choices).iter().all(|sentence| description.push(sentence));
            return values;
        }
        if description.push_all(&explanations(choices)) || description.push_all(&labels(choices)) {
            return values;
        }
        let is_short = self.has_room_for_labels && choices.len() <= MOST_LABELS_AS_VALUES;
        if is_short && choices.are_told_by_label() {
            let labelled = choices.iter().filter(|choice| choice.has_own_label());
            values.extend(labelled.map(|choice| choice.label()));
            description.push(&self.say(Sentence::new("Listed by value, then again by label. Give either.")));
        } else {
            let words = "The labels of the {count} choices are not listed. A label also works as the value.";
            description.push(&self.say(Sentence::new(words).with("count", choices.len())));
        }
        values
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
            Kind::DateTime if spec.zone.is_some() => schema.set("pattern", INSTANT),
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
    let kind = spec.kind().filter(|_| spec.list.is_none() && !spec.lookup)?;
    let default = spec.default.filter(|_| kind.is_numeric() || matches!(kind, Kind::Bool | Kind::Choice))?;
    let value = default();
    (!value.is_missing()).then(|| arguments::item(spec, &value))
}
