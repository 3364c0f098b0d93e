//! Who is asking, and where they may go.

use axum::extract::{FromRequestParts, OriginalUri, Path, Request, State};
use axum::http::Method;
use axum::http::header::{AUTHORIZATION, CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use tower_sessions::Session;
use webmcp_axum::{Call, Grant, Visit};

use crate::error::{Error, Result};
use crate::store::{Member, Store};

pub(crate) const MEMBER: &str = "member";

const POLICY: &str =
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// Tells the handlers, the views and the library who is signed in.
pub(crate) async fn identify(
    State(store): State<Store>,
    session: Session,
    mut request: Request,
) -> Result<Request> {
    // A token is good for nothing but the MCP endpoint, so it cannot make more tokens or skip the member's yes.
    let member = if let Some(grant) = Grant::of(&request) {
        Some(store.member(grant.visitor().parse()?).await?.ok_or(Error::BadToken)?)
    } else if is_mcp(&request) {
        Some(store.token_owner(bearer_token(&request)?).await?.ok_or(Error::BadToken)?)
    } else if let Some(id) = session.get(MEMBER).await? {
        store.member(id).await?
    } else {
        None
    };
    if let Some(member) = member {
        // An assistant could do nothing at another tenant's endpoint, so its consent page is not shown.
        let path = request.uri().path();
        if path.ends_with("/mcp/oauth/authorize") && path != member.url("/mcp/oauth/authorize") {
            return Err(Error::NotFound);
        }
        let account = format!("{} at {}", member.name, member.tenant_name);
        Visit::of(&mut request).visitor(member.id).visitor_name(account).provide(member.clone());
        request.extensions_mut().insert(member);
    }
    Ok(request)
}

fn is_mcp(request: &Request) -> bool {
    Call::of(request.extensions()).is_some_and(|call| call.is_mcp())
}

fn bearer_token(request: &Request) -> Result<&str> {
    match request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Error::BadToken),
    }
}

#[derive(Deserialize)]
pub(crate) struct TenantPath {
    tenant: String,
}

/// To an outsider, a tenant looks the same whether it exists or not.
pub(crate) async fn require_member(
    member: Member,
    Path(path): Path<TenantPath>,
    request: Request,
) -> Result<Request> {
    if member.tenant == path.tenant {
        return Ok(request);
    }
    Err(if is_mcp(&request) { Error::BadToken } else { Error::NotFound })
}

pub(crate) async fn require_admin(member: Member, request: Request) -> Result<Request> {
    if member.is_admin() { Ok(request) } else { Err(Error::Forbidden) }
}

pub(crate) async fn home(member: Member) -> Redirect {
    Redirect::to(&member.url("/tickets"))
}

pub(crate) async fn security_headers(response: Response) -> impl IntoResponse {
    ([(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff")], response)
}

/// Sends a visitor who is not signed in to the sign-in page.
impl<S: Sync> FromRequestParts<S> for Member {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| {
            let wanted = parts.extensions.get::<OriginalUri>().filter(|_| parts.method == Method::GET);
            Error::SignedOut { next: wanted.and_then(|uri| uri.path_and_query()).map(ToString::to_string) }
        })
    }
}
