//! Field types, validation, schemas, forms and the browser runtime behind `webmcp-axum`.
//!
//! Applications depend on `webmcp-axum`, which re-exports everything documented here. This crate
//! knows nothing of HTTP.

#![warn(missing_docs)]

mod bundle;
mod error;
mod field;
mod form;
mod input;
mod json;
mod limits;
mod locale;
mod protocol;
mod review;
mod schema;
mod setup;
mod spelling;
mod status;
mod tool;

pub mod manifest;

pub use error::{Errors, FieldError};
pub use field::{
    Choice, Dynamic, DynamicField, Email, Field, FieldValue, Fields, Kind, Phone, Rules, Scalar, Search,
    TempFile, Upload, ViaSerde, WebUrl,
};
pub use form::{BoundField, BoundOption, Form, Formless, Layout, Part, Theme};
pub use input::Preview;
pub use limits::Limits;
pub use locale::Locale;
pub use setup::Setup;
pub use status::Status;
pub use tool::{NoOutput, Tool, ToolSet};

/// What a web framework needs to serve tools. Not public API.
#[doc(hidden)]
pub mod server {
    pub use crate::bundle::Asset;
    pub use crate::error::{ErrorJson, MAY_BE_DONE};
    pub use crate::field::{Decoder, Records, humanize};
    pub use crate::form::{Framework, Loaded, Privacy, Scope, VisitData};
    pub use crate::input::{
        BoundForm, Filling, Line, Parameter, QueryFrom, ReadRejection, ReadRejectionKind, Reader, Sent,
        Shown, Submission,
    };
    pub use crate::json::raw::is_deeper;
    pub use crate::json::{Excerpt, to_html_safe_json, to_json};
    pub use crate::locale::{fill, translate};
    pub use crate::protocol::{SUBMISSION_ID_START, hash};
    pub use crate::setup::ResolvedFields;
    pub use crate::tool::{BuiltIn, Declaration, Risk, Tree};
}

/// What generated code refers to. Not public API.
#[doc(hidden)]
pub mod generated {
    pub use core::option::Option::{self, None, Some};
    pub use core::primitive::{bool, str, usize};
    pub use core::result::Result::{self, Err, Ok};
    pub use std::string::String;
    pub use std::vec::Vec;

    pub use inventory;

    #[cfg(feature = "regex")]
    pub use crate::field::Regex;
    pub use crate::field::{Bound, Class, Decoder, Pattern, Placement, Slot, Spec, Value, Widget, humanize};
    pub use crate::form::View;
    pub use crate::schema::output_schema;
    pub use crate::tool::{Declaration, Entry, ErasedView, Example, Info, Risk};
    pub use crate::{Choice, Field, FieldError, FieldValue, Fields, Kind, NoOutput, Rules, Scalar, Tool};
}
