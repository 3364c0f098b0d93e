//! A helpdesk with tenants and roles, for people, their browsers' agents and MCP clients.

mod access;
mod activity;
mod assets;
mod close;
mod comments;
mod create;
mod error;
mod export;
mod invite;
mod layout;
mod search;
mod sign_in;
mod store;
mod ticket;
mod tokens;

use axum::Extension;
use axum::middleware::{map_request, map_request_with_state, map_response};
use axum::routing::get;
use tower_sessions::cookie::SameSite;
use tower_sessions::{MemoryStore, SessionManagerLayer};
use webmcp_axum::prelude::*;
use webmcp_axum::{Grants, Mcp, Theme};

pub use store::Store;

/// Where visitors reach the site, such as `https://help.example`, for the addresses that they copy.
#[derive(Clone)]
struct Origin(String);

/// Every page and tool of the helpdesk, which is served at `origin`.
pub fn router(store: Store, grants: &Grants, origin: &str) -> ToolRouter {
    let admins = ToolRouter::new()
        .page("/", invite::first_step)
        .tool("/", invite::start)
        .check(invite::address_is_free)
        .page("/{invitation}", invite::second_step)
        .tool("/{invitation}", invite::finish)
        .loader(invite::load)
        .tool("/{invitation}/withdraw", invite::withdraw)
        .route_layer(map_request(access::require_admin));

    // As layers, the guards also cover dry runs, lookups and live checks.
    let members = ToolRouter::new()
        .route("/", get(access::home))
        .tool_page("/tickets", search::search)
        .tool("/tickets/export.csv", export::export)
        .tool("/tickets/close", close::close)
        .loader(close::load)
        .page("/tickets/new", create::show)
        .tool("/tickets/new", create::create)
        .loader(create::load)
        .page("/tickets/{id}", ticket::show)
        .tool("/tickets/{id}", ticket::edit)
        .loader(ticket::load)
        .preview(ticket::preview::<ticket::EditTicket>)
        .lookup("assignee", ticket::assignees)
        .tool("/tickets/{id}/details", ticket::get)
        .tool("/tickets/{id}/comments", comments::add)
        .loader(comments::load)
        .preview(ticket::preview::<comments::AddComment>)
        .tool("/tickets/{id}/draft/discard", comments::discard)
        .preview(ticket::preview::<comments::DiscardDraft>)
        .page("/tokens", tokens::show)
        .tool("/tokens", tokens::create)
        .tool("/tokens/{token}/revoke", tokens::revoke)
        .tool("/connections/{connection}/disconnect", tokens::disconnect)
        .nest("/people/invite", admins)
        .route_layer(map_request(access::require_member));

    // Behind HTTPS, leave the cookie secure, and use a store that outlives the process.
    let sessions =
        SessionManagerLayer::new(MemoryStore::default()).with_same_site(SameSite::Lax).with_secure(false);

    ToolRouter::new()
        .route("/", get(access::home))
        .page("/sign-in", sign_in::show)
        .tool("/sign-in", sign_in::sign_in)
        .loader(sign_in::load)
        .tool("/sign-out", sign_in::sign_out)
        .page("/join/{code}", sign_in::invitation)
        .tool("/join/{code}", sign_in::join)
        .nest("/t/{tenant}", members)
        .fallback(error::not_found)
        .layer(map_request_with_state(store.clone(), access::identify))
        .layer(sessions)
        .layer((Extension(Origin(origin.into())), Extension(grants.clone())))
        .merge(assets::router())
        .layer(map_response(access::security_headers))
        .with_state(store)
}

/// The settings to build [`router`] with.
pub fn settings(store: Store, grants: &Grants, origin: &str) -> Settings {
    let mcp = Mcp::new(origin)
        .name("Helpdesk")
        .oauth(grants, |back| format!("/sign-in?next={back}"))
        .own_tokens(true)
        .tools::<(search::SearchTickets, ticket::GetTicket, create::CreateTicket, ticket::EditTicket)>()
        .tools::<(comments::Commenting, close::CloseTickets, export::ExportTickets)>()
        .tools::<(invite::StartInvitation, invite::FinishInvitation)>()
        .path_argument::<u32>("/tickets/{id}", "The ticket's number.")
        .path_argument::<u32>("/invite/{invitation}", "The number that start_invitation gave.")
        .read_page(true);
    Settings::new()
        .mcp("/t/{tenant}/mcp", mcp)
        .on_call(move |call| activity::record(store.clone(), call))
        .browsing(true)
        .inspector(cfg!(debug_assertions))
        .shell(layout::shell)
        .theme(Theme::new().optional_mark("(optional)"))
}
