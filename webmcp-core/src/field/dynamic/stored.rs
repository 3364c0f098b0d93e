//! Puts a record's values, which know only their names, in the order of the loader's fields.

use super::{Dynamic, encode};
use crate::field::{Item, Spec, Specs, Value};

impl Specs {
    pub(crate) fn arrange_stored(&mut self) {
        if !self.any(Spec::is_dynamic) {
            return;
        }
        self.edit_each(|spec| {
            if let Item::Group(fields) = &mut spec.item {
                spec.stored.iter_mut().for_each(|stored| arrange(fields, stored));
                fields.arrange_stored();
            }
        });
    }
}

fn arrange(fields: &Specs, value: &mut Value) {
    match value {
        Value::Dynamic(members) => {
            let (mut values, mut undefined) = (vec![Value::Absent; fields.len()], Dynamic::new());
            for (name, member) in &members.0 {
                match fields.find(name) {
                    Some((position, spec)) => values[position] = reshaped(spec, encode(member)),
                    None => _ = undefined.0.insert(name.clone(), member.clone()),
                }
            }
            values.extend((!undefined.0.is_empty()).then(|| Value::Dynamic(undefined.into())));
            *value = Value::Group(values);
        }
        Value::List(rows) => rows.iter_mut().for_each(|row| arrange(fields, row)),
        Value::Group(values) => {
            for (spec, value) in fields.iter().zip(values) {
                spec.fields().into_iter().for_each(|fields| arrange(fields, value));
            }
        }
        _ => {}
    }
}

/// A field's definition may have changed since the record was stored.
fn reshaped(spec: &Spec, value: Value) -> Value {
    match (spec.list, &value) {
        (None, Value::List(_)) if value.is_empty() => Value::Blank,
        (None, Value::List(items)) => {
            Value::Exact(items.iter().filter_map(Value::text).collect::<Vec<_>>().join(", ").into())
        }
        (Some(_), Value::Exact(_)) => Value::List(vec![value]),
        _ => value,
    }
}
