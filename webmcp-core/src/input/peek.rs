//! Reads one field of a submission whose other fields may be invalid or still missing.

use super::Submitted;
use crate::Field;
use crate::field::{Decoder, Spec, steps};

impl Submitted {
    /// A field's value if it is known and valid, or else what is wrong with asking for it.
    pub fn peek<V: Field>(&self, name: &str) -> Result<Option<V>, String> {
        let Some((position, spec)) = self.specs().find(name) else {
            return Err(format!("its check asks for `{name}`, which is not one of its fields"));
        };
        if !has_same_shape(spec, &V::describe()) {
            let asked = std::any::type_name::<V>();
            return Err(format!("its check asks for `{name}` as `{asked}`; use the field's own type"));
        }
        let is_unknown = spec.human_only && !spec.fixed && self.mode.dry_run;
        let has_errors = self.errors.iter().any(|error| steps(error.field()).next() == Some(name));
        if is_unknown || has_errors || self.errors.omitted() > 0 {
            return Ok(None);
        }
        if !self.specs().applies(spec, self.values.children()) {
            return Ok(V::nothing());
        }
        Ok(Decoder::again(spec, self.values.child(position), self.mode))
    }
}

fn has_same_shape(one: &Spec, other: &Spec) -> bool {
    if one.kind() != other.kind() || one.list.is_some() != other.list.is_some() {
        return false;
    }
    match (one.fields(), other.fields()) {
        _ if one.is_dynamic() || other.is_dynamic() => one.is_dynamic() == other.is_dynamic(),
        (Some(own), Some(others)) => {
            own.len() == others.len()
                && own.iter().zip(others.iter()).all(|(a, b)| a.name == b.name && has_same_shape(a, b))
        }
        (own, others) => own.is_none() && others.is_none(),
    }
}
