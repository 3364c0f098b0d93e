//! From a request's bytes to a [`BoundForm`]: `read` makes a [`Submission`], and `bound_form` checks it.

mod bound_form;
mod canonical;
mod edit;
mod lookup;
mod parameter;
mod patch;
mod read;
mod summary;

pub use bound_form::{BoundForm, Sent};
pub(crate) use canonical::Controls;
pub use canonical::Filling;
pub(crate) use edit::Change;
pub use edit::Shown;
pub use parameter::Parameter;
pub(crate) use read::{CLEAR, FormState, KEEP, LOST, Row};
pub use read::{QueryFrom, ReadRejection, ReadRejectionKind, Reader, Submission};
pub use summary::{Line, Preview};
