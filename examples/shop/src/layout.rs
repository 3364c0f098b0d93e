//! What every page has around its content.

use maud::{DOCTYPE, Markup, html};
use webmcp_axum::prelude::*;

use crate::catalog::SearchProducts;
use crate::visitor::Visitor;

/// The tools on every page.
pub(crate) type Common = SearchProducts;

pub(crate) fn layout(page: &Page<Common>, visitor: &Visitor, title: &str, content: Markup) -> Markup {
    page.state(visitor);
    document(Some(page), title, visitor.cart.items, content)
}

/// For the pages that the library makes, such as a form with errors in a browser without script.
pub(crate) fn shell(page: &Page<Common>, title: &str, content: Markup) -> Markup {
    document(Some(page), title, 0, html! { .narrow { h1 { (title) } (content) } })
}

/// For when the visitor or the page's tools cannot be had.
pub(crate) fn broken() -> Markup {
    let title = "Something went wrong";
    document(None, title, 0, problem(title, "Please try again in a moment."))
}

pub(crate) fn problem(title: &str, text: &str) -> Markup {
    html! { .empty { h1 { (title) } p { (text) } a.button href="/" { "Back to the shop" } } }
}

fn document(page: Option<&Page<Common>>, title: &str, items: u32, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Hearth & Loom" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/shop.css";
                @if let Some(page) = page {
                    (page.stylesheet())
                    script defer src="/assets/htmx.js" {}
                    (page.script())
                    script type="module" src="/assets/shop.js" {}
                }
            }
            body hx-boost:inherited="true" {
                header.masthead {
                    a.brand href="/" { "Hearth & Loom" }
                    @if let Some(page) = page { search { (page.form::<SearchProducts>()) } }
                    nav aria-label="Main" {
                        a href="/account" { "Account" }
                        a href="/cart" { "Cart " span #cart-count { (cart_count(items)) } }
                    }
                }
                main { (content) }
                footer { "A demonstration shop. Nothing is charged and nothing is shipped." }
                #toast role="status" {}
            }
        }
    }
}

fn cart_count(items: u32) -> Markup {
    html! { @if items > 0 { span.count { (items) } } }
}

/// Updates the header and shows a message, wherever the rest of htmx's answer goes.
pub(crate) fn cart_changed(items: u32, message: &str) -> Markup {
    html! {
        span #cart-count hx-swap-oob="innerHTML" { (cart_count(items)) }
        #toast hx-swap-oob="innerHTML" { p { (message) } }
    }
}

pub(crate) fn picture(sku: &str) -> Markup {
    html! {
        svg.picture viewBox="0 0 200 200" aria-hidden="true" { use href={ "/assets/products.svg#" (sku) } {} }
    }
}
