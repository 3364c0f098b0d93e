//! An airline's site in English and German: search flights, book them, change the booking, add documents.

mod book;
mod booking;
mod db;
mod documents;
mod error;
mod language;
mod layout;
mod party;
mod search;
mod trip;

use axum::http::header;
use axum::middleware::map_request;
use axum::routing::get;
use webmcp_axum::prelude::*;

pub use book::BookTrip;
pub use booking::ChangeBooking;
pub use db::Db;
pub use search::SearchFlights;

pub fn router() -> ToolRouter<Db> {
    let stylesheet = ([(header::CONTENT_TYPE, "text/css")], include_str!("style.css"));
    ToolRouter::new()
        .page("/", search::home)
        .tool_page("/flights", search::search)
        .loader(search::load)
        .page("/trips/{trip}", book::show)
        .tool("/trips/{trip}", book::book)
        .preview(book::preview)
        .page("/bookings/{id}", booking::show)
        .tool("/bookings/{id}", booking::change)
        .loader(booking::load)
        .preview(booking::preview)
        .page("/bookings/{id}/documents", documents::show)
        .tool("/bookings/{id}/documents", documents::add)
        .loader(documents::load)
        .tool("/bookings/{id}/documents/{document}/delete", documents::delete)
        .tool("/language", language::set)
        .route("/language/{tag}", get(language::switch))
        .route("/style.css", get(stylesheet))
        .fallback(error::not_found)
        .layer(map_request(language::choose))
}

pub fn settings() -> Settings {
    Settings::new()
        .browsing(true)
        .inspector(cfg!(debug_assertions))
        .shell(layout::shell)
        .theme(layout::theme())
}
