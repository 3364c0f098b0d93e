//! German for visitors who pick it or whose browser asks for it.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::{Path, Request};
use axum::http::{HeaderMap, Uri, header};
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::Cookie;
use webmcp_axum::{Locale, Visit};

static GERMAN: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| include_str!("de.txt").lines().filter_map(|line| line.split_once(" = ")).collect());

pub(crate) async fn choose(cookies: CookieJar, mut request: Request) -> Request {
    let asked = request.headers().get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    if cookies.get("language").map(Cookie::value).or(asked).is_some_and(|tag| tag.starts_with("de")) {
        Visit::of(&mut request).locale(Locale::new("de", |text| GERMAN.get(text).map(|&text| text.into())));
    }
    request
}

/// Remembers the language, and returns to the page that had the link.
pub(crate) async fn switch(
    Path(tag): Path<String>,
    cookies: CookieJar,
    headers: HeaderMap,
) -> (CookieJar, Redirect) {
    let cookie = Cookie::build(("language", if tag == "de" { "de" } else { "en" })).path("/");
    let referer = headers.get(header::REFERER).and_then(|value| Uri::try_from(value.as_bytes()).ok());
    let path = referer.as_ref().and_then(Uri::path_and_query).map_or("", |path| path.as_str());
    // With two leading slashes, the path would name another host.
    (cookies.add(cookie), Redirect::to(&format!("/{}", path.trim_start_matches(['/', '\\']))))
}
