use webmcp_axum::prelude::*;

#[derive(Fields)]
struct Spelling {
    #[webmcp(lenght(max = 3))]
    misspelt: String,
    #[webmcp(required)]
    borrowed: String,
    #[webmcp(length = 3)]
    no_list: String,
    #[webmcp(length(maximum = 3))]
    no_such_end: String,
    #[webmcp(label = "A")]
    #[webmcp(label = "B")]
    repeated: String,
    #[webmcp(widget = "radio")]
    widget: bool,
    #[webmcp(choices("a", "b"))]
    listed: String,
    #[webmcp(accept = "pdf")]
    file: Upload,
    #[webmcp = "x"]
    bare: String,
}

#[derive(Fields)]
struct Patterns {
    #[webmcp(pattern = "[a-z_-]+")]
    unescaped: String,
    #[webmcp(pattern = "(?=a)a")]
    lookahead: String,
    #[webmcp(pattern = "(a")]
    unclosed: String,
}

#[derive(Fields)]
struct Checks {
    start: u8,
    #[serde(skip)]
    skipped: u8,
    #[webmcp(check = after(strat))]
    misspelt: u8,
    #[webmcp(check = after(itself))]
    itself: u8,
    #[webmcp(check = after(skipped))]
    absent: u8,
    #[webmcp(check = after(3))]
    literal: u8,
    #[webmcp(check = "after")]
    quoted: u8,
}

fn main() {}
