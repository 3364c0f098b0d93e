//! Carries a call's arguments and its result past rmcp, which reads and writes the rest of each message.
//!
//! rmcp would make a `serde_json::Value` of both, which drops a long number's digits and sorts the members.

use axum::body::Bytes;
use serde::Deserialize;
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
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

impl Message {
    pub(super) fn split(whole: Bytes) -> Self {
        let request = serde_json::from_slice::<Request<'_>>(&whole);
        match request.map(|request| request.params.arguments.map(RawValue::get)) {
            Ok(Some(object)) if object.starts_with('{') && !is_deeper(object, DEEPEST) => {
                let start = object.as_ptr().addr() - whole.as_ptr().addr();
                let envelope = [&whole[..start], b"{}", &whole[start + object.len()..]].concat();
                Self { envelope: envelope.into(), arguments: Some(object.into()) }
            }
            Ok(None) => Self { envelope: whole, arguments: Some("{}".into()) },
            _ => Self { envelope: whole, arguments: None },
        }
    }
}

/// Puts the members of a `CallToolResult` in rmcp's answer, which has an empty one.
pub(super) fn join(envelope: &[u8], result: &str) -> Option<String> {
    let members = result.strip_prefix('{')?.strip_suffix('}')?;
    // No string can hold this, since its quotes would be escaped.
    let (before, after) = str::from_utf8(envelope).ok()?.split_once(r#""content":[]"#)?;
    Some([before, members, after].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESULT: &str = r#"{"content":[1],"isError":false}"#;

    #[test]
    fn an_id_cannot_take_the_place_of_the_result() {
        let envelope = br#"{"id":"\"content\":[]","result":{"content":[]}}"#;
        assert_eq!(
            join(envelope, RESULT).unwrap(),
            format!(r#"{{"id":"\"content\":[]","result":{RESULT}}}"#)
        );
    }

    #[test]
    fn an_answer_without_a_place_for_the_result_is_not_passed_on() {
        assert_eq!(join(br#"{"id":1,"result":{}}"#, RESULT), None);
    }
}
