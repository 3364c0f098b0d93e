use webmcp_axum::prelude::*;

/// A handler.
#[webmcp_tool]
fn handler() {}

/// A tuple struct.
#[webmcp_tool]
struct Tuple(String);

/// An enum.
#[webmcp_tool]
enum Either {
    Left,
    Right,
}

/// A generic struct.
#[webmcp_tool]
struct Borrowed<'a> {
    query: &'a str,
}

#[derive(Fields)]
#[webmcp(read_only)]
struct Group {
    query: String,
}

fn main() {
    handler();
}
