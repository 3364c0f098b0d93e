//! What a caller that has no page is told of a submission and its fields.

use super::Submitted;
use super::canonical::needs_visitor;
use crate::field::{Specs, Value};
use crate::json::Json;
use crate::locale::Locale;
use crate::schema::input_schema;
use crate::setup::Tailored;
use crate::tool::Declaration;

impl Declaration {
    /// The schema of the fields before any loader has run. With `may_edit`, any of them may have a stored value.
    pub fn declared_schema(&self, locale: Option<&Locale>, may_edit: bool) -> String {
        let mut specs = Tailored::new(self).translated(locale).specs;
        specs.edit_each(|spec| spec.stored = (may_edit && !spec.is_buttons()).then_some(Value::Kept));
        let mut schema = input_schema(self.info.name, &specs, locale);
        open_awaited(&specs, &mut schema);
        schema.to_string()
    }

    pub fn has_human_only_field(&self) -> bool {
        self.specs().any(|spec| spec.human_only)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.specs().find(name).is_some_and(|(_, spec)| spec.is_argument())
    }
}

/// Lets a `Dynamic` have any members, since only its loader knows them.
fn open_awaited(specs: &Specs, object: &mut Json) {
    for spec in specs.iter() {
        let property = object.get_mut("properties").and_then(|properties| properties.get_mut(&spec.name));
        let property =
            if spec.list.is_some() { property.and_then(|list| list.get_mut("items")) } else { property };
        let Some((fields, group)) = spec.fields().zip(property) else { continue };
        if spec.awaits_fields() {
            group.set("additionalProperties", true);
        }
        open_awaited(fields, group);
    }
}

impl Submitted {
    pub fn hand_over(&self) -> Option<&str> {
        self.echo.hand_over.as_deref()
    }

    /// Makes the form show these values, and name the call that they came from.
    pub fn set_hand_over(&mut self, id: &str) {
        self.echo.hand_over = Some(id.into());
        self.is_excused = true;
    }

    /// The schema of the fields that the submission was checked against, with their loader's changes.
    pub fn input_schema(&self, locale: Option<&Locale>) -> String {
        input_schema(self.tool.info.name, self.specs(), locale).to_string()
    }

    /// Whether a human-only field applies to these values.
    pub fn needs_visitor(&self) -> bool {
        needs_visitor(self.specs(), &self.values)
    }
}
