//! Finishes the HTML that a visitor gets, and its headers.

use std::sync::Arc;

use axum::http::response::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};
use webmcp_core::Locale;
use webmcp_core::server::{Object, push_array, runtime_messages};

use super::{Exchange, flash, is_html, read_text, with_html};
use crate::Page;

/// How many other pages the context mentions, so that a page's cost does not grow with the site.
const MENTIONED: usize = 32;

/// For a route that is no tool.
pub(super) async fn respond(exchange: &Exchange, response: Response) -> Response {
    if has_mistakes(exchange) {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    let (mut parts, body) = response.into_parts();
    let is_page = exchange.notes().has_script || exchange.place.role.page.is_some();
    if !is_page || !is_html(&parts) {
        set_headers(exchange, &mut parts);
        return Response::from_parts(parts, body);
    }
    match read_text(body).await {
        Some(html) => send(exchange, parts, html, None),
        None => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// Logs the faults in how the application rendered its forms. A response with any is not sent.
pub(super) fn has_mistakes(exchange: &Exchange) -> bool {
    let mistakes = std::mem::take(&mut exchange.scope.state().mistakes);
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
    if exchange.flash.is_some() {
        flash::clear(&mut parts.headers);
        parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    complete(exchange, &mut html, outcome.or(exchange.flash.as_deref()));
    set_headers(exchange, &mut parts);
    with_html(parts, html)
}

/// Ends the body with what could only be known after the handler.
pub(super) fn complete(exchange: &Exchange, html: &mut String, outcome: Option<&str>) {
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
    let at = html.strip_suffix("</body></html>").map(str::len).or_else(|| html.rfind("</body>"));
    html.insert_str(at.unwrap_or(html.len()), &end);
}

fn page_facts(exchange: &Exchange, facts: &mut Object<'_>) {
    let (site, visit, notes) = (exchange.site(), &exchange.visit, exchange.notes());
    facts.text("path", &exchange.path()).text("route", exchange.pattern());
    facts.some("description", notes.description.as_ref()).flag("untrusted", notes.untrusted);
    if let Some(state) = &notes.state {
        facts.raw("state", state);
    }
    let others = site.pages.iter().filter(|(route, _)| *route != exchange.place.route);
    let known = others.filter(|(route, _)| visit.mention.as_ref().is_none_or(|may_know| may_know(route)));
    push_array(facts.key("pages"), known.take(MENTIONED), |out, (route, tools)| {
        match exchange.scope.prefix.as_str() {
            "" => _ = Object::new(out).text("route", route).raw("tools", tools),
            prefix => {
                _ = Object::new(out)
                    .text("route", &[prefix, if route == "/" { "" } else { route }].concat())
                    .raw("tools", tools)
            }
        }
    });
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

pub(super) fn set_headers(exchange: &Exchange, parts: &mut Parts) {
    let visit = &exchange.visit;
    let has_script = exchange.notes().has_script;
    let state = exchange.scope.state();
    let has_secret = state.has_secret || has_script && !visit.headers.is_empty();
    let is_personal = state.is_personal || has_script && visit.mention.is_some();
    drop(state);
    let needs_header = match parts.headers.get(header::CACHE_CONTROL).map(HeaderValue::to_str) {
        None => has_secret || is_personal,
        // Visitors who shared a submission id would have their writes taken for repeats.
        Some(own) => has_secret && !own.is_ok_and(|own| own.contains("private") || own.contains("no-store")),
    };
    if needs_header {
        // Not `no-store`, which would keep the page out of the back/forward cache.
        parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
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
