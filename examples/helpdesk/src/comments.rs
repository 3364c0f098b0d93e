//! A ticket's conversation, which htmx updates in place.

use axum::extract::State;
use maud::{Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Tool};

use crate::error::Result;
use crate::layout::swapped_notice;
use crate::store::{Member, Store, Ticket};

/// Comment on a ticket, or save the comment as the visitor's draft, in place of any earlier draft.
#[webmcp_tool(view = view, title = "Add a comment")]
pub(crate) struct AddComment {
    /// Everyone here can read it once it is sent.
    #[webmcp(label = "Comment", widget = "textarea", length(max = 4000))]
    text: String,
    /// Nobody else sees a draft.
    #[webmcp(widget = "buttons")]
    action: Action,
}

#[derive(Choice, PartialEq)]
enum Action {
    #[webmcp(label = "Save as draft")]
    Draft,
    Send,
}

/// Delete the visitor's draft of a comment on a ticket.
#[webmcp_tool(title = "Discard the draft", submit = "Discard draft")]
pub(crate) struct DiscardDraft;

/// The tools inside the conversation, which each of them replaces.
pub(crate) type Commenting = (AddComment, DiscardDraft);

fn view(form: Form<'_, AddComment>) -> Markup {
    let member = form.provided::<Member>();
    form.layout(|fields| {
        html! {
            @if let Some(member) = member { p.muted { "You are writing as " (member.name) "." } }
            (fields.get("text"))
            (fields.submit())
        }
    })
}

pub(crate) async fn load(ticket: Ticket) -> Setup<AddComment> {
    from_draft(&ticket)
}

fn from_draft(ticket: &Ticket) -> Setup<AddComment> {
    match ticket.comments.iter().find(|comment| comment.is_draft) {
        Some(draft) => Setup::new().value("text", draft.text.as_str()),
        None => Setup::new(),
    }
}

fn swapping_conversation<T: Tool>(form: Form<'_, T>) -> Form<'_, T> {
    let action = form.action();
    form.attr("hx-post", action).attr("hx-target", "#conversation").attr("hx-swap", "outerHTML")
}

pub(crate) fn conversation(page: &Page<Commenting>, ticket: &Ticket) -> Markup {
    // After a write, the draft that the loader read is out of date.
    let form = page.form::<AddComment>().setup(from_draft(ticket));
    html! {
        section #conversation.panel {
            h2 { "Conversation" }
            @for comment in &ticket.comments {
                article.comment {
                    p {
                        b { (comment.author) } " " span.muted { (comment.written_at) }
                        @if comment.is_draft { " " span.badge { "Draft" } }
                    }
                    p.text { (comment.text) }
                    @if comment.is_draft { (swapping_conversation(page.form::<DiscardDraft>())) }
                }
            }
            (swapping_conversation(form))
        }
    }
}

pub(crate) async fn add(
    page: Page<Commenting>,
    State(store): State<Store>,
    member: Member,
    ticket: Ticket,
    input: Input<AddComment>,
) -> Result<Reply<AddComment>> {
    let AddComment { text, action } = input.into_inner();
    let is_draft = action == Action::Draft;
    store.add_comment(&member, &ticket, text, is_draft).await?;
    let ticket = store.ticket(&member, ticket.summary.id).await?;
    let text = if is_draft { "The draft is saved." } else { "The comment is sent." };
    Ok(changed(&page, &ticket, text))
}

pub(crate) async fn discard(
    page: Page<Commenting>,
    State(store): State<Store>,
    member: Member,
    ticket: Ticket,
    _: Input<DiscardDraft>,
) -> Result<Reply<DiscardDraft>> {
    let had_draft = store.discard_draft(&member, &ticket).await?;
    let ticket = store.ticket(&member, ticket.summary.id).await?;
    let text = if had_draft { "The draft is discarded." } else { "There is no draft to discard." };
    Ok(changed(&page, &ticket, text))
}

/// Shows the conversation as it is after a change.
fn changed<T: Tool>(page: &Page<Commenting>, ticket: &Ticket, text: &str) -> Reply<T> {
    let fragment = html! { (conversation(page, ticket)) (swapped_notice(text)) };
    Reply::new(text).fragment(fragment).redirect(&ticket.summary.url)
}
