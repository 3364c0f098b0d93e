//! The file that Google's `webmcp-evals` reads.

use super::Manifest;
use crate::json::Json;

impl Manifest {
    /// A `webmcp-evals` file with one case for each example declared on a tool: the example's prompt
    /// should lead a model to call that tool with the example's arguments.
    pub fn evals(&self) -> String {
        let cases = self
            .tools()
            .flat_map(|(name, tool)| tool.list("examples").iter().map(move |example| case(name, example)));
        format!("{:#}\n", Json::Array(cases.collect()))
    }
}

fn case(tool: &str, example: &Json) -> Json {
    let prompt = example.text("prompt").unwrap_or_default();
    let message =
        Json::object([("role", "user".into()), ("type", "message".into()), ("content", prompt.into())]);
    let call = Json::object([("functionName", tool.into()), ("arguments", example.at("arguments").clone())]);
    Json::object([
        ("name", format!("{tool}: {prompt}").into()),
        ("messages", Json::Array(vec![message])),
        ("expectedCall", Json::Array(vec![call])),
    ])
}
