use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Fields, Item, Kind, Spec, Value, condition, steps};
use crate::locale::Locale;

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

    pub(super) fn new(mut specs: Vec<Spec>) -> Self {
        condition::link(&mut specs);
        let has_conditions =
            specs.iter().any(|spec| spec.is_conditional() || spec.fields().is_some_and(Self::has_conditions));
        let mut index = HashMap::default();
        for (position, spec) in specs.iter_mut().enumerate() {
            if index.insert(spec.name.clone(), position).is_some() {
                spec.mistakes.push("two fields have this name after flattening; rename one".into());
            }
        }
        let specs = specs.into_iter().map(Arc::new).collect();
        let mut specs = Self { specs, index: Arc::new(index), has_conditions };
        specs.number_cases(&mut 1);
        for position in 0..specs.len() {
            let mistake = specs.dependence_mistake(position);
            Arc::make_mut(&mut specs.specs[position]).mistakes.extend(mistake);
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

    /// Whether two requests have changed one struct's fields in the same way.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self
                .iter()
                .zip(other.iter())
                .all(|(own, other)| std::ptr::eq(own, other) || own.is_same(other))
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
        let spec = Arc::make_mut(&mut self.specs[position]);
        match (rest, spec) {
            ("", spec) => Some(spec),
            (rest, Spec { item: Item::Group(specs), .. }) => specs.edit(rest),
            _ => None,
        }
    }

    pub(crate) fn edit_each(&mut self, edit: impl FnMut(&mut Spec)) {
        self.specs.iter_mut().map(Arc::make_mut).for_each(edit);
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

    pub(crate) fn translate(&mut self, locale: &Locale) {
        self.edit_each(|spec| {
            // Nobody reads the texts of such a field.
            if spec.is_carried() {
                return;
            }
            for text in [&mut spec.label, &mut spec.item_label, &mut spec.help, &mut spec.placeholder] {
                locale.rewrite(text);
            }
            let is_typed = spec.kind() == Some(Kind::Decimal)
                && !spec.is_number_control()
                && !spec.has_choices()
                && !spec.lookup;
            spec.decimal_comma = is_typed && locale.has_decimal_comma();
            let groups = spec.dependence.iter_mut().flat_map(|dependence| &mut dependence.groups);
            for choices in spec.rules.choices.iter_mut().chain(groups.map(|(_, choices)| choices)) {
                choices.edit_each(|choice| {
                    locale.rewrite(&mut choice.label);
                    locale.rewrite(&mut choice.help);
                });
            }
            if let Item::Group(specs) = &mut spec.item {
                specs.translate(locale);
            }
        });
    }

    /// The position of the field that a path starts at.
    pub(crate) fn position_of(&self, path: &str) -> Option<usize> {
        self.index.get(path).or_else(|| self.index.get(steps(path).next()?)).copied()
    }

    /// What people call the control at a path: `Passenger 2, Name`.
    pub(crate) fn label_of(&self, path: &str) -> Option<String> {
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
                label += if is_row { spec.row_label() } else { &spec.label };
                fields = spec.fields();
            }
        }
        (!label.is_empty()).then_some(label)
    }
}
