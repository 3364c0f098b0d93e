//! Choices that depend on the value of an earlier field.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::{Choice, Choices, Item, Spec, Specs, Value, Widget};

#[derive(Clone, PartialEq)]
pub(crate) struct Dependence {
    /// The name of the other field, in the same struct.
    pub(crate) on: &'static str,
    /// The choices for each of that field's values.
    pub(crate) groups: Vec<(CompactString, Choices)>,
}

impl Dependence {
    pub(crate) fn choices_for(&self, value: &str) -> Option<&Choices> {
        self.groups.iter().find(|(own, _)| own == value).map(|(_, choices)| choices)
    }

    /// Adds a choice to a group, unless that has it already.
    pub(super) fn add(&mut self, value: &str, choice: &Choice) {
        match self.groups.iter_mut().find(|(own, _)| own == value) {
            Some((_, choices)) if choices.find(choice.value()).is_some() => {}
            Some((_, choices)) => *choices = choices.iter().chain([choice]).cloned().collect(),
            None => self.groups.push((value.into(), Choices::from_iter([choice.clone()]))),
        }
    }
}

impl Spec {
    pub fn choices_by(self, on: &'static str) -> Self {
        let dependence = Some(Dependence { on, groups: Vec::new() });
        Self { dependence, loaded_choices: true, widget: Some(Widget::Select), ..self }
    }

    /// Takes each choice with the other field's value that it goes with. One choice can go with several.
    pub(crate) fn set_groups(&mut self, choices: impl Iterator<Item = (Value, Choice)>) {
        let Some(dependence) = &mut self.dependence else {
            return self.mistakes.push("it depends on no field; add `choices_by = \"field\"` to it".into());
        };
        let (mut all, mut seen) = (Vec::new(), HashSet::default());
        let (mut groups, mut positions) = (Vec::<(CompactString, Vec<_>)>::new(), HashMap::default());
        for (other, choice) in choices {
            let other = CompactString::from(other.text().unwrap_or_default());
            let position = *positions.entry(other.clone()).or_insert(groups.len());
            if position == groups.len() {
                groups.push((other, Vec::new()));
            }
            all.extend(seen.insert(choice.value.clone()).then(|| choice.clone()));
            groups[position].1.push(choice);
        }
        dependence.groups =
            groups.into_iter().map(|(other, group)| (other, Choices::from_iter(group))).collect();
        self.rules.choices = Some(Choices::from_iter(all));
    }

    /// The field with only the choices that go with the other field's value, which has been checked already.
    ///
    /// `None` if it depends on no field, or that field has an error of its own.
    #[inline]
    pub(super) fn narrowed(&self, specs: &Specs, values: &[Value]) -> Option<Box<Self>> {
        let dependence = self.dependence.as_ref()?;
        let (position, other) = specs.find(dependence.on)?;
        let value = other.text_of(values.get(position)?).unwrap_or_default();
        if !value.is_empty() && other.rules.choices.as_ref().is_some_and(|all| all.find(value).is_none()) {
            return None;
        }
        let mut narrowed = Box::new(self.clone());
        narrowed.rules.choices = Some(dependence.choices_for(value).cloned().unwrap_or_else(Choices::none));
        Some(narrowed)
    }
}

impl Specs {
    /// Leaves a field whose choices depend on a fixed one with only the choices that go with that value.
    pub(crate) fn settle_dependence(&mut self) {
        if !self.any(|spec| spec.dependence.is_some()) || !self.any(|spec| spec.fixed) {
            return;
        }
        let before = self.clone();
        self.edit_each(|spec| {
            if let Item::Group(fields) = &mut spec.item {
                return fields.settle_dependence();
            }
            let Some(dependence) = spec.dependence.as_mut().filter(|_| spec.rules.choices.is_some()) else {
                return;
            };
            let leader = before.find(dependence.on).map(|(_, leader)| leader).filter(|leader| leader.fixed);
            if let Some(value) = leader.and_then(|leader| leader.stored.as_ref()) {
                dependence.groups.retain(|(own, _)| own == value.text().unwrap_or_default());
                spec.rules.choices =
                    Some(dependence.groups.first().map_or_else(Choices::none, |(_, own)| own.clone()));
            }
        });
    }

    /// What is wrong with the field that a dependent one names.
    pub(super) fn dependence_mistake(&self, position: usize) -> Option<String> {
        let spec = self.get(position)?;
        let on = spec.dependence.as_ref()?.on;
        let error = match self.find(on) {
            None => "is not a field of the same struct; write its name as the form spells it",
            Some((other, _)) if other >= position => "comes later; declare it first",
            Some((_, other)) if other.list.is_some() || !other.has_choices() => {
                "is not a single choice; derive `Choice` on its type, or add `choices`"
            }
            Some((_, other)) if other.human_only && !spec.human_only => {
                "is human-only; make this field `human_only` too"
            }
            Some(_) => return None,
        };
        Some(format!("its choices depend on `{on}`, which {error}"))
    }
}
