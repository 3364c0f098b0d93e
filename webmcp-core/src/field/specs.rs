use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Choice, Fields, Item, Kind, Spec, Value, Zone, condition, steps};
use crate::locale::{Locale, translate};

/// The fields of a struct. A request that changes some of them copies only those.
#[derive(Clone)]
pub(crate) struct Specs {
    specs: Vec<Arc<Spec>>,
    index: Arc<HashMap<Cow<'static, str>, usize>>,
    /// Some field, however deep, is conditional.
    has_conditions: bool,
}

impl Specs {
    pub(crate) fn of<T: Fields>() -> Self {
        let mut specs = Vec::new();
        T::describe_fields(&mut specs);
        Self::new(specs)
    }

    pub(crate) fn new(mut specs: Vec<Spec>) -> Self {
        condition::link(&mut specs);
        let has_conditions =
            specs.iter().any(|spec| spec.is_conditional() || spec.fields().is_some_and(Self::has_conditions));
        let mut index = HashMap::default();
        for (position, spec) in specs.iter_mut().enumerate() {
            spec.derived = Arc::default();
            if index.insert(spec.name.clone(), position).is_some() {
                spec.mistakes.push("two fields have this name after flattening; rename one".into());
            }
        }
        let specs = specs.into_iter().map(Arc::new).collect();
        let mut specs = Self { specs, index: Arc::new(index), has_conditions };
        specs.number_cases(&mut 1);
        for position in 0..specs.len() {
            let mistake = specs.dependence_mistake(position);
            for_change(&mut specs.specs[position]).mistakes.extend(mistake);
        }
        specs
    }

    pub(crate) fn has_conditions(&self) -> bool {
        self.has_conditions
    }

    pub(crate) fn len(&self) -> usize {
        self.specs.len()
    }

    pub(crate) fn get(&self, position: usize) -> Option<&Spec> {
        self.specs.get(position).map(Arc::as_ref)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Spec> + Clone {
        self.specs.iter().map(Arc::as_ref)
    }

    pub(crate) fn find(&self, name: &str) -> Option<(usize, &Spec)> {
        let position = *self.index.get(name)?;
        Some((position, self.get(position)?))
    }

    /// The field at a path such as `passengers[0].meal`.
    pub(crate) fn at(&self, path: &str) -> Option<&Spec> {
        let mut names = steps(path).filter(|step| step.parse::<usize>().is_err());
        let (_, first) = self.find(names.next()?)?;
        names.try_fold(first, |spec, name| Some(spec.fields()?.find(name)?.1))
    }

    /// The field at a path, with its value among those of these fields.
    pub(crate) fn value_at<'v>(&self, values: &'v Value, path: &str) -> Option<(&Spec, &'v Value)> {
        let (mut fields, mut found) = (Some(self), None);
        let mut value = values;
        for step in steps(path) {
            let position = match step.parse() {
                Ok(row) => row,
                Err(_) => {
                    let (position, spec) = fields?.find(step)?;
                    (fields, found) = (spec.fields(), Some(spec));
                    position
                }
            };
            value = value.child(position);
        }
        Some((found?, value))
    }

    /// The field at a path without row numbers, such as `passengers.meal`, for changing.
    pub(crate) fn edit(&mut self, path: &str) -> Option<&mut Spec> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        let position = *self.index.get(name)?;
        let spec = for_change(&mut self.specs[position]);
        match (rest, spec) {
            ("", spec) => Some(spec),
            (rest, Spec { item: Item::Group(specs), .. }) => specs.edit(rest),
            _ => None,
        }
    }

    pub(crate) fn edit_each(&mut self, edit: impl FnMut(&mut Spec)) {
        self.specs.iter_mut().map(for_change).for_each(edit);
    }

    /// Gives each field a record's value, unless it has a value already. No derived text depends on that.
    pub(crate) fn set_record(&mut self, values: Vec<Value>) {
        // Each submission picks its own button.
        let open =
            self.specs.iter_mut().zip(values).filter(|(spec, _)| !spec.is_buttons() && spec.stored.is_none());
        for (spec, value) in open {
            let spec = Arc::make_mut(spec);
            spec.is_recorded = true;
            // A record says nothing of the fields of its other variants.
            spec.stored = Some(value).filter(|value| *value != Value::Absent);
        }
    }

    /// Visits every field, however deep, with its path.
    pub(crate) fn walk(&self, visit: &mut dyn FnMut(&str, &Spec)) {
        for spec in self.iter() {
            visit(&spec.name, spec);
            if let Some(fields) = spec.fields() {
                fields.walk(&mut |path, inner| visit(&format!("{}.{path}", spec.name), inner));
            }
        }
    }

    pub(crate) fn any(&self, test: fn(&Spec) -> bool) -> bool {
        self.iter().any(|spec| test(spec) || spec.fields().is_some_and(|fields| fields.any(test)))
    }

    pub(crate) fn has_files(&self) -> bool {
        self.any(|spec| matches!(spec.item, Item::File))
    }

    /// The bytes of all the files with a `max_size`. A list without a maximum counts as one item.
    pub(crate) fn declared_file_bytes(&self) -> usize {
        let of_field = |spec: &Spec| {
            let each =
                spec.fields().map_or_else(|| spec.max_file_size().unwrap_or(0), Self::declared_file_bytes);
            each.saturating_mul(spec.list.and_then(|list| list.max).unwrap_or(1))
        };
        self.iter().map(of_field).fold(0, usize::saturating_add)
    }

    /// The submit button that was pressed, given a tool's checked values.
    pub(crate) fn pressed(&self, values: &Value) -> Option<&Choice> {
        let (position, spec) = self.iter().enumerate().find(|(_, spec)| spec.is_buttons())?;
        spec.rules.choices.as_ref()?.find(values.child(position).text()?)
    }

    pub(crate) fn initial(&self, inherited: &Value) -> Value {
        Value::Group(
            self.iter().enumerate().map(|(position, spec)| spec.initial(inherited.child(position))).collect(),
        )
    }

    /// Respells the canonical values that the visitor would misread.
    pub(crate) fn localise(&self, group: &mut Value) {
        let Value::Group(values) = group else { return };
        for (spec, value) in self.iter().zip(values) {
            let items = match value {
                Value::List(items) => items.as_mut_slice(),
                single => std::slice::from_mut(single),
            };
            for item in items {
                if let Some(fields) = spec.fields() {
                    fields.localise(item);
                } else if let Some(shown) = spec.localised(item) {
                    *item = shown;
                }
            }
        }
    }

    /// Translates what a client may send: a choice's label, and a number with a decimal comma.
    pub(crate) fn translate_values(&mut self, locale: &Locale) {
        for spec in self.specs.iter_mut().filter(|spec| spec.has_values_to_translate()) {
            let spec = for_change(spec);
            spec.decimal_comma = spec.is_typed_decimal() && locale.has_decimal_comma();
            let groups = spec.dependence.iter_mut().flat_map(|dependence| &mut dependence.groups);
            for choices in spec.rules.choices.iter_mut().chain(groups.map(|(_, choices)| choices)) {
                choices.edit_each(|choice| {
                    locale.rewrite(&mut choice.label);
                    locale.rewrite(&mut choice.help);
                });
            }
            if let Item::Group(specs) = &mut spec.item {
                specs.translate_values(locale);
            }
        }
    }

    /// Has people see and type the instants in the zone of this name.
    pub(crate) fn set_zone(&mut self, name: &str) {
        let has_instants =
            |spec: &Spec| spec.zone.is_some() || spec.fields().is_some_and(|fields| fields.zone().is_some());
        for spec in
            self.specs.iter_mut().filter(|spec| !spec.is_carried() && has_instants(spec)).map(for_change)
        {
            spec.zone = spec.zone.as_ref().map(|zone| zone.named(name));
            if let Item::Group(specs) = &mut spec.item {
                specs.set_zone(name);
            }
        }
    }

    /// The zone of the instants that people see, if there are any.
    pub(crate) fn zone(&self) -> Option<&dyn Zone> {
        self.iter()
            .filter(|spec| !spec.is_carried())
            .find_map(|spec| spec.zone.as_deref().or_else(|| spec.fields()?.zone()))
    }

    /// Translates the rest, which only a form or a schema shows.
    pub(crate) fn translate_texts(&mut self, locale: &Locale) {
        for spec in self.specs.iter_mut().filter(|spec| !spec.is_carried()).map(for_change) {
            for text in [&mut spec.label, &mut spec.item_label, &mut spec.help, &mut spec.placeholder] {
                locale.rewrite(text);
            }
            if let Item::Group(specs) = &mut spec.item {
                specs.translate_texts(locale);
            }
        }
    }

    /// The position of the field that a path starts at.
    pub(crate) fn position_of(&self, path: &str) -> Option<usize> {
        self.index.get(path).or_else(|| self.index.get(steps(path).next()?)).copied()
    }

    /// What people call the control at a path: `Passenger 2, Name`. Give a locale unless the texts are translated.
    pub(crate) fn label_of(&self, path: &str, locale: Option<&Locale>) -> Option<String> {
        let mut label = String::new();
        let mut fields = Some(self);
        let mut steps = steps(path).peekable();
        while let Some(step) = steps.next() {
            if let Ok(row) = step.parse::<u32>() {
                label += &format!(" {}", u64::from(row) + 1);
            } else {
                let (_, spec) = fields?.find(step).filter(|(_, spec)| spec.has_control())?;
                label += if label.is_empty() { "" } else { ", " };
                let is_row = steps.peek().is_some_and(|next| next.parse::<u32>().is_ok());
                label += &translate(locale, if is_row { spec.row_label() } else { &spec.label });
                fields = spec.fields();
            }
        }
        (!label.is_empty()).then_some(label)
    }
}

/// A field of this request's own, without the texts that were derived from it.
fn for_change(spec: &mut Arc<Spec>) -> &mut Spec {
    let spec = Arc::make_mut(spec);
    spec.derived = Arc::default();
    spec
}

impl Spec {
    fn is_typed_decimal(&self) -> bool {
        self.kind() == Some(Kind::Decimal) && !self.is_number_control() && !self.has_choices() && !self.lookup
    }

    /// Nobody reads or types the value of a field that the page carries.
    fn has_values_to_translate(&self) -> bool {
        let has_inner = self.fields().is_some_and(|fields| fields.iter().any(Self::has_values_to_translate));
        !self.is_carried() && (self.has_choices() || self.is_typed_decimal() || has_inner)
    }
}
