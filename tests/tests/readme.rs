//! The README's quick start is the `hello` example.

const README: &str = include_str!("../../README.md");

fn first_block(language: &str) -> &'static str {
    let (_, rest) = README.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
fn the_code_is_the_examples() {
    assert_eq!(first_block("rust"), include_str!("../../examples/hello/src/main.rs"));
}

#[test]
fn the_dependencies_are_the_examples() {
    let manifest = include_str!("../../examples/hello/Cargo.toml")
        .replace(r#"{ version = "0.1", path = "../../webmcp-axum" }"#, r#""0.1""#);
    assert_eq!(first_block("toml"), &manifest[manifest.find("[dependencies]").unwrap()..]);
}
