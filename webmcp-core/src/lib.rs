//! Field types, validation, schemas, forms and the browser runtime behind `webmcp-axum`.
//!
//! Applications depend on `webmcp-axum`, which re-exports everything documented here. This crate
//! knows nothing of HTTP.

#![warn(missing_docs)]

mod bundle;
mod decode;
mod descriptor;
mod error;
mod field;
mod form;
mod json;
mod limits;
mod locale;
mod read;
mod report;
mod review;
mod route;
mod scan;
mod schema;
mod set;
mod setup;
mod spelling;
mod tool;
mod value;

pub mod manifest;

pub use error::{Errors, FieldError};
pub use field::{Choice, Email, Field, Fields, Kind, Phone, Rules, Scalar, Upload, ViaSerde, WebUrl};
pub use form::{BoundField, BoundOption, Form, Formless, Layout, Part, Theme};
pub use limits::Limits;
pub use locale::Locale;
pub use report::Status;
pub use set::ToolSet;
pub use setup::Setup;
pub use tool::{NoOutput, Tool};

/// What a web framework needs to serve tools. Not public API.
#[doc(hidden)]
pub mod server {
    pub use crate::bundle::{Asset, bundle, hash, runtime_files, runtime_messages, stylesheet};
    pub use crate::decode::{Decoder, Submitted, decode};
    pub use crate::descriptor::{Descriptor, page_context};
    pub use crate::error::ErrorJson;
    pub use crate::form::{Loaded, Mount, Mounts, Rendered, Scope};
    pub use crate::json::{Object, inert, push_array, push_inert, push_value, to_json};
    pub use crate::locale::{fill, translate};
    pub use crate::read::{Reader, Refusal, RefusalKind, Submission};
    pub use crate::report::{Reason, Report};
    pub use crate::review::Review;
    pub use crate::route::{Route, encode_path};
    pub use crate::set::Tree;
    pub use crate::setup::Tailored;
    pub use crate::tool::{Declaration, Example, Info, Risk, catalogue};
}

/// What generated code refers to. Not public API.
#[doc(hidden)]
pub mod generated {
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, str};
    pub use core::result::Result::{self, Err, Ok};
    pub use std::string::String;
    pub use std::vec::Vec;

    pub use inventory;
    pub use maud::Markup;

    pub use crate::decode::{Decoder, Slot};
    #[cfg(feature = "regex")]
    pub use crate::field::Regex;
    pub use crate::field::{Bound, Class, Pattern, Spec, Widget, humanize};
    pub use crate::schema::output_schema;
    pub use crate::tool::{Declaration, Entry, Example, Info, Risk};
    pub use crate::value::Value;
    pub use crate::{Choice, Field, FieldError, Fields, Form, Kind, NoOutput, Rules, Scalar, Tool};
}
