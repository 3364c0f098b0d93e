//! The Rust types that are fields without any work by the application.

mod contact;
mod containers;
mod external;
mod scalars;
mod upload;
mod via_serde;

pub use contact::{Email, Phone, WebUrl};
pub use upload::Upload;
pub use via_serde::ViaSerde;
