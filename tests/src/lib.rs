//! Compiles every Rust snippet in the manual.

macro_rules! manual {
    ($($page:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $page {}
    )*};
}

manual! {
    fields: "docs/fields.md",
    forms: "docs/forms.md",
    protocol: "docs/protocol.md",
}
