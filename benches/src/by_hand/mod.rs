//! The same reservation without the library, written to be fast.

mod app;
mod form;
mod input;
mod mcp;

pub use app::app;
pub use form::{Faults, Marker, Typed, form};
pub use input::{from_form, from_json};
pub use mcp::mcp_app;
