//! From a request's bytes to a checked submission.

mod canonical;
mod decode;
mod inapplicable;
mod lookup;
mod merge;
mod peek;
mod read;
mod remote;
mod summary;
mod version;

pub(crate) use canonical::Controls;
pub use canonical::Filling;
pub use decode::Submitted;
pub(crate) use read::{Echo, Kept, Row};
pub use read::{Reader, Refusal, RefusalKind, Submission};
