//! What handlers take as arguments, and the loaders, checks and lookups that run for them.

mod check;
mod input;
mod loader;
mod lookup;
mod page;

pub use check::{Candidate, Check};
pub use input::{Input, Invalid};
pub use loader::Loader;
pub use lookup::Lookup;
pub use page::Page;

/// Calls a macro with the names of no extractors, then of one, and so on up to eight.
macro_rules! for_extractors {
    ($implement:ident) => {
        for_extractors!($implement: A B C D E F G H);
    };
    ($implement:ident: $($first:ident $($rest:ident)*)?) => {
        $implement!($($first $($rest)*)?);
        $(for_extractors!($implement: $($rest)*);)?
    };
}

use for_extractors;
