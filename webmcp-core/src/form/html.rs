//! Writes tags whose attribute names are only known at run time, which `html!` cannot.

use std::fmt::{Display, Write};

use compact_str::{CompactString, format_compact};

use crate::scan::Needles;

const SPECIAL: Needles<4> = Needles::of(b"<>&\"");

pub(super) fn escape(out: &mut String, text: &str) {
    SPECIAL.replace(out, text, |out, byte| {
        *out += match byte {
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'&' => "&amp;",
            _ => "&quot;",
        };
    });
}

fn attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escape(out, value);
    out.push('"');
}

pub(super) fn hidden_input(out: &mut String, name: &str, value: &str) {
    Tag::open(out, "input", Attributes::NONE)
        .set("type", "hidden")
        .set("name", name)
        .set("value", value)
        .end();
}

/// The application's attributes for an element. They replace the library's, except that classes add up.
#[derive(Clone, Default)]
pub(super) struct Attributes(Vec<(CompactString, String)>);

impl Attributes {
    pub(super) const NONE: &Self = &Self(Vec::new());

    pub(super) fn add(&mut self, name: &str, value: &dyn Display) {
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, classes)) if name == "class" => _ = write!(classes, " {value}"),
            Some((_, old)) => *old = value.to_string(),
            None => self.0.push((name.into(), value.to_string())),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// What is wrong with the first attribute that cannot be set.
    pub(super) fn mistake(&self, reserved: &[&str]) -> Option<String> {
        self.0.iter().find_map(|(name, _)| {
            if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "\"'<>/=".contains(c)) {
                Some(format!("{name:?} is not the name of an attribute"))
            } else {
                reserved
                    .contains(&name.as_str())
                    .then(|| format!("the attribute `{name}` is set by the library; remove it"))
            }
        })
    }
}

/// An opening tag that is being written.
pub(super) struct Tag<'a> {
    pub(super) out: &'a mut String,
    extra: &'a Attributes,
    has_class: bool,
}

impl<'a> Tag<'a> {
    pub(super) fn open(out: &'a mut String, name: &str, extra: &'a Attributes) -> Self {
        out.extend(["<", name]);
        Self { out, extra, has_class: false }
    }

    /// Continues a tag that is already open.
    pub(super) fn bare(out: &'a mut String) -> Self {
        Self { out, extra: Attributes::NONE, has_class: false }
    }

    pub(super) fn class(&mut self, class: &str) -> &mut Self {
        self.has_class = true;
        match self.extra.get("class") {
            Some(extra) => attribute(self.out, "class", &format!("{class} {extra}")),
            None => attribute(self.out, "class", class),
        }
        self
    }

    pub(super) fn set(&mut self, name: &str, value: &str) -> &mut Self {
        if self.extra.get(name).is_none() {
            attribute(self.out, name, value);
        }
        self
    }

    /// Sets the attribute unless the value is empty.
    pub(super) fn text(&mut self, name: &str, value: &str) -> &mut Self {
        if value.is_empty() { self } else { self.set(name, value) }
    }

    pub(super) fn some(&mut self, name: &str, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.set(name, &format_compact!("{value}")),
            None => self,
        }
    }

    pub(super) fn flag(&mut self, name: &str, set: bool) -> &mut Self {
        if set && self.extra.get(name).is_none() {
            self.out.extend([" ", name]);
        }
        self
    }

    /// Writes the application's attributes, and leaves the tag open.
    pub(super) fn finish(&mut self) {
        for (name, value) in self.extra.0.iter().filter(|(name, _)| !(self.has_class && *name == "class")) {
            attribute(self.out, name, value);
        }
    }

    pub(super) fn end(&mut self) {
        self.finish();
        self.out.push('>');
    }

    /// Ends the tag, and writes the element's text and closing tag.
    pub(super) fn around(&mut self, text: &str, name: &str) {
        self.end();
        escape(self.out, text);
        self.out.extend(["</", name, ">"]);
    }
}
