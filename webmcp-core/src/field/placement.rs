//! Fields that have no control: `hidden`, `version` and `agent_only`.

use super::{Spec, Specs, Value};

/// Where a field is in its form.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[doc(hidden)]
pub enum Placement {
    #[default]
    Control,
    /// The page carries its value back.
    Hidden,
    /// The same, and that value has to be the loader's.
    Version,
    /// Only the schema has it.
    AgentOnly,
}

impl Spec {
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub(crate) fn has_control(&self) -> bool {
        self.placement == Placement::Control && !self.fixed && !self.is_vacant()
    }

    /// Whether the page holds the value in a hidden field.
    pub(crate) fn is_carried(&self) -> bool {
        matches!(self.placement, Placement::Hidden | Placement::Version) && !self.fixed
    }

    pub(crate) fn is_version(&self) -> bool {
        self.placement == Placement::Version
    }
}

impl Specs {
    /// The name and text of each field that the page carries.
    pub(crate) fn carried<'a>(&'a self, values: &'a Value) -> impl Iterator<Item = (&'a str, &'a str)> {
        let carried = self
            .iter()
            .enumerate()
            .filter(|(at, spec)| spec.is_carried() && *values.child(*at) != Value::Kept);
        carried.map(|(position, spec)| (&*spec.name, values.child(position).text().unwrap_or_default()))
    }

    pub(crate) fn version(&self) -> Option<(usize, &Spec)> {
        self.iter().enumerate().find(|(_, spec)| spec.is_version())
    }
}
