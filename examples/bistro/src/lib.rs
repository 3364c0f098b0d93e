//! A restaurant's site: search the menu, check availability, reserve a table.

mod availability;
mod booking;
mod db;
mod hours;
mod layout;
mod menu;
mod reserve;
mod seats;

use axum::http::header;
use axum::response::Redirect;
use axum::routing::get;
use webmcp_axum::Mcp;
use webmcp_axum::prelude::*;

pub use availability::CheckAvailability;
pub use db::Db;
pub use menu::SearchMenu;
pub use reserve::Reserve;

pub fn router() -> ToolRouter<Db> {
    let stylesheet = ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css"));
    reserve::routes()
        .route("/reserve", get(Redirect::to("/#reserve")))
        .tool_page("/menu", menu::search)
        .tool("/availability", availability::check)
        .loader(hours::within_a_year::<CheckAvailability>)
        .page("/bookings/{id}", booking::show)
        .route("/style.css", get(stylesheet))
        .fallback(layout::not_found)
}

/// `origin` is where visitors find the site, such as `https://bistro.example`.
pub fn settings(origin: &str) -> Settings {
    let mcp = Mcp::new(origin)
        .name(layout::NAME)
        .tools::<(SearchMenu, CheckAvailability, Reserve)>()
        .read_page(true);
    Settings::new()
        .mcp("/mcp", mcp)
        .browsing(true)
        .inspector(cfg!(debug_assertions))
        .shell(layout::shell::<()>)
}
