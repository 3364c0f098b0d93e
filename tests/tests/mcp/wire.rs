//! Messages as they travel, for what the test client would never send or does not show.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use serde_json::{Value, json};
use tower::ServiceExt;

pub(crate) const REVISION: &str = "2026-07-28";

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
    pub(crate) json: Value,
}

impl Answer {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The result's `structuredContent`.
    pub(crate) fn members(&self) -> &Value {
        &self.json["result"]["structuredContent"]
    }
}

/// One address, and the headers that go there.
#[derive(Clone)]
pub(crate) struct Wire {
    app: Router,
    path: String,
    headers: Vec<(&'static str, String)>,
}

impl Wire {
    pub(crate) fn new(app: &Router, path: &str) -> Self {
        Self { app: app.clone(), path: path.into(), headers: vec![("host", "localhost".into())] }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut wire = self.clone();
        wire.headers.retain(|(other, _)| *other != name);
        wire.headers.push((name, value.into()));
        wire
    }

    pub(crate) fn token(&self, user: &str) -> Self {
        self.with("authorization", &format!("Bearer {user}"))
    }

    pub(crate) async fn send(&self, method: &str, body: impl Into<Body>) -> Answer {
        let mut request = Request::builder().method(method).uri(&self.path);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let response = self.app.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap();
        let (parts, body) = response.into_parts();
        let text = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        let json = serde_json::from_str(&text).unwrap_or_default();
        Answer { status: parts.status.as_u16(), headers: parts.headers, text, json }
    }

    pub(crate) async fn get(&self) -> Answer {
        self.send("GET", "").await
    }

    pub(crate) async fn post(&self, body: impl Into<Body>) -> Answer {
        let wire = self.with("content-type", "application/json");
        wire.with("accept", "application/json, text/event-stream").send("POST", body).await
    }

    pub(crate) async fn form(&self, body: String) -> Answer {
        self.with("content-type", "application/x-www-form-urlencoded").send("POST", body).await
    }

    /// As a client that sends `initialize` does.
    pub(crate) async fn legacy(&self, method: &str, params: Value) -> Answer {
        self.post(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()).await
    }

    /// In the current revision, as a client that can ask its user.
    pub(crate) async fn request(&self, method: &str, params: Value) -> Answer {
        self.request_with(json!({ "elicitation": {} }), method, params).await
    }

    pub(crate) async fn request_with(&self, capabilities: Value, method: &str, mut params: Value) -> Answer {
        let mut wire = self.with("mcp-protocol-version", REVISION).with("mcp-method", method);
        if let Some(name) = params["name"].as_str() {
            wire = wire.with("mcp-name", name);
        }
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        wire.legacy(method, params).await
    }

    /// Sends the call again if it is given state without a question.
    pub(crate) async fn call(&self, params: &Value) -> Answer {
        let answer = self.request("tools/call", params.clone()).await;
        let result = &answer.json["result"];
        if result["resultType"] != "input_required" || result.get("inputRequests").is_some() {
            return answer;
        }
        let mut params = params.clone();
        params["requestState"] = result["requestState"].clone();
        self.request("tools/call", params).await
    }

    /// With the parameters as they are written.
    pub(crate) async fn call_raw(&self, params: &str) -> Answer {
        self.post(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)).await
    }

    /// Makes a call that leads to a question, and gives the parameters with which to say yes.
    pub(crate) async fn yes(&self, tool: &str, arguments: Value) -> Value {
        let mut params = json!({ "name": tool, "arguments": arguments });
        let asked = self.request("tools/call", params.clone()).await;
        assert_eq!(asked.json["result"]["resultType"], "input_required", "{}", asked.text);
        params["requestState"] = asked.json["result"]["requestState"].clone();
        params["inputResponses"] = json!({ "confirm": { "action": "accept" } });
        params
    }

    pub(crate) async fn tool(&self, name: &str) -> Value {
        let list = self.request("tools/list", json!({})).await.json;
        let mut tools = list["result"]["tools"].as_array().unwrap().iter();
        tools.find(|tool| tool["name"] == name).unwrap_or_else(|| panic!("{list}")).clone()
    }
}
