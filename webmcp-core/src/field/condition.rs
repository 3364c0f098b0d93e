//! Fields that apply only while another has a certain value: those of a variant, and those with `when`.

use compact_str::CompactString;

use super::class::{ItemClass, Mistake, unless};
use super::{Class, Item, Kind, Placement, Spec, Specs, Value};

/// What an earlier field of the same struct, the controller, has to hold.
#[derive(Clone, PartialEq)]
pub(crate) struct Condition {
    pub(crate) controller: &'static str,
    position: usize,
    /// Any of them will do.
    pub(crate) values: Vec<CompactString>,
    /// The controller is an enum's tag.
    is_variant: bool,
    /// Equal conditions share this number, and no other in the tool has it. The stylesheet matches by it.
    pub(crate) case: usize,
}

impl Condition {
    fn new(controller: &'static str, values: Vec<CompactString>, is_variant: bool) -> Self {
        Self { controller, position: 0, values, is_variant, case: 0 }
    }

    pub(crate) fn accepts(&self, value: &str) -> bool {
        self.values.iter().any(|own| own == value)
    }

    fn holds(&self, controller: &Spec, value: &Value) -> bool {
        if controller.is_checkbox() && value.is_missing() {
            return self.accepts("false");
        }
        value.items().iter().filter_map(Value::text).any(|text| self.accepts(text))
    }

    /// Why the controller cannot decide on this dependent.
    fn mistake(&self, controller: &Spec, dependent: &Spec) -> Option<String> {
        let name = self.controller;
        if controller.placement != Placement::Control {
            return Some(format!("it depends on `{name}`, which has no control; use `fixed` for that field"));
        }
        if controller.human_only && !dependent.human_only {
            return Some(format!(
                "it depends on `{name}`, which agents cannot see; make it `human_only` too"
            ));
        }
        let known: Vec<_> = match &controller.rules.choices {
            Some(choices) => choices.iter().map(|choice| choice.value()).collect(),
            None if controller.loaded_choices => return None,
            None if controller.kind() == Some(Kind::Bool) => vec!["true", "false"],
            None => return Some(format!("it depends on `{name}`, which is neither a `bool` nor a choice")),
        };
        let value = self.values.iter().find(|value| !known.contains(&value.as_str()))?;
        Some(format!("`{name}` is never {value:?}; in `when`, use one of \"{}\"", known.join("\", \"")))
    }
}

/// Called by generated code.
impl Spec {
    pub fn when(mut self, controller: &'static str, values: &[Value]) -> Self {
        let values = values.iter().map(|value| value.text().unwrap_or_default().into()).collect();
        self.conditions.push(Condition::new(controller, values, false));
        self
    }

    /// Makes an `Option` required while it applies.
    pub fn demanded(self) -> Self {
        if !self.optional {
            return self;
        }
        // serde needs `default` to read a record without the field, which is no reason to let it stay empty.
        let default = self.default.filter(|default| !default().is_missing());
        Self { optional: false, is_demanded: true, default, ..self }
    }

    /// Ties fields to some of an enum's variants.
    pub fn in_variants(specs: &mut [Self], tag: &'static str, values: &[&str]) {
        for spec in specs {
            spec.conditions
                .insert(0, Condition::new(tag, values.iter().map(CompactString::new).collect(), true));
        }
    }
}

impl Spec {
    pub(crate) fn is_conditional(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Whether nothing was entered, apart from what is left in the fields of a group that do not apply.
    pub(crate) fn is_left_empty(&self, value: &Value) -> bool {
        match (self.fields(), value) {
            (Some(fields), Value::Group(values)) if fields.has_conditions() => (fields.iter().zip(values))
                .all(|(spec, value)| !fields.applies(spec, values) || spec.is_left_empty(value)),
            _ => value.is_empty(),
        }
    }
}

/// Finds each controller, and gives its dependents its own conditions too, so that none has to be followed later.
pub(super) fn link(specs: &mut [Spec]) {
    for position in 0..specs.len() {
        let Some((spec, earlier)) = specs[..=position].split_last_mut() else { continue };
        for mut condition in std::mem::take(&mut spec.conditions) {
            let Some(found) = earlier.iter().rposition(|other| other.name == condition.controller) else {
                continue;
            };
            let controller = &mut earlier[found];
            controller.is_controller = true;
            condition.position = found;
            spec.mistakes.extend(condition.mistake(controller, spec));
            for condition in controller.conditions.iter().chain([&condition]) {
                if !spec.conditions.iter().any(|own| implies(own, condition)) {
                    spec.conditions.push(condition.clone());
                }
            }
        }
    }
}

fn implies(one: &Condition, other: &Condition) -> bool {
    one.position == other.position && one.values.iter().all(|value| other.accepts(value))
}

impl Specs {
    pub(crate) fn controller(&self, condition: &Condition) -> Option<&Spec> {
        self.get(condition.position)
    }

    /// Whether one of these fields applies, given the canonical values of those before it.
    #[inline]
    pub(crate) fn applies(&self, spec: &Spec, values: &[Value]) -> bool {
        !spec.is_conditional() || self.unmet(spec, values).next().is_none()
    }

    /// Whether the field belongs to a variant that was not chosen.
    pub(super) fn is_in_other_variant(&self, spec: &Spec, values: &[Value]) -> bool {
        self.unmet(spec, values).any(|condition| condition.is_variant)
    }

    /// The field's conditions that do not hold, the outermost first.
    pub(crate) fn unmet<'s>(&self, spec: &'s Spec, values: &[Value]) -> impl Iterator<Item = &'s Condition> {
        spec.conditions.iter().filter(|condition| {
            let value = values.get(condition.position).unwrap_or(&Value::Absent);
            !self.controller(condition).is_some_and(|controller| condition.holds(controller, value))
        })
    }

    /// Numbers the conditions, however deep, from `next` on.
    pub(super) fn number_cases(&mut self, next: &mut usize) {
        if !self.has_conditions() {
            return;
        }
        let mut numbered = Vec::<Condition>::new();
        self.edit_each(|spec| {
            for condition in &mut spec.conditions {
                let equal =
                    numbered.iter().find(|other| implies(other, condition) && implies(condition, other));
                condition.case = equal.map_or(*next, |equal| equal.case);
                if equal.is_none() {
                    numbered.push(condition.clone());
                    *next += 1;
                }
            }
            if let Item::Group(fields) = &mut spec.item {
                fields.number_cases(next);
            }
        });
    }

    /// Decides the conditions whose controllers the loader has fixed. A field that cannot apply is fixed too.
    pub(crate) fn settle_conditions(&mut self) {
        if !self.has_conditions() || !self.any(|spec| spec.is_controller && spec.fixed) {
            return;
        }
        let before = self.clone();
        let verdict = |condition: &Condition| {
            let controller = before.controller(condition).filter(|controller| controller.fixed)?;
            Some(condition.holds(controller, controller.stored.as_ref()?))
        };
        self.edit_each(|spec| {
            spec.conditions.retain(|condition| verdict(condition) != Some(true));
            if spec.conditions.iter().any(|condition| verdict(condition).is_some()) && !spec.is_version() {
                (spec.fixed, spec.stored) = (true, Some(Value::Blank));
            } else if let Item::Group(fields) = &mut spec.item {
                fields.settle_conditions();
            }
        });
    }
}

impl Class {
    pub const fn dependent(self) -> Mistake {
        unless(
            self.optional || self.list || matches!(self.item, ItemClass::Scalar(Kind::Bool)),
            "a field with `when` has no value at other times; make it an `Option`, which is required while it applies",
        )
    }

    pub const fn optional_dependent(self) -> Mistake {
        unless(self.optional, "`optional` needs an `Option`; a `bool` or a list may stay empty without it")
    }

    /// For `when = field`.
    pub const fn switch(self) -> Mistake {
        unless(
            !self.list && matches!(self.item, ItemClass::Scalar(Kind::Bool) | ItemClass::Unknown),
            "`when = field` needs a `bool` field; for a choice, write `when(field = \"value\")`",
        )
    }

    /// For `when(field = value)`.
    pub const fn controller(self, has_choices: bool) -> Mistake {
        unless(
            has_choices
                || matches!(self.item, ItemClass::Scalar(Kind::Bool | Kind::Choice) | ItemClass::Unknown),
            "`when` needs a `bool` or a choice; derive `Choice` on that field's type, or give it `choices`",
        )
    }
}
