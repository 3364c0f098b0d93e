//! A shop with sessions, htmx and a strict Content-Security-Policy, for people and their agents.

mod account;
mod assets;
mod cart;
mod catalog;
mod checkout;
mod error;
mod layers;
mod layout;
mod line;
mod money;
mod store;
mod visitor;

use std::num::NonZeroU32;

use axum::Extension;
use axum::middleware::{from_extractor_with_state, from_fn_with_state, map_request_with_state, map_response};
use tower_sessions::cookie::SameSite;
use tower_sessions::{MemoryStore, SessionManagerLayer};
use webmcp_axum::prelude::*;
use webmcp_axum::{Grants, Mcp};

pub use store::Store;

/// Every page and tool of the shop. Each client's agents get `calls_per_minute` calls.
pub fn router(store: Store, grants: &Grants, calls_per_minute: NonZeroU32) -> ToolRouter {
    // As a layer, the check also covers the tools' dry runs.
    let signed_in = ToolRouter::new()
        .tool("/account/orders", account::view_order_history)
        .tool("/account/logout", account::logout)
        .tool("/account/delete", account::delete_account)
        .route_layer(from_extractor_with_state::<store::User, _>(store.clone()));

    // Behind HTTPS, leave the cookie secure, and use a store that outlives the process.
    let sessions =
        SessionManagerLayer::new(MemoryStore::default()).with_same_site(SameSite::Lax).with_secure(false);

    ToolRouter::new()
        .tool_page("/", catalog::home)
        .script_tool::<catalog::HighlightProduct>("/highlight")
        .page("/products/{sku}", catalog::product)
        .tool("/products/{sku}/add", cart::add_to_cart)
        .loader(cart::stock)
        .page("/cart", cart::show)
        .tool("/cart/summary", cart::get_cart_summary)
        .tool("/cart/coupon", cart::apply_coupon)
        .tool("/cart/{sku}/quantity", line::set_quantity)
        .loader(line::load)
        .tool("/cart/{sku}/remove", line::remove)
        .page("/checkout", checkout::show)
        .tool("/checkout", checkout::place_order)
        .loader(checkout::load)
        .check(checkout::has_cart)
        .preview(checkout::preview)
        .page("/orders/{number}", checkout::receipt)
        .page("/account", account::show)
        .tool("/account/login", account::login)
        .loader(account::load)
        .merge(signed_in)
        .fallback(error::not_found)
        .layer(map_request_with_state(store.clone(), visitor::identify))
        .layer((sessions, Extension(grants.clone())))
        .layer(from_fn_with_state(layers::Limiter::new(calls_per_minute), layers::limit_agents))
        .merge(assets::router())
        .layer(map_response(layers::security_headers))
        .with_state(store)
}

/// The settings to build [`router`] with, for a shop that is served at `origin`.
pub fn settings(grants: &Grants, origin: &str) -> Settings {
    let mcp = Mcp::new(origin)
        .name("Hearth & Loom")
        .tools::<(catalog::SearchProducts, cart::AddToCart, cart::GetCartSummary, cart::Editing)>()
        .tools::<(checkout::PlaceOrder, account::ViewOrderHistory)>()
        .path_argument::<String>("/{sku}", "The product's code, from search_products or the cart.")
        .read_page(true)
        .oauth(grants, |back| format!("/account?next={back}"))
        .guests(true);
    Settings::new()
        .mcp("/mcp", mcp)
        .browsing(true)
        .bridge(true)
        .inspector(cfg!(debug_assertions))
        .shell(layout::shell)
}
