//! A form as the page configured it, and the checks of that configuration.

use std::marker::PhantomData;
use std::sync::OnceLock;

use maud::{Markup, Render};

use super::html::Attributes;
use super::{Form, Loaded, Scope};
use crate::input::{FormState, Row};
use crate::protocol::hash;
use crate::setup::ResolvedFields;
use crate::tool::Declaration;

#[derive(Clone)]
pub(crate) struct FormBuilder<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    pub(super) params: Vec<(String, String)>,
    /// The page's own setup, which stands in for the loader's.
    pub(super) setup: Option<ResolvedFields>,
    pub(super) state: FormState,
    pub(super) attributes: Attributes,
    in_view: bool,
    /// The application's handler asked for the form, so it has decided that this visitor may see it.
    pub(super) is_applications: bool,
    identity: OnceLock<Identity>,
}

/// What tells a form from the others. It is settled when the form is first rendered.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// 1 for the page's first form of the tool. 0 for a form that replaces one from an earlier response.
    pub(super) number: usize,
    pub(super) submission_id: [u64; 2],
}

impl Declaration {
    /// The tool's form as its view shows it, for the submission in `scope`.
    pub fn render(&'static self, scope: &Scope) -> Markup {
        FormBuilder::of_submission(self, scope).render()
    }

    /// The same for swapping into the page that it came from.
    pub fn render_replacement(&'static self, scope: &Scope) -> Markup {
        let mut builder = FormBuilder::of_submission(self, scope);
        builder.state.id.get_or_insert_with(|| self.info.name.into());
        builder.identity = Identity { number: 0, submission_id: rand::random() }.into();
        builder.render()
    }
}

impl<'a> FormBuilder<'a> {
    pub(super) fn new(tool: &'static Declaration, scope: &'a Scope) -> Self {
        Self {
            tool,
            scope,
            params: Vec::new(),
            setup: None,
            state: FormState::default(),
            attributes: Attributes::default(),
            in_view: false,
            is_applications: true,
            identity: OnceLock::new(),
        }
    }

    fn of_submission(tool: &'static Declaration, scope: &'a Scope) -> Self {
        let state = scope.bound().map(|bound| bound.state.clone());
        Self { state: state.unwrap_or_default(), is_applications: false, ..Self::new(tool, scope) }
    }

    /// The same form, to hand to the tool's view.
    fn for_view(&self) -> Self {
        Self { in_view: true, identity: self.identity().into(), ..self.clone() }
    }

    pub(super) fn identity(&self) -> Identity {
        let settle = || Identity { number: self.scope.count_form(self.tool), submission_id: rand::random() };
        *self.identity.get_or_init(settle)
    }

    pub(super) fn id(&self) -> String {
        let name = self.tool.info.name;
        if let Some(id) = &self.state.id {
            return id.clone();
        }
        if let Some(Row { key, .. }) = &self.state.row {
            let is_plain =
                key.len() <= 40 && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            return if is_plain {
                format!("{name}--{key}")
            } else {
                format!("{name}--{}", hash(key.as_bytes()))
            };
        }
        match self.identity().number {
            1 => name.into(),
            number => format!("{name}-{number}"),
        }
    }

    /// The loader's rejection does not count if the page gave the form a setup.
    fn is_refused(&self) -> bool {
        self.setup.is_none() && matches!(self.scope.loaded(self.tool), Some(Loaded::Unavailable))
    }

    pub(super) fn action(&self) -> Option<String> {
        self.scope.framework.action(self.tool, &self.params).map_err(|mistake| self.mistake(mistake)).ok()
    }

    /// The form's fields and its address. `None` leaves the tool off the page, because the loader refused or the
    /// application made a mistake.
    pub(super) fn resolve(&self) -> Option<(ResolvedFields, String)> {
        let fields = match (&self.setup, self.scope.loaded(self.tool)) {
            (Some(own), _) => own.clone(),
            (None, None) => ResolvedFields::declared(self.tool),
            (None, Some(_)) if !self.has_params_of_loader() => return None,
            (None, Some(Loaded::Unavailable)) => return None,
            (None, Some(Loaded::Ready(fields))) => fields,
        };
        let action = self.action()?;
        self.check_setup(&fields);
        self.check_configuration();
        Some((fields, action))
    }

    /// Otherwise the form would show one record and be sent to another.
    fn has_params_of_loader(&self) -> bool {
        let other = self.params.iter().find(|(name, value)| self.scope.framework.param(name) != Some(value));
        if let Some((name, _)) = other {
            self.mistake(format_args!(
                "its loader ran with the page's `{name}`, not the form's; pass the form's data with `.setup(…)`"
            ));
        }
        other.is_none()
    }

    fn check_setup(&self, fields: &ResolvedFields) {
        if self.setup.is_some() && !self.scope.framework.has_loader(self.tool) {
            self.mistake(
                "it is given a `setup` but has no loader, so no submission would have that data; add one",
            );
        }
        if !fields.is_declared() || self.tool.descriptor().needs_loader {
            fields.mistakes(false).iter().for_each(|mistake| self.mistake(mistake));
        }
    }

    fn check_configuration(&self) {
        if let Some(mistake) = self.attributes.mistake(&["action", "method", "toolname"]) {
            self.mistake(mistake);
        }
        if self.state.id.as_ref().is_some_and(|id| id.len() > FormState::LONGEST_ID) {
            self.mistake(format_args!("a form's id can have at most {} bytes", FormState::LONGEST_ID));
        }
        for name in self.state.offered.keys() {
            let specs = self.tool.specs();
            if !specs.find(name).is_some_and(|(_, spec)| spec.has_choices()) {
                self.mistake(format_args!(
                    "`offer` names `{name}`, which is not one of its fields with choices"
                ));
            }
        }
        if let Some(Row { argument, .. }) = &self.state.row {
            if self.tool.specs().find(argument).is_some_and(|(_, spec)| spec.is_argument()) {
                self.mistake(format_args!(
                    "the row argument `{argument}` is also one of its fields; rename one"
                ));
            }
        } else if !self.params.is_empty() && self.scope.has_other_target(self.tool, &self.params) {
            self.mistake(
                "its forms go to different URLs, and agents could not choose one; give each a `.row(…)`",
            );
        }
    }

    fn mistake(&self, mistake: impl std::fmt::Display) {
        self.scope.mistake(self.tool, mistake);
    }
}

/// A tool's `view`, which renders its form wherever that appears. Its form's tool is not in its type.
#[doc(hidden)]
pub struct View(pub fn(Form<'_, ()>) -> Markup);

impl View {
    pub fn call<T>(view: fn(Form<'_, T>) -> Markup, form: Form<'_, ()>) -> Markup {
        view(Form { builder: form.builder, tool: PhantomData })
    }
}

impl Render for FormBuilder<'_> {
    fn render_to(&self, out: &mut String) {
        let view = self.tool.view.filter(|_| !self.in_view).and_then(|view| view.downcast_ref());
        let Some(View(view)) = view else { return self.write_form(out, None) };
        // A view may wrap the form in a heading, which a refused visitor must not see either.
        if !self.is_refused() {
            view(Form { builder: self.for_view(), tool: PhantomData }).render_to(out);
        }
    }
}
