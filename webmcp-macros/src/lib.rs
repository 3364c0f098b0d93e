//! The attribute and derive macros behind `webmcp-axum`, which re-exports them.

#![warn(missing_docs)]

mod ast;
mod case;
mod check;
mod expand;
mod mistakes;
mod parse;
mod pattern;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Declares a tool.
#[proc_macro_attribute]
pub fn webmcp_tool(args: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(args.into(), item.into()).into()
}

/// Declares a tool.
#[proc_macro_derive(Tool, attributes(webmcp, serde))]
pub fn derive_tool(input: TokenStream) -> TokenStream {
    expand::tool(&parse_macro_input!(input)).into()
}

/// Declares a group of fields.
#[proc_macro_derive(Fields, attributes(webmcp, serde))]
pub fn derive_fields(input: TokenStream) -> TokenStream {
    expand::fields(&parse_macro_input!(input)).into()
}

/// Declares a choice.
#[proc_macro_derive(Choice, attributes(webmcp, serde))]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    expand::choice(&parse_macro_input!(input)).into()
}
