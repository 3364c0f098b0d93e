use rusqlite::{Connection, OptionalExtension};
use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use crate::error::Result;
use crate::money::Money;

pub(crate) type CartId = i64;

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Cart {
    pub(crate) lines: Vec<Line>,
    /// The sum of the quantities.
    pub(crate) items: u32,
    pub(crate) subtotal: Money,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) coupon: Option<String>,
    pub(crate) discount: Money,
    pub(crate) total: Money,
}

impl Cart {
    /// Changes whenever an order of the cart would.
    pub(crate) fn version(&self) -> String {
        let lines: String =
            self.lines.iter().map(|line| format!("{}*{} ", line.sku, line.quantity)).collect();
        format!("{lines}{}", self.total.cents)
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Line {
    pub(crate) sku: String,
    pub(crate) name: String,
    pub(crate) quantity: u32,
    pub(crate) total: Money,
}

pub(crate) enum Added {
    To(Cart),
    /// The stock allows only this many more.
    TooMany(u32),
}

pub(super) fn read(db: &Connection, id: CartId) -> Result<Cart> {
    let mut lines = db.prepare(
        "SELECT sku, name, quantity, quantity * cents FROM cart_lines JOIN products USING (sku)
         WHERE cart = ? ORDER BY cart_lines.rowid",
    )?;
    let lines = lines.query_map([id], |row| {
        let total = Money { cents: row.get(3)? };
        Ok(Line { sku: row.get(0)?, name: row.get(1)?, quantity: row.get(2)?, total })
    })?;
    let lines = lines.collect::<Result<Vec<_>, _>>()?;
    let coupon = "SELECT code, percent FROM carts JOIN coupons ON code = coupon WHERE id = ?";
    let (coupon, percent): (_, i64) =
        db.query_row(coupon, [id], |row| row.try_into()).optional()?.unwrap_or_default();
    let subtotal: i64 = lines.iter().map(|line| line.total.cents).sum();
    let discount = (subtotal * percent + 50) / 100;
    Ok(Cart {
        items: lines.iter().map(|line| line.quantity).sum(),
        lines,
        subtotal: Money { cents: subtotal },
        coupon,
        discount: Money { cents: discount },
        total: Money { cents: subtotal - discount },
    })
}

/// A cart is stored only once there is something to put in it.
fn create(db: &Connection, id: CartId) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO carts (id) VALUES (?)", [id])?;
    Ok(())
}

impl Store {
    pub(crate) async fn cart(&self, id: CartId) -> Result<Cart> {
        self.run(move |db| read(db, id)).await
    }

    pub(crate) async fn add_to_cart(&self, id: CartId, sku: String, quantity: u32) -> Result<Added> {
        self.run(move |db| {
            let left = db.query_row(
                "SELECT max(0, stock - ifnull(quantity, 0)) FROM products
                 LEFT JOIN cart_lines ON cart = ? AND cart_lines.sku = products.sku WHERE products.sku = ?",
                (id, &sku),
                |row| row.get(0),
            )?;
            if quantity > left {
                return Ok(Added::TooMany(left));
            }
            create(db, id)?;
            db.execute(
                "INSERT INTO cart_lines VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET quantity = quantity + ?3",
                (id, &sku, quantity),
            )?;
            Ok(Added::To(read(db, id)?))
        })
        .await
    }

    /// Adds one cart's lines and coupon to another, and empties it.
    pub(crate) async fn move_cart(&self, from: CartId, to: CartId) -> Result<()> {
        self.run(move |db| {
            create(db, to)?;
            db.execute(
                "INSERT INTO cart_lines SELECT ?2, sku, quantity FROM cart_lines WHERE cart = ?1 ORDER BY rowid
                 ON CONFLICT DO UPDATE SET quantity = quantity + excluded.quantity",
                (from, to),
            )?;
            db.execute("UPDATE carts SET coupon = ifnull((SELECT coupon FROM carts WHERE id = ?1), coupon) WHERE id = ?2", (from, to))?;
            db.execute("DELETE FROM cart_lines WHERE cart = ?", [from])?;
            db.execute("UPDATE carts SET coupon = NULL WHERE id = ?", [from])?;
            Ok(())
        })
        .await
    }

    /// Gives `None` if the cart has no such line.
    pub(crate) async fn set_quantity(&self, id: CartId, sku: String, quantity: u32) -> Result<Option<Cart>> {
        self.run(move |db| {
            let sql = "UPDATE cart_lines SET quantity = ? WHERE cart = ? AND sku = ?";
            (db.execute(sql, (quantity, id, sku))? > 0).then(|| read(db, id)).transpose()
        })
        .await
    }

    pub(crate) async fn remove_from_cart(&self, id: CartId, sku: String) -> Result<Cart> {
        self.run(move |db| {
            db.execute("DELETE FROM cart_lines WHERE cart = ? AND sku = ?", (id, sku))?;
            read(db, id)
        })
        .await
    }

    /// Gives `None` if there is no such coupon.
    pub(crate) async fn apply_coupon(&self, id: CartId, code: String) -> Result<Option<Cart>> {
        self.run(move |db| {
            let known = db.query_row("SELECT code FROM coupons WHERE code = ?", [code], |row| row.get(0));
            let Some(code): Option<String> = known.optional()? else { return Ok(None) };
            create(db, id)?;
            db.execute("UPDATE carts SET coupon = ? WHERE id = ?", (code, id))?;
            read(db, id).map(Some)
        })
        .await
    }
}
