//! Closing the rows that are ticked in the list.

use axum::extract::State;
use axum::http::Uri;
use webmcp_axum::prelude::*;

use crate::error::Result;
use crate::store::{Member, Store};

/// Close one or more open tickets.
#[webmcp_tool(title = "Close tickets", submit = "Close the ticked tickets")]
pub(crate) struct CloseTickets {
    /// The tickets to close.
    #[webmcp(choices, items(min = 1))]
    tickets: Vec<u32>,
    /// The list's query, so that the visitor comes back to the same search.
    #[webmcp(hidden)]
    search: Option<String>,
}

pub(crate) async fn load(
    State(store): State<Store>,
    uri: Uri,
    member: Member,
) -> Result<Setup<CloseTickets>> {
    // The form is also on the page where an MCP client hands it over, whose query is no search.
    let search = uri.query().filter(|_| uri.path().ends_with("/tickets")).map(str::to_owned);
    Ok(Setup::new().choices("tickets", store.open_tickets(&member).await?).value("search", search))
}

pub(crate) async fn close(
    State(store): State<Store>,
    member: Member,
    input: Input<CloseTickets>,
) -> Result<Reply<CloseTickets>> {
    let CloseTickets { tickets, search } = input.into_inner();
    let closed = store.close_tickets(&member, tickets).await?;
    let list = search.map_or("/tickets".into(), |query| format!("/tickets?{query}"));
    Ok(Reply::new(format!("Tickets closed: {closed}.")).redirect(member.url(&list)))
}
