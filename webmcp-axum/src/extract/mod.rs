//! What handlers take as arguments, and the loaders and checks that run for them.

mod check;
mod input;
mod loader;
mod page;
mod refused;

pub(crate) use check::BoxedCheck;
pub use check::{Candidate, Check};
pub use input::{Input, Invalid};
pub use loader::Loader;
pub(crate) use loader::{AnyState, BoxedLoader};
pub use page::Page;
pub use refused::Refused;
