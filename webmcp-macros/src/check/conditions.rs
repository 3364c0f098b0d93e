//! Checks `when`, and an enum of fields.

use super::{fields, no_such_field, text, variants};
use crate::ast::{Field, Role, Tagged};
use crate::errors::Errors;

/// `index` is the position of the field whose conditions are checked.
pub(super) fn when(fields: &[Field<'_>], index: usize, errors: &mut Errors) {
    let field = &fields[index];
    if let Some(optional) = field.attrs.optional.filter(|_| field.attrs.conditions.is_empty()) {
        let rule = "a field is required unless it is an `Option` or has `#[serde(default)]`";
        errors.add(optional, format!("`optional` is for a field with `when`; {rule}"));
    }
    for condition in &field.attrs.conditions {
        let (name, own) = (&condition.controller.value, field.ident);
        let problem = match condition.position(fields).map(|position| (position, fields[position].role)) {
            None => no_such_field(name, fields, "name another field by its Rust name"),
            Some((position, _)) if position == index => {
                "a field cannot depend on itself; name another".into()
            }
            Some((_, Role::Skipped)) => {
                format!("`{name}` is skipped, so it is never submitted; name another field")
            }
            Some((_, Role::Flattened)) => {
                format!(
                    "`{name}` is flattened; move `{own}` into that struct, or into a variant of that enum"
                )
            }
            Some((position, _)) if position > index => {
                format!("people answer `{name}` first; move `{own}` below it")
            }
            Some(_) => continue,
        };
        errors.add(condition.controller.span, problem);
    }
}

pub(crate) fn tagged(item: &mut Tagged<'_>, errors: &mut Errors) {
    text::caption("label", item.attrs.label.as_ref(), errors);
    text::help(item.attrs.help.as_ref(), errors);
    let widget = item.attrs.widget.as_ref();
    if let Some(widget) =
        widget.filter(|widget| !["select", "radios", "buttons"].iter().any(|n| widget.is(n)))
    {
        errors.add(widget.0.span, "a tag is a single choice; use \"select\", \"radios\" or \"buttons\"");
    }
    variants(item.variants.iter().map(|variant| &variant.choice), errors);
    item.variants.iter_mut().for_each(|variant| fields(&mut variant.body, errors));
    let Some(tag) = &item.tag else { return };
    text::parameter_name(tag, errors);
    if item.variants.iter().all(|variant| variant.choice.skipped) {
        errors.add(item.ident.span(), "add a variant that can be chosen");
    }

    for shared in item.shared_fields() {
        let [first, later @ ..] = &shared[..] else { continue };
        let name = &first.field.name;
        if first.field.role == Role::Named && name.value == tag.value {
            errors
                .add(name.span, format!("the tag already has the name {:?}; rename one of them", tag.value));
        }
        let help = |field: &Field<'_>| field.attrs.help.as_ref().map(|help| help.value.clone());
        for other in later.iter().filter(|other| !other.field.has_error && !first.field.has_error) {
            let has_other_help = help(other.field).is_some() && help(other.field) != help(first.field);
            if other.signature != first.signature || has_other_help {
                let problem = format!("variants share one control for {:?}", name.value);
                let fix = format!("declare it as `{}` does, or rename it", first.variant.body.ident);
                errors.add(other.field.name.span, format!("{problem}; {fix}"));
            }
        }
    }
}
