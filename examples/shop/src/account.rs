//! The account page, whose tools depend on whether the visitor is signed in.

use axum::Extension;
use axum::extract::{Query, State};
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_axum::Grants;
use webmcp_axum::prelude::*;

use crate::error::{Error, Result};
use crate::layout::{Common, layout};
use crate::store::{DEMO_EMAIL, DEMO_PASSWORD, Order, Store, User};
use crate::visitor::Visitor;

/// Sign in to the shop. The visitor types the password.
#[webmcp_tool(title = "Sign in", submit = "Sign in")]
pub(crate) struct Login {
    /// The address that the account is under.
    #[webmcp(autocomplete = "username")]
    email: Email,
    #[webmcp(widget = "password", autocomplete = "current-password", length(max = 200))]
    password: String,
    #[webmcp(hidden)]
    next: Option<String>,
}

/// Sign out of the shop. The cart stays with the account.
#[webmcp_tool(title = "Sign out")]
pub(crate) struct Logout;

/// List the account's 20 latest orders, newest first.
#[webmcp_tool(read_only, output = History)]
pub(crate) struct ViewOrderHistory;

#[derive(Serialize, JsonSchema)]
pub(crate) struct History {
    orders: Vec<Order>,
}

/// Delete the account and its order history. This cannot be undone.
#[webmcp_tool(consequential, unlisted, phrase = "delete my account")]
#[webmcp(title = "Delete your account", submit = "Delete account")]
pub(crate) struct DeleteAccount;

type Members = (Logout, ViewOrderHistory, DeleteAccount);

#[derive(Deserialize)]
pub(crate) struct Wanted {
    next: Option<String>,
}

pub(crate) async fn load(Query(wanted): Query<Wanted>) -> Setup<Login> {
    Setup::new().value("next", wanted.next)
}

pub(crate) async fn show(
    page: Page<(Common, Login, Members)>,
    State(store): State<Store>,
    visitor: Visitor,
) -> Result<Markup> {
    let (title, content) = match &visitor.user {
        Some(user) => ("Your account", overview(&page.subset(), user, &store.recent_orders(user.id).await?)),
        None => ("Sign in", sign_in(&page.subset())),
    };
    Ok(layout(&page.subset(), &visitor, title, html! { .narrow { h1 { (title) } (content) } }))
}

fn sign_in(page: &Page<Login>) -> Markup {
    page.describe("The sign-in page. Once signed in, it shows the visitor's orders.");
    html! {
        (page.form::<Login>())
        section.panel {
            h2 { "Demo account" }
            dl.totals {
                div { dt { "Email" } dd { code { (DEMO_EMAIL) } } }
                div { dt { "Password" } dd { code { (DEMO_PASSWORD) } } }
            }
            p.muted { "If it has been deleted, restart the shop to get it back." }
        }
    }
}

fn overview(page: &Page<Members>, user: &User, orders: &[Order]) -> Markup {
    page.describe("The visitor's account, with their latest orders.");
    html! {
        (page.form::<Logout>().layout(|fields| html! {
            .spread { span { "Signed in as " b { (user.email) } } (fields.submit().class("link")) }
        }))
        section.panel {
            h2 { "Latest orders" }
            @if orders.is_empty() { p.muted { "You have not ordered anything yet." } }
            @for order in orders {
                .spread {
                    div {
                        a href={ "/orders/" (order.number) } { "Order " (order.number) }
                        p.muted { (order.placed_on) " · " (order.items) }
                    }
                    b { (order.total) }
                }
            }
            (page.tool::<ViewOrderHistory>())
        }
        // An agent's call opens the library's dialog. The form is for people, and is not offered while it is shut.
        (page.tool::<DeleteAccount>())
        button.link.danger commandfor="leave" command="show-modal" { "Delete your account…" }
        dialog #leave aria-labelledby="leave-title" {
            .spread {
                h2 #leave-title { "Delete your account" }
                button.link commandfor="leave" command="close" { "Cancel" }
            }
            p { "Your order history goes too. This cannot be undone." }
            (page.form::<DeleteAccount>())
        }
    }
}

pub(crate) async fn login(
    State(store): State<Store>,
    visitor: Visitor,
    input: Input<Login>,
) -> Result<Reply<Login>> {
    let Login { email, password, next } = input.into_inner();
    let Some(user) = store.authenticate(email.into(), password).await? else {
        return Ok(Reply::invalid(FieldError::new("credentials", "The email or the password is wrong.")));
    };
    visitor.sign_in(&store, &user).await?;
    // Anyone can write `next`, so it only counts if it leads to the page that connects an assistant.
    let next = next.filter(|next| next.starts_with("/mcp/oauth/"));
    Ok(Reply::new(format!("Signed in as {}.", user.email)).redirect(next.as_deref().unwrap_or("/account")))
}

pub(crate) async fn logout(visitor: Visitor, _: Input<Logout>) -> Result<Reply<Logout>> {
    visitor.sign_out().await?;
    Ok(Reply::new("Signed out.").redirect("/account"))
}

pub(crate) async fn view_order_history(
    State(store): State<Store>,
    user: User,
    _: Input<ViewOrderHistory>,
) -> Result<Reply<ViewOrderHistory>> {
    let orders = store.recent_orders(user.id).await?;
    Ok(Reply::new(format!("Orders found: {}.", orders.len())).data(&History { orders }))
}

pub(crate) async fn delete_account(
    State(store): State<Store>,
    Extension(grants): Extension<Grants>,
    user: User,
    visitor: Visitor,
    _: Input<DeleteAccount>,
) -> Result<Reply<DeleteAccount>> {
    grants.revoke_all(user.id).await.map_err(Error::Internal)?;
    store.delete_user(user.id).await?;
    visitor.sign_out().await?;
    Ok(Reply::new("The account is deleted.").redirect("/account"))
}
