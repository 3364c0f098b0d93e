use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashSet;

use crate::field::{MOVE_TO, REMOVE_ROW, ROW_NUMBER, Spec, Specs, Value, steps};
use crate::tool::Declaration;
use crate::{Choice, DynamicField, Field, FieldValue, Locale, Tool};

/// What only the running application knows about a tool: the stored record, choices, bounds and
/// fixed values. A loader returns one, and it feeds the form, the schema and the server's check.
///
/// Fields are named as in the form, without row numbers: `guests`, `passengers.meal`. A name that
/// the tool lacks fails the request with status 500 and is logged.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// /// Order a cake.
/// #[webmcp_tool]
/// struct OrderCake {
///     name: String,
///     #[webmcp(choices)]
///     shop: u32,
///     slices: u8,
/// }
///
/// async fn load() -> Setup<OrderCake> {
///     Setup::new().value("name", "Ada").choices("shop", [(1, "Harbour"), (2, "Old town")]).max("slices", 12)
/// }
///
/// let routes: ToolRouter = ToolRouter::new().loader(load);
/// ```
#[must_use]
pub struct Setup<T> {
    changes: Changes,
    tool: PhantomData<fn() -> T>,
}

impl<T: Tool> Setup<T> {
    /// The tool as it was declared.
    pub fn new() -> Self {
        Self { changes: Changes::none(T::declaration()), tool: PhantomData }
    }

    /// Starts the form from a record. A field that an agent omits or a layout leaves out keeps the record's
    /// value, and a save that would undo a newer one is a conflict. The record's choices stay valid even if
    /// they are not offered any more. The value of a `buttons` field is ignored.
    ///
    /// [`value`](Self::value) and [`fixed`](Self::fixed) outrank it, in either order.
    pub fn stored(mut self, record: &T) -> Self {
        let mut values = Vec::with_capacity(T::LEN);
        record.encode_fields(&mut values);
        self.changes.specs.set_record(values);
        self
    }

    /// Gives one field the value that it starts with. Unlike a record's, it can change without a conflict.
    pub fn value(self, field: &str, value: impl FieldValue) -> Self {
        self.edit(field, |spec| (spec.stored, spec.is_recorded) = (Some(value.into_value()), false))
    }

    /// Sets a field that neither the visitor nor an agent can see or change.
    pub fn fixed(self, field: &str, value: impl FieldValue) -> Self {
        self.edit(field, |spec| {
            // A fixed version would never be sent, and so never be compared.
            spec.fixed = !spec.is_version();
            spec.stored = Some(value.into_value());
        })
    }

    /// Sets the only values that a field accepts.
    pub fn choices(self, field: &str, choices: impl IntoIterator<Item = impl Into<Choice>>) -> Self {
        self.edit(field, |spec| match spec.kind() {
            Some(_) if spec.lookup => {
                spec.mistakes.push("its lookup gives its choices; remove this call".into())
            }
            Some(_) if spec.dependence.is_some() => spec.mistakes.push("use `Setup::choices_by`".into()),
            Some(_) => {
                spec.rules.choices = Some(choices.into_iter().map(Into::into).collect());
                spec.loaded_choices = true;
            }
            None => spec.mistakes.push("only single values and lists of them can have choices".into()),
        })
    }

    /// Sets the choices of a `choices_by` field. Each is the other field's value, then its own value and label.
    pub fn choices_by(
        self,
        field: &str,
        choices: impl IntoIterator<Item = (impl FieldValue, impl Display, impl Display)>,
    ) -> Self {
        let choices =
            choices.into_iter().map(|(other, value, label)| (other.into_value(), (value, label).into()));
        self.edit(field, |spec| spec.set_groups(choices))
    }

    /// Gives a [`Dynamic`](crate::Dynamic) its fields. Without any, neither the form nor the schema has it.
    ///
    /// From here on other methods can name them, as in `custom.seats`. A definition that
    /// [`DynamicField::validate`] would refuse, or a repeated name, fails the request with status 500 and is logged.
    pub fn fields(self, field: &str, fields: impl IntoIterator<Item = DynamicField>) -> Self {
        self.edit(field, |spec| spec.supply(fields.into_iter()))
    }

    /// Raises the lowest number, or the earliest date or time. A declared bound still holds.
    pub fn min(self, field: &str, min: impl Display) -> Self {
        self.edit(field, |spec| spec.narrow(&min, Ordering::Greater))
    }

    /// Lowers the highest number, or the latest date or time. A declared bound still holds.
    pub fn max(self, field: &str, max: impl Display) -> Self {
        self.edit(field, |spec| spec.narrow(&max, Ordering::Less))
    }

    /// Lowers the number of items or rows that a list may have. A declared bound still holds.
    pub fn max_items(self, field: &str, max: usize) -> Self {
        self.edit(field, |spec| match &mut spec.list {
            Some(list) => list.max = Some(list.max.map_or(max, |declared| declared.min(max))),
            None => spec.mistakes.push("only a list can have a number of items".into()),
        })
    }

    /// Adds a hidden field of the application's own, which travels with each call.
    pub fn hidden(mut self, name: impl Into<String>, value: impl Display) -> Self {
        self.changes.hidden.push((name.into(), value.to_string()));
        self
    }

    fn edit(mut self, field: &str, edit: impl FnOnce(&mut Spec)) -> Self {
        let Changes { specs, mistakes, .. } = &mut self.changes;
        match specs.edit(field) {
            Some(spec) => {
                edit(spec);
                mistakes.extend(spec.mistakes.drain(..).map(|mistake| format!("`{field}`: {mistake}")));
            }
            None => mistakes.push(format!("its `Setup` names `{field}`, which is not one of its fields")),
        }
        self
    }
}

impl<T: Tool> Default for Setup<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Tool> fmt::Debug for Setup<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup").field("tool", &T::NAME).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Changes {
    specs: Specs,
    hidden: Vec<(String, String)>,
    mistakes: Vec<String>,
}

impl Changes {
    fn none(tool: &Declaration) -> Self {
        Self { specs: tool.specs().clone(), hidden: Vec::new(), mistakes: Vec::new() }
    }
}

/// A tool's fields as one request sees them. Clones share them until one is changed.
#[derive(Clone)]
#[doc(hidden)]
pub struct ResolvedFields {
    pub(crate) tool: &'static Declaration,
    /// `None` if they are just as declared.
    changes: Option<Arc<Changes>>,
}

impl<T: Tool> From<Setup<T>> for ResolvedFields {
    fn from(Setup { mut changes, .. }: Setup<T>) -> Self {
        changes.specs.arrange_stored();
        changes.specs.settle_conditions();
        changes.specs.settle_dependence();
        changes.specs.admit_stored();
        Self { tool: T::declaration(), changes: Some(Arc::new(changes)) }
    }
}

impl ResolvedFields {
    pub fn declared(tool: &'static Declaration) -> Self {
        Self { tool, changes: None }
    }

    pub(crate) fn is_declared(&self) -> bool {
        self.changes.is_none()
    }

    pub(crate) fn specs(&self) -> &Specs {
        self.changes.as_ref().map_or_else(|| self.tool.specs(), |changes| &changes.specs)
    }

    pub(crate) fn specs_mut(&mut self) -> &mut Specs {
        let changes = self.changes.get_or_insert_with(|| Arc::new(Changes::none(self.tool)));
        &mut Arc::make_mut(changes).specs
    }

    /// The application's own hidden fields.
    pub(crate) fn hidden(&self) -> &[(String, String)] {
        self.changes.as_ref().map_or(&[], |changes| &changes.hidden)
    }

    pub(crate) fn translate(&mut self, locale: Option<&Locale>) {
        if let Some(locale) = locale {
            self.specs_mut().translate_values(locale);
            self.specs_mut().translate_texts(locale);
        }
    }

    pub(crate) fn set_zone(&mut self, name: Option<&str>) {
        if let Some(name) = name.filter(|_| self.tool.descriptor().has_instants)
            && self.specs().zone().is_some_and(|zone| zone.name() != name)
        {
            self.specs_mut().set_zone(name);
        }
    }

    /// What the application got wrong. Only a submission needs the fixed values.
    pub fn mistakes(&self, submitting: bool) -> Vec<String> {
        let mut mistakes = self.changes.as_ref().map_or_else(Vec::new, |changes| changes.mistakes.clone());
        if self.specs().any(|spec| {
            spec.lacks_choices() || spec.lacks_fields() || spec.lacks_fixed_value() || spec.lacks_version()
        }) {
            self.specs().walk(&mut |path, spec| {
                if spec.lacks_choices() {
                    mistakes.push(format!("`{path}` has no choices; give them with `Setup::choices` in the loader, or with `.setup(…)` on a page that lacks the route's parameters"));
                } else if spec.lacks_fields() {
                    mistakes.push(format!("`{path}` has no fields; give them with `Setup::fields` in the loader, as an empty list if there are none"));
                } else if spec.lacks_version() {
                    mistakes.push(format!("the version `{path}` has no value; give it with `Setup::stored` or `Setup::value`"));
                } else if submitting && spec.lacks_fixed_value() {
                    mistakes.push(format!("`{path}` has no value; give it with `Setup::fixed`"));
                }
            });
        }
        if self.specs().has_stored() && self.specs().any(|spec| spec.hides_row_argument().is_some()) {
            self.specs().walk(&mut |path, spec| {
                mistakes.extend(spec.hides_row_argument().map(|name| {
                    format!("agents change stored rows with `{name}`, so `{path}.{name}` needs another name; rename it")
                }));
            });
        }
        mistakes
    }

    /// Keeps only those choices that a page offers, in the page's order. A client sends them back, so they can
    /// never add to the choices.
    pub(crate) fn narrow(&mut self, offered: &BTreeMap<String, Vec<String>>) {
        for (name, values) in offered {
            let Some(spec) = self.specs_mut().edit(name) else { continue };
            let Some(choices) = &mut spec.rules.choices else { continue };
            let mut seen = HashSet::default();
            let distinct = values.iter().filter(|value| seen.insert(*value));
            *choices = distinct.filter_map(|value| choices.find(value)).cloned().collect();
            for (_, group) in spec.dependence.iter_mut().flat_map(|dependence| &mut dependence.groups) {
                *group =
                    group.iter().filter(|choice| choices.find(choice.value()).is_some()).cloned().collect();
            }
        }
    }

    pub(crate) fn set_version(&mut self, version: &impl Field) {
        let name = self.specs().version().map(|(_, spec)| spec.name.clone());
        if let Some(spec) = name.and_then(|name| self.specs_mut().edit(&name)) {
            spec.stored = Some(version.encode());
        }
    }

    pub(crate) fn has_record(&self) -> bool {
        self.specs().any(|spec| spec.stored.is_some() && !spec.fixed && !spec.is_carried())
    }
}

impl Specs {
    /// The number of items in all of the stored lists.
    pub(crate) fn stored_rows(&self) -> usize {
        fn count(value: &Value) -> usize {
            let own = if let Value::List(items) = value { items.len() } else { 0 };
            own + value.children().iter().map(count).sum::<usize>()
        }
        let of_field =
            |spec: &Spec| spec.stored.as_ref().map_or(0, count) + spec.fields().map_or(0, Self::stored_rows);
        self.iter().map(of_field).sum()
    }
}

/// A control's name as a [`Setup`] spells it: `passengers[0].meal` becomes `passengers.meal`.
pub(crate) fn without_rows(path: &str) -> String {
    let is_row = |step: &str| step == "_" || step.bytes().all(|byte| byte.is_ascii_digit());
    steps(path).filter(|step| !is_row(step)).collect::<Vec<_>>().join(".")
}

impl Spec {
    /// The argument about a row whose name one of the row's own fields has.
    fn hides_row_argument(&self) -> Option<&'static str> {
        let fields = self.fields().filter(|_| self.list.is_some())?;
        [ROW_NUMBER, REMOVE_ROW, MOVE_TO].into_iter().find(|name| fields.find(name).is_some())
    }

    fn lacks_choices(&self) -> bool {
        self.loaded_choices && self.rules.choices.is_none() && !self.fixed
    }

    fn lacks_fields(&self) -> bool {
        self.awaits_fields() && !self.fixed
    }

    fn lacks_version(&self) -> bool {
        self.is_version() && self.stored.is_none()
    }

    fn lacks_fixed_value(&self) -> bool {
        self.fixed && matches!(self.stored, None | Some(Value::Absent))
    }
}
