//! Who is asking.

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use serde::Serialize;
use tower_sessions::Session;
use webmcp_axum::Visit;

use crate::error::{Error, Result};
use crate::store::{Cart, CartId, Store, User};

const CART: &str = "cart";
const USER: &str = "user";

/// Has the library refuse a form from a tab that was opened before someone else signed in.
pub(crate) async fn identify(session: Session, mut request: Request) -> Result<Request> {
    if let Some(user) = session.get::<i64>(USER).await? {
        Visit::of(&mut request).visitor(user);
    }
    Ok(request)
}

/// The visitor, as they were when the request arrived. It is also each page's state for agents.
#[derive(Serialize)]
pub(crate) struct Visitor {
    #[serde(rename = "signed_in_as", skip_serializing_if = "Option::is_none")]
    pub(crate) user: Option<User>,
    pub(crate) cart: Cart,
    #[serde(skip)]
    pub(crate) cart_id: CartId,
    #[serde(skip)]
    session: Session,
}

impl Visitor {
    pub(crate) async fn sign_in(&self, user: &User) -> Result<()> {
        // A guest keeps their cart, but nothing passes from one account to another.
        if self.session.get::<i64>(USER).await?.is_some_and(|earlier| earlier != user.id) {
            self.session.clear().await;
        }
        // Whoever knew the old session id must not gain the account.
        self.session.cycle_id().await?;
        Ok(self.session.insert(USER, user.id).await?)
    }

    pub(crate) async fn sign_out(&self) -> Result<()> {
        Ok(self.session.flush().await?)
    }
}

impl FromRequestParts<Store> for Visitor {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, store: &Store) -> Result<Self> {
        let session = Session::from_request_parts(parts, store).await;
        let session = session.map_err(|(_, message)| Error::Internal(message.into()))?;
        let user = match session.get(USER).await? {
            Some(id) => store.user(id).await?,
            None => None,
        };
        let cart_id = cart_id(&session).await?;
        Ok(Self { user, cart: store.cart(cart_id).await?, cart_id, session })
    }
}

/// The id comes with the first page. If it came with the first product, two quick clicks would make two carts.
async fn cart_id(session: &Session) -> Result<CartId> {
    if let Some(id) = session.get(CART).await? {
        return Ok(id);
    }
    let id = rand::random();
    session.insert(CART, id).await?;
    Ok(id)
}

/// Sends a visitor who is not signed in to the sign-in page.
impl FromRequestParts<Store> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, store: &Store) -> Result<Self> {
        Visitor::from_request_parts(parts, store).await?.user.ok_or(Error::SignedOut)
    }
}
