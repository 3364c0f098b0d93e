use webmcp_axum::prelude::*;

#[derive(Fields)]
struct Crossed {
    #[webmcp(length(min = 9, max = SHORT))]
    text: String,
}

const SHORT: usize = 8;

fn main() {}
