//! A wizard in two steps, with which admins invite someone.

use axum::Extension;
use axum::extract::{Path, State};
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors, Refused, Scalar};

use crate::Origin;
use crate::error::{Error, Result};
use crate::layout::{Common, layout, shell};
use crate::store::{Invitation, Member, Role, Store};

const FIRST_STEP: &str = "/people/invite";

/// Say whom to invite. This is the first step of two, and nobody is invited until finish_invitation.
#[webmcp_tool(autosubmit, live, output = Started, title = "Invite someone", submit = "Continue")]
pub(crate) struct StartInvitation {
    /// They will sign in with this address.
    #[webmcp(autocomplete = "off")]
    email: Email,
    /// As it will appear on tickets.
    #[webmcp(length(max = 80), autocomplete = "off")]
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Started {
    invitation: u32,
}

/// Choose the person's role and invite them. This is the second step of two.
#[webmcp_tool(consequential, title = "Choose a role", submit = "Invite")]
pub(crate) struct FinishInvitation {
    #[webmcp(fixed)]
    email: String,
    /// Members work on tickets. Admins can also invite people.
    #[webmcp(choices, widget = "radios")]
    role: Role,
}

/// Withdraw an invitation, so that its link stops working.
#[webmcp_tool(title = "Withdraw an invitation", submit = "Withdraw")]
pub(crate) struct WithdrawInvitation;

#[derive(Deserialize)]
pub(crate) struct InvitationPath {
    invitation: u32,
}

pub(crate) async fn address_is_free(
    State(store): State<Store>,
    member: Member,
    candidate: Candidate<StartInvitation>,
) -> Result<Errors> {
    match candidate.get::<Email>("email") {
        Some(email) if store.is_taken(&member, email.to_string()).await? => {
            Ok(FieldError::new("taken", "is a member or invited already").at("email").into())
        }
        _ => Ok(Errors::new()),
    }
}

pub(crate) async fn first_step(
    page: Page<(Common, StartInvitation, WithdrawInvitation)>,
    State(store): State<Store>,
    Extension(Origin(origin)): Extension<Origin>,
    member: Member,
) -> Result<Markup> {
    let invitations = store.pending_invitations(&member).await?;
    let content = html! {
        .narrow {
            h1 { "Invite someone" }
            .panel { p.muted { "Step 1 of 2" } (page.form::<StartInvitation>()) }
            @if invitations.is_empty() {
                p.muted { "Nobody who was invited is waiting to join." }
            } @else {
                section.panel {
                    h2 { "Waiting to join" }
                    p.muted { "Pass each link on. It works once, and for a week." }
                    @for Invitation { id, email, code } in &invitations {
                        .item {
                            b { (email) }
                            (page.form::<WithdrawInvitation>().param("invitation", id).row("invitation", id, email))
                            code.secret data-webmcp-private { (origin) "/join/" (code) }
                        }
                    }
                }
            }
        }
    };
    Ok(layout(&page.subset(), "Invite someone", content))
}

pub(crate) async fn start(
    State(store): State<Store>,
    member: Member,
    input: Input<StartInvitation>,
) -> Result<Reply<StartInvitation>> {
    let StartInvitation { email, name } = input.into_inner();
    let invitation = store.start_invitation(&member, email.into(), name).await?;
    let reply = Reply::new("Now choose their role.").data(&Started { invitation });
    Ok(reply.redirect(member.url(&format!("{FIRST_STEP}/{invitation}"))))
}

/// Turns back anyone who has skipped the first step.
pub(crate) async fn load(
    State(store): State<Store>,
    Path(path): Path<InvitationPath>,
    member: Member,
) -> Result<Setup<FinishInvitation>> {
    let started = store.started_invitation(&member, path.invitation).await?;
    let email = started.ok_or_else(|| Error::NoInvitation { first_step: member.url(FIRST_STEP) })?.email;
    // The labels name the person, so that whoever confirms sees whom they let in.
    let roles =
        [Role::Member, Role::Admin].map(|role| (role.format(), format!("{email} as {}", role.format())));
    Ok(Setup::new().choices("role", roles).fixed("email", email))
}

pub(crate) async fn second_step(page: Page<(Common, FinishInvitation)>) -> Result<Markup, Refused> {
    page.require::<FinishInvitation>()?;
    let content = html! { p.muted { "Step 2 of 2" } (page.form::<FinishInvitation>()) };
    Ok(shell(&page.subset(), "Choose a role", content))
}

pub(crate) async fn finish(
    State(store): State<Store>,
    Path(path): Path<InvitationPath>,
    member: Member,
    input: Input<FinishInvitation>,
) -> Result<Reply<FinishInvitation>> {
    let FinishInvitation { email, role } = input.into_inner();
    if !store.finish_invitation(&member, path.invitation, email.clone(), role).await? {
        return Ok(Reply::invalid(FieldError::new("taken", "This person has been invited in the meantime.")));
    }
    Ok(Reply::new(format!("Invited {email}. Pass their link on.")).redirect(member.url(FIRST_STEP)))
}

pub(crate) async fn withdraw(
    State(store): State<Store>,
    Path(path): Path<InvitationPath>,
    member: Member,
    _: Input<WithdrawInvitation>,
) -> Result<Reply<WithdrawInvitation>> {
    store.withdraw_invitation(&member, path.invitation).await?;
    Ok(Reply::new("The invitation is withdrawn.").redirect(member.url(FIRST_STEP)))
}
