//! Valid values, in the spellings that controls and page script accept.

use super::Submitted;
use crate::field::{Item, Kind, Spec, Specs};
use crate::json::{Object, push_array, push_string};
use crate::route::encode_part;
use crate::value::{Path, Value};

impl Submitted {
    /// Adds `values` and `rows`, with which the runtime fills the form.
    pub fn write_values(&self, answer: &mut Object<'_>) {
        let mut controls = Controls::default();
        controls.group(self.specs(), &self.values, &Path::Root);
        answer.value("values", &controls.values).value("rows", &controls.rows);
    }

    /// The query that shows the same page as this submission.
    pub fn query(&self, with_hidden: bool) -> String {
        let mut controls = Controls::default();
        controls.group(self.specs(), &self.values, &Path::Root);
        if controls.values.is_empty() && !self.tool.descriptor().is_constant {
            controls.values.push(("_sent".into(), ""));
        }
        let hidden = self.tailored.iter().flat_map(|tailored| &tailored.hidden).chain(&self.echo.hidden);
        controls
            .values
            .extend(hidden.filter(|_| with_hidden).map(|(name, value)| (name.clone(), value.as_str())));
        let pairs = controls
            .values
            .iter()
            .map(|(name, value)| format!("{}={}", encode_part(name), encode_part(value)));
        pairs.collect::<Vec<_>>().join("&")
    }

    /// Adds `args`, the arguments as JSON.
    pub fn write_arguments(&self, answer: &mut Object<'_>) {
        push_group(answer.key("args"), self.specs(), &self.values);
    }
}

#[derive(Default)]
pub(crate) struct Controls<'a> {
    pub(crate) values: Vec<(String, &'a str)>,
    rows: Vec<(String, usize)>,
}

impl<'a> Controls<'a> {
    fn group(&mut self, specs: &Specs, value: &'a Value, path: &Path<'_>) {
        for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
            self.field(spec, value.child(position), &Path::Field(path, spec.name));
        }
    }

    pub(crate) fn field(&mut self, spec: &Spec, value: &'a Value, path: &Path<'_>) {
        if spec.has_rows() {
            self.rows.push((path.to_string(), spec.items_of(value).count()));
            spec.items_of(value)
                .enumerate()
                .for_each(|(index, row)| self.item(spec, row, &Path::Row(path, index)));
        } else if spec.list.is_some() {
            spec.items_of(value).for_each(|item| self.item(spec, item, path));
        } else {
            self.item(spec, value, path);
        }
    }

    fn item(&mut self, spec: &Spec, value: &'a Value, path: &Path<'_>) {
        match (spec.fields(), spec.text_of(value)) {
            (Some(specs), _) => self.group(specs, value, path),
            (None, Some("false")) if spec.is_checkbox() => {}
            (None, Some(text)) => self.values.push((path.to_string(), text)),
            (None, None) => {}
        }
    }
}

fn push_group(out: &mut String, specs: &Specs, value: &Value) {
    let mut object = Object::new(out);
    for (position, spec) in specs.iter().enumerate().filter(|(_, spec)| spec.is_argument()) {
        match value.child(position) {
            value
                if value.is_empty() && (spec.optional || spec.list.is_none() && spec.fields().is_none()) => {}
            value if spec.list.is_some() => {
                push_array(object.key(spec.name), spec.items_of(value), |out, item| {
                    push_item(out, spec, item)
                });
            }
            value => push_item(object.key(spec.name), spec, value),
        }
    }
}

/// Writes one value with the JSON type that the schema gives it.
pub(crate) fn push_item(out: &mut String, spec: &Spec, value: &Value) {
    let text = spec.text_of(value).unwrap_or_default();
    let is_bare = match &spec.item {
        Item::Group(specs) => return push_group(out, specs, value),
        _ if spec.rules.choices.is_some() => false,
        Item::Scalar(Kind::Integer { .. }) => !spec.is_wide(),
        // Up to fifteen digits survive a JavaScript number.
        Item::Scalar(Kind::Decimal) => text.bytes().filter(u8::is_ascii_digit).count() <= 15,
        Item::Scalar(Kind::Bool) => true,
        _ => false,
    };
    if is_bare
        && matches!(serde_json::from_str(text), Ok(serde_json::Value::Bool(_) | serde_json::Value::Number(_)))
    {
        out.push_str(text);
    } else {
        push_string(out, text);
    }
}
