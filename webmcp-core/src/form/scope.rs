//! What the forms of one request share.

use std::any::Any;
use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Theme;
use crate::input::{BoundForm, Shown};
use crate::setup::ResolvedFields;
use crate::tool::Declaration;
use crate::{Errors, Field, Locale};

/// What one request's forms need from the web framework.
#[doc(hidden)]
pub trait Framework: Send + Sync {
    fn theme(&self) -> &Theme;

    fn has_loader(&self, tool: &Declaration) -> bool;

    fn has_preview(&self, _tool: &Declaration) -> bool {
        false
    }

    /// A path parameter of the request.
    fn param(&self, name: &str) -> Option<&str>;

    /// Where a tool's form is sent, or what is wrong with the parameters. Those `given` outrank the request's.
    fn action(&self, tool: &Declaration, given: &[(String, String)]) -> Result<String, String>;

    /// The request's address, if its route is a page's.
    fn page(&self) -> Option<String> {
        None
    }

    /// A bundle that holds the tool.
    fn script(&self, tool: &Declaration) -> String;

    /// Whether this is the path of the request.
    fn is_current(&self, _path: &str) -> bool {
        false
    }
}

/// What the application's middleware has said about the request.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct VisitData {
    /// The application's hidden fields for every form that is posted.
    pub hidden: Vec<(String, String)>,
    pub locale: Option<Locale>,
    /// The name of the visitor's time zone.
    pub zone: Option<String>,
    /// A digest of who is signed in, which every form that is posted carries back.
    pub visitor: Option<String>,
    /// The application's values, one of each type.
    pub provided: Vec<Arc<dyn Any + Send + Sync>>,
}

/// What came of a tool's loader.
#[derive(Clone)]
#[doc(hidden)]
pub enum Loaded {
    Ready(ResolvedFields),
    /// It refused the visitor, broke, or was not run.
    Unavailable,
}

/// Who may see the forms that were rendered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum Privacy {
    #[default]
    Shared,
    /// They hold a loader's data or hidden fields, which may be this visitor's alone.
    Personal,
    /// They hold a submission id or a token.
    Secret,
    /// A person enters something in them that whoever uses the browser next must not see.
    Confidential,
}

#[doc(hidden)]
pub struct Scope {
    pub(super) framework: Arc<dyn Framework>,
    visit: VisitData,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tools: Vec<ToolState>,
    bound: Option<Arc<BoundForm>>,
    has_shown_bound: bool,
    privacy: Privacy,
    mistakes: Vec<String>,
}

struct ToolState {
    tool: &'static Declaration,
    loaded: Option<Loaded>,
    forms: usize,
    /// What each form shows, with the address that it is sent to.
    shown: Vec<(String, Shown)>,
    /// The parameters of the first form that has its own and is no row.
    target: Option<Vec<(String, String)>>,
}

impl State {
    fn of(&mut self, tool: &'static Declaration) -> &mut ToolState {
        let position = self.tools.iter().position(|state| state.tool.is(tool)).unwrap_or_else(|| {
            self.tools.push(ToolState { tool, loaded: None, forms: 0, shown: Vec::new(), target: None });
            self.tools.len() - 1
        });
        &mut self.tools[position]
    }
}

impl Scope {
    pub fn new(framework: Arc<dyn Framework>, visit: VisitData) -> Self {
        Self { framework, visit, state: Mutex::default() }
    }

    pub fn visit(&self) -> &VisitData {
        &self.visit
    }

    pub fn locale(&self) -> Option<&Locale> {
        self.visit.locale.as_ref()
    }

    pub fn zone(&self) -> Option<&str> {
        self.visit.zone.as_deref()
    }

    /// Markup that was made with such a value may be this visitor's alone.
    pub fn provided<V: 'static>(&self) -> Option<&V> {
        self.visit
            .provided
            .iter()
            .find_map(|value| value.downcast_ref())
            .inspect(|_| self.raise_privacy(Privacy::Personal))
    }

    pub fn loaded(&self, tool: &'static Declaration) -> Option<Loaded> {
        self.state().of(tool).loaded.clone()
    }

    pub fn set_loaded(&self, tool: &'static Declaration, loaded: Loaded) {
        self.state().of(tool).loaded = Some(loaded);
    }

    /// The form that was sent, with its values and errors.
    pub fn bound(&self) -> Option<Arc<BoundForm>> {
        self.state().bound.clone()
    }

    /// From now on, the form that was sent shows these values and errors.
    pub fn bind(&self, form: impl Into<Arc<BoundForm>>) {
        self.state().bound = Some(form.into());
    }

    /// Gives that form the handler's errors. Markup that was rendered earlier does not show them.
    pub fn add_errors(&self, errors: Errors) {
        let Some(mut bound) = self.bound() else { return };
        // A handler may return the errors that it was given.
        if errors.iter().all(|error| bound.errors().contains(error)) {
            return;
        }
        Arc::make_mut(&mut bound).add_errors(errors);
        // The handler may have looked at the values before it has looked at the caller.
        Arc::make_mut(&mut bound).conceal(&[]);
        let mut state = self.state();
        state.bound = Some(bound);
        state.has_shown_bound = false;
    }

    /// Gives the forms that are rendered from now on the version that the handler has written.
    pub fn set_version(&self, version: &impl Field) {
        let mut state = self.state();
        let Some(bound) = state.bound.as_mut().map(Arc::make_mut) else { return };
        bound.set_version(version);
        let tool = bound.fields.tool;
        if let Some(Loaded::Ready(fields)) = &mut state.of(tool).loaded {
            fields.set_version(version);
        }
    }

    /// What the tool's forms with this address show of the stored values.
    pub fn take_shown(&self, tool: &'static Declaration, action: &str) -> Vec<Shown> {
        let forms = std::mem::take(&mut self.state().of(tool).shown);
        forms.into_iter().filter(|(own, _)| own == action).map(|(_, shown)| shown).collect()
    }

    pub(super) fn note_shown(&self, tool: &'static Declaration, action: &str, shown: Shown) {
        self.state().of(tool).shown.push((action.into(), shown));
    }

    pub fn has_shown_bound(&self) -> bool {
        self.state().has_shown_bound
    }

    /// Counts forms afresh, when markup that was rendered is not going to be sent.
    pub fn forget_forms(&self) {
        self.state().tools.iter_mut().for_each(|tool| tool.forms = 0);
    }

    pub fn privacy(&self) -> Privacy {
        self.state().privacy
    }

    /// Notes a mistake of the application's, for which the response must not be sent.
    pub fn mistake(&self, tool: &Declaration, mistake: impl Display) {
        let mistake = format!("the tool `{}`: {mistake}", tool.info.name);
        self.state().mistakes.push(mistake);
    }

    pub fn has_mistakes(&self) -> bool {
        !self.state().mistakes.is_empty()
    }

    pub fn take_mistakes(&self) -> Vec<String> {
        std::mem::take(&mut self.state().mistakes)
    }

    pub(super) fn raise_privacy(&self, privacy: Privacy) {
        let mut state = self.state();
        state.privacy = state.privacy.max(privacy);
    }

    /// The bound form, if the form with this id is to show it.
    pub(super) fn show_bound(
        &self,
        tool: &Declaration,
        id: &str,
        own: Option<&ResolvedFields>,
    ) -> Option<Arc<BoundForm>> {
        let bound = self.bound()?;
        if !bound.fields.tool.is(tool) || bound.form_id() != id || !bound.stays_in_form(own) {
            return None;
        }
        self.state().has_shown_bound = true;
        Some(bound)
    }

    /// Counts a form, and returns how many of this tool's there now are.
    pub(super) fn count_form(&self, tool: &'static Declaration) -> usize {
        let mut state = self.state();
        let forms = &mut state.of(tool).forms;
        *forms += 1;
        *forms
    }

    /// Whether an earlier form of this tool goes to another URL.
    pub(super) fn has_other_target(&self, tool: &'static Declaration, params: &[(String, String)]) -> bool {
        self.state().of(tool).target.get_or_insert_with(|| params.to_vec()) != params
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
