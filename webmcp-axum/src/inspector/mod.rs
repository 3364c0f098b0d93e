//! The inspector's routes. Its script reads real pages and calls the real routes, so nothing here runs a tool.

mod survey;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use maud::{DOCTYPE, html};
use webmcp_core::server::Asset;

use crate::site::{Listing, Site};

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "browser.js" "call.js" "confirm.js" "dom.js" "example.js" "filled.js" "main.js" "mcp.js" "overview.js"
    "page.js" "pattern.js" "preview.js" "reference.js" "result.js" "site.js" "source.js" "tool.js"
    "layout.css" "parts.css"
};

pub(crate) fn router<S: Clone + Send + Sync + 'static>(listing: Listing, site: Arc<Site>) -> Router<S> {
    let listing = Arc::new(listing);
    let serve = get(move |uri: Uri| std::future::ready(serve(uri.path(), &listing, &site)));
    Router::new()
        .route("/_webmcp", serve.clone())
        .route("/_webmcp/", serve.clone())
        .route("/_webmcp/{file}", serve)
}

fn serve(path: &str, listing: &Listing, site: &Arc<Site>) -> Response {
    let mut response = match path.strip_prefix("/_webmcp/") {
        None if path == "/_webmcp" => Redirect::temporary("_webmcp/").into_response(),
        Some("") => page(listing, site),
        Some("forms.css") => file("text/css", Asset::stylesheet().body),
        Some("repeated.js") => file("text/javascript", Asset::ROW_PICKER),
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
fn page(listing: &Listing, site: &Arc<Site>) -> Response {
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
                @for sheet in ["forms.css", "layout.css", "parts.css"] { link rel="stylesheet" href=(sheet); }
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
