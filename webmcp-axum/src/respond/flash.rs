//! The one-shot cookie that carries an outcome across a redirect, for an agent that only reads the next page.
//!
//! It holds a hash of the destination's path and query, and then the outcome as JSON.

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header, response};
use percent_encoding::{percent_decode, percent_decode_str};
use serde_json::value::RawValue;
use webmcp_core::server::{hash, to_inert};

use super::{Content, document};
use crate::request::{Context, Urls};
use crate::{Call, Outcome, headers};

const NAME: &str = "webmcp_outcome=";

/// Adds the cookie to a redirect, unless that leaves the site.
pub(super) fn set(context: &Context, call: Call, outcome: &Outcome, headers: &mut HeaderMap) {
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let Some(destination) = outcome.url.as_deref().and_then(|url| resolve(&context.urls.path(), url)) else {
        return;
    };
    let json_ld = |limit| outcome.json_ld(call.tool, limit, context.locale());
    let Some(json) = headers::encode_within_limit(json_ld) else { return };
    let cookie = format!("{NAME}{destination}{json}; Path=/; Max-Age=60; HttpOnly; SameSite=Lax");
    // A repeat has it already, among the first answer's cookies.
    let is_new = !headers.get_all(header::SET_COOKIE).iter().any(|known| *known == cookie);
    if is_new && let Ok(cookie) = cookie.try_into() {
        headers.append(header::SET_COOKIE, cookie);
    }
}

/// The outcome, if the visitor is about to see the page that it was meant for.
pub(crate) fn read(parts: &Parts, urls: &Urls) -> Option<String> {
    let value = headers::cookies(&parts.headers).find_map(|cookie| cookie.strip_prefix(NAME.as_bytes()))?;
    if parts.method != Method::GET || headers::is_prefetch(&parts.headers) {
        return None;
    }
    let json = value.strip_prefix(address_hash(&urls.path(), urls.query().unwrap_or_default()).as_bytes())?;
    // It is escaped again, since the visitor can write the cookie too.
    let json: Box<RawValue> = serde_json::from_slice(&percent_decode(json).collect::<Vec<_>>()).ok()?;
    json.get().starts_with('{').then(|| to_inert(&json))
}

/// Puts the outcome in the page, once.
pub(super) fn show(context: &Context, parts: &mut response::Parts, content: &mut Content) {
    if let Some(json) = context.flash.clone().filter(|_| content.is_html()) {
        content.append(move || document::outcome_element(&json));
        spend(context, &mut parts.headers);
    }
}

pub(super) fn spend(context: &Context, headers: &mut HeaderMap) {
    if context.flash.is_some() {
        headers.append(header::SET_COOKIE, HeaderValue::from_static("webmcp_outcome=; Path=/; Max-Age=0"));
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
}

/// The hash of the address that a `Location` leads to from the path `base`, unless it names an origin.
fn resolve(base: &str, location: &str) -> Option<String> {
    let location = location.split('#').next().unwrap_or_default();
    let (path, query) = location.split_once('?').unwrap_or((location, ""));
    if path.starts_with("//") || path.split('/').next().is_some_and(|first| first.contains(':')) {
        return None;
    }
    let path = match path {
        "" => base.to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => format!("{}/{path}", base.rsplit_once('/')?.0),
    };
    Some(address_hash(&path, query))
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
