use webmcp_axum::prelude::*;

#[derive(Choice)]
enum Size {
    Small,
    Large,
}

#[derive(Fields)]
struct Mismatched {
    nested: Option<Option<u8>>,
    #[webmcp(length(max = 3))]
    length: u8,
    #[webmcp(pattern = "[0-9]+")]
    pattern: u8,
    #[webmcp(items(max = 3))]
    items: String,
    #[webmcp(ticked)]
    ticked: Option<bool>,
    #[webmcp(max_size = 1024, accept = ".pdf")]
    file: String,
    #[webmcp(choices)]
    choices: Upload,
    #[webmcp(range(min = 1, max = 3))]
    text: String,
    #[webmcp(range(min = 1, max = 300))]
    narrow: u8,
    #[webmcp(range(max = 2.5))]
    fraction: u8,
    #[webmcp(range(min = "19:30"))]
    date: jiff::civil::Date,
    #[webmcp(step = 0.5)]
    step: u8,
    #[webmcp(widget = "select")]
    select: String,
    #[webmcp(widget = "radios")]
    radios: Vec<Size>,
    #[webmcp(widget = "checkboxes")]
    checkboxes: Size,
    #[webmcp(widget = "textarea")]
    textarea: u8,
}

fn main() {}
