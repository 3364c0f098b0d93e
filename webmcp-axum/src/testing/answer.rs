use axum::http::response::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use webmcp_core::{FieldError, Status, Tool};

use super::text_of;
use crate::Outcome;
use crate::outcome::RESULT_BYTES;
use crate::respond::{Source, guess};

/// How a call or a submission ended.
#[derive(Clone, Debug)]
pub struct Answer {
    tool: String,
    status: Status,
    text: String,
    errors: Vec<FieldError>,
    structured: Value,
}

impl Answer {
    /// How it ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The text that an agent reads.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The result's `structuredContent`, with members such as `data`, `url` and `reason`.
    pub fn json(&self) -> &Value {
        &self.structured
    }

    /// The data as the tool's declared `output`.
    ///
    /// # Panics
    ///
    /// If the answer is another tool's, is not `ok`, or has no data of that type. A person's
    /// submission has data only if the tool is declared `json_ld_data`.
    #[track_caller]
    pub fn output<T: Tool<Output: DeserializeOwned>>(&self) -> T::Output {
        assert!(self.tool == T::NAME, "this is the answer of `{}`, not of `{}`", self.tool, T::NAME);
        let Some(data) = self.structured.get("data") else { panic!("there is no data: {self}") };
        match T::Output::deserialize(data).or_else(|_| T::Output::deserialize(with_numbers(data.clone()))) {
            Ok(output) => output,
            Err(error) => panic!("the data is not the declared output ({error}): {self}"),
        }
    }

    /// Every error in the input, each with its field, code and message.
    pub fn errors(&self) -> &[FieldError] {
        &self.errors
    }

    /// The first error of a field, such as `passengers[1].name`, or of the whole form for `""`.
    ///
    /// # Panics
    ///
    /// If that field has none.
    #[track_caller]
    pub fn error(&self, field: &str) -> &FieldError {
        match self.errors.iter().find(|error| error.field() == field) {
            Some(error) => error,
            None => panic!("`{field}` has no error: {self}"),
        }
    }
}

impl Answer {
    pub(super) fn new(tool: &str, text: &str, structured: Value) -> Self {
        let errors = structured["errors"].as_array().into_iter().flatten().map(|error| {
            let member = |key| error[key].as_str().unwrap_or_default().to_owned();
            FieldError::new(member("code"), member("message")).at(member("field"))
        });
        let status = Status::deserialize(&structured["status"]).unwrap_or(Status::Unknown);
        Self { tool: tool.into(), status, text: text.into(), errors: errors.collect(), structured }
    }

    /// Reads MCP's `CallToolResult`.
    pub(super) fn from_result(tool: &str, result: &Value) -> Self {
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        Self::new(tool, text, result["structuredContent"].clone())
    }

    /// Makes a result that the runtime would make, from its `structuredContent`.
    pub(super) fn from_members(tool: &str, members: Value) -> Self {
        let mut text = members["text"].as_str().unwrap_or_default().to_owned();
        if let Some(url) = members["url"].as_str() {
            text += &format!(" The page is now {url}");
        }
        for line in members["preview"].as_array().into_iter().flatten() {
            text += &format!("\n{}: {}", text_of(&line["label"]), text_of(&line["text"]));
        }
        if let Some(data) = members.get("data") {
            text += &format!("\n{data}");
        }
        Self::new(tool, &text, members)
    }

    pub(super) fn from_error(tool: &str, error: FieldError) -> Self {
        Self::from_outcome(tool, &Outcome::listing(error.into(), None))
    }

    /// For a response from outside the router, which the server's own rules judge by its status.
    pub(super) fn from_status(tool: &str, parts: &Parts, is_write: bool) -> Self {
        Self::from_outcome(tool, &guess(parts.status, &parts.headers, Source::Layer { is_write }, None))
    }

    /// For the response to a person's submission, if no page states its outcome.
    pub(super) fn from_response(tool: &str, parts: &Parts, is_write: bool) -> Self {
        if let Some(outcome) = parts.extensions.get::<Outcome>() {
            return Self::from_outcome(tool, outcome);
        }
        let Some(&status) = parts.extensions.get::<Status>() else {
            return Self::from_status(tool, parts, is_write);
        };
        let source = Source::Handler { may_have_written: is_write };
        let guessed = guess(parts.status, &parts.headers, source, None);
        Self::from_outcome(tool, &if guessed.status == status { guessed } else { Outcome::new(status, "") })
    }

    fn from_outcome(tool: &str, outcome: &Outcome) -> Self {
        let result = serde_json::from_str(&outcome.call_result(RESULT_BYTES, None)).unwrap_or_default();
        Self::from_result(tool, &result)
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` answered `{}`: {}", self.tool, self.status.as_str(), self.text)
    }
}

/// Integers beyond 2^53 travel as strings.
fn with_numbers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_numbers).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, value)| (key, with_numbers(value))).collect()
        }
        Value::String(text) => {
            let wide = text.parse::<i128>().ok().filter(|number| number.unsigned_abs() >= 1 << 53);
            wide.and_then(serde_json::Number::from_i128).map_or(Value::String(text), Value::Number)
        }
        other => other,
    }
}
