use webmcp_axum::prelude::*;

/// Count the seats.
#[webmcp_tool(read_only, output = u8)]
struct Count;

/// Ring the bell.
#[webmcp_tool]
struct Ring;

struct Plain;

async fn without_input() -> Reply<Ring> {
    Reply::new("Rung.")
}

async fn without_page(_: axum::http::HeaderMap) {}

async fn wrong_data(_: Input<Count>) -> Reply<Count> {
    Reply::<Count>::new("Many.").data(&"many")
}

async fn undeclared_data(_: Input<Ring>) -> Reply<Ring> {
    Reply::new("Rung.").data(&1)
}

fn not_a_tool(page: Page<Ring>) {
    page.form::<Plain>();
}

fn main() {
    let _ = ToolRouter::<()>::new().tool("/ring", without_input);
    let _ = ToolRouter::<()>::new().page("/", without_page);
}
