//! The router's behaviour over HTTP.

mod abandoned;
mod assets;
mod blank_form;
mod building;
mod failures;
mod fixture;
mod flash;
mod headers;
mod hostile_text;
mod http;
mod limits;
mod loaders;
mod nesting;
mod once;
mod other_pages;
mod queries;
mod records;
mod released;
mod repeats;
mod replies;
mod results;
mod safety;
mod senders;
mod store;
mod uploads;
mod visitors;
