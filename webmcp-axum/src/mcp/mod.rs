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

use axum::http::request::Parts;
use axum::response::Response;
use webmcp_core::server::{Submission, Submitted};

pub(crate) use contract::{manifest, problems};
pub(crate) use endpoint::Mount;
pub use settings::Mcp;

use self::consent::Consent;
use crate::once::{Key, Obstacle};
use crate::request::Context;

/// Makes a submission the one write of its confirmation or its link, if it has either.
pub(crate) fn single_use_key(key: Key, parts: &Parts, submission: &Submission) -> Key {
    if let Some(confirmation) = parts.extensions.get::<Key>() {
        key.through_confirmation(confirmation.clone())
    } else if let Some(id) = submission.hand_over() {
        key.through_link(hand_over::key(id), hand_over::browser(&parts.headers))
    } else {
        key
    }
}

/// Gives a refusal for a write that is about to run, if its yes or its form's link is no longer good.
pub(crate) async fn admit(
    context: &Context,
    parts: &Parts,
    submitted: &Submitted,
) -> Result<Option<Response>, Obstacle> {
    if let Some(consent) = parts.extensions.get::<Consent>() {
        Ok(consent.refuse(context, submitted))
    } else if let Some(id) = submitted.hand_over() {
        hand_over::admit(context, id).await
    } else {
        Ok(None)
    }
}

/// 128 bits, in hexadecimal.
fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}
