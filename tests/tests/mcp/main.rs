//! The endpoint for remote MCP clients, in this process.

mod calls;
mod chat;
mod contract;
mod desk;
mod fields;
mod hand_over;
mod isolation;
mod links;
mod oauth;
mod protocol;
mod questions;
mod released;
mod repeats;
mod shop;
mod sign_in;
mod wire;
