//! The one-shot cookie that carries an outcome across a redirect, for the next page to show, and for an
//! agent that only reads that page.
//!
//! It holds a hash of the destination's path and query, and then the outcome as JSON.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use webmcp_core::Status;
use webmcp_core::server::{hash, to_html_safe_json};

use super::{Context, Urls};
use crate::call::Caller;
use crate::{Call, Outcome, headers};

const NAME: &str = "webmcp_outcome";

/// What the cookie brought.
pub(crate) struct Flash {
    /// The reply's sentence, if the tool did its work.
    pub(crate) notice: Option<String>,
    /// `None` if the runtime made the call, and so has the outcome already.
    pub(crate) json_ld: Option<String>,
}

/// Adds the cookie to a redirect, unless that leaves the site.
pub(crate) fn set(context: &Context, call: Call, outcome: &Outcome, headers: &mut HeaderMap) {
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let Some(destination) = outcome.url.as_deref().and_then(|url| resolve(&context.urls.path(), url)) else {
        return;
    };
    let write = |limit| match call.caller {
        Caller::Runtime(_) => {
            json!({ "status": outcome.status, "text": outcome.text, "delivered": true }).to_string()
        }
        _ => outcome.json_ld(call.tool, limit, context.locale()),
    };
    let Some(json) = headers::encode_within_limit(write) else { return };
    headers::set_cookie(headers, NAME, &(destination + &json), "/", 60);
}

/// The outcome, if the visitor is about to see the page that it was meant for.
pub(crate) fn read(parts: &Parts, urls: &Urls) -> Option<Flash> {
    #[derive(Default, Deserialize)]
    struct Members {
        status: Option<Status>,
        text: Option<String>,
        #[serde(default)]
        delivered: bool,
    }

    let (_, value) = headers::cookies_from(&parts.headers, NAME).find(|(name, _)| *name == NAME)?;
    if parts.method != Method::GET || headers::is_prefetch(&parts.headers) {
        return None;
    }
    let json = value.strip_prefix(&address_hash(&urls.path(), urls.query().unwrap_or_default()))?;
    // It is escaped again, since the visitor can write the cookie too.
    let json: Box<RawValue> = serde_json::from_slice(&percent_decode_str(json).collect::<Vec<_>>()).ok()?;
    let Members { status, text, delivered } = serde_json::from_str(json.get()).unwrap_or_default();
    Some(Flash {
        notice: text.filter(|text| status == Some(Status::Ok) && !text.is_empty()),
        json_ld: (!delivered && json.get().starts_with('{')).then(|| to_html_safe_json(&json)),
    })
}

pub(crate) fn spend(context: &Context, headers: &mut HeaderMap) {
    if context.flash.is_some() {
        headers.append(header::SET_COOKIE, HeaderValue::from_static("webmcp_outcome=; Path=/; Max-Age=0"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
}

/// The hash of the address that a `Location` leads to from the path `base`, unless it names an origin.
fn resolve(base: &str, location: &str) -> Option<String> {
    let address = headers::resolve(base, location.split('#').next()?)?;
    let (path, query) = address.split_once('?').unwrap_or((&address, ""));
    Some(address_hash(path, query))
}

/// The same for every way of spelling one address.
fn address_hash(path: &str, query: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    hash(&percent_decode_str(&format!("{}?{query}", segments.join("/"))).collect::<Vec<_>>())
}
