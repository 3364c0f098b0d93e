//! What handlers take as arguments, and the loaders, checks and lookups that run for them.

mod check;
mod hook;
mod input;
mod loader;
mod lookup;
mod page;
mod refused;

pub(crate) use check::BoxedCheck;
pub use check::{Candidate, Check};
pub(crate) use hook::AnyState;
pub use input::{Input, Invalid};
pub(crate) use loader::BoxedLoader;
pub use loader::Loader;
pub(crate) use lookup::BoxedLookup;
pub use lookup::Lookup;
pub use page::Page;
pub use refused::Refused;
