//! Who is asking, and where they may go.

use axum::extract::{FromRequestParts, OriginalUri, Path, Request, State};
use axum::http::Method;
use axum::http::header::{CONTENT_SECURITY_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use tower_sessions::Session;
use webmcp_axum::Visit;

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
    let member = match session.get(MEMBER).await? {
        Some(id) => store.member(id).await?,
        None => None,
    };
    let is_admin = member.as_ref().is_some_and(Member::is_admin);
    Visit::of(&mut request).mention(move |route| is_admin || !route.contains("/people/"));
    if let Some(member) = member {
        Visit::of(&mut request).visitor(member.id).provide(member.clone());
        request.extensions_mut().insert(member);
    }
    Ok(request)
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
    if member.tenant == path.tenant { Ok(request) } else { Err(Error::NotFound) }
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
