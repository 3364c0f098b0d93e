//! Each crate's top-level modules import each other in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Imports = BTreeMap<String, BTreeSet<String>>;

/// `docs/architecture.md` says what each one does.
const CORE: [&str; 17] = [
    "json", "locale", "limits", "spelling", "error", "status", "field", "schema", "protocol", "tool",
    "setup", "input", "form", "manifest", "bundle", "review", "lib",
];
const AXUM: [&str; 20] = [
    "digest",
    "headers",
    "assets",
    "call",
    "outcome",
    "reply",
    "audit",
    "reading",
    "visit",
    "store",
    "once",
    "site",
    "request",
    "extract",
    "respond",
    "mcp",
    "inspector",
    "router",
    "testing",
    "lib",
];

#[test]
fn each_module_of_the_core_imports_only_earlier_ones() {
    let imports = imports(&source("webmcp-core"));
    assert!(imports["form"].contains("tool") && imports["form"].contains("error"), "{imports:#?}");
    assert_in_order(&imports, &CORE);
}

#[test]
fn each_module_of_the_axum_crate_imports_only_earlier_ones() {
    let imports = imports(&source("webmcp-axum"));
    assert!(imports["request"].contains("once") && imports["extract"].contains("request"), "{imports:#?}");
    assert_in_order(&imports, &AXUM);
}

#[test]
fn the_axum_crate_only_passes_on_what_is_meant_for_generated_code() {
    let code = code(&source("webmcp-axum"));
    let uses: Vec<_> =
        code.split(';').filter(|statement| statement.contains("webmcp_core::generated")).collect();
    assert!(
        matches!(uses[..], [only] if only.ends_with("pub use webmcp_core::generated as __private")),
        "{uses:?}"
    );
}

#[test]
fn each_kind_of_import_is_found() {
    assert_eq!(named("use crate::{A, b::{C, D}, e::F}; crate::g::h()"), ["A", "b", "e", "g"]);
}

fn source(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src")
}

fn assert_in_order(imports: &Imports, order: &[&str]) {
    let place =
        |module: &str| order.iter().position(|own| *own == module).unwrap_or_else(|| panic!("{module}"));
    for (module, used) in imports {
        let own = used.iter().filter(|used| imports.contains_key(*used));
        let later: Vec<_> = own.filter(|used| place(used) > place(module)).collect();
        assert!(later.is_empty(), "`{module}` imports {later:?}");
    }
}

fn imports(folder: &Path) -> Imports {
    let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
    let mut imports = Imports::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let code = code(&path);
        let used = named(&code).into_iter().map(|name| home(&root, name)).filter(|used| *used != module);
        let used = used.collect();
        imports.insert(module, used);
    }
    imports
}

/// The source of a file or a whole folder, without its tests and its comments, whose links import nothing.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    source
        .lines()
        .take_while(|line| *line != "#[cfg(test)]")
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect()
}

/// The first name of each path that starts at `crate`.
fn named(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        if !rest.starts_with('{') {
            names.extend(words(rest).next());
            continue;
        }
        let mut depth = 0;
        for (at, mark) in rest.match_indices(['{', '}', ',', ';']).take_while(|(_, mark)| *mark != ";") {
            depth += i32::from(mark == "{") - i32::from(mark == "}");
            if depth == 1 && mark != "}" {
                names.extend(words(&rest[at..]).next());
            }
        }
    }
    names
}

/// The module that the crate's root re-exports a name from, or else the name itself.
fn home(root: &str, name: &str) -> String {
    let statements = root.split("\npub use ").skip(1).filter_map(|rest| rest.split(';').next());
    let mut exporting = statements.filter(|statement| words(statement).any(|word| word == name));
    exporting.next().and_then(|statement| words(statement).next()).unwrap_or(name).into()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
