//! Extractors for who is asking.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Serialize;
use tower_sessions::Session;

use crate::error::{Error, Result};
use crate::store::{Cart, CartId, Store, User};

const CART: &str = "cart";
const USER: &str = "user";

/// The visitor, as they were when the request arrived. It is also each page's state for agents.
#[derive(Serialize)]
pub(crate) struct Visitor {
    #[serde(rename = "signed_in_as", skip_serializing_if = "Option::is_none")]
    pub(crate) user: Option<User>,
    pub(crate) cart: Cart,
    #[serde(skip)]
    pub(crate) cart_id: Option<CartId>,
    #[serde(skip)]
    session: Session,
}

impl Visitor {
    /// A cart is stored only once there is something to put in it.
    pub(crate) async fn open_cart(&mut self, store: &Store) -> Result<CartId> {
        let id = match self.cart_id {
            Some(id) => id,
            None => store.create_cart().await?,
        };
        self.session.insert(CART, id).await?;
        Ok(*self.cart_id.insert(id))
    }

    pub(crate) async fn sign_in(&self, user: &User) -> Result<()> {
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
        let cart_id = session.get(CART).await?;
        let cart = match cart_id {
            Some(id) => store.cart(id).await?,
            None => Cart::default(),
        };
        Ok(Self { user, cart, cart_id, session })
    }
}

/// Sends a visitor who is not signed in to the sign-in page.
impl FromRequestParts<Store> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, store: &Store) -> Result<Self> {
        Visitor::from_request_parts(parts, store).await?.user.ok_or(Error::SignedOut)
    }
}
