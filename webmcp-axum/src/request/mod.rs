//! A request's way in: its [`Context`], and the steps from its body to a tool's struct, in [`receive`](mod@receive).

mod body;
mod context;
mod dry_run;
pub(crate) mod edit;
pub(crate) mod flash;
mod in_process;
mod lookup;
#[cfg(feature = "multipart")]
mod multipart;
pub(crate) mod query;
pub(crate) mod receipt;
mod receive;
mod urls;

use axum::body::{Body, Bytes};
use axum::http;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
use maud::Markup;
use webmcp_core::server::{BoundForm, Submission};

pub(crate) use body::announces_more_than;
pub(crate) use context::Context;
pub use context::Refused;
pub(crate) use dry_run::DryRun;
pub(crate) use in_process::{
    PLACEHOLDER, answer_probe, beneath, forwarded, open_page, probe_page, probe_tool, report,
};
pub(crate) use receive::{Received, receive};
pub(crate) use urls::Urls;

use crate::once::{Key, WriteRejection};

/// The hooks with which the MCP endpoint verifies a confirmation or a link before a write. A request calls into
/// `mcp` in no other way.
pub(crate) trait Approvals: Send + Sync {
    /// Makes a submission the one write of its confirmation or its link, if it has either.
    fn key(&self, key: Key, parts: &Parts, submission: &Submission) -> Key;

    /// Gives the response for a write that is about to run, if its confirmation or its link is no longer good.
    fn rejection<'a>(
        &'a self,
        context: &'a Context,
        parts: &'a Parts,
        form: &'a BoundForm,
    ) -> BoxFuture<'a, Result<Option<Response>, WriteRejection>>;

    /// Is told of a write that has succeeded.
    fn note_success(&self, context: &Context);

    /// Adds to a form that comes back.
    fn around_form(&self, context: &Context, form: Markup) -> Markup;
}

/// A response that can be cloned.
pub(crate) type Buffered = Box<http::Response<Bytes>>;

pub(crate) async fn buffer(response: impl IntoResponse) -> Buffered {
    let (parts, body) = response.into_response().into_parts();
    Box::new(http::Response::from_parts(parts, collect(body).await))
}

pub(crate) async fn collect(body: Body) -> Bytes {
    let collected = axum::body::to_bytes(body, usize::MAX).await;
    collected.inspect_err(|error| tracing::error!(%error, "a response's body broke off")).unwrap_or_default()
}
