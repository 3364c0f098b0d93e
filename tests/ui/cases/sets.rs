use maud::{Markup, html};
use webmcp_axum::prelude::*;

/// Search.
#[webmcp_tool(read_only)]
struct Search;

/// Sign in.
#[webmcp_tool]
struct Login {
    #[webmcp(widget = "password")]
    password: String,
}

async fn not_in_set(page: Page<Search>) -> Markup {
    html! { (page.form::<Login>()) }
}

async fn not_a_subset(page: Page<Search>) {
    page.subset::<(Search, Login)>();
}

async fn formless_secret(page: Page<Login>) -> Markup {
    html! { (page.tool::<Login>()) }
}

async fn duplicate(_: Page<(Search, (Login, Search))>) {}

macro_rules! tools {
    ($set:ident: $($tool:ident)*) => {
        $(#[webmcp_tool(description = "One of many.")] struct $tool;)*
        type $set = ($($tool),*);
    };
}

tools!(First: A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15);
tools!(Second: B0 B1 B2 B3 B4 B5 B6 B7 B8 B9 B10 B11 B12 B13 B14);

async fn full(_: Page<(First, Second)>) {}

async fn too_many(_: Page<(First, Second, Search)>) {}

fn main() {
    let _ = ToolRouter::<()>::new()
        .page("/a", not_in_set)
        .page("/b", not_a_subset)
        .page("/c", formless_secret)
        .page("/d", duplicate)
        .page("/e", full)
        .page("/f", too_many);
}
