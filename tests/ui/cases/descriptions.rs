use webmcp_axum::prelude::*;

#[webmcp_tool]
struct Missing;

#[webmcp_tool(description = " ")]
struct Blank;

/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
/// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
#[webmcp_tool]
struct Oversized;

#[webmcp_tool(description = "Two\nlines.", title = "")]
struct Control;

#[doc = concat!("Computed", ".")]
#[webmcp_tool]
struct Computed;

#[derive(Fields)]
struct Group {
    /// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
    /// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
    /// Much too long. Much too long. Much too long. Much too long. Much too long. Much too long.
    long: String,
    #[webmcp(label = "Tab\tbed")]
    control: String,
}

fn main() {}
