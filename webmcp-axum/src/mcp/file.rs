//! A tool's file, which goes to the client as an embedded resource.

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webmcp_core::Locale;
use webmcp_core::server::{fill, translate};

use crate::{Outcome, headers};

pub(super) struct File {
    uri: String,
    media_type: String,
    /// `None` if it is over the limit, or broke off.
    bytes: Option<Bytes>,
}

impl File {
    pub(super) async fn read(uri: String, headers: &HeaderMap, body: Body, limit: usize) -> Self {
        let media_type =
            headers::text(headers, header::CONTENT_TYPE).split(';').next().unwrap_or_default().trim();
        Self {
            uri,
            media_type: media_type.to_ascii_lowercase(),
            bytes: axum::body::to_bytes(body, limit).await.ok(),
        }
    }

    /// The `CallToolResult`, which says so if the file does not fit into it.
    pub(super) fn result(&self, mut outcome: Outcome, limit: usize, locale: Option<&Locale>) -> String {
        if let Some(bytes) = &self.bytes {
            let mut result = self.whole_result(bytes, &outcome);
            if result.to_string().len() > limit {
                result["structuredContent"]["file"].as_object_mut().and_then(|file| file.remove("text"));
            }
            if let Some(result) = Some(result.to_string()).filter(|result| result.len() <= limit) {
                return result;
            }
        }
        let note = translate(
            locale,
            "The file is not attached: it is too large for a result of {size} KB, or broke off.",
        );
        outcome.text.extend([" ", &fill(&note, &[("size", (limit >> 10).to_string())])]);
        outcome.payload.get_or_insert_default().is_cut = true;
        outcome.remote_result(limit, locale)
    }

    fn whole_result(&self, bytes: &[u8], outcome: &Outcome) -> Value {
        let mut resource = json!({ "uri": self.uri, "mimeType": self.media_type });
        let mut members = json!({ "status": outcome.status, "text": outcome.text });
        members["file"] = json!({ "media_type": self.media_type, "bytes": bytes.len() });
        if let Some(url) = &outcome.url {
            members["url"] = url.as_str().into();
        }
        match str::from_utf8(bytes).ok().filter(|_| self.is_text()) {
            // Some hosts give the model nothing but the members.
            Some(text) => (resource["text"], members["file"]["text"]) = (text.into(), text.into()),
            None => resource["blob"] = STANDARD.encode(bytes).into(),
        }
        json!({
            "content": [{ "type": "text", "text": outcome.text }, { "type": "resource", "resource": resource }],
            "structuredContent": members,
            "isError": false,
        })
    }

    fn is_text(&self) -> bool {
        self.media_type.starts_with("text/")
            || ["json", "xml"].iter().any(|end| self.media_type.ends_with(end))
    }
}
