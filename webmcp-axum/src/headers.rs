//! Reads the headers whose syntax takes more than a comparison.

use std::time::SystemTime;

use axum::http::header::{self, AsHeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::digest::Digest;

const NOT_IN_COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

/// The first such header, or `""` if there is none or it is not ASCII.
pub(crate) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The items of a comma-separated header, which may come in several lines.
fn items(headers: &HeaderMap, name: impl AsHeaderName) -> impl Iterator<Item = &str> {
    let lines = headers.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

/// The request's cookies, each as `name=value`.
pub(crate) fn cookies(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    let lines = headers.get_all(header::COOKIE).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|byte| *byte == b';')).map(<[u8]>::trim_ascii)
}

/// The names and values of the cookies whose names start so.
pub(crate) fn cookies_from<'a>(
    headers: &'a HeaderMap,
    start: &'a str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pairs = cookies(headers).filter_map(|cookie| str::from_utf8(cookie).ok()?.split_once('='));
    pairs.filter(move |(name, _)| name.starts_with(start))
}

/// Sets a cookie that page script cannot read. No seconds remove it.
pub(crate) fn set_cookie(headers: &mut HeaderMap, name: &str, value: &str, path: &str, seconds: u32) {
    let cookie = format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax");
    headers.extend(cookie.try_into().ok().map(|cookie| (header::SET_COOKIE, cookie)));
}

pub(crate) fn is_no_store(headers: &HeaderMap) -> bool {
    items(headers, header::CACHE_CONTROL).any(|item| item.eq_ignore_ascii_case("no-store"))
}

/// A short digest of `Authorization` and of each of the application's cookies, since any may be the session.
pub(crate) fn credentials(headers: &HeaderMap) -> Vec<String> {
    let authorization = headers.get(header::AUTHORIZATION).map(HeaderValue::as_bytes);
    let own = cookies(headers).filter(|cookie| !cookie.is_empty() && !cookie.starts_with(b"webmcp_"));
    own.chain(authorization).map(|value| Digest::new("credential").add(value).finish()[..8].into()).collect()
}

/// JSON as the value of a cookie or header. `write` gives it in at most so many bytes.
pub(crate) fn encode_within_limit(write: impl Fn(usize) -> String) -> Option<String> {
    // Browsers drop a cookie over 4,096 bytes, and encoding can triple a value.
    let encoded = |limit| utf8_percent_encode(&write(limit), NOT_IN_COOKIE).to_string();
    [3000, 1300].into_iter().map(encoded).find(|json| json.len() <= 3900)
}

/// Whether a response is something to save, rather than a page or a message.
pub(crate) fn is_file(headers: &HeaderMap) -> bool {
    let own = media_type(headers);
    let is_text = ["", "text/html", "text/plain", "text/event-stream"]
        .iter()
        .any(|text| own.eq_ignore_ascii_case(text));
    let is_message = is_text || has_json_body(headers);
    !is_message || text(headers, header::CONTENT_DISPOSITION).to_ascii_lowercase().starts_with("attachment")
}

/// The items of an `Accept` or `Accept-Encoding` header, each with its weight.
fn weighted(headers: &HeaderMap, name: impl AsHeaderName) -> impl Iterator<Item = (&str, f32)> {
    items(headers, name).map(|item| {
        let mut pieces = item.split(';').map(str::trim);
        let name = pieces.next().unwrap_or_default();
        let weight = pieces.find_map(|piece| piece.strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok());
        (name, weight.unwrap_or(1.0))
    })
}

/// Whether the `Content-Type` is this one, whatever its case and parameters.
pub(crate) fn has_media_type(headers: &HeaderMap, expected: &str) -> bool {
    media_type(headers).eq_ignore_ascii_case(expected)
}

pub(crate) fn has_json_body(headers: &HeaderMap) -> bool {
    let own = media_type(headers);
    own.eq_ignore_ascii_case("application/json") || own.ends_with("+json")
}

fn media_type(headers: &HeaderMap) -> &str {
    let value = text(headers, header::CONTENT_TYPE);
    value[..value.bytes().position(|byte| byte == b';').unwrap_or(value.len())].trim_ascii()
}

/// Whether `Accept` ranks JSON above HTML. Of two with the same weight, the first wins.
pub(crate) fn prefers_json(headers: &HeaderMap) -> bool {
    let is_json = |name: &str| name.eq_ignore_ascii_case("application/json");
    weighted(headers, header::ACCEPT)
        .filter(|(name, _)| is_json(name) || name.eq_ignore_ascii_case("text/html"))
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .is_some_and(|(name, weight)| is_json(name) && weight > 0.0)
}

pub(crate) fn accepts_gzip(headers: &HeaderMap) -> bool {
    let find = |coding: &str| {
        weighted(headers, header::ACCEPT_ENCODING).find(|(name, _)| name.eq_ignore_ascii_case(coding))
    };
    find("gzip").or_else(|| find("*")).is_some_and(|(_, weight)| weight > 0.0)
}

/// Whether `If-None-Match` covers this entity tag.
pub(crate) fn has_cached(headers: &HeaderMap, tag: &str) -> bool {
    items(headers, header::IF_NONE_MATCH).any(|item| item == "*" || item.trim_start_matches("W/") == tag)
}

/// Whether a browser or Turbo is loading a page that the visitor may never see.
pub(crate) fn is_prefetch(headers: &HeaderMap) -> bool {
    let names = ["sec-purpose", "x-sec-purpose", "purpose", "x-moz"];
    names.into_iter().any(|name| text(headers, name).starts_with("prefetch"))
}

/// `Retry-After` in seconds from now, whether it holds a number or a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<u64> {
    let value = text(headers, header::RETRY_AFTER);
    value.parse().ok().or_else(|| {
        let wait = httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now());
        Some(wait.map_or(0, |wait| wait.as_secs() + 1))
    })
}

/// Where a response sends the visitor, by HTTP or through htmx.
pub(crate) fn destination(status: StatusCode, headers: &HeaderMap) -> Option<String> {
    let get =
        |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let hx_location = || {
        // It is a path, or an object of options that has one.
        let value = get("hx-location")?;
        match serde_json::from_str::<serde_json::Value>(&value) {
            Ok(options) => options["path"].as_str().map(Into::into),
            Err(_) => Some(value),
        }
    };
    let location = status.is_redirection().then(|| get("location")).flatten();
    location.or_else(|| get("hx-redirect")).or_else(hx_location)
}

/// Where on the same origin a `Location` leads from the path `base`. `None` if it names a host.
pub(crate) fn resolve(base: &str, location: &str) -> Option<String> {
    let start = location.split(['/', '?', '#']).next().unwrap_or_default();
    if start.contains(':') || location.starts_with("//") {
        None
    } else if location.starts_with('/') {
        Some(location.into())
    } else if start.is_empty() {
        Some([base, location].concat())
    } else {
        Some([base.rsplit_once('/').unwrap_or_default().0, "/", location].concat())
    }
}
