//! Fields that only apply at times, and fields that are defined at run time.

#![allow(dead_code, reason = "fields are read through Debug, and the forms' tests use more of the helpers")]

#[macro_use]
#[path = "../forms/site.rs"]
mod site;
#[path = "../forms/document.rs"]
mod document;

mod dynamic;
mod properties;
mod scenarios;
mod variants;
mod when;

use axum::extract::Request;
use axum::middleware::map_request;
use webmcp_axum::{Locale, ToolRouter, Visit};

/// Every request gets this catalogue.
fn translated(routes: ToolRouter, catalogue: &'static [(&str, &str)]) -> ToolRouter {
    let lookup = |text: &str| catalogue.iter().find(|entry| entry.0 == text).map(|entry| entry.1.into());
    let locale = Locale::new("de", lookup);
    routes.layer(map_request(move |mut request: Request| {
        Visit::of(&mut request).locale(locale.clone());
        async { request }
    }))
}
