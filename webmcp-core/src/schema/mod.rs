//! JSON Schemas, in the subset that model providers accept.

mod describe;
mod input;
mod output;

pub(crate) use describe::{Audience, describe};
pub(crate) use input::{MAX_BYTES, input_schema, manifest_schema};
pub use output::output_schema;
pub(crate) use output::{inlined, result_schema};
