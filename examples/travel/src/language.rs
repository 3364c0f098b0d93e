//! German for visitors who pick it or whose browser asks for it.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::{Path, Request};
use axum::http::{HeaderMap, Uri, header};
use axum::response::Redirect;
use axum_extra::extract::CookieJar;
use axum_extra::extract::cookie::Cookie;
use webmcp_axum::prelude::*;
use webmcp_axum::{Locale, Visit};

static GERMAN: LazyLock<Locale> = LazyLock::new(|| {
    let texts: HashMap<_, _> =
        include_str!("de.txt").lines().filter_map(|line| line.split_once(" = ")).collect();
    Locale::new("de", move |text| texts.get(text).map(|&text| text.into()))
});

/// Show the site in another language. The page loads again, without what was typed in it.
#[webmcp_tool(title = "Change the language")]
pub(crate) struct SetLanguage {
    language: Language,
}

#[derive(Choice)]
enum Language {
    #[serde(rename = "en")]
    English,
    #[serde(rename = "de")]
    Deutsch,
}

pub(crate) async fn choose(cookies: CookieJar, mut request: Request) -> Request {
    let asked = request.headers().get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    if cookies.get("language").map(Cookie::value).or(asked).is_some_and(|tag| tag.starts_with("de")) {
        Visit::of(&mut request).locale(GERMAN.clone());
    }
    request
}

/// For the link in the header.
pub(crate) async fn switch(
    Path(tag): Path<String>,
    cookies: CookieJar,
    headers: HeaderMap,
) -> (CookieJar, Redirect) {
    let tag = if tag == "de" { "de" } else { "en" };
    (remember(cookies, tag), Redirect::to(&origin_page(&headers)))
}

pub(crate) async fn set(
    cookies: CookieJar,
    headers: HeaderMap,
    input: Input<SetLanguage>,
) -> (CookieJar, Reply<SetLanguage>) {
    let (tag, text) = match input.language {
        Language::English => ("en", "The site is in English."),
        Language::Deutsch => ("de", "Die Seite ist auf Deutsch."),
    };
    (remember(cookies, tag), Reply::new(text).redirect(origin_page(&headers)))
}

fn remember(cookies: CookieJar, tag: &'static str) -> CookieJar {
    cookies.add(Cookie::build(("language", tag)).path("/"))
}

/// The page that the request came from.
fn origin_page(headers: &HeaderMap) -> String {
    let referer = headers.get(header::REFERER).and_then(|value| Uri::try_from(value.as_bytes()).ok());
    let path = referer.as_ref().and_then(Uri::path_and_query).map_or("", |path| path.as_str());
    // With two leading slashes, the path would name another host.
    format!("/{}", path.trim_start_matches(['/', '\\']))
}
