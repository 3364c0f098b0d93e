//! The endpoint for remote MCP clients. `docs/architecture.md` follows a call through it.
//!
//! rmcp speaks the protocol. Each call becomes a request to the tool's own route, so it meets the same
//! layers, loader and checks as a visitor's.

mod arguments;
mod call;
mod contract;
mod dispatch;
mod endpoint;
mod exchange;
pub(crate) mod hand_over;
mod list;
mod members;
mod message;
mod origin;
mod question;
mod server;
mod settings;

pub(crate) use contract::{manifest, problems};
pub(crate) use endpoint::Mount;
pub(crate) use question::refuse_consent;
pub use settings::Mcp;

/// 128 bits, in hexadecimal.
fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}
