//! Opening a ticket.

use axum::extract::State;
use maud::Markup;
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::prelude::*;

use crate::error::Result;
use crate::layout::{Common, shell};
use crate::store::{Member, NewTicket, Store};

/// Open a new ticket.
#[webmcp_tool(output = Created, title = "New ticket", submit = "Create ticket")]
pub(crate) struct CreateTicket {
    /// The problem, in one line.
    #[webmcp(length(max = 120))]
    title: String,
    /// What happened, and what has been tried.
    #[webmcp(widget = "textarea", length(max = 4000))]
    description: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Created {
    id: u32,
}

pub(crate) async fn load() -> Result<Setup<CreateTicket>> {
    Ok(Setup::new())
}

pub(crate) async fn show(page: Page<(Common, CreateTicket)>) -> Markup {
    shell(&page.subset(), "New ticket", maud::html! { (page.form::<CreateTicket>()) })
}

pub(crate) async fn create(
    State(store): State<Store>,
    member: Member,
    input: Input<CreateTicket>,
) -> Result<Reply<CreateTicket>> {
    let CreateTicket { title, description } = input.into_inner();
    let ticket = NewTicket { title, description, assignee: None, urgent: false, facts: Vec::new() };
    let id = store.create_ticket(&member, ticket).await?;
    let reply = Reply::new(format!("Ticket {id} is open.")).data(&Created { id });
    Ok(reply.redirect(member.url(&format!("/tickets/{id}"))))
}
