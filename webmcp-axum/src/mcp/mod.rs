//! The endpoint for remote MCP clients. `docs/architecture.md` follows a call through it.
//!
//! rmcp speaks the protocol. Each call becomes a request to the tool's own route, so it meets the same
//! layers, loader and checks as a visitor's.

mod arguments;
mod call;
mod consent;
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

use axum::BoxError;
use axum::response::Response;
use webmcp_core::server::Submitted;

pub(crate) use consent::{Consent, refuse_consent};
pub(crate) use contract::{manifest, problems};
pub(crate) use endpoint::Mount;
pub use settings::Mcp;

use crate::once::Key;
use crate::request::Context;

/// Gives a refusal for a write that is about to run, if its yes or its form's link is no longer good.
pub(crate) async fn admit(
    context: &Context,
    key: Option<&Key>,
    submitted: &Submitted,
) -> Result<Option<Response>, BoxError> {
    match consent::refuse_changed(context, submitted) {
        None => hand_over::take(context, key, submitted).await,
        refusal => Ok(refusal),
    }
}

/// 128 bits, in hexadecimal.
fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}
