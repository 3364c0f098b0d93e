//! JSON Schemas, in the subset that model providers accept.

mod arguments;
mod condition;
mod describe;
mod input;
mod output;
pub(crate) mod portable;

pub(crate) use arguments::arguments;
pub(crate) use condition::{any_of, only_if};
pub(crate) use describe::describe_for_form;
pub(crate) use input::{MAX_BYTES, constant_schema, input_schema, manifest_schema};
pub use output::output_schema;
pub(crate) use output::result_schema;
