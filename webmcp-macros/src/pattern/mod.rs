//! Translates an HTML `pattern` for the server and for JSON Schema.
//!
//! The three dialects differ: browsers use JavaScript's `v` flag, schemas its `u` flag, and in the
//! regex crate `\d`, `\w`, `\s` and `.` match other characters. So the pattern is parsed and
//! written out again for each.

mod parse;
mod property;
mod size;
mod write;

use write::Dialect;

use crate::ast::Pattern;

/// The error is worded as a fix.
pub(crate) fn translate(source: &str) -> Result<Pattern, String> {
    let branches = parse::pattern(source)?;
    let rust = write::anchored(&branches, Dialect::Rust);
    size::check(&rust)?;
    Ok(Pattern { html: source.to_owned(), rust, schema: write::anchored(&branches, Dialect::Schema) })
}

/// One side of a `|`.
type Branch = Vec<Node>;

enum Node {
    Start,
    End,
    Dot,
    Item(Item),
    Class { negated: bool, items: Vec<Item> },
    Group(Vec<Branch>),
    Repeat { node: Box<Node>, min: u32, max: Option<u32> },
}

/// What a class can hold.
enum Item {
    Char(char),
    Range(char, char),
    /// The letter of `\d`, `\w`, `\s` or a negation.
    Shorthand(char),
    Property {
        negated: bool,
        name: String,
    },
}

/// The characters that need a backslash outside a class.
const SYNTAX: &str = r"^$\.*+?()[]{}|";

#[cfg(test)]
mod tests;
