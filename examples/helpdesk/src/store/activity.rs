use super::{Member, Store};
use crate::error::Result;

/// How many calls are kept for each person.
const KEPT: u32 = 50;

pub(crate) struct Activity {
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) outcome: String,
    pub(crate) is_confirmed: bool,
    /// The database sets it.
    pub(crate) at: String,
}

impl Store {
    pub(crate) async fn add_activity(&self, person: u32, activity: Activity) -> Result<()> {
        self.run(move |db| {
            let Activity { client, tool, outcome, is_confirmed, .. } = activity;
            let sql =
                "INSERT INTO activity (person, client, tool, outcome, is_confirmed) VALUES (?, ?, ?, ?, ?)";
            db.execute(sql, (person, client, tool, outcome, is_confirmed))?;
            let sql = "DELETE FROM activity WHERE id IN
                       (SELECT id FROM activity WHERE person = ? ORDER BY id DESC LIMIT -1 OFFSET ?)";
            db.execute(sql, [person, KEPT])?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn activities(&self, member: &Member) -> Result<Vec<Activity>> {
        let sql =
            "SELECT client, tool, outcome, is_confirmed, at FROM activity WHERE person = ? ORDER BY id DESC";
        self.all(sql, [member.id], |row| {
            let (client, tool, outcome, is_confirmed, at) = row.try_into()?;
            Ok(Activity { client, tool, outcome, is_confirmed, at })
        })
        .await
    }
}
