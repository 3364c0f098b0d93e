//! The router's behaviour over HTTP.

mod assets;
mod building;
mod failures;
mod fixture;
mod http;
mod loaders;
mod nesting;
mod once;
mod replies;
mod safety;
