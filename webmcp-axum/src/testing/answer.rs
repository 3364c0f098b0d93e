use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use webmcp_core::{FieldError, Status, Tool};

use crate::Outcome;
use crate::outcome::RESULT_BYTES;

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
    pub(super) fn new(tool: &str, text: &Value, structured: &Value) -> Self {
        let text_of = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let errors = structured["errors"].as_array().into_iter().flatten().map(|error| {
            FieldError::new(text_of(&error["code"]), text_of(&error["message"])).at(text_of(&error["field"]))
        });
        Self {
            tool: tool.into(),
            status: Status::deserialize(&structured["status"]).unwrap_or(Status::Unknown),
            text: text_of(text),
            errors: errors.collect(),
            structured: structured.clone(),
        }
    }

    /// A result of the runtime's own, from the members of its `structuredContent`.
    pub(super) fn made(tool: &str, members: Value) -> Self {
        let mut text = members["text"].as_str().unwrap_or_default().to_owned();
        if let Some(url) = members["url"].as_str() {
            text += &format!(" The page is now {url}");
        }
        if let Some(data) = members.get("data") {
            text += &format!("\n{data}");
        }
        Self::new(tool, &text.into(), &members)
    }

    pub(super) fn of_result(tool: &str, result: &Value) -> Self {
        Self::new(tool, &result["content"][0]["text"], &result["structuredContent"])
    }

    pub(super) fn of_outcome(tool: &str, outcome: &Outcome) -> Self {
        let result = serde_json::from_str(&outcome.call_result(RESULT_BYTES, None)).unwrap_or_default();
        Self::of_result(tool, &result)
    }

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

    /// Every fault in the input, each with its field, code and message.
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
