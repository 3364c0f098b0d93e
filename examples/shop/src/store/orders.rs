use rusqlite::{OptionalExtension, Row};
use schemars::JsonSchema;
use serde::Serialize;

use super::{CartId, Store, carts};
use crate::error::{Error, Result};
use crate::money::Money;

pub(crate) struct NewOrder {
    pub(crate) cart: CartId,
    /// That of the cart which the visitor agreed to.
    pub(crate) cart_version: String,
    pub(crate) user: Option<i64>,
    pub(crate) email: String,
    pub(crate) address: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Order {
    pub(crate) number: u32,
    pub(crate) placed_on: String,
    pub(crate) items: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) coupon: Option<String>,
    pub(crate) discount: Money,
    pub(crate) total: Money,
    #[serde(skip)]
    pub(crate) address: String,
}

impl Order {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            placed_on: row.get("placed_on")?,
            items: row.get("items")?,
            coupon: row.get("coupon")?,
            discount: Money { cents: row.get("discount_cents")? },
            total: Money { cents: row.get("cents")? },
            address: row.get("address")?,
        })
    }
}

impl Store {
    /// Takes the cart's products out of stock and empties it.
    pub(crate) async fn place_order(&self, order: NewOrder) -> Result<Order> {
        self.run(move |db| {
            let cart = carts::read(db, order.cart)?;
            if cart.lines.is_empty() {
                return Err(Error::Refused("No order was placed, because the cart is empty.".into()));
            }
            if cart.version() != order.cart_version {
                return Err(Error::Refused("No order was placed, because the cart has just changed.".into()));
            }
            for line in &cart.lines {
                let take = "UPDATE products SET stock = stock - ?1 WHERE sku = ?2 AND stock >= ?1";
                if db.execute(take, (line.quantity, &line.sku))? == 0 {
                    let reason = format!("No order was placed, because too few are left of {}.", line.name);
                    return Err(Error::Refused(reason));
                }
            }
            db.execute("DELETE FROM cart_lines WHERE cart = ?", [order.cart])?;
            db.execute("UPDATE carts SET coupon = NULL WHERE id = ?", [order.cart])?;

            let items = cart.lines.iter().map(|line| format!("{} × {}", line.quantity, line.name));
            let items = items.collect::<Vec<_>>().join(", ");
            Ok(db.query_row(
                "INSERT INTO orders (cart, user, email, address, items, cents, coupon, discount_cents)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
                (
                    order.cart,
                    order.user,
                    order.email,
                    order.address,
                    items,
                    cart.total.cents,
                    cart.coupon,
                    cart.discount.cents,
                ),
                Order::read,
            )?)
        })
        .await
    }

    /// One of this user's orders, or one that a guest placed from this cart.
    pub(crate) async fn order(&self, number: u32, cart: CartId, user: Option<i64>) -> Result<Order> {
        self.run(move |db| {
            let own = "SELECT * FROM orders WHERE number = ? AND (user = ? OR user IS NULL AND cart = ?)";
            db.query_row(own, (number, user, cart), Order::read).optional()?.ok_or(Error::NotFound)
        })
        .await
    }

    /// Gives a user the orders that a guest placed from this cart.
    pub(crate) async fn claim_orders(&self, cart: CartId, user: i64) -> Result<()> {
        self.run(move |db| {
            db.execute("UPDATE orders SET user = ? WHERE user IS NULL AND cart = ?", (user, cart))?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn recent_orders(&self, user: i64) -> Result<Vec<Order>> {
        self.run(move |db| {
            let mut recent =
                db.prepare("SELECT * FROM orders WHERE user = ? ORDER BY number DESC LIMIT 20")?;
            Ok(recent.query_map([user], Order::read)?.collect::<Result<_, _>>()?)
        })
        .await
    }
}
