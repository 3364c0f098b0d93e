//! The static files, compiled into the program.

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;

const FILES: [(&str, &str, &str); 3] = [
    ("/assets/htmx.js", "text/javascript", include_str!("../../shop/assets/vendor/htmx-4.0.1.min.js")),
    ("/assets/helpdesk.css", "text/css", include_str!("../assets/helpdesk.css")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("../assets/icon.svg")),
];

pub(crate) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, content_type, body)| {
        let headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "max-age=300")];
        router.route(path, get(async move || (headers, body)))
    })
}
