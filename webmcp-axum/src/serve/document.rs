//! Finishes the HTML that a visitor gets, and its headers.

use std::sync::Arc;

use axum::body::Body;
use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use webmcp_core::Locale;
use webmcp_core::server::{Object, push_array, runtime_messages};

use super::{Exchange, flash, forget_body, is_html, read_html, with_html};
use crate::Page;

/// How many other pages the context mentions, so that a page's cost does not grow with the site.
const MENTIONED: usize = 32;

/// For a route that is no tool.
pub(super) async fn respond(exchange: &Exchange, response: Response) -> Response {
    if has_mistakes(exchange) {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    let (mut parts, body) = response.into_parts();
    let has_script = exchange.notes().has_script;
    let has_outcome = exchange.flash.is_some() && exchange.place.role.page.is_some();
    if !(has_script || has_outcome) || !is_html(&parts) {
        set_headers(exchange, &mut parts);
        return Response::from_parts(parts, body);
    }
    let Some(mut html) = read_html(body).await else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let (at, ending) = (end_of_body(&html), ending(exchange, exchange.flash.as_deref()));
    html.extend_from_slice(ending.as_bytes());
    html[at..].rotate_right(ending.len());
    spend_flash(exchange, &mut parts);
    set_headers(exchange, &mut parts);
    forget_body(&mut parts);
    Response::from_parts(parts, Body::from(html))
}

/// Logs the faults in how the application rendered its forms. A response with any is not sent.
pub(super) fn has_mistakes(exchange: &Exchange) -> bool {
    let mistakes = exchange.scope.take_mistakes();
    mistakes.iter().for_each(|mistake| tracing::error!(route = exchange.pattern(), "{mistake}"));
    !mistakes.is_empty()
}

/// Sends a document with the outcome of this request, or else of the one that redirected here.
pub(super) fn send(
    exchange: &Exchange,
    mut parts: Parts,
    mut html: String,
    outcome: Option<&str>,
) -> Response {
    spend_flash(exchange, &mut parts);
    complete(exchange, &mut html, outcome.or(exchange.flash.as_deref()));
    set_headers(exchange, &mut parts);
    with_html(parts, html)
}

fn spend_flash(exchange: &Exchange, parts: &mut Parts) {
    if exchange.flash.is_some() {
        flash::clear(&mut parts.headers);
        parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
}

pub(super) fn complete(exchange: &Exchange, html: &mut String, outcome: Option<&str>) {
    html.insert_str(end_of_body(html.as_bytes()), &ending(exchange, outcome));
}

fn end_of_body(html: &[u8]) -> usize {
    html.array_windows().rposition(|tag| tag == b"</body>").unwrap_or(html.len())
}

/// What could only be known after the handler.
fn ending(exchange: &Exchange, outcome: Option<&str>) -> String {
    let mut end = String::new();
    if exchange.notes().has_script {
        end.reserve(512);
        end += "<template data-webmcp-page='";
        page_facts(exchange, &mut Object::new(&mut end));
        end += "'></template>";
    }
    if let Some(outcome) = outcome {
        end.extend(["<script type=\"application/ld+json\" data-webmcp-outcome>", outcome, "</script>"]);
    }
    end
}

fn page_facts(exchange: &Exchange, facts: &mut Object<'_>) {
    let (site, visit, notes) = (exchange.site(), &exchange.visit, exchange.notes());
    facts.text("path", &exchange.path()).text("route", exchange.pattern());
    facts.some("description", notes.description.as_ref()).flag("untrusted", notes.untrusted);
    if let Some(state) = &notes.state {
        facts.raw("state", state);
    }
    let is_nested = exchange.urls.prefix.len() > site.settings.prefix.len();
    if visit.mention.is_none() && !is_nested {
        facts.raw("pages", exchange.place.other_pages.get_or_init(|| other_pages(exchange)));
    } else {
        facts.raw("pages", &other_pages(exchange));
    }
    facts.some("timeout", site.settings.timeout.map(|timeout| timeout.as_millis()));
    facts.flag("wait", site.settings.wait).flag("bridge", site.settings.bridge);
    if !visit.headers.is_empty() {
        let mut headers = facts.object("headers");
        visit.headers.iter().for_each(|(name, value)| _ = headers.text(name, value));
    }
    if let Some(locale) = &exchange.scope.locale {
        let mut text = facts.object("text");
        let translated = runtime_messages().map(|message| (message, locale.translate(message)));
        translated
            .filter(|(message, translation)| message != translation)
            .for_each(|(message, translation)| _ = text.text(message, &translation));
    }
}

fn other_pages(exchange: &Exchange) -> String {
    let (prefix, mention) = (exchange.urls.prefix.as_str(), exchange.visit.mention.as_ref());
    let others = exchange.site().pages.iter().filter(|(route, _)| *route != exchange.place.route);
    let known = others.filter(|(route, _)| mention.is_none_or(|may_know| may_know(route)));
    let mut json = String::new();
    push_array(&mut json, known.take(MENTIONED), |out, (route, tools)| {
        let route = if route == "/" && !prefix.is_empty() { "" } else { route };
        Object::new(out).text("route", &[prefix, route].concat()).raw("tools", tools);
    });
    json
}

pub(super) fn set_headers(exchange: &Exchange, parts: &mut Parts) {
    let visit = &exchange.visit;
    let has_script = exchange.notes().has_script;
    let privacy = exchange.scope.privacy();
    let has_secret =
        privacy == webmcp_core::server::Privacy::Secret || has_script && !visit.headers.is_empty();
    let is_personal =
        privacy == webmcp_core::server::Privacy::Personal || has_script && visit.mention.is_some();
    let needs_header = match parts.headers.get(header::CACHE_CONTROL).map(HeaderValue::to_str) {
        None => has_secret || is_personal,
        // Visitors who shared a submission id would have their writes taken for repeats.
        Some(own) => has_secret && !own.is_ok_and(|own| own.contains("private") || own.contains("no-store")),
    };
    if needs_header {
        // Not `no-store`, which would keep the page out of the back/forward cache.
        parts.headers.insert(header::CACHE_CONTROL, const { HeaderValue::from_static("private, no-cache") });
    }
    let tokens = &exchange.site().settings.origin_trials;
    if !tokens.is_empty() {
        parts.headers.insert("origin-agent-cluster", HeaderValue::from_static("?1"));
        for token in tokens.iter().filter_map(|token| HeaderValue::from_str(token).ok()) {
            parts.headers.append("origin-trial", token);
        }
    }
}

/// A whole page around content for which the handler gave none.
pub(super) fn shell(exchange: &Arc<Exchange>, title: &str, content: Markup) -> String {
    if let Some(shell) = &exchange.site().settings.shell {
        return shell(exchange.clone(), title, content).0;
    }
    let page = Page::<()>::without_loaders(exchange.clone());
    let document = html! {
        (DOCTYPE)
        html lang=(page.locale().map_or("en", Locale::language)) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                (page.stylesheet())
                (page.script())
            }
            body.webmcp-shell { main { h1 { (title) } (content) } }
        }
    };
    document.0
}
