//! JSON Schemas, in the subset that model providers accept.

mod arguments;
mod describe;
mod input;
mod output;
pub(crate) mod portable;

pub(crate) use arguments::arguments;
pub(crate) use describe::add_to_description;
pub(crate) use describe::{any_of, describe_for_form, only_if};
pub(crate) use input::{MAX_BYTES, constant_schema, input_schema, manifest_schema};
pub use output::output_schema;
pub(crate) use output::result_schema;
