//! Signing in and out, and accepting an invitation.

use axum::extract::{Path, Query, State};
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;
use tower_sessions::Session;
use webmcp_axum::prelude::*;

use crate::access::MEMBER;
use crate::error::Result;
use crate::layout::{Common, shell};
use crate::store::{DEMO_PASSWORD, Member, Store};

/// Sign in to the helpdesk. The visitor types the password.
#[webmcp_tool(title = "Sign in", submit = "Sign in")]
pub(crate) struct SignIn {
    /// The address that the account is under.
    #[webmcp(autocomplete = "username")]
    email: Email,
    #[webmcp(widget = "password", autocomplete = "current-password", length(max = 200))]
    password: String,
    #[webmcp(hidden)]
    next: Option<String>,
}

/// Sign out of the helpdesk.
#[webmcp_tool(title = "Sign out", submit = "Sign out")]
pub(crate) struct SignOut;

/// Accept this invitation. The visitor chooses a password.
#[webmcp_tool(title = "Accept the invitation", submit = "Join")]
pub(crate) struct AcceptInvitation {
    /// At least 12 characters.
    #[webmcp(widget = "password", autocomplete = "new-password", length(min = 12, max = 200))]
    password: String,
}

#[derive(Deserialize)]
pub(crate) struct Wanted {
    next: Option<String>,
}

pub(crate) async fn load(Query(wanted): Query<Wanted>) -> Setup<SignIn> {
    Setup::new().value("next", wanted.next)
}

pub(crate) async fn show(page: Page<(Common, SignIn)>) -> Markup {
    let content = html! {
        (page.form::<SignIn>())
        p.aside {
            "Try " code { "admin@example.com" } " or " code { "member@example.com" } " at Acme, or "
            code { "globex@example.com" } " at Globex. The password is " code { (DEMO_PASSWORD) } "."
        }
    };
    shell(&page.subset(), "Sign in", content)
}

pub(crate) async fn sign_in(
    State(store): State<Store>,
    session: Session,
    input: Input<SignIn>,
) -> Result<Reply<SignIn>> {
    let SignIn { email, password, next } = input.into_inner();
    // One address can have an account with several tenants.
    let accounts = store.authenticate(email.into(), password).await?;
    let Some(first) = accounts.first() else {
        return Ok(Reply::invalid(FieldError::new("credentials", "The email or the password is wrong.")));
    };
    // Anyone can write `next`, so it only counts if it leads into the account's tenant.
    let wanted =
        next.and_then(|next| Some((accounts.iter().find(|it| next.starts_with(&it.url("/")))?, next)));
    let (member, url) = wanted.unwrap_or((first, first.url("/tickets")));
    start_session(&session, member).await?;
    Ok(Reply::new(format!("Signed in to {}.", member.tenant_name)).redirect(url))
}

pub(crate) async fn sign_out(session: Session, _: Input<SignOut>) -> Result<Reply<SignOut>> {
    session.flush().await?;
    Ok(Reply::new("Signed out.").redirect("/sign-in"))
}

pub(crate) async fn invitation(
    page: Page<(Common, AcceptInvitation)>,
    State(store): State<Store>,
    Path(code): Path<String>,
) -> Result<Markup, Response> {
    let invitation = store.invitation(code).await.map_err(|error| error.response(Some(&page.subset())))?;
    let content = html! {
        p { "Choose a password for " b { (invitation.email) } "." }
        (page.form::<AcceptInvitation>())
    };
    Ok(shell(&page.subset(), "Accept the invitation", content))
}

pub(crate) async fn join(
    State(store): State<Store>,
    Path(code): Path<String>,
    session: Session,
    input: Input<AcceptInvitation>,
) -> Result<Reply<AcceptInvitation>> {
    let member = store.accept_invitation(code, input.into_inner().password).await?;
    start_session(&session, &member).await?;
    Ok(Reply::new(format!("Welcome to {}.", member.tenant_name)).redirect(member.url("/tickets")))
}

async fn start_session(session: &Session, member: &Member) -> Result<()> {
    // Whoever knew the old session id must not gain the account.
    session.cycle_id().await?;
    Ok(session.insert(MEMBER, member.id).await?)
}
