//! A request's way in: its [`Context`], and the steps from its body to a tool's struct, in [`receive`](mod@receive).

mod body;
mod context;
mod dry_run;
pub(crate) mod flash;
mod in_process;
mod json_form;
mod lookup;
#[cfg(feature = "multipart")]
mod multipart;
pub(crate) mod query;
pub(crate) mod receipt;
mod receive;
pub(crate) mod record;
mod refused;
mod urls;

pub(crate) use body::announces_more_than;
pub(crate) use context::Context;
pub(crate) use dry_run::DryRun;
pub(crate) use in_process::{PLACEHOLDER, answer_probe, beneath, forwarded, probe_page, probe_tool, report};
pub(crate) use receive::{Approvals, Received, Rejection, Sent, buffer, receive};
pub use refused::Refused;
pub(crate) use urls::Urls;
