//! A form as the page configured it, and the checks of that configuration.

use std::sync::{Arc, OnceLock};

use maud::{Markup, Render};

use super::html::Attributes;
use super::scope::Mount;
use super::{Loaded, Scope};
use crate::input::{Echo, Row};
use crate::protocol::hash;
use crate::setup::Tailored;
use crate::tool::Declaration;

#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    pub(super) params: Vec<(String, String)>,
    /// The page's own setup, which stands in for the loader's.
    pub(super) setup: Option<Arc<Tailored>>,
    pub(super) echo: Echo,
    pub(super) attributes: Attributes,
    pub(super) in_view: bool,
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

/// A draft together with what the router and the loader know about its tool.
pub(super) struct Resolved<'a> {
    pub(super) mount: &'a Mount,
    pub(super) action: String,
    pub(super) setup: Option<Arc<Tailored>>,
}

impl Declaration {
    /// The tool's form as its view shows it, for the submission in `scope`.
    pub fn render(&'static self, scope: &Scope) -> Markup {
        Draft::of_submission(self, scope).render()
    }

    /// The same for swapping into the page that it came from.
    pub fn render_replacement(&'static self, scope: &Scope) -> Markup {
        let mut draft = Draft::of_submission(self, scope);
        draft.echo.id.get_or_insert_with(|| self.info.name.into());
        draft.identity = Identity { number: 0, submission_id: rand::random() }.into();
        draft.render()
    }
}

impl<'a> Draft<'a> {
    pub(super) fn new(tool: &'static Declaration, scope: &'a Scope) -> Self {
        Self {
            tool,
            scope,
            params: Vec::new(),
            setup: None,
            echo: Echo::default(),
            attributes: Attributes::default(),
            in_view: false,
            is_applications: true,
            identity: OnceLock::new(),
        }
    }

    fn of_submission(tool: &'static Declaration, scope: &'a Scope) -> Self {
        let echo = scope.submitted().map(|submitted| submitted.echo.clone());
        Self { echo: echo.unwrap_or_default(), is_applications: false, ..Self::new(tool, scope) }
    }

    /// The same form, to hand to the tool's view.
    pub(super) fn for_view(&self) -> Self {
        Self { in_view: true, identity: self.identity().into(), ..self.clone() }
    }

    pub(super) fn identity(&self) -> Identity {
        let settle = || Identity { number: self.scope.count_form(self.tool), submission_id: rand::random() };
        *self.identity.get_or_init(settle)
    }

    pub(super) fn id(&self) -> String {
        let name = self.tool.info.name;
        if let Some(id) = &self.echo.id {
            return id.clone();
        }
        if let Some(Row { key, .. }) = &self.echo.row {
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

    /// The loader's refusal does not count if the page gave the form a setup.
    pub(super) fn is_refused(&self) -> bool {
        self.setup.is_none() && matches!(self.scope.loaded(self.tool), Some(Loaded::Refused))
    }

    pub(super) fn action(&self) -> Option<String> {
        self.mount()?;
        let action = self.scope.urls.action(self.tool, &self.params);
        action.map_err(|mistake| self.mistake(mistake)).ok()
    }

    /// `None` leaves the tool off the page, because the loader refused or the application made a mistake.
    pub(super) fn resolve(&self) -> Option<Resolved<'a>> {
        let mount = self.mount()?;
        let setup = match self.scope.loaded(self.tool) {
            _ if self.setup.is_some() => self.setup.clone(),
            None => None,
            Some(_) if !self.has_params_of_loader() => return None,
            Some(Loaded::Refused) => return None,
            Some(Loaded::Ready(setup)) => Some(setup),
        };
        self.check_setup(mount, setup.as_deref());
        self.check_configuration();
        Some(Resolved { mount, action: self.action()?, setup })
    }

    fn mount(&self) -> Option<&'a Mount> {
        let mount = self.scope.mounts.get(self.tool);
        if mount.is_none() {
            self.mistake("it has no route in this router; add it with `.tool(path, handler)`");
        }
        mount
    }

    /// Otherwise the form would show one record and be sent to another.
    fn has_params_of_loader(&self) -> bool {
        let other = self.params.iter().find(|(name, value)| self.scope.urls.param(name) != Some(value));
        if let Some((name, _)) = other {
            self.mistake(format_args!(
                "its loader ran with the page's `{name}`, not the form's; pass the form's data with `.setup(…)`"
            ));
        }
        other.is_none()
    }

    fn check_setup(&self, mount: &Mount, setup: Option<&Tailored>) {
        if self.setup.is_some() && !mount.has_loader {
            self.mistake(
                "it is given a `setup` but has no loader, so no submission would have that data; add one",
            );
        }
        let mistakes = match setup {
            Some(setup) => setup.mistakes(false),
            None if self.tool.descriptor().needs_loader => Tailored::new(self.tool).mistakes(false),
            None => return,
        };
        mistakes.iter().for_each(|mistake| self.mistake(mistake));
    }

    fn check_configuration(&self) {
        if let Some(mistake) = self.attributes.mistake(&["action", "method", "toolname"]) {
            self.mistake(mistake);
        }
        if self.echo.id.as_ref().is_some_and(|id| id.len() > Echo::LONGEST_ID) {
            self.mistake(format_args!("a form's id can have at most {} bytes", Echo::LONGEST_ID));
        }
        for name in self.echo.offered.keys() {
            let specs = self.tool.specs();
            if !specs.find(name).is_some_and(|(_, spec)| spec.has_choices()) {
                self.mistake(format_args!(
                    "`offer` names `{name}`, which is not one of its fields with choices"
                ));
            }
        }
        if let Some(Row { argument, .. }) = &self.echo.row {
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
