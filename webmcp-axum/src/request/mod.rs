//! A request's way in. `docs/architecture.md` follows four requests through it.
//!
//! [`entry`](mod@entry) runs outside the application's layers, and [`handler`] inside them. The handler's `Input`
//! calls [`receive`](receive::receive). [`respond`](crate::respond) then takes over.

mod body;
mod context;
mod dry_run;
mod entry;
mod guards;
mod handler;
mod in_process;
mod json_form;
mod lookup;
#[cfg(feature = "multipart")]
mod multipart;
mod origin;
mod query;
mod receive;
pub(crate) mod record;
mod urls;

#[cfg(feature = "mcp")]
pub(crate) use body::announces_more_than;
pub(crate) use context::Context;
pub(crate) use dry_run::DryRun;
pub(crate) use entry::entry;
pub(crate) use guards::{Asking, Extractors, Guards, ThenLast, guards};
pub(crate) use handler::{Fallback, Served, serve_route};
pub(crate) use in_process::{InProcess, PLACEHOLDER, answer_probe, probe_page, probe_tool};
#[cfg(feature = "mcp")]
pub(crate) use in_process::{beneath, forwarded};
pub(crate) use origin::refuse_cross_origin;
pub(crate) use receive::{Received, Rejection, Sent, buffer, receive};
pub(crate) use urls::Urls;
