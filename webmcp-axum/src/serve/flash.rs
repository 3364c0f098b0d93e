//! The one-shot cookie that carries an outcome across a redirect, for an agent that only reads the next page.

use axum::http::{HeaderMap, HeaderValue, header};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};
use serde_json::value::RawValue;
use webmcp_core::server::push_value;

const NAME: &str = "webmcp_outcome=";
const FORBIDDEN: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

/// `outcome` gives the JSON in at most so many bytes.
pub(super) fn set(headers: &mut HeaderMap, outcome: impl Fn(usize) -> String) {
    // Browsers drop a cookie over 4,096 bytes, and encoding can triple a value.
    let mut encoded =
        [3000, 1300].into_iter().map(|limit| utf8_percent_encode(&outcome(limit), FORBIDDEN).to_string());
    if let Some(value) = encoded.find(|value| value.len() <= 3900)
        && let Ok(cookie) = format!("{NAME}{value}; Path=/; Max-Age=60; HttpOnly; SameSite=Lax").try_into()
    {
        headers.append(header::SET_COOKIE, cookie);
    }
}

/// The JSON is escaped again, since the visitor can write the cookie too.
pub(super) fn read(headers: &HeaderMap) -> Option<String> {
    let mut cookies =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let value = cookies.find_map(|cookie| cookie.trim_ascii_start().strip_prefix(NAME.as_bytes()))?;
    let json: Box<RawValue> = serde_json::from_slice(&percent_decode(value).collect::<Vec<_>>()).ok()?;
    let mut inert = String::new();
    push_value(&mut inert, &json);
    inert.starts_with('{').then_some(inert)
}

pub(super) fn clear(headers: &mut HeaderMap) {
    headers.append(header::SET_COOKIE, HeaderValue::from_static("webmcp_outcome=; Path=/; Max-Age=0"));
}
