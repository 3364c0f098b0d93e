//! Writes tags whose attribute names are only known at run time, which `html!` cannot.

use std::fmt::{Display, Write};

use maud::{Markup, PreEscaped, Render};

pub(super) fn hidden_input(out: &mut String, name: &str, value: &str) {
    Tag::open(out, "input").set("type", "hidden").set("name", name).set("value", value).end();
}

/// HTML's attributes that count by being there, whatever their value.
const BOOLEAN: [&str; 10] = [
    "autofocus",
    "checked",
    "disabled",
    "formnovalidate",
    "hidden",
    "inert",
    "multiple",
    "novalidate",
    "readonly",
    "required",
];

/// The application's attributes for an element. They replace the library's, except that classes add up.
#[derive(Clone, Default)]
pub(super) struct Attributes(Vec<(String, String)>);

impl Attributes {
    pub(super) const NONE: &Self = &Self(Vec::new());

    pub(super) fn add(&mut self, name: &str, value: &dyn Display) {
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, classes)) if name == "class" => _ = write!(classes, " {value}"),
            Some((_, old)) => *old = value.to_string(),
            None => self.0.push((name.into(), value.to_string())),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// What is wrong with the first attribute that cannot be set.
    pub(super) fn mistake(&self, reserved: &[&str]) -> Option<String> {
        for (name, _) in &self.0 {
            if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "\"'<>/=".contains(c)) {
                return Some(format!("{name:?} is not the name of an attribute"));
            }
            if reserved.contains(&name.as_str()) {
                return Some(format!("the attribute `{name}` is set by the library; remove it"));
            }
        }
        None
    }
}

/// An opening tag that is being written. maud escapes the values.
pub(super) struct Tag<'a> {
    out: &'a mut String,
    name: &'static str,
    extra: &'a Attributes,
    has_class: bool,
}

impl<'a> Tag<'a> {
    #[inline]
    pub(super) fn open(out: &'a mut String, name: &'static str) -> Self {
        Self::open_with(out, name, Attributes::NONE)
    }

    #[inline]
    pub(super) fn open_with(out: &'a mut String, name: &'static str, extra: &'a Attributes) -> Self {
        out.push('<');
        out.push_str(name);
        Self { out, name, extra, has_class: false }
    }

    pub(super) fn class(&mut self, class: &str) -> &mut Self {
        self.has_class = true;
        match self.extra.get("class") {
            Some(extra) => self.attribute("class", format_args!("{class} {extra}")),
            None => self.attribute("class", class),
        }
        self
    }

    #[inline]
    pub(super) fn set(&mut self, name: &str, value: impl Render) -> &mut Self {
        if self.extra.get(name).is_none() {
            self.attribute(name, value);
        }
        self
    }

    /// Sets the attribute unless the value is empty.
    pub(super) fn text(&mut self, name: &str, value: &str) -> &mut Self {
        if value.is_empty() { self } else { self.set(name, value) }
    }

    pub(super) fn some(&mut self, name: &str, value: Option<impl Render>) -> &mut Self {
        match value {
            Some(value) => self.set(name, value),
            None => self,
        }
    }

    pub(super) fn flag(&mut self, name: &str, is_set: bool) -> &mut Self {
        if is_set && self.extra.get(name).is_none() {
            self.out.extend([" ", name]);
        }
        self
    }

    /// Ends the opening tag, after the application's attributes.
    pub(super) fn end(&mut self) {
        for (name, value) in &self.extra.0 {
            let is_written = name == "class" && self.has_class;
            let is_off = value == "false" && BOOLEAN.iter().any(|known| known.eq_ignore_ascii_case(name));
            if !is_written && !is_off {
                self.attribute(name, value);
            }
        }
        self.out.push('>');
    }

    /// Ends the opening tag, and writes the element's content and closing tag.
    pub(super) fn around(&mut self, content: impl Render) {
        self.end();
        content.render_to(self.out);
        self.out.extend(["</", self.name, ">"]);
    }

    #[inline]
    fn attribute(&mut self, name: &str, value: impl Render) {
        self.out.push(' ');
        self.out.push_str(name);
        self.out.push_str("=\"");
        value.render_to(self.out);
        self.out.push('"');
    }
}

/// Several ids as the value of one attribute, or nothing if there are none.
pub(super) fn id_list(ids: impl IntoIterator<Item = Markup>) -> Option<Markup> {
    let ids: Vec<_> = ids.into_iter().map(Markup::into_string).collect();
    (!ids.is_empty()).then(|| PreEscaped(ids.join(" ")))
}
