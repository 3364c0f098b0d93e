use std::fmt;

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::{Choice, Fields, Scalar};

use super::{Member, Store, choice};
use crate::error::Result;

#[derive(Choice, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Open,
    Closed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format())
    }
}

/// What the search and the export both take.
#[derive(Fields)]
pub(crate) struct Filter {
    /// Part of the title or the description.
    #[webmcp(label = "Text", widget = "search", length(max = 120))]
    query: Option<String>,
    /// Only tickets with this status.
    #[webmcp(placeholder = "Any")]
    status: Option<Status>,
    /// Only tickets that this person works on.
    #[webmcp(lookup, placeholder = "Anyone")]
    assignee: Option<u32>,
    /// Which tickets come first.
    #[serde(default)]
    order: Order,
}

#[derive(Choice, Default)]
enum Order {
    #[default]
    Newest,
    Oldest,
    Urgent,
    Title,
}

/// A ticket in a list.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Summary {
    pub(crate) id: u32,
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) status: Status,
    pub(crate) urgent: bool,
    pub(crate) assignee: Option<String>,
    pub(crate) opened_on: String,
}

impl Summary {
    pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (tenant, id): (String, u32) = (row.get("tenant")?, row.get("id")?);
        Ok(Self {
            id,
            url: format!("/t/{tenant}/tickets/{id}"),
            title: row.get("title")?,
            status: choice(row, "status")?,
            urgent: row.get("urgent")?,
            assignee: row.get("assignee_name")?,
            opened_on: row.get("opened_on")?,
        })
    }
}

const MATCHING: &str = "FROM named_tickets WHERE tenant = ?1
    AND (?2 IS NULL OR instr(plain(title), plain(?2)) OR instr(plain(description), plain(?2)))
    AND (?3 IS NULL OR status = ?3)
    AND (?4 IS NULL OR assignee = ?4)";

impl Store {
    /// One page of the tickets that match, and the number of them all. A page beyond the last gives the last.
    pub(crate) async fn search(
        &self,
        member: &Member,
        filter: Filter,
        page: u32,
        page_size: u32,
    ) -> Result<(Vec<Summary>, u32)> {
        let Filter { query, status, assignee, order } = filter;
        let values = (member.tenant.clone(), query, status.map(|status| status.format()), assignee);
        let order = match order {
            Order::Newest => "id DESC",
            Order::Oldest => "id",
            Order::Urgent => "urgent DESC, id",
            Order::Title => "plain(title), id",
        };
        self.run(move |db| {
            let total: u32 =
                db.query_row(&format!("SELECT count(*) {MATCHING}"), values.clone(), |row| row.get(0))?;
            let skip = page.min(total.div_ceil(page_size)).saturating_sub(1) * page_size;
            let mut rows =
                db.prepare(&format!("SELECT * {MATCHING} ORDER BY {order} LIMIT {page_size} OFFSET {skip}"))?;
            Ok((rows.query_map(values, Summary::read)?.collect::<Result<_, _>>()?, total))
        })
        .await
    }

    /// Their ids and labels.
    pub(crate) async fn open_tickets(&self, member: &Member) -> Result<Vec<(u32, String)>> {
        let sql = "SELECT id, format('#%d %s', id, title) FROM tickets WHERE tenant = ? AND status = 'open'";
        self.all(sql, [member.tenant.clone()], |row| row.try_into()).await
    }
}
