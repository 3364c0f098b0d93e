//! Forms through a real router: what is rendered, what is read, and what is refused.

#[macro_use]
mod site;
mod document;

mod edits;
mod faults;
mod files;
mod input;
mod language;
mod layouts;
mod properties;
mod rows;
mod rules;
mod schemas;
mod setup;
mod structure;
mod types;
mod typing;
mod widgets;
