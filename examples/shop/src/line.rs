//! One line of the cart. Agents see each of its two forms as one tool for all lines.

use axum::extract::{Path, State};
use maud::{Markup, html};
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::cart::{self, Editing, swapping_cart};
use crate::error::{Error, Result};
use crate::layout::picture;
use crate::store::{Cart, Line, Store};
use crate::visitor::Visitor;

/// Change the quantity of a product that is in the cart.
#[webmcp_tool(autosubmit, output = Cart, view = quantity_form, submit = "Update")]
pub(crate) struct SetCartQuantity {
    /// How many there should be in all.
    #[webmcp(range(min = 1))]
    quantity: u32,
}

/// Take a product out of the cart.
#[webmcp_tool(autosubmit, output = Cart, submit = "Remove")]
pub(crate) struct RemoveFromCart;

fn quantity_form(form: Form<'_, SetCartQuantity>) -> Markup {
    swapping_cart(form).class("inline quantity").layout(cart::quantity_layout)
}

pub(crate) fn render(page: &Page<Editing>, line: &Line) -> Markup {
    let Line { sku, name, total, .. } = line;
    let update = page.form::<SetCartQuantity>().param("sku", sku).row("sku", sku, name);
    let remove = page.form::<RemoveFromCart>().param("sku", sku).row("sku", sku, name);
    html! {
        li {
            (picture(sku))
            a href={ "/products/" (sku) } { (name) }
            b { (total) }
            .actions role="group" aria-label=(name) {
                (update.setup(Setup::new().value("quantity", line.quantity)))
                (swapping_cart(remove).layout(|fields| html! {
                    (fields.submit().class("link").attr("aria-label", format!("Remove {name}")))
                }))
            }
        }
    }
}

fn not_in_cart(name: &str) -> Error {
    Error::Refused(format!("{name} is not in the cart."))
}

pub(crate) async fn load(
    State(store): State<Store>,
    Path(sku): Path<String>,
    visitor: Visitor,
) -> Result<Setup<SetCartQuantity>> {
    let product = store.product(sku).await?;
    let Some(line) = visitor.cart.lines.iter().find(|line| line.sku == product.sku) else {
        return Err(not_in_cart(&product.name));
    };
    if product.stock == 0 {
        return Err(Error::Refused(format!("{} is sold out.", product.name)));
    }
    Ok(Setup::new().value("quantity", line.quantity).max("quantity", product.stock))
}

pub(crate) async fn set_quantity(
    page: Page<Editing>,
    State(store): State<Store>,
    Path(sku): Path<String>,
    mut visitor: Visitor,
    input: Input<SetCartQuantity>,
) -> Result<Reply<SetCartQuantity>> {
    let product = store.product(sku).await?;
    let cart = store.set_quantity(visitor.cart_id, product.sku, input.quantity).await?;
    visitor.cart = cart.ok_or_else(|| not_in_cart(&product.name))?;
    Ok(cart::changed(&page, &visitor, format!("The cart has {} × {}.", input.quantity, product.name)))
}

pub(crate) async fn remove(
    page: Page<Editing>,
    State(store): State<Store>,
    Path(sku): Path<String>,
    mut visitor: Visitor,
    _: Input<RemoveFromCart>,
) -> Result<Reply<RemoveFromCart>> {
    let product = store.product(sku).await?;
    visitor.cart = store.remove_from_cart(visitor.cart_id, product.sku).await?;
    Ok(cart::changed(&page, &visitor, format!("Removed {} from the cart.", product.name)))
}
