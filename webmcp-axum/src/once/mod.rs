//! Runs a write once, however often and to whichever replica it is sent.

mod attempt;
mod claim;
mod key;
mod record;
mod running;
mod writes;

pub(crate) use attempt::{Attempt, Obstacle, maybe_done};
pub(crate) use claim::Claim;
#[cfg(feature = "mcp")]
pub(crate) use key::REMEMBERED;
pub(crate) use key::{Key, submission_id};
pub(crate) use running::Running;
pub use writes::Writes;
