//! The inspector's routes. Its script shows the site's real pages and has their runtime make each call.

mod survey;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use maud::{DOCTYPE, Markup, html};
use webmcp_core::server::{Scope, VisitData};

use crate::request::Urls;
use crate::site::{ListedTool, Listing, Route, Site};

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "dom.js" "example.js" "main.js" "mcp.js" "overview.js" "pages.js" "pattern.js" "reference.js" "site.js"
    "source.js" "tool.js" "try.js" "viewer.js" "layout.css" "parts.css"
};

pub(crate) fn router<S: Clone + Send + Sync + 'static>(listing: Listing, site: Arc<Site>) -> Router<S> {
    let listing = Arc::new(listing);
    let serve = get(move |uri: Uri| std::future::ready(serve(&uri, &listing, &site)));
    Router::new()
        .route("/_webmcp", serve.clone())
        .route("/_webmcp/", serve.clone())
        .route("/_webmcp/{file}", serve)
}

fn serve(uri: &Uri, listing: &Listing, site: &Arc<Site>) -> Response {
    let path = uri.path();
    let mut response = match path.strip_prefix("/_webmcp/") {
        None if path == "/_webmcp" => Redirect::temporary("_webmcp/").into_response(),
        Some("") => page(listing, site),
        Some("stand-in") => stand_in(uri.query().unwrap_or_default(), listing, site),
        name => match FILES.iter().find(|(known, _)| Some(*known) == name) {
            Some((name, body)) => {
                file(if name.ends_with(".js") { "text/javascript" } else { "text/css" }, *body)
            }
            None => StatusCode::NOT_FOUND.into_response(),
        },
    };
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn file(media_type: &str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, format!("{media_type}; charset=utf-8"))], body).into_response()
}

/// Its addresses are relative, so it works beneath any prefix.
fn page(listing: &Listing, site: &Site) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                // So that this page has WebMCP whenever the site's pages do.
                @for token in &site.settings.origin_trials { meta http-equiv="origin-trial" content=(token); }
                title { "WebMCP inspector" }
                @for sheet in ["layout.css", "parts.css"] { link rel="stylesheet" href=(sheet); }
                script type="module" src="main.js" {}
            }
            body {
                header { a.brand href="#" { "WebMCP " span { "inspector" } } }
                nav aria-label="Routes and tools" {}
                main tabindex="-1" { noscript { "The inspector needs JavaScript." } }
                template data-site=(survey::json(listing, site)) {}
            }
        }
    };
    let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'")];
    (policy, Html(document.0)).into_response()
}

/// A page with only the runtime and one tool's blank form, for a tool that no real page offers.
/// `page/source.js` adds the form's address and tokens.
fn stand_in(query: &str, listing: &Listing, site: &Arc<Site>) -> Response {
    let listed =
        survey::public(listing).find(|listed| query.strip_prefix("tool=") == Some(listed.tool.info.name));
    let bundle =
        listed.and_then(|listed| site.tool(listed.tool)).map_or(&site.bare_bundle, |tool| &tool.bundle);
    // Shared assets are at the root. The router's own are beside this page, beneath any prefix.
    let base = if site.settings.assets.is_some() { &site.settings.prefix } else { ".." };
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="robots" content="noindex";
                title { "Stand-in page" }
                link rel="stylesheet" href={ (base) (site.stylesheet) };
                script type="module" src={ (base) (bundle) } {}
            }
            body { @if let Some(listed) = listed { (blank_form(listed, site)) } }
        }
    };
    let policy = [(header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'self'")];
    (policy, Html(document.0)).into_response()
}

fn blank_form(ListedTool { route, tool, .. }: &ListedTool, site: &Arc<Site>) -> Markup {
    let params = Route::new(route).parameters().map(|name| (name.into(), "_".into())).collect();
    tool.render(&Scope::new(Arc::new(Urls::at_root(site.clone(), params)), VisitData::default()))
}
