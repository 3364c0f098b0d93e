//! Runs a write once, however often and to whichever replica it is sent.
//!
//! The first request inserts a running record under the submission's [`Key`], and replaces it with the
//! handler's answer. A repeat finds the record, waits for that answer, and is given it.

mod attempt;
mod claim;
mod key;
mod memory;
mod record;
#[cfg(feature = "redis")]
mod redis;
mod running;
mod store;
mod writes;

pub(crate) use attempt::{Attempt, Obstacle, maybe_done};
pub(crate) use claim::Claim;
#[cfg(feature = "mcp")]
pub(crate) use key::REMEMBERED;
pub(crate) use key::{Key, submission_id};
#[cfg(feature = "mcp")]
pub(crate) use memory::HAND_OVER_KEYS;
pub use memory::MemoryStore;
#[cfg(feature = "redis")]
pub use redis::RedisStore;
pub(crate) use running::Running;
pub(crate) use store::SharedStore;
pub use store::Store;
pub use writes::Writes;
