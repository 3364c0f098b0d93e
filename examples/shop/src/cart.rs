//! Filling the cart, and its page.

use axum::extract::{Path, State};
use maud::{Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Form, Layout, Tool};

use crate::error::{Error, Result};
use crate::layout::{Common, cart_changed, layout};
use crate::line::{self, RemoveFromCart, SetCartQuantity};
use crate::store::{Added, Cart, Product, Store};
use crate::visitor::Visitor;

/// Put a product in the cart, on top of any that are already there.
#[webmcp_tool(autosubmit, output = Cart, view = add_form, submit = "Add to cart")]
pub(crate) struct AddToCart {
    /// How many to add.
    #[webmcp(range(min = 1, max = 20))]
    #[serde(default = "one")]
    quantity: u32,
}

fn one() -> u32 {
    1
}

/// Read what is in the cart, with the discount and the total.
#[webmcp_tool(read_only, output = Cart)]
pub(crate) struct GetCartSummary;

/// Apply a coupon to the cart, in place of any earlier one.
#[webmcp_tool(autosubmit, output = Cart, view = coupon_form, submit = "Apply")]
#[webmcp(example(prompt = "Use my code WELCOME10.", arguments = r#"{"code": "WELCOME10"}"#))]
pub(crate) struct ApplyCoupon {
    /// In upper or lower case.
    #[webmcp(label = "Coupon code", length(max = 30), autocomplete = "off")]
    code: String,
}

/// The tools inside the part of the page that each of them replaces.
pub(crate) type Editing = (ApplyCoupon, SetCartQuantity, RemoveFromCart);

/// Has htmx put the answer in place of the cart.
pub(crate) fn swapping_cart<T: Tool>(form: Form<'_, T>) -> Form<'_, T> {
    let action = form.action();
    form.attr("hx-post", action).attr("hx-target", "#cart").attr("hx-swap", "outerHTML")
}

fn add_form(form: Form<'_, AddToCart>) -> Markup {
    let action = form.action();
    // A morph keeps the focus on the button.
    form.class("inline add").attr("hx-post", action).attr("hx-swap", "outerMorph").layout(quantity_layout)
}

pub(crate) fn quantity_layout(fields: &Layout<'_>) -> Markup {
    let quantity = fields.get("quantity");
    html! {
        (quantity.label().class("unseen"))
        (quantity.control())
        (fields.submit())
        (quantity.help().class("unseen"))
        (quantity.errors())
    }
}

fn coupon_form(form: Form<'_, ApplyCoupon>) -> Markup {
    swapping_cart(form).class("inline coupon").layout(|fields| {
        let code = fields.get("code");
        html! {
            (code.label())
            (code.control())
            (fields.submit())
            (code.help().class("unseen"))
            (code.errors())
        }
    })
}

pub(crate) async fn stock(State(store): State<Store>, Path(sku): Path<String>) -> Result<Setup<AddToCart>> {
    match store.product(sku).await? {
        Product { stock: 0, name, .. } => Err(Error::Refused(format!("{name} is sold out."))),
        product => Ok(within_stock(&product)),
    }
}

pub(crate) fn within_stock(product: &Product) -> Setup<AddToCart> {
    Setup::new().max("quantity", product.stock)
}

pub(crate) async fn add_to_cart(
    State(store): State<Store>,
    Path(sku): Path<String>,
    mut visitor: Visitor,
    input: Input<AddToCart>,
) -> Result<Reply<AddToCart>> {
    let Product { sku, name, .. } = store.product(sku).await?;
    visitor.cart = match store.add_to_cart(visitor.cart_id, sku, input.quantity).await? {
        Added::To(cart) => cart,
        Added::TooMany(left) => {
            let message = match left {
                0 => "all that we have are already in the cart".into(),
                _ => format!("we have only {left} more than are in the cart"),
            };
            return Ok(Reply::invalid(FieldError::new("stock", message).at("quantity")));
        }
    };
    let message = format!("Added {} × {name} to the cart.", input.quantity);
    let fragment = html! { (input.form()) (cart_changed(visitor.cart.items, &message)) };
    Ok(Reply::new(message).data(&visitor.cart).state(&visitor).fragment(fragment).redirect("/cart"))
}

pub(crate) async fn get_cart_summary(visitor: Visitor, _: Input<GetCartSummary>) -> Reply<GetCartSummary> {
    let text = match visitor.cart.items {
        0 => "The cart is empty.".into(),
        _ => format!("The cart comes to {}.", visitor.cart.total),
    };
    Reply::new(text).data(&visitor.cart)
}

pub(crate) async fn apply_coupon(
    page: Page<Editing>,
    State(store): State<Store>,
    mut visitor: Visitor,
    input: Input<ApplyCoupon>,
) -> Result<Reply<ApplyCoupon>> {
    let Some(cart) = store.apply_coupon(visitor.cart_id, input.code.clone()).await? else {
        return Ok(Reply::invalid(FieldError::new("unknown", "is not a coupon that we know").at("code")));
    };
    visitor.cart = cart;
    let cart = &visitor.cart;
    let message = format!("The coupon takes off {}, so the total is {}.", cart.discount, cart.total);
    Ok(changed(&page, &visitor, message))
}

/// Shows the cart as it is after a change.
pub(crate) fn changed<T: Tool<Output = Cart>>(
    page: &Page<Editing>,
    visitor: &Visitor,
    message: String,
) -> Reply<T> {
    let fragment = html! { (contents(page, &visitor.cart)) (cart_changed(visitor.cart.items, &message)) };
    Reply::new(message).data(&visitor.cart).state(visitor).fragment(fragment).redirect("/cart")
}

pub(crate) async fn show(page: Page<(Common, GetCartSummary, Editing)>, visitor: Visitor) -> Markup {
    page.describe("The visitor's cart. The order is placed at /checkout.");
    let content = html! {
        h1 { "Your cart" }
        (contents(&page.subset(), &visitor.cart))
        (page.tool::<GetCartSummary>())
    };
    layout(&page.subset(), &visitor, "Your cart", content)
}

fn contents(page: &Page<Editing>, cart: &Cart) -> Markup {
    html! {
        #cart.columns {
            @if cart.lines.is_empty() {
                .empty { p { "Your cart is empty." } a.button href="/" { "Browse the shop" } }
            } @else {
                ul.lines { @for line in &cart.lines { (line::render(page, line)) } }
            }
            section.panel {
                h2 { "Summary" }
                (totals(cart))
                (page.form::<ApplyCoupon>())
                @if !cart.lines.is_empty() { a.button href="/checkout" { "Go to checkout" } }
            }
        }
    }
}

pub(crate) fn totals(cart: &Cart) -> Markup {
    html! {
        dl.totals {
            div { dt { "Subtotal" } dd { (cart.subtotal) } }
            @if let Some(code) = &cart.coupon { div { dt { "Coupon " (code) } dd { "−" (cart.discount) } } }
            div { dt { "Delivery" } dd { "Free" } }
            .total { dt { "Total" } dd { (cart.total) } }
        }
    }
}
