//! What each tenant has set up for its tickets.

use serde::Deserialize;

use super::{Member, Store, json};
use crate::error::Result;

pub(crate) struct CustomField {
    pub(crate) name: String,
    pub(crate) label: String,
    pub(crate) help: String,
    pub(crate) is_required: bool,
    pub(crate) rule: Rule,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rule {
    Integer { min: i64, max: i64 },
    Text { max_length: usize },
    OneOf(Vec<String>),
}

impl Store {
    /// Each product's vendor and name, in that order.
    pub(crate) async fn products(&self, member: &Member) -> Result<Vec<(String, String)>> {
        let sql = "SELECT vendor, name FROM products WHERE tenant = ? ORDER BY vendor, name";
        self.all(sql, [member.tenant.clone()], |row| row.try_into()).await
    }

    pub(crate) async fn custom_fields(&self, member: &Member) -> Result<Vec<CustomField>> {
        let sql = "SELECT * FROM custom_fields WHERE tenant = ? ORDER BY rowid";
        self.all(sql, [member.tenant.clone()], |row| {
            Ok(CustomField {
                name: row.get("name")?,
                label: row.get("label")?,
                help: row.get("help")?,
                is_required: row.get("is_required")?,
                rule: json(row, "rule")?,
            })
        })
        .await
    }
}
