use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::Compression;
use flate2::read::GzEncoder;
use webmcp_core::server::{Asset, hash};

use crate::headers;

/// Scripts and the stylesheet, served apart from the routers that use them.
///
/// By default each router serves its own, beneath its prefix. Use this when that prefix is behind
/// sign-in or differs for each tenant, so that browsers cache one copy.
///
/// ```
/// use webmcp_axum::{Assets, Settings, ToolRouter};
///
/// let assets = Assets::new();
/// let tenant = ToolRouter::new().build_with(Settings::new().assets(&assets))?;
/// let app: axum::Router = axum::Router::new().nest("/t/{tenant}", tenant).merge(assets.router());
/// # Ok::<(), webmcp_axum::BuildError>(())
/// ```
#[derive(Clone, Default)]
pub struct Assets(Arc<RwLock<HashMap<String, Arc<File>>>>);

struct File {
    content_type: &'static str,
    tag: String,
    plain: Bytes,
    gzipped: OnceLock<Option<Bytes>>,
}

impl Assets {
    pub(crate) const SHARED_FOLDER: &str = "/_webmcp/assets/";

    /// An empty collection, which each router that is built with it adds to.
    pub fn new() -> Self {
        Self::default()
    }

    /// Serves the files beneath `/_webmcp/assets/`. Merge it at the root of the application.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        self.router_at(Self::SHARED_FOLDER)
    }

    pub(crate) fn router_at<S: Clone + Send + Sync + 'static>(&self, folder: &str) -> Router<S> {
        let (assets, length) = (self.clone(), folder.len());
        let serve = move |uri: Uri, headers: HeaderMap| {
            std::future::ready(assets.serve(uri.path().get(length..).unwrap_or_default(), &headers))
        };
        Router::new().route(&format!("{folder}{{*file}}"), get(serve))
    }

    /// Returns the file's path within the folder.
    pub(crate) fn add(&self, Asset { path, content_type, body, gzipped }: Asset) -> String {
        let mut files = self.0.write().unwrap_or_else(PoisonError::into_inner);
        files.entry(path.clone()).or_insert_with(|| {
            let tag = hash(body.as_bytes());
            let gzipped = gzipped.map_or_else(OnceLock::new, |bytes| Some(bytes.into()).into());
            Arc::new(File { content_type, tag, plain: body.into_owned().into(), gzipped })
        });
        path
    }

    fn serve(&self, path: &str, headers: &HeaderMap) -> Response {
        let Some(file) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned() else {
            // During a rolling deploy, another replica has it.
            return (StatusCode::NOT_FOUND, [(header::CACHE_CONTROL, "no-store")]).into_response();
        };
        let gzipped = headers::accepts_gzip(headers).then(|| file.gzipped()).flatten();
        let tag = format!("\"{}{}\"", file.tag, if gzipped.is_some() { "-gzip" } else { "" });
        let caching = [
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (header::VARY, "Accept-Encoding"),
            (header::ETAG, &tag),
        ];
        if headers::has_cached(headers, &tag) {
            return (StatusCode::NOT_MODIFIED, caching).into_response();
        }
        let encoding = gzipped.map(|_| [(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"))]);
        let body = gzipped.unwrap_or(&file.plain).clone();
        (caching, [(header::CONTENT_TYPE, file.content_type)], encoding, body).into_response()
    }
}

impl File {
    fn gzipped(&self) -> Option<&Bytes> {
        let compress = || {
            let mut out = Vec::new();
            GzEncoder::new(&self.plain[..], Compression::best()).read_to_end(&mut out).ok()?;
            Some(out.into())
        };
        self.gzipped.get_or_init(compress).as_ref()
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets").finish_non_exhaustive()
    }
}
