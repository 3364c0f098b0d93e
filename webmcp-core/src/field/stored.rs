//! Lets a stored value that nobody touches come back as it is.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::{Choice, Item, Path, RowId, Spec, Specs, Value};

/// What one field needs in order to accept its stored values, of which a field in a list has many.
#[derive(Default)]
struct Exceptions {
    withdrawn_choices: Vec<CompactString>,
    untidy_texts: Vec<CompactString>,
    /// For dependent choices: the other field's stored value, and this one's.
    pairs: Vec<(CompactString, CompactString)>,
}

/// By the field's path, without row numbers.
type Found = HashMap<String, Exceptions>;

impl Specs {
    pub(crate) fn has_stored(&self) -> bool {
        self.any(|spec| spec.stored.is_some() && !spec.fixed)
    }

    /// All of the stored values as one tree, in which each row knows its index.
    pub(crate) fn stored(&self) -> Value {
        self.stored_group(&Value::Absent)
    }

    fn stored_group(&self, inherited: &Value) -> Value {
        let field = |(position, spec): (usize, &Spec)| {
            let stored = spec.stored.as_ref().unwrap_or(inherited.child(position));
            match (spec.fields(), stored) {
                (Some(fields), Value::List(rows)) => {
                    let row = |(index, row)| {
                        let mut row = fields.stored_group(row);
                        row.set_row_id(fields.len(), RowId { label: index, stored: Some(index) });
                        row
                    };
                    Value::List(rows.iter().enumerate().map(row).collect())
                }
                (Some(fields), _)
                    if spec.list.is_none() && (matches!(stored, Value::Group(_)) || fields.has_stored()) =>
                {
                    fields.stored_group(stored)
                }
                _ => stored.clone(),
            }
        };
        let attached = inherited.children().iter().skip(self.len()).cloned();
        Value::Group(self.iter().enumerate().map(field).chain(attached).collect())
    }

    pub(crate) fn admit_stored(&mut self) {
        let mut found = Found::default();
        find_in_group(self, Stored { value: &Value::Absent, is_recorded: false }, &Path::Root, &mut found);
        for (path, exceptions) in found {
            if let Some(spec) = self.edit(&path) {
                spec.untidy_texts = exceptions.untidy_texts;
                spec.offer(exceptions.withdrawn_choices);
                spec.offer_pairs(&exceptions.pairs);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Stored<'a> {
    value: &'a Value,
    /// A value that is not from a record may be from a link, and must not get around the choices.
    is_recorded: bool,
}

fn find_in_group(specs: &Specs, group: Stored<'_>, path: &Path<'_>, found: &mut Found) {
    for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
        let stored = match &spec.stored {
            Some(value) => Stored { value, is_recorded: spec.is_recorded },
            None => Stored { value: group.value.child(position), ..group },
        };
        let path = Path::Field(path, &spec.name);
        if let Some((other, spec)) = spec.dependence.as_ref().and_then(|dependence| specs.find(dependence.on))
            && let Some(other) = spec.stored.as_ref().unwrap_or(group.value.child(other)).text()
            && stored.is_recorded
        {
            let pairs =
                stored.value.items().iter().filter_map(Value::text).map(|own| (other.into(), own.into()));
            found.entry(path.to_string()).or_default().pairs.extend(pairs);
        }
        // The fields of a group can have stored values when the group has none.
        let items = match stored.value.items() {
            [] => &[Value::Absent],
            items => items,
        };
        for value in items {
            match &spec.item {
                Item::Group(fields) => find_in_group(fields, Stored { value, ..stored }, &path, found),
                Item::Scalar(_) => find_in_scalar(spec, Stored { value, ..stored }, &path, found),
                Item::File => {}
            }
        }
    }
}

fn find_in_scalar(spec: &Spec, stored: Stored<'_>, path: &Path<'_>, found: &mut Found) {
    let Some(text) = stored.value.text() else { return };
    match &spec.rules.choices {
        Some(choices) if stored.is_recorded && spec.exact_choice(choices, text, false).is_none() => {
            found.entry(path.to_string()).or_default().withdrawn_choices.push(text.into());
        }
        None if text != text.trim() || text.contains('\r') || crate::spelling::is_blank(text) => {
            found.entry(path.to_string()).or_default().untidy_texts.push(text.into());
        }
        _ => {}
    }
}

impl Spec {
    fn offer_pairs(&mut self, pairs: &[(CompactString, CompactString)]) {
        let (Some(dependence), Some(choices)) = (&mut self.dependence, &self.rules.choices) else { return };
        for (other, own) in pairs {
            choices.find(own).into_iter().for_each(|choice| dependence.add(other, choice));
        }
    }

    fn offer(&mut self, mut values: Vec<CompactString>) {
        let Some(choices) = &mut self.rules.choices else { return };
        let mut seen = HashSet::default();
        values.retain(|value| seen.insert(value.clone()));
        let help = "Not offered any more, but it can be kept.";
        let withdrawn =
            |value: &CompactString| Choice { is_withdrawn: true, ..Choice::from(value.as_str()).help(help) };
        *choices = choices.iter().cloned().chain(values.iter().map(withdrawn)).collect();
    }

    pub(crate) fn has_withdrawn_choices(&self) -> bool {
        self.rules.choices.as_ref().and_then(|choices| choices.last()).is_some_and(|last| last.is_withdrawn)
    }

    pub(crate) fn drop_withdrawn_choices(&mut self) {
        let groups = self.dependence.iter_mut().flat_map(|dependence| &mut dependence.groups);
        for choices in self.rules.choices.iter_mut().chain(groups.map(|(_, choices)| choices)) {
            *choices = choices.offered().cloned().collect();
        }
    }
}
