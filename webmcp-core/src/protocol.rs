//! What the browser runtime reads. `docs/protocol.md` explains the members.

use std::borrow::Cow;
use std::ops::Not;

use serde::Serialize;

use crate::json::Json;

/// How a submission id starts if the library has made it. The rest is random.
pub const SUBMISSION_ID_START: char = 'w';

/// What hosts and the runtime are told about a tool.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) description: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) input_schema: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output_schema: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) annotations: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) method: Option<&'a str>,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) confirm: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) wait: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) native: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(crate) script: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) phrase: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) timeout: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<&'a str>,
}

/// What the runtime says once it has filled the form or opened the dialog. Only a call needs these words.
#[derive(Default, Serialize)]
pub(crate) struct Notices {
    pub(crate) notice: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) awaiting: Option<Cow<'static, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) changed: Option<Cow<'static, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unfit: Option<Cow<'static, str>>,
}

/// The short digest in versions and in the paths of assets.
#[doc(hidden)]
pub fn hash(content: &[u8]) -> String {
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(content) >> 16)
}
