//! The list of products with its search, and each product's page.

use axum::extract::{Path, State};
use axum::response::Response;
use maud::{Markup, html};
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_axum::Form;
use webmcp_axum::prelude::*;

use crate::cart::{self, AddToCart};
use crate::error::Result;
use crate::layout::{Common, layout, picture};
use crate::store::{Product, Store};
use crate::visitor::Visitor;

/// Search the shop's products and show the matches, which can then be added to the cart.
#[webmcp_tool(read_only, output = Matches, view = search_box, submit = "Search")]
#[webmcp(example(prompt = "Do you sell rugs?", arguments = r#"{"query": "rug"}"#))]
pub(crate) struct SearchProducts {
    /// Words from a product's name or description, or its SKU. Leave it out to list everything.
    #[webmcp(
        label = "Search products",
        placeholder = "Rugs, lamps, oak…",
        widget = "search",
        length(max = 100)
    )]
    query: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Matches {
    products: Vec<Product>,
}

/// Point out one of the listed products to the visitor, by scrolling to it and outlining it.
#[webmcp_tool(read_only, script)]
#[webmcp(example(prompt = "Show me which one is the kilim.", arguments = r#"{"sku": "RUG-114"}"#))]
pub(crate) struct HighlightProduct {
    /// The product's SKU, such as RUG-114.
    #[webmcp(label = "SKU", length(max = 20))]
    sku: String,
}

fn search_box(form: Form<'_, SearchProducts>) -> Markup {
    form.class("inline").layout(|fields| {
        let query = fields.get("query");
        html! {
            (query.label().class("unseen"))
            (query.control())
            (fields.submit())
            (query.help().class("unseen"))
            (query.errors())
        }
    })
}

/// The home page is also the search tool's route, so a search has an address to share.
pub(crate) async fn home(
    page: Page<(Common, AddToCart, HighlightProduct)>,
    State(store): State<Store>,
    visitor: Visitor,
    input: Input<SearchProducts>,
) -> Result<Reply<SearchProducts>> {
    let products = store.search(input.query.clone().unwrap_or_default()).await?;
    let found = match products.len() {
        0 => "No products".into(),
        1 => "1 product".into(),
        count => format!("{count} products"),
    };
    let title = input.query.as_ref().map_or("All products".into(), |query| format!("{found} for “{query}”"));
    let content = html! {
        @if input.query.is_some() {
            h1 { (title) }
            p { a href="/" { "Show all products" } }
        } @else {
            .hero {
                h1 { "Plain things, made to be used" }
                p { "Wool, oak and stoneware for every room. Take 10% off with " b { "WELCOME10" } "." }
            }
        }
        @if !products.is_empty() {
            ul.products { @for product in &products { (card(&page.subset(), product)) } }
            (page.tool::<HighlightProduct>())
        }
    };
    page.describe("The shop's products, or those that match a search.");
    let document = layout(&page.subset(), &visitor, &title, content);
    Ok(Reply::new(format!("{found} found.")).data(&Matches { products }).page(document))
}

fn card(page: &Page<AddToCart>, product: &Product) -> Markup {
    let Product { sku, name, price, stock, .. } = product;
    html! {
        li.product data-sku=(sku) {
            a href={ "/products/" (sku) } { (picture(sku)) h2 { (name) } }
            p.price { (price) (availability(*stock)) }
            @if *stock > 0 {
                // Agents see all these forms as one tool, whose `sku` picks the row.
                @let form = page.form::<AddToCart>().param("sku", sku).row("sku", sku, name);
                (form.setup(cart::within_stock(product)))
            }
        }
    }
}

fn availability(stock: u32) -> Markup {
    html! {
        @match stock {
            0 => span.stock { "Sold out" },
            1..=5 => span.stock { "Only " (stock) " left" },
            _ => {},
        }
    }
}

pub(crate) async fn product(
    page: Page<(Common, AddToCart)>,
    State(store): State<Store>,
    Path(sku): Path<String>,
    visitor: Visitor,
) -> Result<Markup, Response> {
    let product = store.product(sku).await.map_err(|error| error.page(&page.subset(), &visitor))?;
    let Product { sku, name, description, price, stock } = product;
    page.describe(format!("{name} ({sku}), {price}, {stock} in stock. {description}"));
    let content = html! {
        article.detail {
            (picture(&sku))
            div {
                p.muted { (sku) }
                h1 { (name) }
                p.price { (price) (availability(stock)) }
                p { (description) }
                // The loader leaves the form out if the product is sold out.
                (page.form::<AddToCart>())
                p.muted { "Free delivery, and returns within 30 days." }
            }
        }
    };
    Ok(layout(&page.subset(), &visitor, &name, content))
}
