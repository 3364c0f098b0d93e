use webmcp_axum::prelude::*;

#[derive(Choice)]
enum Size {
    Small,
    Large,
}

/// Two sources of choices, or a control that cannot be.
#[webmcp_tool]
struct Contradictory {
    #[webmcp(lookup, choices)]
    listed: u32,
    #[webmcp(lookup, human_only)]
    secret: u32,
    #[webmcp(choices_by = "listed", widget = "radios")]
    radios: u32,
}

/// A type that has its own choices.
#[webmcp_tool]
struct Closed {
    #[webmcp(lookup)]
    size: Size,
}

async fn find_without_search() -> Vec<(u32, String)> {
    Vec::new()
}

fn main() {
    let _ = ToolRouter::<()>::new().lookup("person", find_without_search);
}
