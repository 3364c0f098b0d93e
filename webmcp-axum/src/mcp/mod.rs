//! The endpoint for remote MCP clients. `docs/architecture.md` follows a call through it.
//!
//! rmcp speaks the protocol. Each call becomes a request to the tool's own route, so it meets the same
//! layers, loader and checks as a visitor's.

mod call;
mod card;
mod connect;
mod contract;
mod dispatch;
mod endpoint;
mod exchange;
mod file;
pub(crate) mod hand_over;
mod list;
mod members;
mod message;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
mod origin;
mod own_tools;
mod path;
mod question;
mod read_page;
mod server;
mod settings;
mod sign_in;

use axum::http::request::Parts;
use axum::response::Response;
use futures_util::future::BoxFuture;
use maud::Markup;
use webmcp_core::server::{BoundForm, Submission};

use self::question::Confirmation;
use crate::once::{Key, WriteRejection};
use crate::request::{Approvals, Context};

pub(crate) use contract::{manifest, problems};
pub(crate) use endpoint::Mount;
pub use settings::Mcp;

impl Approvals for Mcp {
    fn key(&self, key: Key, parts: &Parts, submission: &Submission) -> Key {
        if let Some(own) = parts.extensions.get::<Key>() {
            match parts.extensions.get::<Confirmation>().and_then(|confirmation| confirmation.card.clone()) {
                Some(card) => key.through_link(own.clone(), card),
                None => key.through_confirmation(own.clone()),
            }
        } else if let Some(id) = submission.hand_over() {
            key.through_link(hand_over::write_key(id), hand_over::cookie_digest(&parts.headers))
        } else {
            key
        }
    }

    fn rejection<'a>(
        &'a self,
        context: &'a Context,
        parts: &'a Parts,
        form: &'a BoundForm,
    ) -> BoxFuture<'a, Result<Option<Response>, WriteRejection>> {
        Box::pin(async {
            if let Some(confirmation) = parts.extensions.get::<Confirmation>() {
                Ok(confirmation.rejection(context, form))
            } else if let Some(id) = form.hand_over() {
                hand_over::check_link(context, id).await
            } else {
                Ok(None)
            }
        })
    }

    fn note_success(&self, context: &Context) {
        if let Some(id) = context.scope.bound().as_deref().and_then(BoundForm::hand_over) {
            self.links.finish(context.visitor(), &hand_over::call_name(id));
        }
    }

    fn around_form(&self, context: &Context, form: Markup) -> Markup {
        hand_over::with_decline(context, form)
    }
}

/// 128 bits, in hexadecimal.
fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}
