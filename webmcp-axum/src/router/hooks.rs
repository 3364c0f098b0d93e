use std::sync::Arc;

use webmcp_core::server::Declaration;

use crate::extract::{AnyState, BoxedCheck, BoxedLoader, BoxedLookup};

/// The application's async functions for a router's tools, or for one of them.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(crate) loaders: Vec<BoxedLoader>,
    pub(crate) checks: Vec<BoxedCheck>,
    /// With the path of the field that each one serves.
    pub(crate) lookups: Vec<(String, BoxedLookup)>,
    /// The fields that were given a lookup, but that no tool had.
    pub(super) stray_lookups: Vec<String>,
}

impl Hooks {
    pub(super) fn extend(&mut self, other: Self) {
        self.loaders.extend(other.loaders);
        self.checks.extend(other.checks);
        self.lookups.extend(other.lookups);
        self.stray_lookups.extend(other.stray_lookups);
    }

    pub(super) fn set_state(&mut self, state: &Arc<AnyState>) {
        self.loaders.iter_mut().for_each(|loader| loader.set_state(state));
        self.checks.iter_mut().for_each(|check| check.set_state(state));
        self.lookups.iter_mut().for_each(|(_, lookup)| lookup.set_state(state));
    }

    pub(super) fn of(&self, tool: &Declaration) -> Self {
        Self {
            loaders: self.loaders.iter().filter(|loader| loader.tool.is(tool)).cloned().collect(),
            checks: self.checks.iter().filter(|check| check.tool.is(tool)).cloned().collect(),
            lookups: self.lookups.iter().filter(|(_, lookup)| lookup.tool.is(tool)).cloned().collect(),
            stray_lookups: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.loaders.is_empty() && self.checks.is_empty() && self.lookups.is_empty()
    }

    pub(crate) fn lookup(&self, tool: &Declaration, field: &str) -> Option<&BoxedLookup> {
        let found = self.lookups.iter().find(|(own, lookup)| own == field && lookup.tool.is(tool));
        found.map(|(_, lookup)| lookup)
    }
}
