//! What every page has around its content.

use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;

use crate::sign_in::SignOut;
use crate::store::Member;

/// The tools on every page.
pub(crate) type Common = SignOut;

pub(crate) fn layout(page: &Page<Common>, title: &str, content: Markup) -> Markup {
    document(Some(page), title, content)
}

/// For a page with one form, and for those that the library makes, such as a form that comes back with errors.
pub(crate) fn shell(page: &Page<Common>, title: &str, content: Markup) -> Markup {
    layout(page, title, html! { .narrow { h1 { (title) } .panel { (content) } } })
}

pub(crate) fn problem(page: Option<&Page<Common>>, title: &str, text: &str) -> Markup {
    let content =
        html! { .empty { h1 { (title) } p { (text) } a.button href="/" { "Back to the tickets" } } };
    document(page, title, content)
}

fn document(page: Option<&Page<Common>>, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Helpdesk" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/helpdesk.css";
                @if let Some(page) = page {
                    (page.stylesheet())
                    script defer src="/assets/htmx.js" {}
                    (page.script())
                }
            }
            body {
                header.masthead {
                    a.brand href="/" { img src="/assets/icon.svg" alt=""; "Helpdesk" }
                    @if let Some(page) = page { (navigation(page)) }
                }
                main {
                    (notice(page.and_then(Page::notice)))
                    (content)
                }
            }
        }
    }
}

fn navigation(page: &Page<Common>) -> Markup {
    let Some(member) = page.provided::<Member>() else { return Markup::default() };
    html! {
        nav aria-label="Main" {
            a href=(member.url("/tickets")) { "Tickets" }
            @if member.is_admin() { a href=(member.url("/people/invite")) { "Invite" } }
            a href=(member.url("/tokens")) { "Assistants" }
        }
        .account {
            span { (member.name) " · " b { (member.tenant_name) } }
            (page.form::<SignOut>())
        }
    }
}

fn notice(text: Option<&str>) -> Markup {
    html! { #notice role="status" { @if let Some(text) = text { p { (text) } } } }
}

/// Shows a sentence, wherever the rest of htmx's answer goes.
pub(crate) fn swapped_notice(text: &str) -> Markup {
    html! { #notice hx-swap-oob="innerHTML" { p { (text) } } }
}
