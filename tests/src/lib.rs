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
    browser: "docs/browser.md",
    fields: "docs/fields.md",
    forms: "docs/forms.md",
    architecture: "docs/architecture.md",
    deployment: "docs/deployment.md",
    existing_app: "docs/existing-app.md",
    first_tool: "docs/first-tool.md",
    protocol: "docs/protocol.md",
    recipes: "docs/recipes.md",
    results: "docs/results.md",
    routing: "docs/routing.md",
    security: "docs/security.md",
    testing: "docs/testing.md",
    whole_jobs: "docs/whole-jobs.md",
    writes: "docs/writes.md",
}
