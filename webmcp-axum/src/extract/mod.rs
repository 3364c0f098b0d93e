//! What handlers take as arguments, and the loaders that run for them.

mod input;
mod loader;
mod page;

pub use input::{Input, Invalid};
pub use loader::Loader;
pub(crate) use loader::{AnyState, BoxedLoader};
pub use page::Page;
