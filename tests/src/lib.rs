//! Compiles every Rust snippet in the manual.

macro_rules! manual {
    ($($page:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $page {}
    )*};
}

manual! {
    attributes: "docs/attributes.md",
    chat: "docs/chat.md",
    checks: "docs/checks.md",
    conditional: "docs/conditional.md",
    deployment: "docs/deployment.md",
    edits: "docs/edits.md",
    existing_app: "docs/existing-app.md",
    fields: "docs/fields.md",
    first_tool: "docs/first-tool.md",
    forms: "docs/forms.md",
    layouts: "docs/layouts.md",
    loaders: "docs/loaders.md",
    lookups: "docs/lookups.md",
    mcp: "docs/mcp.md",
    oauth: "docs/oauth.md",
    page_script: "docs/page-script.md",
    recipes: "docs/recipes.md",
    results: "docs/results.md",
    routing: "docs/routing.md",
    security: "docs/security.md",
    testing: "docs/testing.md",
    translation: "docs/translation.md",
    whole_jobs: "docs/whole-jobs.md",
    writes: "docs/writes.md",
}
