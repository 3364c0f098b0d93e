//! From a request's bytes to a checked submission.

mod canonical;
mod decode;
mod edit;
mod inapplicable;
mod lookup;
mod patch;
mod peek;
mod read;
mod remote;
mod summary;

pub(crate) use canonical::Controls;
pub use canonical::Filling;
pub use decode::Submitted;
pub(crate) use edit::Change;
pub use edit::Shown;
pub(crate) use read::{CLEAR, Echo, KEEP, Row};
pub use read::{Reader, Refusal, RefusalKind, Submission};
