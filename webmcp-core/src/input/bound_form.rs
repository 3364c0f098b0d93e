//! A submission once it is checked. It owns the values and the errors, which forms and results only read.

use compact_str::CompactString;

use super::canonical::needs_visitor;
use super::edit::{self, Edit};
use super::{FormState, Line, Submission, patch};
use crate::Field;
use crate::error::{Errors, FieldError};
use crate::field::{Choice, Condition, Decoder, Item, Mode, Path, Spec, Specs, Value, steps};
use crate::locale::Locale;
use crate::schema::input_schema;
use crate::setup::ResolvedFields;

#[derive(Clone)]
#[doc(hidden)]
pub struct BoundForm {
    /// Of their texts, only the choices are translated.
    pub(crate) fields: ResolvedFields,
    pub(super) locale: Option<Locale>,
    sent: Sent,
    pub(crate) values: Value,
    pub(crate) state: FormState,
    /// The submission id, which the form keeps when it comes back.
    pub(crate) id: Option<CompactString>,
    pub(crate) errors: Errors,
    pub(super) mode: Mode,
    /// Nobody has tried to submit it yet, so the form shows these values even without errors.
    is_pending: bool,
    /// An agent's arguments, in the shape of the values.
    pub(super) arguments: Value,
    pub(super) preview: Vec<Line>,
    /// `None` unless the tool has stored values.
    pub(crate) edit: Option<Box<Edit>>,
}

/// What a request was to its form.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Sent {
    /// A person opened the route without submitting anything, or asked for a row more or less.
    Nothing,
    Form,
    Arguments,
}

impl Submission {
    /// Checks the values. `build` makes the tool's struct, which counts only if there are no errors.
    pub fn bind(
        mut self,
        dry_run: bool,
        locale: Option<&Locale>,
        build: &mut dyn FnMut(&mut Decoder<'_>),
    ) -> BoundForm {
        let mut fields = self.fields.clone();
        fields.narrow(&self.state.offered);
        let has_stored = !fields.is_declared() && fields.specs().has_stored();
        if let Some(locale) = locale {
            fields.specs_mut().translate_values(locale);
        }
        // The visitor's zone may have changed since the form showed its times.
        fields.set_zone(self.state.zone.as_deref().or(self.zone.as_deref()));
        let (specs, mode) = (fields.specs(), Mode { whole: self.is_whole, dry_run });
        let edit =
            has_stored.then(|| Box::new(Edit::resolve(specs, &mut self, mode, fields.tool.info.is_write())));
        let sent = self.sent();
        let Self {
            mut values, mut arguments, mut errors, state, id, before_keeping, edits_rows, zone, ..
        } = self;
        if !has_stored {
            patch::apply(specs, &mut values, &mut arguments, &Value::Absent, &mut errors);
            if before_keeping.is_some() {
                edit::keep(specs, &mut values, &Value::Absent);
            }
        }
        build(&mut Decoder::new(specs, &mut values, &mut errors, mode));
        if specs.has_conditions() {
            refuse_inapplicable(specs, &arguments, &values, &Path::Root, &mut errors);
        }
        if fields.tool.descriptor().has_required_for
            && let Some(button) = specs.pressed(&values)
        {
            require_for(button, specs, &values, dry_run, &Path::Root, &mut errors);
        }
        let has_instants = fields.tool.descriptor().has_instants;
        if has_instants {
            fields.set_zone(Some(zone.as_deref().unwrap_or("UTC")));
        }
        let specs = fields.specs();
        if locale.is_some() || has_instants {
            specs.localise(&mut values);
        }
        let is_pending = edits_rows || sent == Sent::Nothing && !errors.is_empty();
        if is_pending {
            errors = Errors::new();
        }
        // The limits on a file are declared, and say nothing about the visitor.
        let is_private = |spec: &Spec| spec.human_only && !matches!(spec.item, Item::File);
        errors.keep_private(|field| specs.at(field).is_some_and(is_private));
        errors.translate(locale);
        let locale = locale.cloned();
        BoundForm {
            fields,
            locale,
            sent,
            values,
            state,
            id,
            errors,
            mode,
            is_pending,
            arguments,
            preview: Vec::new(),
            edit,
        }
    }

    fn sent(&self) -> Sent {
        if self.edits_rows {
            Sent::Nothing
        } else if self.has_arguments {
            Sent::Arguments
        } else if self.is_visit {
            Sent::Nothing
        } else {
            Sent::Form
        }
    }
}

impl BoundForm {
    pub fn sent(&self) -> Sent {
        self.sent
    }

    pub fn errors(&self) -> &Errors {
        &self.errors
    }

    /// The id of the form that was submitted.
    pub fn form_id(&self) -> &str {
        self.state.id.as_deref().unwrap_or(self.fields.tool.info.name)
    }

    /// Adds the errors of a check or of the handler.
    pub fn add_errors(&mut self, mut errors: Errors) {
        for error in errors.iter().filter(|error| !error.field().is_empty()) {
            let field = steps(error.field()).next().unwrap_or_default();
            if self.specs().find(field).is_none() {
                tracing::warn!(
                    tool = self.fields.tool.info.name,
                    field,
                    "the handler's error names a field that the tool lacks"
                );
            }
        }
        errors.translate(self.locale.as_ref());
        self.errors.append_under(errors, &Path::Root);
    }

    /// Makes sending the form again a new submission, of which no hand-over knows.
    pub fn reset_submission_id(&mut self) {
        (self.id, self.state.hand_over) = (None, None);
    }

    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// Whether the form has to come back, so that the handler must not run.
    pub fn must_come_back(&self) -> bool {
        self.is_pending || !self.errors.is_empty()
    }

    /// After a write has succeeded its form is blank again, unless it edits a record. A setup that the page
    /// gives the form is newer than the loader's, and may say that the record is gone.
    pub(crate) fn stays_in_form(&self, newer: Option<&ResolvedFields>) -> bool {
        self.must_come_back()
            || !self.fields.tool.info.is_write()
            || self.fields.has_record() && newer.is_none_or(ResolvedFields::has_record)
    }

    /// Whether the value at a path is the request's own, and not a stored one or the default.
    pub(crate) fn was_sent(&self, path: &str) -> bool {
        let Some((spec, value)) = self.specs().value_at(&self.values, path) else { return false };
        match &self.edit {
            Some(edit) => self.specs().value_at(&edit.sent, path).is_some_and(|(_, sent)| !sent.is_unsaid()),
            None => !edit::is_same(spec, value, &spec.initial(&Value::Absent)),
        }
    }

    /// The version that the loader gave.
    pub fn current_version(&self) -> Option<&str> {
        self.specs().version()?.1.stored.as_ref()?.text()
    }

    /// Gives the form the version that the handler has written.
    pub(crate) fn set_version(&mut self, version: &impl Field) {
        if let Some((position, _)) = self.specs().version() {
            let len = self.specs().len();
            self.values.group_mut(len)[position] = version.encode();
        }
    }

    pub(crate) fn specs(&self) -> &Specs {
        self.fields.specs()
    }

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

    pub fn hand_over(&self) -> Option<&str> {
        self.state.hand_over.as_deref()
    }

    /// Makes the form show these values, and name the call that they came from.
    pub fn set_hand_over(&mut self, id: &str) {
        self.state.hand_over = Some(id.into());
        self.is_pending = true;
    }

    /// The schema of the fields that the submission was checked against, with their loader's changes.
    pub fn input_schema(&self) -> String {
        let mut specs = self.specs().clone();
        self.locale.iter().for_each(|locale| specs.translate_texts(locale));
        input_schema(self.fields.tool.info.name, &specs, self.locale.as_ref()).text().into()
    }

    /// Whether these values need a human-only field to be filled in.
    pub fn needs_visitor(&self) -> bool {
        needs_visitor(self.specs(), &self.values, self.specs().pressed(&self.values).map(Choice::value))
    }
}

/// Reports the empty fields that the pressed button needs. A dry run has no human-only values.
fn require_for(
    button: &Choice,
    specs: &Specs,
    values: &Value,
    dry_run: bool,
    path: &Path<'_>,
    errors: &mut Errors,
) {
    for (position, spec) in specs.iter().enumerate() {
        if spec.human_only && dry_run || !specs.applies(spec, values.children()) {
            continue;
        }
        let (value, path) = (values.child(position), Path::Field(path, &spec.name));
        let has_rows = spec.fields().is_some() && spec.list.is_some() && !value.items().is_empty();
        let is_empty = spec.is_left_empty(value) && !has_rows;
        match spec.fields() {
            _ if is_empty && spec.required_for == Some(button.value()) => {
                errors.push_with(|| {
                    FieldError::new("required", "is required for “{button}”")
                        .with("button", button.label())
                        .under(&path)
                });
            }
            Some(fields) if spec.list.is_some() => {
                for (index, row) in value.items().iter().enumerate() {
                    require_for(button, fields, row, dry_run, &Path::Row(&path, index), errors);
                }
            }
            Some(fields) if !(spec.optional && is_empty) => {
                require_for(button, fields, value, dry_run, &path, errors)
            }
            _ => {}
        }
    }
}

/// Refuses an argument for a field that does not apply. What a visitor has left in one is only ignored.
///
/// `arguments` are as they were sent, and `values` are what checking has made of the whole submission.
fn refuse_inapplicable(
    specs: &Specs,
    arguments: &Value,
    values: &Value,
    path: &Path<'_>,
    errors: &mut Errors,
) {
    for (position, (spec, argument)) in specs.iter().zip(arguments.children()).enumerate() {
        let (value, own_path) = (values.child(position), Path::Field(path, &spec.name));
        if let Some(condition) = specs.unmet(spec, values.children()).next() {
            if has_value(spec, argument) && !is_undecided(condition, path, errors) {
                errors.push_with(|| inapplicable(specs, condition).under(&own_path));
            }
            continue;
        }
        let Some(fields) = spec.fields().filter(|fields| fields.has_conditions()) else { continue };
        let Some(list) = spec.list else {
            refuse_inapplicable(fields, argument, value, &own_path, errors);
            continue;
        };
        // Rows beyond the maximum have not been checked.
        for (index, row) in argument.children().iter().enumerate().take(list.max.unwrap_or(usize::MAX)) {
            refuse_inapplicable(fields, row, value.child(index), &Path::Row(&own_path, index), errors);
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

fn inapplicable(specs: &Specs, condition: &Condition) -> FieldError {
    let message = match specs.controller(condition).and_then(|controller| controller.list) {
        Some(_) => "only applies if {field} includes {value}; leave it out, or change {field}",
        None => "only applies if {field} is {value}; leave it out, or change {field}",
    };
    let values = condition.values.join(" / ");
    FieldError::new("inapplicable", message).with("field", condition.controller).with("value", values)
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
