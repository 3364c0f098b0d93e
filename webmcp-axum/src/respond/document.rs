//! What the library adds to the HTML that a visitor gets, and to its headers.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Not;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::http::{HeaderMap, HeaderValue, header, response};
use axum::response::Response;
use maud::{DOCTYPE, Markup, html};
use serde::Serialize;
use serde_json::value::RawValue;
use webmcp_core::server::{Asset, Privacy, to_html_safe_json, translate};
use webmcp_core::{Locale, ToolSet};

use super::Content;
use crate::request::{Context, flash};
use crate::{Call, Page, Settings, headers};

/// The page element's JSON. `docs/protocol.md` describes it.
#[derive(Serialize)]
struct PageFacts<'a> {
    path: String,
    route: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Not::not")]
    untrusted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ask: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    browsing: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    visitor: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    credentials: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<usize>,
    #[serde(skip_serializing_if = "Not::not")]
    wait: bool,
    #[serde(skip_serializing_if = "Not::not")]
    bridge: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    headers: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    text: BTreeMap<&'a str, Cow<'a, str>>,
}

/// The facts about the page that its script reads. They are complete only once the handler has ended.
pub(super) fn page_element(context: &Context, may_be_shared: bool) -> String {
    let (settings, visit, notes) = (&context.site().settings, &context.visit, context.notes());
    if !notes.has_script {
        return String::new();
    }
    let facts = PageFacts {
        path: context.urls.path(),
        route: context.urls.pattern(),
        description: notes.description.as_deref(),
        untrusted: notes.untrusted,
        state: notes.state.as_deref(),
        notice: context.flash.as_ref().and_then(|flash| flash.notice.as_deref()).filter(|_| notes.has_notice),
        ask: context.site().directory.own_route.as_deref().map(|route| context.urls.route(route)),
        browsing: settings.browsing,
        visitor: context.visitor(),
        credentials: if may_be_shared { &[] } else { &context.credentials },
        timeout: settings.timeout.map(|timeout| timeout.as_millis()),
        limit: settings.result_bytes,
        wait: settings.wait,
        bridge: settings.bridge,
        headers: visit.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        text: context.locale().map(translations).unwrap_or_default(),
    };
    ["<template data-webmcp-page='", &to_html_safe_json(&facts), "'></template>"].concat()
}

/// Whether the application's own header lets a cache give this response to others.
pub(super) fn may_be_shared(response: &HeaderMap) -> bool {
    let own = headers::text(response, header::CACHE_CONTROL);
    !own.is_empty() && !own.contains("private") && !own.contains("no-store")
}

fn translations(locale: &Locale) -> BTreeMap<&str, Cow<'_, str>> {
    let translated = Asset::runtime_messages().map(|message| (message, locale.translate(message)));
    translated.filter(|(message, translation)| message != translation).collect()
}

/// Puts the outcome that a redirect has passed on in the page, once.
pub(super) fn show_flash(context: &Context, parts: &mut response::Parts, content: &mut Content) {
    let Some(flash) = context.flash.as_ref().filter(|_| content.is_html()) else { return };
    if let Some(json) = flash.json_ld.clone() {
        content.append(move || outcome_element(&json));
    }
    flash::spend(context, &mut parts.headers);
}

pub(super) fn outcome_element(json: &str) -> String {
    ["<script type=\"application/ld+json\" data-webmcp-outcome>", json, "</script>"].concat()
}

/// Logs the new mistakes in how the application rendered its forms, and says whether there were any.
pub(super) fn log_mistakes(context: &Context) -> bool {
    let mistakes = context.scope.take_mistakes();
    mistakes.iter().for_each(|mistake| tracing::error!(route = context.urls.pattern(), "{mistake}"));
    !mistakes.is_empty()
}

pub(super) fn set_headers(context: &Context, response: &mut Response) {
    // A page that is streamed has not rendered all its forms yet.
    let is_page = context.route_info.role.page.is_some() || context.notes().has_script;
    let is_unfinished = is_page && response.body().size_hint().exact().is_none();
    let headers = response.headers_mut();
    let own = headers::text(headers, header::CACHE_CONTROL);
    let mut privacy = if is_unfinished { Privacy::Secret.max(privacy(context)) } else { privacy(context) };
    // A post's answer that is not stored cannot be fetched again, so Back would lead to the browser's error page.
    if context.call.is_some_and(|call| call.is_write()) {
        privacy = privacy.min(Privacy::Secret);
    }
    let needs_header = match privacy {
        Privacy::Shared => false,
        Privacy::Personal => own.is_empty(),
        // Visitors who shared a submission id would have their writes taken for repeats.
        Privacy::Secret => own.is_empty() || may_be_shared(headers),
        Privacy::Confidential => !own.contains("no-store"),
    };
    if needs_header {
        // Only `no-store` keeps a page, with what was typed in it, out of the back/forward cache.
        let value = if privacy == Privacy::Confidential { "no-store" } else { "private, no-cache" };
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(value));
    }
    let tokens = &context.site().settings.origin_trials;
    if !tokens.is_empty() {
        headers.insert("origin-agent-cluster", HeaderValue::from_static("?1"));
        for token in tokens.iter().filter_map(|token| HeaderValue::from_str(token).ok()) {
            headers.append("origin-trial", token);
        }
    }
}

/// Who may see the page, going by its forms and its page element.
fn privacy(context: &Context) -> Privacy {
    let visit = &context.visit;
    let element = if !context.notes().has_script {
        Privacy::Shared
    } else if !visit.headers.is_empty() {
        Privacy::Secret
    } else if context.visitor().is_some() || !context.credentials.is_empty() {
        Privacy::Personal
    } else {
        Privacy::Shared
    };
    element.max(context.scope.privacy())
}

pub(super) fn is_document(html: &str) -> bool {
    let start = html.trim_ascii_start().as_bytes();
    [&b"<!doctype"[..], b"<html", b"<head>", b"<body"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)))
}

type Shell = Arc<dyn Fn(Arc<Context>, &str, Markup) -> Markup + Send + Sync>;

impl Settings {
    /// Wraps the pages that the library makes itself: a form with errors, or a reply that has no page.
    ///
    /// The function gets a title and the content. Loaders do not run for it, so its page leaves out
    /// the other tools that have one. [`Page::provided`] gives it the request's data.
    pub fn shell<Set: ToolSet>(
        mut self,
        shell: impl Fn(&Page<Set>, &str, Markup) -> Markup + Send + Sync + 'static,
    ) -> Self {
        let shell =
            move |context, title: &str, content| shell(&Page::without_loaders(context), title, content);
        self.extensions.insert::<Shell>(Arc::new(shell));
        self
    }
}

/// A whole page around content for which the handler gave none.
pub(crate) fn tool_shell(context: &Arc<Context>, call: Call, content: Markup) -> String {
    shell(context, &call.tool.info.heading(), content)
}

/// The same with any title, which is translated.
pub(crate) fn shell(context: &Arc<Context>, title: &str, content: Markup) -> String {
    let title = &translate(context.locale(), title);
    if let Some(shell) = context.site().settings.extensions.get::<Shell>() {
        return shell(context.clone(), title, content).0;
    }
    let page = Page::<()>::without_loaders(context.clone());
    let head = html! { (page.stylesheet()) (page.script()) };
    plain_page(title, head, html! { h1 { (title) } (content) }, context.locale())
}

/// A page of one message, for where the site's shell cannot be rendered.
pub(super) fn message_page(text: &str, locale: Option<&Locale>) -> String {
    plain_page(text, html! {}, html! { p { (text) } }, locale)
}

pub(crate) fn plain_page(title: &str, head: Markup, content: Markup, locale: Option<&Locale>) -> String {
    let document = html! {
        (DOCTYPE)
        html lang=(locale.map_or("en", Locale::language)) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                (head)
            }
            body.webmcp-shell { main { (content) } }
        }
    };
    document.0
}
