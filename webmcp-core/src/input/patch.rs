//! Applies an agent's arguments to what the form sent, or else to what is stored.
//!
//! An argument that is omitted or `null` changes nothing, and a row is only ever found by its number.

use super::BoundForm;
use super::edit::is_same;
use crate::error::{Errors, FieldError};
use crate::field::{Path, RowChange, RowId, Spec, Specs, Value};

/// The code of the errors that list the rows.
const CODE: &str = "row_number";

/// Leaves `arguments` in the shape of the result, with each row's item in that row's place.
pub(super) fn apply(
    specs: &Specs,
    values: &mut Value,
    arguments: &mut Value,
    stored: &Value,
    errors: &mut Errors,
) {
    if *arguments != Value::Absent {
        Patch { errors }.group(specs, values, arguments, stored, &Path::Root);
    }
}

struct Patch<'a> {
    errors: &'a mut Errors,
}

impl Patch<'_> {
    fn group(
        &mut self,
        specs: &Specs,
        values: &mut Value,
        arguments: &mut Value,
        stored: &Value,
        path: &Path<'_>,
    ) {
        let pairs = values.group_mut(specs.len()).iter_mut().zip(arguments.group_mut(specs.len()));
        for (position, (spec, (value, argument))) in specs.iter().zip(pairs).enumerate() {
            self.field(spec, value, argument, stored.child(position), &Path::Field(path, &spec.name));
        }
    }

    fn field(
        &mut self,
        spec: &Spec,
        value: &mut Value,
        argument: &mut Value,
        stored: &Value,
        path: &Path<'_>,
    ) {
        match (spec.fields(), &mut *argument) {
            (_, Value::Absent | Value::Null) => *argument = Value::Absent,
            (Some(fields), Value::Group(_)) => self.group(fields, value, argument, stored, path),
            // The group's other fields are not the agent's to clear.
            (Some(fields), Value::Blank) if spec.list.is_none() && !spec.optional => {
                let blank = |spec: &Spec| if spec.is_argument() { Value::Blank } else { Value::Absent };
                *argument = Value::Group(fields.iter().map(blank).collect());
                self.group(fields, value, argument, stored, path);
            }
            (Some(fields), Value::List(items)) if !items.is_empty() => {
                self.rows(spec, fields, value, items, stored, path);
            }
            (_, Value::List(items)) => {
                items.iter_mut().filter(|item| **item == Value::Null).for_each(|item| *item = Value::Blank);
                *value = argument.clone();
            }
            _ => *value = argument.clone(),
        }
    }

    fn rows(
        &mut self,
        spec: &Spec,
        fields: &Specs,
        value: &mut Value,
        items: &mut Vec<Value>,
        stored: &Value,
        path: &Path<'_>,
    ) {
        if value.is_unsaid() {
            *value = stored.unsaid_rows(fields.len());
        }
        let rows = value.list_mut();
        let names_a_row = items.iter().any(|item| item.row_change().number.is_some_and(|number| number > 0));
        if !names_a_row && is_untouched(spec, rows) {
            rows.clear();
        }
        let order = match plan(rows.len(), items) {
            Ok(order) => order,
            Err(message) => {
                let error = FieldError::new(CODE, message).with("rows", spec.list_rows(rows));
                self.errors.push(error.under(path));
                return items.clear();
            }
        };

        let (mut before, mut given) = (std::mem::take(rows), std::mem::take(items));
        for (index, Place { row, item }) in order.into_iter().enumerate() {
            let mut row = match row {
                Some(row) => std::mem::take(&mut before[row]),
                // The form's own rows, if it has any, serve for a list that is given whole.
                None if before.is_empty() => Value::Blank,
                None => Value::row(fields.len(), RowId::new(None)),
            };
            let mut item = item.map(|item| std::mem::take(&mut given[item])).unwrap_or_default();
            match item {
                Value::Absent => {}
                Value::Misshapen => row = Value::Misshapen,
                _ => {
                    let stored = stored.row_of(&row);
                    self.group(fields, &mut row, &mut item, stored, &Path::Row(path, index));
                }
            }
            rows.push(row);
            items.push(item);
        }
    }
}

/// Whether the list has only the empty rows that a form starts with.
fn is_untouched(spec: &Spec, rows: &[Value]) -> bool {
    let is_stored = |row: &Value| row.row_id().is_some_and(|id| id.stored.is_some());
    rows.iter().all(|row| !is_stored(row) && is_same(spec, row, &spec.new_row()))
}

/// One row of the result, by the indexes of the row that it was and of the item that is about it.
#[derive(Clone, Copy)]
struct Place {
    row: Option<usize>,
    item: Option<usize>,
}

/// The rows after the call, or the message for items that do not say what they mean.
fn plan(count: usize, items: &[Value]) -> Result<Vec<Place>, &'static str> {
    const NO_NUMBER: &str = "has rows already, so each item needs row_number: that of the row to change, or 0 for a new row. The rows are: {rows}";
    const NO_ROW: &str = "has no row with that row_number; use 0 for a new row. The rows are: {rows}";
    const NO_ROWS: &str = "has no rows yet; use the row_number 0 for a new row";
    const TWICE: &str = "has two items with one row_number; give each row once. The rows are: {rows}";
    const NO_PLACE: &str =
        "needs a row's number in move_to, and another one for each row that moves. The rows are: {rows}";

    let mut places: Vec<_> = (0..count).map(|row| Place { row: Some(row), item: None }).collect();
    for (index, item) in items.iter().enumerate() {
        match item.row_change() {
            RowChange { number: None, .. } if count > 0 && *item != Value::Misshapen => {
                return Err(NO_NUMBER);
            }
            RowChange { number: Some(1..), .. } | RowChange { removes: true, .. } if count == 0 => {
                return Err(NO_ROWS);
            }
            RowChange { number: None | Some(0), removes: true, .. } => return Err(NO_ROW),
            RowChange { number: None | Some(0), .. } => places.push(Place { row: None, item: Some(index) }),
            RowChange { number: Some(number), .. } => {
                let place = places[..count].get_mut(number - 1).ok_or(NO_ROW)?;
                if place.item.replace(index).is_some() {
                    return Err(TWICE);
                }
            }
        }
    }

    // Rows that are removed still count while the others move, so that every number is one from before the call.
    let change = |place: &Place| place.item.map(|item| items[item].row_change()).unwrap_or_default();
    let mut moved = vec![None; places.len()];
    for place in &places {
        if let Some(target) = change(place).move_to {
            let slot = target.checked_sub(1).and_then(|index| moved.get_mut(index)).ok_or(NO_PLACE)?;
            if slot.replace(*place).is_some() {
                return Err(NO_PLACE);
            }
        }
    }
    let mut staying = places.iter().copied().filter(|place| change(place).move_to.is_none());
    let order = moved.into_iter().filter_map(|slot| slot.or_else(|| staying.next()));
    Ok(order.filter(|place| !change(place).removes).collect())
}

impl BoundForm {
    /// Whether an error lists a list's rows.
    pub fn lists_rows(&self) -> bool {
        self.errors.iter().any(|error| error.code() == CODE)
    }

    /// Until it is known which stored values the caller may see, such an error has only the values that were sent.
    pub(super) fn list_rows_in_errors(&mut self) {
        let mut errors = std::mem::take(&mut self.errors);
        for error in errors.iter_mut().filter(|error| error.code() == CODE) {
            if let Some((spec, rows)) = self.specs().value_at(&self.values, error.field()) {
                error.replace("rows", spec.list_rows(rows.items()));
            }
        }
        self.errors = errors;
    }
}
