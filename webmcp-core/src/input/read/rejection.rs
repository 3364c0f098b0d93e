use std::fmt;

use crate::error::FieldError;

/// Why a request could not be read at all.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct ReadRejection {
    pub kind: ReadRejectionKind,
    pub error: FieldError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum ReadRejectionKind {
    /// Its encoding or syntax is broken.
    Malformed,
    /// It has too many bytes or keys.
    TooLarge,
    /// It is in a format that tools do not read.
    MediaType,
    /// It is well formed, but has too long a list or is nested too deeply.
    TooComplex,
    /// The server could not store a file.
    Storage,
}

impl ReadRejection {
    pub fn limit(kind: ReadRejectionKind, message: &'static str, max: usize) -> Self {
        Self { kind, error: FieldError::new("limit", message).with("max", max) }
    }

    pub(super) fn malformed(message: &'static str) -> Self {
        Self { kind: ReadRejectionKind::Malformed, error: FieldError::new("malformed", message) }
    }

    fn caused(message: &'static str, cause: &dyn fmt::Display) -> Self {
        Self {
            kind: ReadRejectionKind::Malformed,
            error: FieldError::new("malformed", message).with_cause(cause),
        }
    }

    pub fn too_large(max: usize) -> Self {
        Self::limit(ReadRejectionKind::TooLarge, "the request is larger than the limit of {max} bytes", max)
    }

    pub(super) fn too_many_keys(max: usize) -> Self {
        Self::limit(
            ReadRejectionKind::TooLarge,
            "the request has more than the limit of {max} keys and items",
            max,
        )
    }

    pub(super) fn list_too_long(max: usize) -> Self {
        Self::limit(ReadRejectionKind::TooComplex, "a list has more than the limit of {max} items", max)
    }

    pub(super) fn row_index(max: usize) -> Self {
        Self::limit(ReadRejectionKind::TooComplex, "a row index is above the limit of {max}", max)
    }

    pub(super) fn too_deep(max: usize) -> Self {
        let message = "the request is nested deeper than the limit of {max} levels";
        Self::limit(ReadRejectionKind::TooComplex, message, max)
    }

    pub(super) fn not_utf8() -> Self {
        Self::malformed("the request is not valid UTF-8")
    }

    pub fn unreadable(cause: &dyn fmt::Display) -> Self {
        Self::caused("the request's body is incomplete or damaged: {cause}", cause)
    }

    pub fn storage() -> Self {
        let error = FieldError::new("storage", "the server could not store the file; try again later");
        Self { kind: ReadRejectionKind::Storage, error }
    }

    pub fn media_type(accepted: &str) -> Self {
        let error =
            FieldError::new("content_type", "the Content-Type must be {accepted}").with("accepted", accepted);
        Self { kind: ReadRejectionKind::MediaType, error }
    }
}

impl From<serde_json::Error> for ReadRejection {
    fn from(cause: serde_json::Error) -> Self {
        Self::caused("the request is not valid JSON: {cause}", &cause)
    }
}
