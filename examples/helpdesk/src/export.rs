//! The list as a CSV file. People follow a link to it, and an agent's call saves it.

use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use webmcp_axum::prelude::*;

use crate::error::Result;
use crate::store::{Filter, Member, Store};

/// Without this mark, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Get all the tickets that match as a CSV file. In a browser, it is saved on the visitor's device.
#[webmcp_tool(read_only, title = "Export tickets", submit = "Export CSV")]
pub(crate) struct ExportTickets {
    #[serde(flatten)]
    filter: Filter,
}

pub(crate) async fn export(
    State(store): State<Store>,
    member: Member,
    input: Input<ExportTickets>,
) -> Result<impl IntoResponse> {
    let (tickets, total) = store.search(&member, input.into_inner().filter, 1, u32::MAX).await?;
    let mut file = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    file.write_record(["id", "title", "status", "urgent", "assignee", "opened_on"])?;
    for it in tickets {
        let assignee = as_text(it.assignee.unwrap_or_default());
        file.serialize((it.id, as_text(it.title), it.status, it.urgent, assignee, it.opened_on))?;
    }
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=tickets.csv"),
        (CACHE_CONTROL, "no-store"),
    ];
    Ok((Outcome::ok(format!("Tickets exported: {total}.")), headers, file.into_inner()?))
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}") } else { cell }
}
