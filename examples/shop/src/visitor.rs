//! Who is asking.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use serde::Serialize;
use tower_sessions::Session;
use webmcp_axum::{Call, Grant, Tool, Visit};

use crate::catalog::SearchProducts;
use crate::error::{Error, Result};
use crate::store::{Cart, CartId, Store, User};

const CART: &str = "cart";
const USER: &str = "user";

/// Finds the account, by an assistant's token or by the session.
pub(crate) async fn identify(
    State(store): State<Store>,
    session: Session,
    mut request: Request,
) -> Result<Request> {
    let call = Call::of(request.extensions()).filter(Call::is_mcp);
    let id = match Grant::of(&request) {
        Some(grant) => Some(grant.visitor().parse()?),
        None if call.is_some() => None,
        None => session.get(USER).await?,
    };
    let user = match id {
        Some(id) => store.user(id).await?,
        None => None,
    };
    if let Some(user) = user {
        // This also has the library refuse a form from a tab that was opened before someone else signed in.
        Visit::of(&mut request).visitor(user.id).visitor_name(&user.email);
        request.extensions_mut().insert(user);
    } else if call.is_some_and(|call| call.tool() != SearchProducts::NAME) {
        // An assistant keeps no cookie, so it has no cart without an account.
        return Err(Error::NoToken);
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
    /// The cart that the session has had as a guest's, by which its receipts are found.
    #[serde(skip)]
    pub(crate) guest_cart_id: CartId,
    #[serde(skip)]
    session: Session,
}

impl Visitor {
    pub(crate) async fn sign_in(&self, store: &Store, user: &User) -> Result<()> {
        // A guest keeps their cart and orders, but nothing passes from one account to another.
        if self.user.is_none() {
            store.move_cart(self.guest_cart_id, user.cart_id()).await?;
            store.claim_orders(self.guest_cart_id, user.id).await?;
        }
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
        let user = parts.extensions.get::<User>().cloned();
        let is_mcp = Call::of(&parts.extensions).is_some_and(|call| call.is_mcp());
        let guest_cart_id = if is_mcp { rand::random() } else { guest_cart_id(&session).await? };
        let cart_id = user.as_ref().map_or(guest_cart_id, User::cart_id);
        Ok(Self { user, cart: store.cart(cart_id).await?, cart_id, guest_cart_id, session })
    }
}

/// The id comes with the first page. If it came with the first product, two quick clicks would make two carts.
async fn guest_cart_id(session: &Session) -> Result<CartId> {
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
