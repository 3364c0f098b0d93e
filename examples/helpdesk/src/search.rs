//! The list of tickets, which is also the tool that searches them.

use axum::extract::{RawQuery, State};
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Layout};

use crate::close::CloseTickets;
use crate::error::Result;
use crate::export::ExportTickets;
use crate::layout::{Common, layout};
use crate::store::{Filter, Member, Status, Store, Summary};

const PAGE_SIZE: u32 = 15;

/// Search the tickets, 15 at a time. With no filter, it lists them all.
#[webmcp_tool(read_only, untrusted_output, output = Found, view = view)]
#[webmcp(title = "Search tickets", submit = "Search")]
#[webmcp(example(prompt = "Which tickets are still open?", arguments = r#"{"status": "open"}"#))]
pub(crate) struct SearchTickets {
    #[serde(flatten)]
    filter: Filter,
    /// Which page of the results, from 1.
    #[webmcp(agent_only, range(min = 1))]
    page: Option<u16>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Found {
    /// How many tickets match, on all pages.
    total: u32,
    next_page: Option<u32>,
    tickets: Vec<Summary>,
}

fn view(form: Form<'_, SearchTickets>) -> Markup {
    form.class("filters").layout(|fields| {
        html! {
            @for field in ["query", "assignee", "status", "order"].map(|name| fields.get(name)) {
                .webmcp-field { (field.label()) (field.control()) (field.help().class("unseen")) (field.errors()) }
            }
            (fields.submit().class("quiet"))
        }
    })
}

pub(crate) async fn search(
    page: Page<(Common, SearchTickets, CloseTickets, ExportTickets)>,
    State(store): State<Store>,
    RawQuery(query): RawQuery,
    member: Member,
    input: Input<SearchTickets>,
) -> Result<Reply<SearchTickets>> {
    let SearchTickets { filter, page: number } = input.into_inner();
    let number = u32::from(number.unwrap_or(1));
    let (tickets, total) = store.search(&member, filter, number, PAGE_SIZE).await?;
    let pages = total.div_ceil(PAGE_SIZE).max(1);
    // Closing tickets can take away the page that the visitor was on.
    let number = number.min(pages);
    let found = Found { total, next_page: (number < pages).then_some(number + 1), tickets };

    let pairs = query.iter().flat_map(|query| query.split('&'));
    let filters: String =
        pairs.filter(|pair| !pair.starts_with("page=")).flat_map(|pair| [pair, "&"]).collect();
    let content = html! {
        .heading {
            h1 { "Tickets" }
            a.button.quiet download href={ (member.url("/tickets/export.csv?")) (filters) } { "Export CSV" }
            a.button href=(member.url("/tickets/new")) { "New ticket" }
        }
        search.panel { (page.form::<SearchTickets>()) }
        (page.tool::<ExportTickets>())
        @if found.tickets.is_empty() {
            p.panel.empty { "No tickets here. " a href=(member.url("/tickets")) { "Show them all" } }
        } @else {
            (table(&page.subset(), &found.tickets))
        }
        nav.pages aria-label="Pages" {
            span { "Tickets found: " (total) " · Page " (number) " of " (pages) }
            @if number > 1 { a rel="prev" href={ "?" (filters) "page=" (number - 1) } { "Previous" } }
            @if let Some(next) = found.next_page { a rel="next" href={ "?" (filters) "page=" (next) } { "Next" } }
        }
    };
    let text = format!("Tickets found: {total}. This is page {number} of {pages}.");
    Ok(Reply::new(text).data(&found).page(layout(&page.subset(), "Tickets", content)))
}

fn table(page: &Page<CloseTickets>, tickets: &[Summary]) -> Markup {
    let open: Vec<_> = tickets.iter().filter(|it| it.status == Status::Open).map(|it| it.id).collect();
    page.form::<CloseTickets>().class("panel list").offer("tickets", &open).layout(|fields| {
        html! {
            table {
                thead { tr { td {} th { "Ticket" } th { "Status" } th.wide { "Assignee" } th.wide { "Opened" } } }
                tbody { @for ticket in tickets { (row(fields, ticket)) } }
            }
            footer {
                (fields.submit().class("quiet").attr("disabled", open.is_empty()))
                (fields.get("tickets").help().class("unseen"))
                (fields.get("tickets").errors())
            }
        }
    })
}

fn row(fields: &Layout<'_>, ticket: &Summary) -> Markup {
    html! {
        tr {
            td {
                @if let Some(option) = fields.get("tickets").option(ticket.id) {
                    (option.control()) (option.label().class("unseen"))
                }
            }
            td {
                a href=(ticket.url) { span.muted { "#" (ticket.id) } " " (ticket.title) }
                @if ticket.urgent { " " span.badge.urgent { "Urgent" } }
            }
            td { span.badge.(ticket.status) { (ticket.status) } }
            td.wide { (ticket.assignee.as_deref().unwrap_or("Nobody")) }
            td.wide { time { (ticket.opened_on) } }
        }
    }
}
