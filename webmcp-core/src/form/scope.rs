//! What the forms of one request share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Theme;
use super::blank::Blanks;
use crate::Locale;
use crate::input::Submitted;
use crate::route::Route;
use crate::setup::Tailored;
use crate::tool::Declaration;

/// Where a router serves its tools.
#[derive(Default)]
#[doc(hidden)]
pub struct Mounts {
    /// By the address of the tool's declaration.
    tools: HashMap<usize, Mount>,
    pub theme: Option<Theme>,
    /// Assets are served at the root, not beneath each request's prefix.
    pub assets_at_root: Option<String>,
}

impl Mounts {
    pub fn add(&mut self, mount: Mount) {
        self.tools.insert(std::ptr::from_ref(mount.tool).addr(), mount);
    }

    #[inline]
    pub fn get(&self, tool: &Declaration) -> Option<&Mount> {
        self.tools.get(&std::ptr::from_ref(tool).addr())
    }
}

#[doc(hidden)]
pub struct Mount {
    pub tool: &'static Declaration,
    pub route: Route,
    /// The path of a bundle that holds this tool.
    pub src: String,
    pub lacks_loader: bool,
    pub(super) blanks: Blanks,
}

impl Mount {
    pub fn new(tool: &'static Declaration, route: Route, src: String) -> Self {
        Self { tool, route, src, lacks_loader: false, blanks: Blanks::default() }
    }
}

/// What came of a tool's loader.
#[derive(Clone)]
#[doc(hidden)]
pub enum Loaded {
    Ready(Arc<Tailored>),
    Refused,
}

#[derive(Default)]
#[doc(hidden)]
pub struct Scope {
    pub mounts: Arc<Mounts>,
    /// The encoded path at which the router is served.
    pub prefix: String,
    pub params: Vec<(String, String)>,
    /// The application's hidden fields for every form that is posted.
    pub hidden: Vec<(String, String)>,
    pub locale: Option<Locale>,
    pub state: Mutex<Rendered>,
}

#[derive(Default)]
#[doc(hidden)]
pub struct Rendered {
    pub loaded: Vec<(&'static Declaration, Loaded)>,
    pub submitted: Option<Arc<Submitted>>,
    /// Faults of the application's, for which the response must not be sent.
    pub mistakes: Vec<String>,
    /// The page holds a submission id or a token, so no shared cache may keep it.
    pub has_secret: bool,
    /// The page holds a loader's data or hidden fields, which may be this visitor's alone.
    pub is_personal: bool,
    /// A form showed the submission.
    pub shown: bool,
    /// The parameters of each tool's first form that has its own and is no row.
    pub(super) targets: Vec<(&'static Declaration, Vec<(String, String)>)>,
    pub(super) counts: SmallVec<[(&'static Declaration, usize); 4]>,
}

impl Rendered {
    pub fn loaded(&self, tool: &Declaration) -> Option<&Loaded> {
        self.loaded.iter().find(|(known, _)| known.is(tool)).map(|(_, loaded)| loaded)
    }

    /// Counts a form, and returns how many of this tool's there now are.
    pub(super) fn count(&mut self, tool: &'static Declaration) -> usize {
        match self.counts.iter_mut().find(|(known, _)| known.is(tool)) {
            Some((_, count)) => {
                *count += 1;
                *count
            }
            None => {
                self.counts.push((tool, 1));
                1
            }
        }
    }

    /// Whether an earlier form of this tool goes to another URL.
    pub(super) fn has_other_target(
        &mut self,
        tool: &'static Declaration,
        params: &[(String, String)],
    ) -> bool {
        if let Some((_, earlier)) = self.targets.iter().find(|(known, _)| known.is(tool)) {
            return earlier != params;
        }
        self.targets.push((tool, params.to_vec()));
        false
    }

    /// Starts afresh, when markup that was rendered is not going to be sent.
    pub fn forget_forms(&mut self) {
        self.counts.clear();
    }
}

impl Scope {
    #[inline]
    pub fn state(&self) -> MutexGuard<'_, Rendered> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().rev().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn assets_prefix(&self) -> &str {
        self.mounts.assets_at_root.as_deref().unwrap_or(&self.prefix)
    }

    pub fn mistake(&self, tool: &Declaration, mistake: impl std::fmt::Display) {
        self.state().mistakes.push(format!("the tool `{}`: {mistake}", tool.info.name));
    }
}
