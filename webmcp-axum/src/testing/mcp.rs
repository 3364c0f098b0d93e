use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::tab::Tab;
use super::transport::{Request, Response, Transport, set_header};
use super::{Answer, Client, listed, text_of, to_value};

const REVISION: &str = "2026-07-28";

/// A remote MCP client, from [`Client::mcp`].
///
/// Its methods panic if the endpoint answers with a protocol error, as it does for a tool outside its set.
#[derive(Clone)]
pub struct McpClient {
    transport: Transport,
    url: Url,
}

impl Client {
    /// A client of the MCP endpoint at this path. It has the headers set so far, and none of the cookies.
    pub fn mcp(&self, path: &str) -> McpClient {
        McpClient { transport: self.transport.clone(), url: Tab::blank().resolve(path) }
    }
}

impl McpClient {
    /// Sends a header with every message from now on, such as `Authorization`.
    #[track_caller]
    pub fn set_header(&mut self, name: &str, value: &str) {
        set_header(&mut self.transport.headers, name, value);
    }

    /// The sorted names of the tools that this client may use, without `get_call_outcome` and `confirm_call`.
    pub async fn tools(&self) -> Vec<String> {
        let mut names: Vec<_> = self.list().await.iter().map(name_of).collect();
        names.retain(|name| name != "get_call_outcome" && name != "confirm_call");
        names.sort_unstable();
        names
    }

    /// A tool's input schema, with its path arguments or its loader's choices.
    pub async fn schema(&self, tool: &str) -> Value {
        let tools = self.list().await;
        let Some(found) = tools.iter().find(|other| other["name"] == tool) else {
            let names = listed(tools.iter().map(name_of));
            panic!("`{}` does not list `{tool}`. Its tools: {names}", self.url.path())
        };
        found["inputSchema"].clone()
    }

    /// Calls a tool as a client that cannot ask its user.
    ///
    /// A tool that needs confirmation answers `awaiting_user`. Give the result's `url` to [`Client::open`].
    pub async fn call(&self, tool: &str, arguments: impl Serialize) -> Answer {
        let params = json!({ "name": tool, "arguments": to_value(arguments) });
        Answer::from_result(tool, &self.send("tools/call", params, json!({})).await)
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
            return Answer::from_result(tool, &first);
        }
        let phrase = &first["inputRequests"]["confirm"]["params"]["requestedSchema"]["properties"]["phrase"];
        params["inputResponses"] =
            json!({ "confirm": { "action": action, "content": { "phrase": phrase["description"] } } });
        params["requestState"] = first["requestState"].clone();
        Answer::from_result(tool, &self.send("tools/call", params, capabilities).await)
    }

    async fn list(&self) -> Vec<Value> {
        let result = self.send("tools/list", json!({}), json!({})).await;
        result["tools"].as_array().cloned().unwrap_or_default()
    }

    /// Sends the message a second time if the result has a `requestState` and no question for the user.
    async fn send(&self, method: &str, mut params: Value, capabilities: Value) -> Value {
        let result = self.post(method, params.clone(), &capabilities).await;
        if result["resultType"] != "input_required" || result.get("inputRequests").is_some() {
            return result;
        }
        params["requestState"] = result["requestState"].clone();
        self.post(method, params, &capabilities).await
    }

    async fn post(&self, method: &str, mut params: Value, capabilities: &Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientInfo": { "name": "webmcp-axum", "version": env!("CARGO_PKG_VERSION") },
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let mut request = Request::post(self.url.clone(), "application/json", message.to_string().into())
            .header("host", "localhost")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", REVISION)
            .header("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            request = request.header("mcp-name", name);
        }

        let Response { url, parts, body } = self.transport.send_plain(request).await;
        let result = serde_json::from_str::<Value>(&body).unwrap_or_default()["result"].clone();
        if result.is_null() && parts.status == 401 && method == "tools/call" {
            let members = json!({ "status": "failed", "reason": "sign_in" });
            return json!({ "content": [{ "type": "text", "text": body }], "structuredContent": members });
        }
        assert!(result.is_object(), "`{}` answered `{method}` with {}: {body}", url.path(), parts.status);
        result
    }
}

fn name_of(tool: &Value) -> String {
    text_of(&tool["name"])
}

impl fmt::Debug for McpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpClient").field("path", &self.url.path()).finish_non_exhaustive()
    }
}
