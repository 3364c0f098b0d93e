//! What the forms of one request share.

use std::fmt::Display;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::cache::Cache;
use super::{Provided, Theme};
use crate::input::{Shown, Submitted};
use crate::setup::Tailored;
use crate::tool::Declaration;
use crate::{Errors, Field, Locale};

/// The tools that a router serves, and how their forms look.
#[derive(Default)]
#[doc(hidden)]
pub struct Mounts {
    /// By the address of the tool's declaration.
    tools: HashMap<usize, Mount>,
    pub theme: Theme,
}

impl Mounts {
    pub fn add(&mut self, tool: &'static Declaration, has_loader: bool) {
        self.tools.insert(std::ptr::from_ref(tool).addr(), Mount { has_loader, cache: Cache::default() });
    }

    pub(super) fn get(&self, tool: &Declaration) -> Option<&Mount> {
        self.tools.get(&std::ptr::from_ref(tool).addr())
    }
}

pub(super) struct Mount {
    pub(super) has_loader: bool,
    pub(super) cache: Cache,
}

/// The URLs that one request's forms need from the web framework.
#[doc(hidden)]
pub trait Urls: Send + Sync {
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

/// What came of a tool's loader.
#[derive(Clone)]
#[doc(hidden)]
pub enum Loaded {
    /// The setup as the loader gave it. Forms translate it themselves.
    Ready(Arc<Tailored>),
    Refused,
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
    pub(super) mounts: Arc<Mounts>,
    pub(super) urls: Arc<dyn Urls>,
    /// The application's hidden fields for every form that is posted.
    pub hidden: Vec<(String, String)>,
    pub locale: Option<Locale>,
    /// A digest of who is signed in, which every form that is posted carries back.
    pub visitor: Option<String>,
    pub provided: Provided,
    /// The page is only rendered to find out what its forms show.
    pub notes_shown: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tools: Vec<ToolState>,
    submitted: Option<Arc<Submitted>>,
    has_shown_submission: bool,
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
    pub fn new(mounts: Arc<Mounts>, urls: Arc<dyn Urls>) -> Self {
        Self {
            mounts,
            urls,
            hidden: Vec::new(),
            locale: None,
            visitor: None,
            provided: Provided::default(),
            notes_shown: false,
            state: Mutex::default(),
        }
    }

    /// Markup that was made with such a value may be this visitor's alone.
    pub fn provided<V: 'static>(&self) -> Option<&V> {
        self.provided.get().inspect(|_| self.require(Privacy::Personal))
    }

    pub fn loaded(&self, tool: &'static Declaration) -> Option<Loaded> {
        self.state().of(tool).loaded.clone()
    }

    pub fn set_loaded(&self, tool: &'static Declaration, loaded: Loaded) {
        self.state().of(tool).loaded = Some(loaded);
    }

    pub fn submitted(&self) -> Option<Arc<Submitted>> {
        self.state().submitted.clone()
    }

    /// Gives the form that was sent its values and errors.
    pub fn set_submitted(&self, submitted: impl Into<Arc<Submitted>>) {
        self.state().submitted = Some(submitted.into());
    }

    /// Adds the handler's errors to the submission. A form that was rendered earlier does not show them.
    pub fn reject(&self, errors: Errors) {
        let Some(mut submitted) = self.submitted() else { return };
        // A handler returns the errors that it was given.
        if errors.iter().all(|error| submitted.errors().contains(error)) {
            return;
        }
        Arc::make_mut(&mut submitted).reject(errors, self.locale.as_ref());
        // The handler may have looked at the values before it has looked at the caller.
        Arc::make_mut(&mut submitted).conceal(&[]);
        let mut state = self.state();
        state.submitted = Some(submitted);
        state.has_shown_submission = false;
    }

    /// Gives the forms that are rendered from now on the version that the handler has written.
    pub fn set_version(&self, version: &impl Field) {
        let mut state = self.state();
        let Some(submitted) = state.submitted.as_mut().map(Arc::make_mut) else { return };
        submitted.set_version(version);
        let tool = submitted.tool;
        if let Some(Loaded::Ready(setup)) = &mut state.of(tool).loaded {
            Arc::make_mut(setup).set_version(version);
        }
    }

    /// What the tool's forms with this address show of the stored values.
    pub fn shown(&self, tool: &'static Declaration, action: &str) -> Vec<Shown> {
        let forms = std::mem::take(&mut self.state().of(tool).shown);
        forms.into_iter().filter(|(own, _)| own == action).map(|(_, shown)| shown).collect()
    }

    pub(super) fn note_shown(&self, tool: &'static Declaration, action: &str, shown: &Shown) {
        if self.notes_shown {
            self.state().of(tool).shown.push((action.into(), shown.clone()));
        }
    }

    pub fn has_shown_submission(&self) -> bool {
        self.state().has_shown_submission
    }

    /// Counts forms afresh, when markup that was rendered is not going to be sent.
    pub fn forget_forms(&self) {
        self.state().tools.iter_mut().for_each(|tool| tool.forms = 0);
    }

    pub fn privacy(&self) -> Privacy {
        self.state().privacy
    }

    /// Notes a fault of the application's, for which the response must not be sent.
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

    pub(super) fn require(&self, privacy: Privacy) {
        let mut state = self.state();
        state.privacy = state.privacy.max(privacy);
    }

    /// The submission, if the form with this id is to show it.
    pub(super) fn show_submission(
        &self,
        tool: &Declaration,
        id: &str,
        own: Option<&Tailored>,
    ) -> Option<Arc<Submitted>> {
        let submitted = self.submitted()?;
        if !submitted.tool.is(tool) || submitted.form_id() != id || !submitted.stays_in_form(own) {
            return None;
        }
        self.state().has_shown_submission = true;
        Some(submitted)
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
