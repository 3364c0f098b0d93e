//! Placing an order. An agent fills in the address, and only the visitor handles the card.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use webmcp_axum::prelude::*;
use webmcp_axum::{Candidate, Errors, Preview, Scalar};

use crate::cart::totals;
use crate::error::{Error, Result};
use crate::layout::{Common, layout};
use crate::store::{Cart, NewOrder, Order, Store};
use crate::visitor::Visitor;

/// Order everything in the cart. The visitor types the card number and confirms.
#[webmcp_tool(consequential, output = Order, submit = "Place order")]
pub(crate) struct PlaceOrder {
    #[webmcp(version)]
    cart: String,
    /// Where to send the receipt.
    #[webmcp(autocomplete = "email")]
    email: Email,
    /// Where to send the parcel.
    #[webmcp(label = "Delivery address")]
    address: Address,
    /// Nothing is charged, so use the test number 4242 4242 4242 4242.
    // That `autocomplete` makes the field human-only.
    #[webmcp(autocomplete = "cc-number")]
    card_number: CardNumber,
}

#[derive(Fields)]
struct Address {
    /// Who receives the parcel.
    #[webmcp(length(max = 80), autocomplete = "shipping name")]
    name: String,
    /// With the house number.
    #[webmcp(length(max = 120), autocomplete = "shipping address-line1")]
    street: String,
    /// Or the town or village.
    #[webmcp(length(max = 80), autocomplete = "shipping address-level2")]
    city: String,
    /// Or the ZIP code.
    #[webmcp(length(max = 12), autocomplete = "shipping postal-code")]
    postal_code: String,
    /// We deliver only to these.
    #[webmcp(widget = "select", autocomplete = "shipping country")]
    country: Country,
}

#[derive(Choice)]
#[serde(rename_all = "UPPERCASE")]
enum Country {
    #[webmcp(label = "United States")]
    Us,
    #[webmcp(label = "Canada")]
    Ca,
    #[webmcp(label = "United Kingdom")]
    Gb,
    #[webmcp(label = "Germany")]
    De,
}

/// Digits whose check digit is right. It has no `Debug`, so it cannot slip into a log.
struct CardNumber(String);

impl Scalar for CardNumber {
    fn parse(text: &str) -> Result<Self, FieldError> {
        let number: String = text.chars().filter(|c| !c.is_whitespace() && *c != '-').collect();
        if !(12..=19).contains(&number.len()) || !number.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err("must have 12 to 19 digits".into());
        }
        let digits = number.bytes().rev().map(|byte| u32::from(byte - b'0'));
        let weighted = digits.zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
        match weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 {
            0 => Ok(Self(number)),
            _ => Err("has a mistyped digit".into()),
        }
    }

    fn format(&self) -> String {
        self.0.clone()
    }
}

pub(crate) async fn load(visitor: Visitor) -> Setup<PlaceOrder> {
    let setup = Setup::new().value("cart", visitor.cart.version());
    match visitor.user {
        Some(user) => setup.value("email", user.email),
        None => setup,
    }
}

pub(crate) async fn has_cart(visitor: Visitor, _: Candidate<PlaceOrder>) -> Errors {
    if visitor.cart.lines.is_empty() {
        return FieldError::new("cart", "Nothing can be ordered, because the cart is empty.").into();
    }
    Errors::new()
}

pub(crate) async fn preview(visitor: Visitor, _: Candidate<PlaceOrder>) -> Preview {
    let items: Vec<_> =
        visitor.cart.lines.iter().map(|line| format!("{} × {}", line.quantity, line.name)).collect();
    Preview::new().line("Items", items.join(", ")).line("To pay", visitor.cart.total)
}

pub(crate) async fn show(page: Page<(Common, PlaceOrder)>, visitor: Visitor) -> Markup {
    render(&page, &visitor)
}

fn render(page: &Page<(Common, PlaceOrder)>, visitor: &Visitor) -> Markup {
    page.describe("The checkout. No account is needed.");
    // The order is inside the form, so that a form which comes back shows what it would order now.
    let form = page.form::<PlaceOrder>().layout(|fields| {
        html! {
            .columns {
                .webmcp-form.checkout {
                    (fields.rest())
                    p.to-pay { "To pay: " b { (visitor.cart.total) } }
                    (fields.submit())
                }
                (summary(&visitor.cart))
            }
        }
    });
    layout(&page.subset(), visitor, "Checkout", html! { h1 { "Checkout" } (form) })
}

fn summary(cart: &Cart) -> Markup {
    html! {
        section.panel {
            h2 { "Your order" }
            @if cart.lines.is_empty() {
                p { "Your cart is empty. " a href="/" { "Browse the shop" } }
            }
            dl.totals {
                @for line in &cart.lines {
                    div { dt { (line.quantity) " × " (line.name) } dd { (line.total) } }
                }
            }
            (totals(cart))
        }
    }
}

pub(crate) async fn place_order(
    page: Page<(Common, PlaceOrder)>,
    State(store): State<Store>,
    visitor: Visitor,
    input: Result<Input<PlaceOrder>, Invalid<PlaceOrder>>,
) -> Result<Reply<PlaceOrder>> {
    let input = match input {
        Ok(input) => input,
        Err(invalid) => return Ok(invalid.page(render(&page, &visitor))),
    };
    // A real shop hands the card to its payment provider here.
    let PlaceOrder { cart, email, address, card_number: _card } = &*input;
    let Address { name, street, city, postal_code, country } = address;
    let order = NewOrder {
        cart: visitor.cart_id,
        cart_version: cart.clone(),
        user: visitor.user.as_ref().map(|user| user.id),
        email: email.to_string(),
        address: format!("{name}\n{street}\n{city} {postal_code}\n{}", country.format()),
    };
    let order = match store.place_order(order).await {
        // As an error of the form, which so comes back with the address in it.
        Err(Error::Refused(reason)) => {
            return Ok(input.reject(FieldError::new("cart", reason)).page(render(&page, &visitor)));
        }
        placed => placed?,
    };
    Ok(Reply::new(format!("Order {} is placed, for {}.", order.number, order.total))
        .data(&order)
        .redirect(format!("/orders/{}", order.number)))
}

pub(crate) async fn receipt(
    page: Page<Common>,
    State(store): State<Store>,
    Path(number): Path<u32>,
    visitor: Visitor,
) -> Result<Markup, Response> {
    let order = store.order(number, visitor.guest_cart_id, visitor.user.as_ref().map(|user| user.id)).await;
    let order = order.map_err(|error| error.page(&page, &visitor))?;
    let title = format!("Order {number}");
    page.describe(format!("The receipt for order {number}: {}, for {}.", order.items, order.total));
    let content = html! {
        .narrow {
            h1 { "Thank you for your order" }
            section.panel {
                h2 { (title) }
                dl.totals {
                    div { dt { "Placed on" } dd { (order.placed_on) } }
                    div { dt { "Items" } dd { (order.items) } }
                    div { dt { "Deliver to" } dd.address { (order.address) } }
                    @if let Some(code) = &order.coupon {
                        .discount { dt { "Coupon " (code) } dd { "−" (order.discount) } }
                    }
                    .total { dt { "Total" } dd { (order.total) } }
                }
            }
            p { a href="/" { "Back to the shop" } }
        }
    };
    Ok(layout(&page, &visitor, &title, content))
}
