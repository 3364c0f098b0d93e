//! Refuses a submission whose page showed an earlier version of its record.

use super::Submitted;
use crate::field::Value;
use crate::{Field, FieldError};

/// An agent's own call leaves the page, and so its version, as it is.
const RELOAD: &str =
    "This has changed since the page was opened. Reload the page, check it, then call again.";

impl Submitted {
    /// Puts the loader's version in place of the page's, so that a form which reports the conflict can be sent again.
    pub(super) fn compare_version(&mut self, has_arguments: bool) {
        let current = self.specs().version().and_then(|(_, spec)| spec.stored.clone());
        let Some(current) = current else { return };
        let shown = self.replace_version(current.clone());
        let [old, new] = [&shown, &current].map(|version| version.text().unwrap_or_default().trim());
        // A caller without a page sends none.
        if shown == Value::Absent || old == new {
            return;
        }
        self.errors.push(if has_arguments {
            FieldError::new("conflict", RELOAD)
        } else {
            FieldError::conflict()
        });
        self.stale_version = Some(shown);
    }

    /// For a form that comes back without its errors, whose visitor has yet to hear of the conflict.
    pub(super) fn restore_version(&mut self) {
        if let Some(shown) = self.stale_version.take() {
            self.replace_version(shown);
        }
    }

    /// The version that the loader gave.
    pub fn current_version(&self) -> Option<&str> {
        self.specs().version()?.1.stored.as_ref()?.text()
    }

    /// Gives the form the version that the handler has written.
    pub fn set_version(&mut self, version: &impl Field) {
        self.replace_version(version.encode());
    }

    fn replace_version(&mut self, version: Value) -> Value {
        let Some((position, _)) = self.specs().version() else { return Value::Absent };
        let len = self.specs().len();
        std::mem::replace(&mut self.values.group_mut(len)[position], version)
    }
}
