use webmcp_axum::prelude::*;

/// Two risks.
#[webmcp_tool(autosubmit, consequential)]
struct TwoRisks;

/// A write is a POST already.
#[webmcp_tool(post)]
struct Post;

/// Nobody is asked.
#[webmcp_tool(read_only, wait, phrase = "yes")]
struct AtOnce;

/// Two owners.
#[webmcp_tool(native, script)]
struct TwoOwners;

/// A phrase that cannot be typed.
#[webmcp_tool(consequential, phrase = "delete ")]
struct Padded;

/// Annotations.
#[webmcp_tool(annotations("readOnlyHint" = true, "x-a" = 1, "x-a" = 2, "x-b" = [1]))]
struct Annotated;

/// A misspelt word, which `post` is not blamed for.
#[webmcp_tool(readonly, post)]
struct Misspelt;

/// Four independent mistakes.
#[webmcp_tool(title = "A", title = "B", unlisted = true, name = search, path = "/search")]
struct Several;

/// A missing comma.
#[webmcp_tool(read_only untrusted_output)]
struct Comma;

/// Examples.
#[webmcp_tool(example(arguments = "{}"), example(promt = "Find soup"))]
struct Examples;

// The stand-in impls keep the uses of a faulty tool free of errors.
async fn page(page: Page<(TwoRisks, Several)>) -> maud::Markup {
    maud::html! { (page.form::<Several>()) }
}

async fn handler(_: Input<Several>) -> Reply<Several> {
    Reply::new("Done.")
}

fn main() {
    let _ = ToolRouter::<()>::new().page("/", page).tool("/several", handler);
}
