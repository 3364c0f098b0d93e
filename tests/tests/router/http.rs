//! Sends requests to a router, as each kind of client does.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use serde_json::Value;
use tower::ServiceExt;

pub(crate) struct Sending {
    app: Router,
    request: axum::http::request::Builder,
    body: Body,
}

pub(crate) struct Received {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) bytes: Vec<u8>,
    pub(crate) text: String,
}

pub(crate) fn request(app: &Router, method: &str, url: &str) -> Sending {
    Sending { app: app.clone(), request: Request::builder().method(method).uri(url), body: Body::empty() }
}

pub(crate) fn get(app: &Router, url: &str) -> Sending {
    request(app, "GET", url)
}

pub(crate) fn form(app: &Router, url: &str, body: &str) -> Sending {
    request(app, "POST", url)
        .header("content-type", "application/x-www-form-urlencoded")
        .body(body.to_owned())
}

pub(crate) fn json(app: &Router, url: &str, body: Value) -> Sending {
    request(app, "POST", url).header("content-type", "application/json").body(body.to_string())
}

/// What the runtime sends for the tool that a marker describes.
pub(crate) fn agent(app: &Router, marker: &Value, suffix: &str, arguments: Value) -> Sending {
    let body = serde_urlencoded::to_string([("_args", arguments.to_string())]).unwrap();
    let url = format!("{}{suffix}", marker["url"].as_str().unwrap());
    form(app, &url, &body).header("webmcp-call", marker["version"].as_str().unwrap())
}

/// A result's `structuredContent` without its `text`, which is checked to start the result's own.
#[track_caller]
pub(crate) fn members(result: &Value) -> Value {
    let mut members = result["structuredContent"].clone();
    let text = members.as_object_mut().unwrap().remove("text").unwrap();
    assert!(result["content"][0]["text"].as_str().unwrap().starts_with(text.as_str().unwrap()), "{result}");
    members
}

impl Sending {
    pub(crate) fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    pub(crate) fn body(self, body: impl Into<Body>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Gives the response without reading its body.
    pub(crate) async fn start(self) -> axum::response::Response {
        self.app.oneshot(self.request.body(self.body).unwrap()).await.unwrap()
    }

    pub(crate) async fn send(self) -> Received {
        let (parts, body) = self.start().await.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap().to_vec();
        let text = String::from_utf8_lossy(&bytes).into();
        Received { status: parts.status.as_u16(), headers: parts.headers, bytes, text }
    }
}

impl Received {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub(crate) fn between(&self, start: &str, end: &str) -> &str {
        let (_, rest) = self.text.split_once(start).unwrap_or_else(|| panic!("no {start} in {}", self.text));
        rest.split_once(end).unwrap().0
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {} {}", self.status, self.text))
    }

    /// The [`members`] of a JSON client's result.
    #[track_caller]
    pub(crate) fn result(&self) -> Value {
        members(&self.json())
    }

    #[track_caller]
    pub(crate) fn answer(&self) -> Value {
        serde_json::from_str(self.between("data-webmcp-answer>", "</script>")).unwrap()
    }

    #[track_caller]
    pub(crate) fn marker(&self) -> Value {
        serde_json::from_str(self.between("data-webmcp='", "'")).unwrap()
    }

    #[track_caller]
    pub(crate) fn page(&self) -> Value {
        serde_json::from_str(self.between("data-webmcp-page='", "'")).unwrap()
    }

    #[track_caller]
    pub(crate) fn json_ld(&self) -> Value {
        serde_json::from_str(self.between("data-webmcp-outcome>", "</script>")).unwrap()
    }

    #[track_caller]
    pub(crate) fn script(&self) -> &str {
        self.between("<script type=\"module\" src=\"", "\"")
    }
}
