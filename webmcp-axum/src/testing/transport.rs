//! Sends requests to the router as a browser would, with its cookies.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Body;
use axum::http::response::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use cookie_store::{CookieStore, RawCookie};
use tower::ServiceExt;
use url::form_urlencoded::Serializer;
use url::{Position, Url};
use webmcp_core::Upload;

pub(super) const ORIGIN: &str = "http://localhost/";
const MAX_REDIRECTS: usize = 20;

/// A value in a form's data.
pub(super) enum Entry {
    Text(String),
    File(Upload),
}

pub(super) type Entries = Vec<(String, Entry)>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Query,
    UrlEncoded,
    Multipart,
}

#[derive(Clone)]
pub(super) struct Request {
    method: Method,
    url: Url,
    headers: HeaderMap,
    body: Vec<u8>,
}

pub(super) struct Response {
    pub(super) url: Url,
    pub(super) parts: Parts,
    pub(super) body: String,
}

impl Request {
    pub(super) fn get(url: Url) -> Self {
        Self { method: Method::GET, url, headers: HeaderMap::new(), body: Vec::new() }
    }

    pub(super) fn post(url: Url, content_type: &str, body: Vec<u8>) -> Self {
        let length = body.len().to_string();
        let request = Self { method: Method::POST, body, ..Self::get(url) };
        request.header("content-type", content_type).header("content-length", &length)
    }

    pub(super) fn form(mut url: Url, encoding: Encoding, entries: &Entries) -> Self {
        let pairs = entries.iter().map(|(name, entry)| match entry {
            Entry::Text(text) => (name, text.as_str()),
            Entry::File(file) => (name, file.file_name()),
        });
        let encoded = Serializer::new(String::new()).extend_pairs(pairs).finish();
        match encoding {
            Encoding::Query => {
                url.set_query(Some(&encoded));
                Self::get(url)
            }
            Encoding::UrlEncoded => Self::post(url, "application/x-www-form-urlencoded", encoded.into()),
            Encoding::Multipart => Self::multipart(url, entries),
        }
    }

    fn multipart(url: Url, entries: &Entries) -> Self {
        let boundary = random_id();
        let quoted = |text: &str| text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
        let mut body = Vec::new();
        for (name, entry) in entries {
            let (details, content) = match entry {
                Entry::Text(text) => (String::new(), text.as_bytes()),
                Entry::File(file) => {
                    let (name, kind) = (quoted(file.file_name()), file.content_type());
                    (format!("; filename=\"{name}\"\r\nContent-Type: {kind}"), &file.bytes()[..])
                }
            };
            let name = quoted(name);
            let head =
                format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{details}\r\n\r\n");
            body.extend([head.as_bytes(), content, b"\r\n"].concat());
        }
        body.extend(format!("--{boundary}--\r\n").bytes());
        Self::post(url, &format!("multipart/form-data; boundary={boundary}"), body)
    }

    pub(super) fn navigation(self) -> Self {
        self.header("accept", "text/html,*/*;q=0.8")
    }

    pub(super) fn referred_by(self, page: &Url) -> Self {
        self.header("referer", &page[..Position::AfterQuery])
    }

    pub(super) fn header(mut self, name: &str, value: &str) -> Self {
        set_header(&mut self.headers, name, value);
        self
    }
}

#[track_caller]
pub(super) fn set_header(headers: &mut HeaderMap, name: &str, value: &str) {
    match (name.parse::<header::HeaderName>(), HeaderValue::from_str(value)) {
        (Ok(name), Ok(value)) => _ = headers.insert(name, value),
        _ => panic!("`{name}: {value}` is not a valid header"),
    }
}

/// A new submission id, of the kind that a page makes.
pub(super) fn random_id() -> String {
    format!("{}{:031x}", webmcp_core::server::SUBMISSION_ID_START, rand::random::<u128>() >> 4)
}

/// Clones share their cookies.
#[derive(Clone)]
pub(super) struct Transport {
    app: Router,
    pub(super) headers: HeaderMap,
    cookies: Arc<Mutex<CookieStore>>,
}

impl Transport {
    pub(super) fn new(app: Router) -> Self {
        Self { app, headers: HeaderMap::new(), cookies: Arc::default() }
    }

    fn cookies(&self) -> MutexGuard<'_, CookieStore> {
        self.cookies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends a request with a browser's headers and cookies, and keeps the response's cookies.
    pub(super) async fn send(&self, mut request: Request) -> Response {
        let url = request.url.clone();
        request = request.header("host", &url[Position::BeforeHost..Position::AfterPort]);
        request = request.header("sec-fetch-site", "same-origin");
        if request.method != Method::GET {
            request = request.header("origin", &url.origin().ascii_serialization());
        }
        let cookies: Vec<_> =
            self.cookies().get_request_values(&url).map(|(name, value)| format!("{name}={value}")).collect();
        if !cookies.is_empty() {
            request = request.header("cookie", &cookies.join("; "));
        }

        let response = self.send_plain(request).await;
        let lines = response.parts.headers.get_all(header::SET_COOKIE).into_iter().map(header_text);
        self.cookies().store_response_cookies(lines.filter_map(|line| RawCookie::parse(line).ok()), &url);
        response
    }

    /// Sends a request with only its own headers and those that the test has set.
    pub(super) async fn send_plain(&self, Request { method, url, headers, body }: Request) -> Response {
        let target = &url[Position::BeforePath..Position::AfterQuery];
        let request = axum::http::Request::builder().method(method).uri(target).body(Body::from(body));
        let mut request = request.unwrap_or_else(|error| panic!("cannot request `{target}`: {error}"));
        request.headers_mut().extend(headers.into_iter().chain(self.headers.clone()));

        let Ok(response) = self.app.clone().oneshot(request).await;
        let (parts, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX)
            .await
            .unwrap_or_else(|error| panic!("cannot read the response to `{target}`: {error}"));
        Response { parts, body: String::from_utf8_lossy(&body).into(), url }
    }

    /// Follows redirects. One to another origin is returned instead, with its destination as `url`.
    pub(super) async fn follow(&self, mut request: Request, mut response: Response) -> Response {
        for _ in 0..MAX_REDIRECTS {
            let Some(url) = response.destination() else { return response };
            if url.origin() != request.url.origin() {
                return Response { url, body: String::new(), ..response };
            }
            request = match response.parts.status {
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT => Request { url, ..request },
                _ => Request::get(url).navigation(),
            };
            response = self.send(request.clone()).await;
        }
        panic!("the redirects at `{}` do not end", response.url.path());
    }
}

impl Response {
    fn destination(&self) -> Option<Url> {
        let location = self.parts.headers.get(header::LOCATION)?;
        self.url.join(&header_text(location)).ok().filter(|_| self.parts.status.is_redirection())
    }
}

fn header_text(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into()
}
