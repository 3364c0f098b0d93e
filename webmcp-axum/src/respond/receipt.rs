//! Tells the runtime how a filled form's submission ended, when page script or the browser has sent it.
//!
//! The runtime asks with a cookie that is named after the submission id, and the result overwrites it.

use axum::http::{HeaderMap, header};
use webmcp_core::Locale;

use crate::{Outcome, headers};

/// The name of the cookie, if the request has one that asks about this submission.
pub(crate) fn asked_for(headers: &HeaderMap, id: &str) -> Option<String> {
    let name = format!("webmcp_{id}");
    let asking = format!("{name}=asked");
    let is_token = id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_token && headers::cookies(headers).any(|cookie| cookie == asking.as_bytes())).then_some(name)
}

pub(super) fn set(name: &str, outcome: &Outcome, locale: Option<&Locale>, headers: &mut HeaderMap) {
    // Page script may follow a redirect without the page going there.
    let outcome = Outcome { url: None, ..outcome.clone() };
    let Some(result) = headers::encode_within_limit(|limit| outcome.call_result(limit, locale)) else {
        return;
    };
    if let Ok(cookie) = format!("{name}={result}; Path=/; Max-Age=60; SameSite=Lax").try_into() {
        headers.append(header::SET_COOKIE, cookie);
    }
}
