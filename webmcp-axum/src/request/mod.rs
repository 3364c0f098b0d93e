//! A request's way in: its [`Context`], and the steps from its body to a tool's struct, in [`receive`](mod@receive).

mod body;
mod context;
mod dry_run;
pub(crate) mod flash;
mod in_process;
mod lookup;
#[cfg(feature = "multipart")]
mod multipart;
pub(crate) mod query;
pub(crate) mod receipt;
mod receive;
pub(crate) mod record;
mod urls;

pub(crate) use body::announces_more_than;
pub(crate) use context::Context;
pub use context::Refused;
pub(crate) use dry_run::DryRun;
pub(crate) use in_process::{PLACEHOLDER, answer_probe, beneath, forwarded, probe_page, probe_tool, report};
pub(crate) use receive::{Approvals, Buffered, Received, buffer, receive};
pub(crate) use urls::Urls;
