use rusqlite::Row;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::Scalar;

use super::{Member, Status, Store, Summary, json};
use crate::error::{Error, Result};

#[derive(Serialize, JsonSchema)]
pub(crate) struct Ticket {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    pub(crate) description: Option<String>,
    pub(crate) opened_by: String,
    pub(crate) facts: Vec<Fact>,
    /// Oldest first, with the visitor's own draft.
    pub(crate) comments: Vec<Comment>,
    #[serde(skip)]
    pub(crate) version: u32,
    #[serde(skip)]
    pub(crate) assignee_id: Option<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fact {
    pub(crate) label: String,
    pub(crate) value: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Comment {
    pub(crate) author: String,
    pub(crate) written_at: String,
    pub(crate) text: String,
    pub(crate) is_draft: bool,
}

pub(crate) struct NewTicket {
    pub(crate) title: String,
    pub(crate) description: Option<String>,
    pub(crate) assignee: Option<u32>,
    pub(crate) urgent: bool,
    pub(crate) facts: Vec<Fact>,
}

pub(crate) struct Edit {
    pub(crate) version: u32,
    pub(crate) title: String,
    pub(crate) assignee: Option<u32>,
    pub(crate) status: Status,
}

impl Fact {
    pub(crate) fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into() }
    }
}

impl Comment {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (author, written_at, text, is_draft) = row.try_into()?;
        Ok(Self { author, written_at, text, is_draft })
    }
}

const DELETE_DRAFT: &str = "DELETE FROM comments WHERE ticket = ? AND author = ? AND is_draft";

impl Store {
    pub(crate) async fn ticket(&self, member: &Member, id: u32) -> Result<Ticket> {
        let (tenant, reader) = (member.tenant.clone(), member.id);
        self.run(move |db| {
            let mut found = db.prepare("SELECT * FROM named_tickets WHERE tenant = ? AND id = ?")?;
            let mut rows = found.query((tenant, id))?;
            let row = rows.next()?.ok_or(Error::NotFound)?;
            let mut comments = db.prepare(
                "SELECT name, written_at, text, is_draft FROM comments JOIN people ON people.id = author
                 WHERE ticket = ? AND (NOT is_draft OR author = ?) ORDER BY is_draft, comments.id",
            )?;
            Ok(Ticket {
                summary: Summary::read(row)?,
                description: row.get("description")?,
                opened_by: row.get("opener_name")?,
                facts: json(row, "facts")?,
                comments: comments.query_map([id, reader], Comment::read)?.collect::<Result<_, _>>()?,
                version: row.get("version")?,
                assignee_id: row.get("assignee")?,
            })
        })
        .await
    }

    pub(crate) async fn create_ticket(&self, member: &Member, ticket: NewTicket) -> Result<u32> {
        let NewTicket { title, description, assignee, urgent, facts } = ticket;
        let facts = serde_json::to_string(&facts)?;
        let values = (member.tenant.clone(), member.id, title, description, assignee, urgent, facts);
        let sql = "INSERT INTO tickets (tenant, opened_by, title, description, assignee, urgent, facts)
                   VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
        self.run(move |db| Ok(db.query_row(sql, values, |row| row.get(0))?)).await
    }

    /// Returns `false` if the ticket has another version by now.
    pub(crate) async fn edit_ticket(&self, member: &Member, id: u32, edit: Edit) -> Result<bool> {
        let sql = "UPDATE tickets SET title = ?, assignee = ?, status = ?, version = version + 1
                   WHERE tenant = ? AND id = ? AND version = ?";
        let Edit { version, title, assignee, status } = edit;
        self.change(sql, (title, assignee, status.format(), member.tenant.clone(), id, version)).await
    }

    /// Returns how many were still open.
    pub(crate) async fn close_tickets(&self, member: &Member, ids: Vec<u32>) -> Result<usize> {
        let values = (member.tenant.clone(), serde_json::to_string(&ids)?);
        let sql = "UPDATE tickets SET status = 'closed', version = version + 1
                   WHERE tenant = ? AND status = 'open' AND id IN (SELECT value FROM json_each(?))";
        self.run(move |db| Ok(db.execute(sql, values)?)).await
    }

    /// The comment takes the place of the member's draft.
    pub(crate) async fn add_comment(
        &self,
        member: &Member,
        ticket: &Ticket,
        text: String,
        is_draft: bool,
    ) -> Result<()> {
        let (id, author) = (ticket.summary.id, member.id);
        self.run(move |db| {
            db.execute(DELETE_DRAFT, [id, author])?;
            let sql = "INSERT INTO comments (ticket, author, text, is_draft) VALUES (?, ?, ?, ?)";
            db.execute(sql, (id, author, text, is_draft))?;
            Ok(())
        })
        .await
    }

    /// Returns whether the member had a draft.
    pub(crate) async fn discard_draft(&self, member: &Member, ticket: &Ticket) -> Result<bool> {
        self.change(DELETE_DRAFT, [ticket.summary.id, member.id]).await
    }
}
