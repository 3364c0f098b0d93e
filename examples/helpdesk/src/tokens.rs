//! The assistants that act for a member: those that have signed in, and those with a pasted token.

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::header::CACHE_CONTROL;
use axum::response::IntoResponse;
use maud::{Markup, html};
use serde::Deserialize;
use webmcp_axum::Grants;
use webmcp_axum::prelude::*;

use crate::error::{Error, Result};
use crate::layout::{Common, layout};
use crate::store::{Member, Store, Token};
use crate::{Origin, activity};

/// Create a token with which an MCP client can act as the visitor. Only the visitor gets to see it.
#[webmcp_tool(consequential, title = "Create a token", submit = "Create token")]
pub(crate) struct CreateToken {
    /// Where it will be used, such as “Laptop”.
    #[webmcp(length(max = 60), autocomplete = "off")]
    name: String,
}

/// Revoke a token. A client that has it loses its access at once.
#[webmcp_tool(consequential, title = "Revoke a token", submit = "Revoke")]
pub(crate) struct RevokeToken;

/// Disconnect an assistant that has signed in. It loses its access at once.
#[webmcp_tool(consequential, title = "Disconnect an assistant", submit = "Disconnect")]
pub(crate) struct DisconnectAssistant;

type Tools = (Common, CreateToken, RevokeToken, DisconnectAssistant);

#[derive(Deserialize)]
pub(crate) struct ConnectionPath {
    connection: String,
}

#[derive(Deserialize)]
pub(crate) struct TokenPath {
    token: u32,
}

pub(crate) async fn show(
    page: Page<Tools>,
    State(store): State<Store>,
    Extension(origin): Extension<Origin>,
    Extension(grants): Extension<Grants>,
    member: Member,
) -> Result<Markup> {
    let connections = grants.list(member.id).await.map_err(Error::Internal)?;
    let content = html! {
        p { "Claude, ChatGPT or another assistant can work on tickets for you. Give it this address, and sign in." }
        code.secret { (origin.0) (member.url("/mcp")) }
        h2 { "Your connections" }
        @if connections.is_empty() { p.muted { "No assistant is connected." } }
        @for grant in &connections {
            .item {
                div {
                    b { (grant.client_name()) }
                    p.muted { (grant.client_host()) " · " (if grant.can_write() { "Reads and makes changes" } else { "Only reads" }) }
                }
                (page.form::<DisconnectAssistant>().param("connection", grant.id()).row("connection", grant.id(), grant.client_name()))
            }
        }
        h2 { "A client that cannot sign in" }
        p { "Give it the same address and a token." }
        (page.form::<CreateToken>())
    };
    render(&page, content, &store, &member).await
}

async fn render(page: &Page<Tools>, content: Markup, store: &Store, member: &Member) -> Result<Markup> {
    let (tokens, activities) = (&store.tokens(member).await?, store.activities(member).await?);
    let content = html! {
        .narrow {
            h1 { "Assistants" }
            .panel { (content) }
            section.panel {
                h2 { "Your tokens" }
                @if tokens.is_empty() { p.muted { "You have none." } }
                @for Token { id, name, created_on } in tokens {
                    .item {
                        div { b { (name) } p.muted { "Created " (created_on) } }
                        (page.form::<RevokeToken>().param("token", id).row("token", id, name))
                    }
                }
            }
            (activity::render(&activities))
        }
    };
    Ok(layout(&page.subset(), "Assistants", content))
}

/// The secret is only in the page, where no tool reads it, and never in the reply's text or data.
pub(crate) async fn create(
    page: Page<Tools>,
    State(store): State<Store>,
    member: Member,
    input: Input<CreateToken>,
) -> Result<impl IntoResponse> {
    let secret = store.create_token(&member, input.into_inner().name).await?;
    let content = html! {
        h2 { "Your new token" }
        p { "Copy it now, since it is shown only once. The client sends it as a bearer token." }
        code #token.secret data-webmcp-private { (secret) }
        a.button href=(member.url("/tokens")) { "Done" }
    };
    let reply = Reply::<CreateToken>::new("The token is on the page, for the visitor to copy.");
    Ok(([(CACHE_CONTROL, "no-store")], reply.page(render(&page, content, &store, &member).await?)))
}

pub(crate) async fn revoke(
    State(store): State<Store>,
    Path(path): Path<TokenPath>,
    member: Member,
    _: Input<RevokeToken>,
) -> Result<Reply<RevokeToken>> {
    store.revoke_token(&member, path.token).await?;
    Ok(Reply::new("The token is revoked.").redirect(member.url("/tokens")))
}

pub(crate) async fn disconnect(
    Extension(grants): Extension<Grants>,
    Path(path): Path<ConnectionPath>,
    member: Member,
    _: Input<DisconnectAssistant>,
) -> Result<Reply<DisconnectAssistant>> {
    if !grants.revoke(member.id, &path.connection).await.map_err(Error::Internal)? {
        return Err(Error::NotFound);
    }
    Ok(Reply::new("The assistant is disconnected.").redirect(member.url("/tokens")))
}
