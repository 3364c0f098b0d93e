//! Ticked rows, several submit buttons and fields without a control. The reply repeats the input.

use maud::{DOCTYPE, Markup, html};
use webmcp_axum::Theme;
use webmcp_axum::prelude::*;

/// Answer the ticked tickets.
#[webmcp_tool]
struct Answer {
    #[webmcp(choices, items(min = 1))]
    tickets: Vec<u32>,
    #[webmcp(pattern = r"[A-Z]{2}\d{3}", explain = "must look like AB123")]
    reference: Option<String>,
    #[webmcp(hidden)]
    next: String,
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Choice, Debug)]
enum Action {
    #[webmcp(label = "Save as draft")]
    Draft,
    Send,
}

/// List the tickets, three at a time.
#[webmcp_tool(read_only, submit = "Search")]
struct List {
    query: Option<String>,
    #[webmcp(agent_only, range(min = 1))]
    page: Option<u8>,
}

fn shell(page: &Page, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head { title { (title) } (page.stylesheet()) (page.script()) }
            body.webmcp-shell { main { h1 { (title) } (content) } }
        }
    }
}

async fn list(page: Page<(List, Answer)>, input: Input<List>) -> Reply<List> {
    let last = u32::from(input.page.unwrap_or(1)) * 3;
    let rows = last - 2..=last;
    let table = page.form::<Answer>().offer("tickets", rows.clone()).layout(|fields| {
        let tickets = fields.get("tickets");
        html! {
            table {
                @for option in rows.filter_map(|id| tickets.option(id)) {
                    tr { td { (option.control()) } td { (option.label()) } }
                }
            }
            (tickets.errors()) (fields.rest()) (fields.submit())
        }
    });
    let content = html! {
        @if let Some(notice) = page.notice() { p role="status" { (notice) } }
        (page.form::<List>()) (table)
    };
    Reply::new("Listed.").page(shell(&page.subset(), "Tickets", content))
}

async fn load() -> Setup<Answer> {
    Setup::new().value("next", "inbox").choices("tickets", (1..280).map(|id| (id, format!("Ticket {id}"))))
}

async fn answer(input: Input<Answer>) -> Reply<Answer> {
    Reply::new(format!("{:?} {:?}, then {}.", input.action, input.tickets, input.next)).redirect("/")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let settings = Settings::new().shell(shell).theme(Theme::new().optional_mark("(optional)"));
    let app =
        ToolRouter::new().tool_page("/", list).tool("/answer", answer).loader(load).build_with(settings)?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
