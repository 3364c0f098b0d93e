//! The library beside hand-written code that does the same work. `docs/performance.md` has the figures.

pub mod by_hand;
pub mod forms;
pub mod growth;
pub mod http;
pub mod library;
pub mod mcp;
pub mod memory;
pub mod sample;
#[cfg(unix)]
pub mod stores;
pub mod timing;
pub mod uploads;
