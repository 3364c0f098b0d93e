//! Carries a call's arguments and its result past rmcp, which reads and writes the rest of each message.
//!
//! rmcp would make a `serde_json::Value` of both, which drops a long number's digits and sorts the members.

use std::borrow::Cow;
use std::collections::BTreeMap;

use axum::body::Bytes;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use webmcp_core::server::is_deeper;

/// serde_json's limit. rmcp is left to refuse a message with deeper arguments.
const DEEPEST: usize = 128;

/// A client's message.
pub(super) struct Message {
    /// What rmcp is given.
    pub(super) envelope: Bytes,
    /// A JSON object. `None` if the message is not in the shape of a call.
    pub(super) arguments: Option<String>,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    arguments: Option<&'a RawValue>,
}

fn even_if_null<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl Message {
    pub(super) fn split(whole: Bytes) -> Self {
        let request = serde_json::from_slice::<Request<'_>>(&whole);
        match request.map(|request| request.params.arguments.map(RawValue::get)) {
            Ok(Some(object))
                if object == "null" || object.starts_with('{') && !is_deeper(object, DEEPEST) =>
            {
                let start = object.as_ptr().addr() - whole.as_ptr().addr();
                let envelope = [&whole[..start], b"{}", &whole[start + object.len()..]].concat();
                Self {
                    envelope: envelope.into(),
                    arguments: Some(if object == "null" { "{}" } else { object }.into()),
                }
            }
            Ok(None) => Self { envelope: whole, arguments: Some("{}".into()) },
            _ => Self { envelope: whole, arguments: None },
        }
    }
}

/// Puts the members of a `CallToolResult` in the `result` of rmcp's JSON-RPC response.
pub(super) fn join(response: &[u8], result: &str) -> serde_json::Result<String> {
    type Object<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

    let mut response: Object<'_> = serde_json::from_slice(response)?;
    let mut added: Object<'_> = serde_json::from_str(response.remove("result").map_or("", RawValue::get))?;
    added.retain(|name, _| !["content", "structuredContent", "isError"].contains(&&**name));
    let result = concat_objects(result, &serde_json::to_string(&added)?);
    Ok(concat_objects(&serde_json::to_string(&response)?, &["{\"result\":", &result, "}"].concat()))
}

/// One object with the members of two that serde_json has written. Neither is parsed again.
fn concat_objects(first: &str, second: &str) -> String {
    match (first.strip_suffix('}'), second.strip_prefix('{')) {
        (Some("{"), _) => second.into(),
        (Some(start), Some(end)) if end != "}" => [start, ",", end].concat(),
        _ => first.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESULT: &str = r#"{"content":[1],"isError":false}"#;

    #[test]
    fn the_result_joins_whatever_rmcp_has_written() {
        let joined = join(br#"{ "result": { "resultType": "complete", "content": [ ] }, "id": 1 }"#, RESULT);
        assert_eq!(
            joined.unwrap(),
            r#"{"id":1,"result":{"content":[1],"isError":false,"resultType":"complete"}}"#
        );
    }

    #[test]
    fn a_response_without_a_result_is_not_passed_on() {
        assert!(join(br#"{"id":1,"error":{}}"#, RESULT).is_err());
    }
}
