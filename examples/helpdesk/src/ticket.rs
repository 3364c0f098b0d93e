//! One ticket's page, which is written in askama, and its edit form.

use askama::Template;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::response::Response;
use serde::Deserialize;
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Layout, Markup, PreEscaped, Preview, Search, Tool};

use crate::comments::{self, Commenting};
use crate::error::{Error, Result};
use crate::layout::{Common, layout};
use crate::store::{Edit, Member, Status, Store, Ticket};

/// Read a ticket, with its details and comments.
#[webmcp_tool(read_only, untrusted_output, output = Ticket, title = "Read a ticket")]
pub(crate) struct GetTicket;

/// Change a ticket. What is left out stays as it is.
#[webmcp_tool(title = "Edit the ticket", submit = "Save")]
pub(crate) struct EditTicket {
    #[webmcp(version)]
    version: u32,
    /// The problem, in one line.
    #[webmcp(length(max = 120))]
    title: String,
    /// Who works on it.
    #[webmcp(lookup, placeholder = "Nobody")]
    assignee: Option<u32>,
    /// A closed ticket can be opened again.
    status: Status,
}

type Tools = (Common, GetTicket, EditTicket, Commenting);

#[derive(Template)]
#[template(path = "ticket.html")]
struct TicketPage<'a> {
    ticket: &'a Ticket,
    page: &'a Page<Tools>,
    conversation: String,
    edit_form: String,
}

#[derive(Template)]
#[template(path = "edit_ticket.html")]
struct EditForm<'a> {
    fields: &'a Layout<'a>,
}

/// The ticket in the address. As an extractor, it keeps other tenants' tickets from loaders and dry runs too.
impl FromRequestParts<Store> for Ticket {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, store: &Store) -> Result<Self> {
        #[derive(Deserialize)]
        struct TicketPath {
            id: u32,
        }

        let path = Path::<TicketPath>::from_request_parts(parts, store).await.map_err(|_| Error::NotFound)?;
        store.ticket(&Member::from_request_parts(parts, store).await?, path.id).await
    }
}

pub(crate) async fn load(ticket: Ticket) -> Setup<EditTicket> {
    let Ticket { summary, version, assignee_id, .. } = ticket;
    let record = EditTicket { version, title: summary.title, assignee: assignee_id, status: summary.status };
    Setup::new().stored(&record)
}

/// Says which ticket a call is about.
pub(crate) async fn preview<T: Tool>(ticket: Ticket, _: Candidate<T>) -> Preview {
    Preview::new().line("Ticket", format!("#{} {}", ticket.summary.id, ticket.summary.title))
}

/// The lookup for every `assignee`. It is also what keeps a ticket from going to another tenant's people.
pub(crate) async fn assignees(
    State(store): State<Store>,
    member: Member,
    search: Search,
) -> Result<Vec<Choice>> {
    store.colleagues(&member, &search).await
}

pub(crate) async fn show(page: Page<Tools>, ticket: Result<Ticket>) -> Result<Markup, Response> {
    ticket.and_then(|ticket| render(&page, &ticket)).map_err(|error| error.response(Some(&page.subset())))
}

fn render(page: &Page<Tools>, ticket: &Ticket) -> Result<Markup> {
    let edit_form = page.form::<EditTicket>().template(|fields| EditForm { fields }.render())?.into_string();
    let conversation = comments::conversation(&page.subset(), ticket).into_string();
    let content = TicketPage { ticket, page, conversation, edit_form }.render()?;
    Ok(layout(&page.subset(), &format!("Ticket {}", ticket.summary.id), PreEscaped(content)))
}

pub(crate) async fn get(ticket: Ticket, _: Input<GetTicket>) -> Reply<GetTicket> {
    Reply::new(format!("Ticket {} is {}.", ticket.summary.id, ticket.summary.status)).data(&ticket)
}

pub(crate) async fn edit(
    page: Page<Tools>,
    State(store): State<Store>,
    member: Member,
    ticket: Ticket,
    input: Result<Input<EditTicket>, Invalid<EditTicket>>,
) -> Result<Reply<EditTicket>> {
    let id = ticket.summary.id;
    let invalid = match input {
        Ok(input) => {
            let EditTicket { version, ref title, assignee, status } = *input;
            if store
                .edit_ticket(&member, id, Edit { version, title: title.clone(), assignee, status })
                .await?
            {
                return Ok(Reply::new(format!("Ticket {id} is saved.")).redirect(ticket.summary.url));
            }
            // Another save came between the loader and this one.
            input.reject(FieldError::conflict())
        }
        Err(invalid) => invalid,
    };
    Ok(invalid.page(render(&page, &ticket)?))
}
