//! The router's behaviour over HTTP.

mod assets;
mod blank_form;
mod building;
mod failures;
mod fixture;
mod hostile_text;
mod http;
mod limits;
mod loaders;
mod nesting;
mod once;
mod replies;
mod safety;
