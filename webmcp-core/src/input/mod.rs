//! From a request's bytes to a checked submission.

mod canonical;
mod decode;
mod merge;
mod read;

pub use canonical::Controls;
pub use decode::{Submitted, decode};
pub(crate) use read::{Echo, Kept, Row};
pub use read::{Reader, Refusal, RefusalKind, Submission};
