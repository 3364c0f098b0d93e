//! Puts a record's values, which know only their names, in the order of the loader's fields.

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
        Value::Named(members) => {
            let mut values = vec![Value::Absent; fields.len()];
            for (name, member) in members.drain(..) {
                if let Some((position, spec)) = fields.find(&name) {
                    values[position] = reshaped(spec, member);
                }
            }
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
