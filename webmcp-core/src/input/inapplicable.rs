//! Refuses an argument for a field that does not apply. What a visitor has left in one is only ignored.

use crate::error::{Errors, FieldError};
use crate::field::{Condition, Path, Spec, Specs, Value};

/// `arguments` are as they were sent, and `values` are what checking has made of the whole submission.
pub(super) fn refuse(specs: &Specs, arguments: &Value, values: &Value, path: &Path<'_>, errors: &mut Errors) {
    for (position, (spec, argument)) in specs.iter().zip(arguments.children()).enumerate() {
        let (value, own_path) = (values.child(position), Path::Field(path, &spec.name));
        if let Some(condition) = specs.unmet(spec, values.children()).next() {
            if has_value(spec, argument) && !is_undecided(condition, path, errors) {
                errors.push_with(|| error(specs, condition).under(&own_path));
            }
            continue;
        }
        let Some(fields) = spec.fields().filter(|fields| fields.has_conditions()) else { continue };
        let Some(list) = spec.list else {
            refuse(fields, argument, value, &own_path, errors);
            continue;
        };
        // Rows beyond the maximum have not been checked.
        for (index, row) in argument.children().iter().enumerate().take(list.max.unwrap_or(usize::MAX)) {
            refuse(fields, row, value.child(index), &Path::Row(&own_path, index), errors);
        }
    }
}

/// A model in strict mode gives every argument, so `null`, `""`, `[]` and an unticked box count as none.
fn has_value(spec: &Spec, argument: &Value) -> bool {
    match (argument, spec.fields()) {
        (Value::Group(values), Some(fields)) => {
            fields.iter().zip(values).any(|(spec, value)| has_value(spec, value))
        }
        (Value::List(items), _) => items.iter().any(|item| has_value(spec, item)),
        _ => argument.text().is_some_and(|text| !(spec.is_checkbox() && text == "false")),
    }
}

/// The controller's own error says all that is known.
fn is_undecided(condition: &Condition, group: &Path<'_>, errors: &Errors) -> bool {
    let controller = Path::Field(group, condition.controller).to_string();
    errors.iter().any(|error| error.field() == controller)
}

fn error(specs: &Specs, condition: &Condition) -> FieldError {
    let message = match specs.controller(condition).and_then(|controller| controller.list) {
        Some(_) => "only applies if {field} includes {value}; leave it out, or change {field}",
        None => "only applies if {field} is {value}; leave it out, or change {field}",
    };
    let values = condition.values.join(" / ");
    FieldError::new("inapplicable", message).with("field", condition.controller).with("value", values)
}
