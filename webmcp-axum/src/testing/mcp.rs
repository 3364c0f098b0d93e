use std::fmt;

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use serde::Serialize;
use serde_json::{Value, json};
use tower::ServiceExt;

use super::transport::set_header;
use super::{Answer, Client, listed, to_value};

const REVISION: &str = "2026-07-28";

/// A remote MCP client, from [`Client::mcp`].
///
/// Its methods panic if the endpoint answers with a protocol error, as it does for a tool outside its set.
#[derive(Clone)]
pub struct McpClient {
    app: Router,
    path: String,
    headers: HeaderMap,
}

impl Client {
    /// A client of the MCP endpoint at this path. It has the headers set so far, and none of the cookies.
    pub fn mcp(&self, path: &str) -> McpClient {
        McpClient {
            app: self.transport.app.clone(),
            path: path.into(),
            headers: self.transport.headers.clone(),
        }
    }
}

impl McpClient {
    /// Sends a header with every message from now on, such as `Authorization`.
    #[track_caller]
    pub fn set_header(&mut self, name: &str, value: &str) {
        set_header(&mut self.headers, name, value);
    }

    /// The sorted names of the tools that this client may use, without `get_call_outcome`.
    pub async fn tools(&self) -> Vec<String> {
        let mut names: Vec<_> = self.list().await.into_iter().map(|(name, _)| name).collect();
        names.retain(|name| name != "get_call_outcome");
        names.sort_unstable();
        names
    }

    /// A tool's input schema, with its path arguments or its loader's choices.
    pub async fn schema(&self, tool: &str) -> Value {
        let tools = self.list().await;
        match tools.iter().find(|(name, _)| name == tool) {
            Some((_, found)) => found["inputSchema"].clone(),
            None => {
                let names = listed(tools.iter().map(|(name, _)| name));
                panic!("`{}` does not list `{tool}`. Its tools: {names}", self.path)
            }
        }
    }

    /// Calls a tool as a client that cannot ask its user.
    ///
    /// A tool that needs a yes answers `awaiting_user`. Give the result's `url` to [`Client::open`].
    pub async fn call(&self, tool: &str, arguments: impl Serialize) -> Answer {
        let params = json!({ "name": tool, "arguments": to_value(arguments) });
        Answer::of_result(tool, &self.send("tools/call", params, json!({})).await)
    }

    /// Calls a tool as a client whose user says yes, and types the phrase if there is one.
    pub async fn call_and_accept(&self, tool: &str, arguments: impl Serialize) -> Answer {
        self.call_and("accept", tool, to_value(arguments)).await
    }

    /// Calls a tool as a client whose user says no.
    pub async fn call_and_decline(&self, tool: &str, arguments: impl Serialize) -> Answer {
        self.call_and("decline", tool, to_value(arguments)).await
    }

    async fn call_and(&self, action: &str, tool: &str, arguments: Value) -> Answer {
        let capabilities = json!({ "elicitation": { "form": {} } });
        let mut params = json!({ "name": tool, "arguments": arguments });
        let first = self.send("tools/call", params.clone(), capabilities.clone()).await;
        if first["resultType"] != "input_required" {
            return Answer::of_result(tool, &first);
        }
        let phrase = &first["inputRequests"]["confirm"]["params"]["requestedSchema"]["properties"]["phrase"];
        params["inputResponses"] =
            json!({ "confirm": { "action": action, "content": { "phrase": phrase["description"] } } });
        params["requestState"] = first["requestState"].clone();
        Answer::of_result(tool, &self.send("tools/call", params, capabilities).await)
    }

    async fn list(&self) -> Vec<(String, Value)> {
        let result = self.send("tools/list", json!({}), json!({})).await;
        let tools = result["tools"].as_array().into_iter().flatten();
        tools.map(|tool| (tool["name"].as_str().unwrap_or_default().into(), tool.clone())).collect()
    }

    /// A result with state and no question asks for the same message again, with that state.
    async fn send(&self, method: &str, mut params: Value, capabilities: Value) -> Value {
        let result = self.post(method, params.clone(), &capabilities).await;
        if result["resultType"] != "input_required" || result.get("inputRequests").is_some() {
            return result;
        }
        params["requestState"] = result["requestState"].clone();
        self.post(method, params, &capabilities).await
    }

    async fn post(&self, method: &str, mut params: Value, capabilities: &Value) -> Value {
        let mut request = Request::post(&self.path)
            .header("host", "localhost")
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", REVISION)
            .header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientInfo": { "name": "webmcp-axum", "version": env!("CARGO_PKG_VERSION") },
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let mut request = request
            .body(Body::from(message.to_string()))
            .unwrap_or_else(|error| panic!("cannot request `{}`: {error}", self.path));
        request.headers_mut().extend(self.headers.clone());

        let Ok(response) = self.app.clone().oneshot(request).await;
        let status = response.status();
        let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let body = String::from_utf8_lossy(&body);
        assert!(answer["result"].is_object(), "`{}` answered `{method}` with {status}: {body}", self.path);
        answer["result"].clone()
    }
}

impl fmt::Debug for McpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpClient").field("path", &self.path).finish_non_exhaustive()
    }
}
