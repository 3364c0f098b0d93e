//! Tells the runtime how a filled form's submission ended, when page script or the browser has sent it.
//!
//! The runtime asks with a cookie that is named after the submission id, and the result overwrites it.

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::Response;
use webmcp_core::Locale;

use super::Context;
use crate::outcome::Reason;
use crate::{Outcome, headers};

/// Notes the name of the cookie, if the request has one that asks about its submission id.
pub(super) fn note_request(context: &Context, headers: &HeaderMap, id: Option<&str>) {
    let Some(id) = id.filter(|id| id.bytes().all(|byte| byte.is_ascii_alphanumeric())) else { return };
    let mut cookies = headers::cookies_from(headers, "webmcp_");
    if let Some((name, _)) =
        cookies.find(|(name, value)| name.strip_prefix("webmcp_") == Some(id) && *value == "asked")
    {
        context.receipt.get_or_init(|| name.into());
    }
}

pub(crate) fn set(name: &str, outcome: &Outcome, locale: Option<&Locale>, headers: &mut HeaderMap) {
    // Page script may follow a redirect without the page going there.
    let mut outcome = Outcome { url: None, ..outcome.clone() };
    // To the runtime this reason means that a guard has turned the visitor away.
    if !outcome.is_guessed && outcome.reason == Some(Reason::Redirected) {
        outcome.reason = Some(Reason::Refused);
    }
    let Some(result) = headers::encode_within_limit(|limit| outcome.call_result(limit, locale)) else {
        return;
    };
    if let Ok(cookie) = format!("{name}={result}; Path=/; Max-Age=60; SameSite=Lax").try_into() {
        headers.append(header::SET_COOKIE, cookie);
    }
}

/// No event tells a page that its navigation has ended as a download or with no content, so a cookie does.
pub(crate) fn set_stayed_cookie(response: &mut Response) {
    let status = response.status();
    if status == StatusCode::NO_CONTENT || status.is_success() && headers::is_file(response.headers()) {
        let cookie = HeaderValue::from_static("webmcp_stayed=1; Path=/; Max-Age=300; SameSite=Lax");
        response.headers_mut().append(header::SET_COOKIE, cookie);
    }
}
