use rusqlite::{Connection, OptionalExtension, Row};
use webmcp_axum::Scalar;

use super::{Member, Role, Store, people, secret};
use crate::error::{Error, Result};

pub(crate) struct Invitation {
    pub(crate) id: u32,
    pub(crate) email: String,
    pub(crate) code: String,
}

impl Invitation {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { id: row.get("id")?, email: row.get("email")?, code: row.get("code")? })
    }
}

fn is_taken(db: &Connection, tenant: &str, email: &str) -> Result<bool> {
    let sql = "SELECT id FROM people WHERE tenant = ?1 AND email = ?2
               UNION SELECT id FROM pending_invitations WHERE tenant = ?1 AND email = ?2";
    Ok(db.prepare(sql)?.exists([tenant, email])?)
}

impl Store {
    pub(crate) async fn is_taken(&self, admin: &Member, email: String) -> Result<bool> {
        let tenant = admin.tenant.clone();
        self.run(move |db| is_taken(db, &tenant, &email)).await
    }

    pub(crate) async fn start_invitation(&self, admin: &Member, email: String, name: String) -> Result<u32> {
        let values = (admin.tenant.clone(), email, name, secret());
        self.run(move |db| {
            db.execute("DELETE FROM invitations WHERE expires_at <= datetime()", [])?;
            let sql = "INSERT INTO invitations (tenant, email, name, code) VALUES (?, ?, ?, ?) RETURNING id";
            Ok(db.query_row(sql, values, |row| row.get(0))?)
        })
        .await
    }

    pub(crate) async fn started_invitation(&self, admin: &Member, id: u32) -> Result<Option<Invitation>> {
        let sql = "SELECT * FROM invitations WHERE tenant = ? AND id = ? AND role IS NULL";
        self.one(sql, (admin.tenant.clone(), id), Invitation::read).await
    }

    /// Returns `false` if the address has been taken since the first step.
    pub(crate) async fn finish_invitation(
        &self,
        admin: &Member,
        id: u32,
        email: String,
        role: Role,
    ) -> Result<bool> {
        let tenant = admin.tenant.clone();
        let sql = "UPDATE invitations SET role = ?, expires_at = datetime('now', '+7 days')
                   WHERE tenant = ? AND id = ?";
        self.run(move |db| {
            Ok(!is_taken(db, &tenant, &email)? && db.execute(sql, (role.format(), tenant, id))? > 0)
        })
        .await
    }

    pub(crate) async fn pending_invitations(&self, admin: &Member) -> Result<Vec<Invitation>> {
        let sql = "SELECT * FROM pending_invitations WHERE tenant = ? ORDER BY id DESC";
        self.all(sql, [admin.tenant.clone()], Invitation::read).await
    }

    pub(crate) async fn withdraw_invitation(&self, admin: &Member, id: u32) -> Result<()> {
        let sql = "DELETE FROM invitations WHERE tenant = ? AND id = ?";
        self.change(sql, (admin.tenant.clone(), id)).await?.then_some(()).ok_or(Error::NotFound)
    }

    pub(crate) async fn invitation(&self, code: String) -> Result<Invitation> {
        let sql = "SELECT * FROM pending_invitations WHERE code = ?";
        self.one(sql, [code], Invitation::read).await?.ok_or(Error::NotFound)
    }

    pub(crate) async fn accept_invitation(&self, code: String, password: String) -> Result<Member> {
        let hash = tokio::task::spawn_blocking(move || people::hash(&password)).await??;
        self.run(move |db| {
            let sql = "INSERT INTO people (tenant, name, email, role, password_hash)
                       SELECT tenant, name, email, role, ? FROM pending_invitations WHERE code = ? RETURNING id";
            let id: u32 = db.query_row(sql, [&hash, &code], |row| row.get(0)).optional()?.ok_or(Error::NotFound)?;
            db.execute("DELETE FROM invitations WHERE code = ?", [code])?;
            Ok(db.query_row("SELECT * FROM members WHERE id = ?", [id], Member::read)?)
        })
        .await
    }
}
