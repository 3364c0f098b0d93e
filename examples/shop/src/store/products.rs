use rusqlite::{OptionalExtension, Row};
use schemars::JsonSchema;
use serde::Serialize;

use super::Store;
use crate::error::{Error, Result};
use crate::money::Money;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Product {
    pub(crate) sku: String,
    pub(crate) name: String,
    #[serde(skip)]
    pub(crate) description: String,
    pub(crate) price: Money,
    /// How many can be ordered.
    pub(crate) stock: u32,
}

impl Product {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            sku: row.get("sku")?,
            name: row.get("name")?,
            description: row.get("description")?,
            price: Money { cents: row.get("cents")? },
            stock: row.get("stock")?,
        })
    }

    /// Whether each word occurs somewhere, perhaps without its plural `s`.
    fn matches(&self, query: &str) -> bool {
        let text = format!("{} {} {}", self.sku, self.name, self.description).to_lowercase();
        query
            .to_lowercase()
            .split_whitespace()
            .all(|word| text.contains(word.strip_suffix('s').unwrap_or(word)))
    }
}

impl Store {
    pub(crate) async fn search(&self, query: String) -> Result<Vec<Product>> {
        self.run(move |db| {
            let mut all = db.prepare("SELECT * FROM products ORDER BY rowid")?;
            let mut products = all.query_map([], Product::read)?.collect::<Result<Vec<_>, _>>()?;
            products.retain(|product| product.matches(&query));
            Ok(products)
        })
        .await
    }

    pub(crate) async fn product(&self, sku: String) -> Result<Product> {
        self.run(move |db| {
            let product = db.query_row("SELECT * FROM products WHERE sku = ?", [sku], Product::read);
            product.optional()?.ok_or(Error::NotFound)
        })
        .await
    }
}
