use axum::http::HeaderMap;
use webmcp_axum::prelude::*;

/// Ring the bell.
#[webmcp_tool]
struct Ring;

async fn page_second(_: HeaderMap, _: Page<Ring>) {}

async fn input_first(_: Input<Ring>, _: HeaderMap) {}

/// Choose a name.
#[webmcp_tool]
struct Rename {
    #[webmcp(check = is_free)]
    name: String,
}

async fn is_free(_: &str) -> Result<(), &'static str> {
    Ok(())
}

fn main() {
    let _ = ToolRouter::<()>::new().page("/", page_second);
    let _ = ToolRouter::<()>::new().tool("/ring", input_first);
}
