//! Lays an agent's arguments over what the visitor typed, and its rows over those that are there.

use foldhash::HashMap;

use crate::field::{Item, Spec, Specs, Value};

pub(super) fn arguments(specs: &Specs, typed: &mut Value, mut arguments: Value) {
    if arguments != Value::Absent {
        group(specs, &mut arguments, Beneath { typed, stored: &Value::Absent });
        *typed = arguments;
    }
}

/// What a field holds before the call.
#[derive(Clone, Copy)]
struct Beneath<'a> {
    typed: &'a Value,
    stored: &'a Value,
}

fn group(specs: &Specs, arguments: &mut Value, beneath: Beneath<'_>) {
    for (position, (spec, argument)) in specs.iter().zip(arguments.group_mut(specs.len())).enumerate() {
        let stored = spec.stored.as_ref().unwrap_or(beneath.stored.child(position));
        field(spec, argument, Beneath { typed: beneath.typed.child(position), stored });
    }
}

fn field(spec: &Spec, argument: &mut Value, beneath: Beneath<'_>) {
    match argument {
        Value::Null if spec.can_be_cleared() && beneath.typed.is_empty() => *argument = Value::Blank,
        // A model in strict mode sends `null` for each argument that it does not use.
        Value::Null | Value::Absent => *argument = beneath.typed.clone(),
        Value::List(items) => match &spec.item {
            Item::Group(specs) => rows(specs, items, beneath),
            Item::Scalar(_) | Item::File => {
                items.iter_mut().filter(|item| **item == Value::Null).for_each(|item| *item = Value::Blank);
            }
        },
        Value::Group(_) => spec.fields().into_iter().for_each(|specs| group(specs, argument, beneath)),
        _ => {}
    }
}

fn rows(specs: &Specs, rows: &mut [Value], beneath: Beneath<'_>) {
    // A list that the visitor has changed is sent whole.
    let is_typed = *beneath.typed != Value::Absent;
    let present = if is_typed { beneath.typed.items() } else { beneath.stored.items() };
    let sources = pair(specs, rows, present);
    for (row, source) in rows.iter_mut().zip(sources).filter(|(row, _)| **row != Value::Misshapen) {
        let source = source.map_or(&Value::Absent, |position| &present[position]);
        if is_typed {
            group(specs, row, Beneath { typed: source, stored: &Value::Absent });
        } else {
            group(specs, row, Beneath { typed: &Value::Absent, stored: source });
            inherit(specs, row, source);
        }
    }
}

/// Gives the fields that a row omits their stored values. Secrets are never prefilled.
fn inherit(specs: &Specs, row: &mut Value, stored: &Value) {
    for (position, (spec, value)) in specs.iter().zip(row.group_mut(specs.len())).enumerate() {
        let stored = stored.child(position);
        if !spec.is_argument() || spec.stored.is_some() {
            continue;
        }
        match (spec.fields(), &*value) {
            (Some(fields), Value::Group(_)) => inherit(fields, value, stored),
            (_, Value::Absent) => *value = without_secrets(spec, stored),
            _ => {}
        }
    }
}

fn without_secrets(spec: &Spec, stored: &Value) -> Value {
    match (spec.fields(), stored) {
        (Some(_), Value::List(rows)) => {
            Value::List(rows.iter().map(|row| without_secrets(spec, row)).collect())
        }
        (Some(fields), Value::Group(_)) => {
            let mut copy = Value::Absent;
            inherit(fields, &mut copy, stored);
            copy
        }
        _ => stored.clone(),
    }
}

/// For each row that was sent, the position of the present row that it stands for.
///
/// Rows have no ids. One with the same required values is the same row, wherever it has moved. Any
/// other stands for the row in its place, unless the list is shorter and so places have shifted.
fn pair(specs: &Specs, sent: &[Value], present: &[Value]) -> Vec<Option<usize>> {
    let mut pairs = Pairs { sources: vec![None; sent.len()], is_taken: vec![false; present.len()] };
    if present.is_empty() {
        return pairs.sources;
    }
    let keeps_places = sent.len() >= present.len();
    let [sent, present] =
        [sent, present].map(|rows| rows.iter().map(|row| identity(specs, row)).collect::<Vec<_>>());
    for (position, (identity, old)) in sent.iter().zip(&present).enumerate() {
        if keeps_places && (identity.is_none() || identity == old) {
            pairs.join(position, position);
        }
    }
    let mut free = HashMap::<_, Vec<_>>::default();
    for (position, identity) in present.iter().enumerate().rev().filter(|(at, _)| !pairs.is_taken[*at]) {
        free.entry(identity).or_default().push(position);
    }
    for (position, identity) in sent.iter().enumerate().filter(|(_, identity)| identity.is_some()) {
        if pairs.sources[position].is_none()
            && let Some(source) = free.get_mut(identity).and_then(Vec::pop)
        {
            pairs.join(position, source);
        }
    }
    if keeps_places {
        (0..present.len()).for_each(|position| pairs.join(position, position));
    }
    pairs.sources
}

struct Pairs {
    sources: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs {
    /// Does nothing if either row is in a pair already.
    fn join(&mut self, sent: usize, present: usize) {
        if self.sources[sent].is_none() && !self.is_taken[present] {
            self.sources[sent] = Some(present);
            self.is_taken[present] = true;
        }
    }
}

/// The canonical values of a row's required fields, if it has such fields and gives them all.
fn identity(specs: &Specs, row: &Value) -> Option<Vec<String>> {
    let mut values = Vec::new();
    for (position, spec) in specs.iter().enumerate() {
        if let Some(kind) =
            spec.kind().filter(|_| spec.is_argument() && spec.list.is_none() && spec.is_required())
        {
            let text = match row.child(position).text() {
                None if spec.is_conditional() => "",
                text => text?.trim(),
            };
            let choice = spec
                .rules
                .choices
                .as_ref()
                .and_then(|choices| choices.find(text).or_else(|| choices.guess(text).ok()));
            let text = choice.map_or(text, |choice| choice.value());
            values.push(kind.spell(text, false).map_or_else(|_| text.into(), Into::into));
        }
    }
    (!values.is_empty()).then_some(values)
}
