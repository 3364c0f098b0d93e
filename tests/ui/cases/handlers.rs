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

async fn ring(_: Input<Ring>) {}

async fn error_is_no_response() -> Result<Setup<Ring>, std::io::Error> {
    Ok(Setup::new())
}

fn main() {
    let _ = ToolRouter::<()>::new().tool("/ring", without_input);
    let _ = ToolRouter::<()>::new().page("/", without_page);
    let _ = ToolRouter::<()>::new().tool("/ring", axum::handler::Handler::layer(ring, axum::Extension(())));
    let _ = ToolRouter::<()>::new().loader(error_is_no_response);
}
