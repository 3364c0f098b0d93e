//! Makes the site its own OAuth server for one MCP endpoint. `docs/architecture.md` has the design.
//!
//! A client registers (`client`), a signed-in person allows it (`consent`), and it exchanges the code for tokens
//! (`issue`). `grants` has all that is stored.

mod client;
mod consent;
mod grants;
mod issue;
mod token;

use std::borrow::Cow;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tower_http::cors::{AllowHeaders, CorsLayer};
use url::{Url, form_urlencoded};

pub(crate) use consent::{as_consent_page, page as consent_page};
pub use grants::{Grant, Grants};

use super::Mcp;
use super::endpoint::json_response;
use super::sign_in::{Challenge, ISSUER};
use crate::digest::Digest;
use crate::request::Urls;
use crate::site::{Role, RouteInfo, Site};
use crate::{Settings, Visit, headers};

const LARGEST_BODY: usize = 16 << 10;

type SignIn = dyn Fn(&str) -> String + Send + Sync;

#[derive(Clone)]
pub(super) struct OAuth {
    grants: Grants,
    sign_in: Arc<SignIn>,
}

impl OAuth {
    fn sign_in_address(&self, back: &str) -> String {
        (self.sign_in)(&utf8_percent_encode(back, NON_ALPHANUMERIC).to_string())
    }
}

impl Mcp {
    /// Lets people connect an assistant with the site's own sign-in, through OAuth.
    ///
    /// `sign_in` gives the address of the sign-in page, from the percent-encoded path to come back to. The site's
    /// middleware learns whom a call is for from [`Grant::of`]. `build` needs a [`Store`](crate::Store) that
    /// outlives a restart.
    ///
    /// ```
    /// use webmcp_axum::{Grants, Mcp};
    ///
    /// let grants = Grants::new();
    /// let mcp = Mcp::new("https://desk.example").oauth(&grants, |back| format!("/sign-in?next={back}"));
    /// ```
    pub fn oauth(self, grants: &Grants, sign_in: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self { oauth: Some(OAuth { grants: grants.clone(), sign_in: Arc::new(sign_in) }), ..self }
    }

    /// With [`oauth`](Self::oauth), also serves clients that have no token.
    ///
    /// They see every tool. Calling one whose layers answer with 401 or a redirect starts the sign-in.
    pub fn guests(self, guests: bool) -> Self {
        Self { guests, ..self }
    }

    /// With [`oauth`](Self::oauth), lets through bearer tokens that the library has not issued.
    ///
    /// The application's middleware must then verify them, and answer 401 for a bad one.
    pub fn own_tokens(self, own_tokens: bool) -> Self {
        Self { own_tokens, ..self }
    }

    /// The pattern of the consent page, if the endpoint has one.
    pub(crate) fn consent_route(settings: &Settings) -> Option<String> {
        Self::of(settings).filter(|mcp| mcp.oauth.is_some()).map(|mcp| route(mcp, "/authorize"))
    }
}

fn route(mcp: &Mcp, name: &str) -> String {
    [mcp.route.trim_end_matches('/'), ISSUER, name].concat()
}

pub(crate) fn problems(settings: &Settings) -> Vec<String> {
    let Some(mcp) = Mcp::of(settings).filter(|mcp| mcp.oauth.is_some()) else { return Vec::new() };
    let checks = [
        (
            !settings.store.as_ref().is_some_and(|store| store.outlives_restart()),
            "a restart would end every OAuth connection; give `Settings::store` a `FileStore`, `PostgresStore` or \
             `RedisStore`, or in a test `testing::store()`",
        ),
        (
            mcp.authorization_server.is_some(),
            "the MCP endpoint has `oauth` and an `authorization_server`; keep one",
        ),
        (!mcp.scopes.is_empty(), "with `oauth` the scopes are `read` and `write`; remove `scopes`"),
        (!mcp.origin.is_secure(), "OAuth needs an origin with `https`, or one on this computer"),
    ];
    checks.into_iter().filter(|(failed, _)| *failed).map(|(_, problem)| problem.into()).collect()
}

/// RFC 8414's document. It does not offer client metadata documents, since reading one is an outgoing request.
pub(super) fn metadata(issuer: &str) -> Value {
    json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "registration_endpoint": format!("{issuer}/register"),
        "revocation_endpoint": format!("{issuer}/revoke"),
        "scopes_supported": ["read", "write"],
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": true,
    })
}

/// The routes that clients call. Like the endpoint, they are outside the application's layers.
pub(super) fn router<S: Clone + Send + Sync + 'static>(site: &Arc<Site>, mcp: &Arc<Mcp>) -> Router<S> {
    let Some(OAuth { grants, .. }) = &mcp.oauth else { return Router::new() };
    grants.use_store(&site.records.store);
    let register = async |body: Bytes| {
        client::register(&body).map(|client| (StatusCode::CREATED, json_response(&client)))
    };
    let revoke = {
        let grants = grants.clone();
        move |body: Bytes| async move { issue::revoke(&grants, &Params::of(&body)?).await }
    };
    let route_info = Arc::new(RouteInfo::new(site, &route(mcp, "/token"), Role::default()));
    let issue = {
        let (mcp, grants, route_info) = (mcp.clone(), grants.clone(), route_info.clone());
        move |mut parts: Parts, body: Bytes| async move {
            let urls =
                Urls::new(&route_info, &mut parts).map_err(|_| Error::request("The path is not valid."))?;
            issue::issue(&grants, &mcp.address(&urls), &Params::of(&body)?)
                .await
                .map(|tokens| json_response(&tokens))
        }
    };
    let router = Router::new()
        .route(&route(mcp, "/register"), post(register))
        .route(&route_info.route, post(issue))
        .route(&route(mcp, "/revoke"), post(revoke));
    let no_store = async |mut response: Response| {
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        response
    };
    // No cookie counts here, so any page may ask.
    let cors = CorsLayer::permissive().allow_headers(AllowHeaders::mirror_request());
    router.layer((cors, map_response(no_store), DefaultBodyLimit::max(LARGEST_BODY)))
}

/// Verifies a message's token, and tells the tools' layers whose it is. An error has no challenge if the store failed.
pub(super) async fn admit(mcp: &Mcp, urls: &Urls, parts: &mut Parts) -> Result<(), Option<Challenge>> {
    let Some(OAuth { grants, .. }) = &mcp.oauth else { return Ok(()) };
    let credentials = headers::text(&parts.headers, header::AUTHORIZATION).split_once(' ');
    let token = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    let is_admitted = match token {
        None => mcp.guests && !parts.headers.contains_key(header::AUTHORIZATION),
        Some(token) if !token.starts_with(token::PREFIX) => mcp.own_tokens,
        Some(token) => {
            let grant = grants.verify(token).await.map_err(|error| {
                tracing::error!(%error, "could not verify a token, because the store failed");
                None
            })?;
            let grant =
                grant.filter(|grant| grant.resource == mcp.address(urls)).ok_or(Some(Challenge::SignIn))?;
            parts.extensions.get_or_insert_default::<Visit>().visitor(grant.visitor());
            parts.extensions.insert(grant);
            true
        }
    };
    if is_admitted { Ok(()) } else { Err(Some(Challenge::SignIn)) }
}

fn digest(text: &str) -> String {
    Digest::new("oauth").add(text).finish()
}

/// Some clients leave `resource` out, or end it with a slash.
fn is_resource(given: Option<&str>, own: &str) -> bool {
    let normal = |url: &str| Url::parse(url.trim_end_matches('/')).ok();
    given.is_none_or(|given| normal(given).is_some_and(|given| Some(given) == normal(own)))
}

/// The parameters of a query or a form.
struct Params<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Params<'a> {
    /// One without a value counts as absent, and none may have two values.
    fn of(encoded: &'a [u8]) -> Result<Self, Error> {
        let mut pairs: Vec<_> =
            form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty()).collect();
        pairs.sort_unstable();
        pairs.dedup();
        if pairs.windows(2).any(|two| two[0].0 == two[1].0) {
            return Err(Error::request("A parameter is given twice."));
        }
        Ok(Self(pairs))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_ref())
    }
}

/// An error with one of OAuth's codes.
struct Error {
    code: &'static str,
    description: &'static str,
}

impl Error {
    fn new(code: &'static str, description: &'static str) -> Self {
        Self { code, description }
    }

    fn request(description: &'static str) -> Self {
        Self::new("invalid_request", description)
    }

    fn status(&self) -> StatusCode {
        if self.code == "temporarily_unavailable" {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::BAD_REQUEST
        }
    }
}

impl From<axum::BoxError> for Error {
    fn from(error: axum::BoxError) -> Self {
        tracing::error!(%error, "refused a step of a sign-in, because the store failed");
        Self::new("temporarily_unavailable", "The server cannot take this at the moment. Try again shortly.")
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (self.status(), json_response(&json!({ "error": self.code, "error_description": self.description })))
            .into_response()
    }
}
