//! Writes a parsed pattern in another dialect.

use super::{Branch, Item, Node, SYNTAX};

/// JavaScript's `\s`. Unlike Unicode's white space it has U+FEFF and lacks U+0085.
const SPACE: &str = r"\t-\r \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Rust,
    Schema,
}

pub(super) fn anchored(branches: &[Branch], dialect: Dialect) -> String {
    let mut writer = Writer { text: "^".into(), dialect };
    if let [branch] = branches {
        let mut nodes = branch.as_slice();
        if let [Node::Start, rest @ ..] = nodes {
            nodes = rest;
        }
        if let [rest @ .., Node::End] = nodes {
            nodes = rest;
        }
        nodes.iter().for_each(|node| writer.node(node));
    } else {
        writer.group(branches);
    }
    writer.text + "$"
}

struct Writer {
    text: String,
    dialect: Dialect,
}

impl Writer {
    fn group(&mut self, branches: &[Branch]) {
        self.text += "(?:";
        for (index, branch) in branches.iter().enumerate() {
            if index > 0 {
                self.text += "|";
            }
            branch.iter().for_each(|node| self.node(node));
        }
        self.text += ")";
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Start => self.text += "^",
            Node::End => self.text += "$",
            Node::Dot if self.dialect == Dialect::Rust => self.text += r"[^\n\r\u2028\u2029]",
            Node::Dot => self.text += ".",
            Node::Item(item) => self.item(item, false),
            Node::Class { negated, items } => {
                self.text += if *negated { "[^" } else { "[" };
                items.iter().for_each(|item| self.item(item, true));
                self.text += "]";
            }
            Node::Group(branches) => self.group(branches),
            Node::Repeat { node, min, max } => {
                self.node(node);
                self.text += &match (min, max) {
                    (0, None) => "*".into(),
                    (1, None) => "+".into(),
                    (0, Some(1)) => "?".into(),
                    (_, None) => format!("{{{min},}}"),
                    (_, Some(max)) if max == min => format!("{{{min}}}"),
                    (_, Some(max)) => format!("{{{min},{max}}}"),
                };
            }
        }
    }

    fn item(&mut self, item: &Item, in_class: bool) {
        match *item {
            Item::Char(c) => self.char(c, in_class),
            Item::Range(first, last) => {
                self.char(first, true);
                self.text += "-";
                self.char(last, true);
            }
            Item::Shorthand(letter) if self.dialect == Dialect::Schema => self.text.extend(['\\', letter]),
            Item::Shorthand(letter) => {
                let members = match letter {
                    'd' | 'D' => "0-9",
                    'w' | 'W' => "0-9A-Za-z_",
                    _ => SPACE,
                };
                self.text.extend([if letter.is_ascii_uppercase() { "[^" } else { "[" }, members, "]"]);
            }
            Item::Property { negated, ref name } => {
                self.text.extend([if negated { r"\P{" } else { r"\p{" }, name, "}"]);
            }
        }
    }

    /// Uses only escapes that both dialects read alike.
    fn char(&mut self, c: char, in_class: bool) {
        let is_special = if in_class { r"\[]^-".contains(c) } else { SYNTAX.contains(c) };
        let would_be_operator = in_class && matches!(c, '&' | '~') && self.text.ends_with(c);
        if is_special {
            self.text.extend(['\\', c]);
        } else if would_be_operator || c.is_control() || c.is_whitespace() && c != ' ' {
            self.text += &format!(r"\u{:04X}", u32::from(c));
        } else {
            self.text.push(c);
        }
    }
}
