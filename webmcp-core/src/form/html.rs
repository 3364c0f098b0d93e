//! Writes tags whose attribute names are only known at run time, which `html!` cannot, straight to the buffer.

use std::fmt::{Display, Write};

use maud::{Markup, PreEscaped, Render};

/// Text that is escaped. Unlike maud, it copies text that needs no escaping in one piece.
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(pub(super) &'a str);

impl Render for Text<'_> {
    fn render_to(&self, out: &mut String) {
        // Without an early exit, the compiler tests many bytes at once.
        let has_markup =
            self.0.bytes().fold(false, |found, byte| found | matches!(byte, b'&' | b'<' | b'>' | b'"'));
        if has_markup { self.0.render_to(out) } else { out.push_str(self.0) }
    }
}

/// The id of a control, such as `book-guests`, or of something that belongs to it.
#[derive(Clone, Copy)]
pub(super) struct Id<'a> {
    control: &'a Markup,
    option: Option<usize>,
    suffix: &'static str,
}

impl<'a> Id<'a> {
    pub(super) fn new(control: &'a Markup) -> Self {
        Self { control, option: None, suffix: "" }
    }

    pub(super) fn option(self, index: usize) -> Self {
        Self { option: Some(index), ..self }
    }

    pub(super) fn with(self, suffix: &'static str) -> Self {
        Self { suffix, ..self }
    }
}

impl Render for Id<'_> {
    fn render_to(&self, out: &mut String) {
        out.push_str(&self.control.0);
        if let Some(index) = self.option {
            out.push('-');
            index.render_to(out);
        }
        out.push_str(self.suffix);
    }
}

pub(super) fn hidden_input(out: &mut String, name: &str, value: &str) {
    Tag::open(out, "input").word("type", "hidden").set("name", name).set("value", value).end();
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

/// An opening tag that is being written. Its methods are inlined, so that constant names are copied without a call.
pub(super) struct Tag<'a> {
    out: &'a mut String,
    name: &'static str,
    extra: &'a Attributes,
    has_class: bool,
}

impl<'a> Tag<'a> {
    #[inline(always)]
    pub(super) fn open(out: &'a mut String, name: &'static str) -> Self {
        Self::open_with(out, name, Attributes::NONE)
    }

    #[inline(always)]
    pub(super) fn open_with(out: &'a mut String, name: &'static str, extra: &'a Attributes) -> Self {
        out.push('<');
        out.push_str(name);
        Self { out, name, extra, has_class: false }
    }

    #[inline(always)]
    pub(super) fn class(&mut self, class: &'static str) -> &mut Self {
        self.has_class = true;
        if self.is_replaced("class") {
            self.attribute("class", [class, " ", self.extra.get("class").unwrap_or_default()].concat());
        } else {
            self.attribute("class", PreEscaped(class));
        }
        self
    }

    #[inline(always)]
    pub(super) fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.render(name, Text(value))
    }

    #[inline(always)]
    pub(super) fn render(&mut self, name: &str, value: impl Render) -> &mut Self {
        if !self.is_replaced(name) {
            self.attribute(name, value);
        }
        self
    }

    /// For the library's own words, which need no escaping.
    #[inline(always)]
    pub(super) fn word(&mut self, name: &str, value: &'static str) -> &mut Self {
        self.render(name, PreEscaped(value))
    }

    /// Sets the attribute unless the value is empty.
    #[inline(always)]
    pub(super) fn text(&mut self, name: &str, value: &str) -> &mut Self {
        if value.is_empty() { self } else { self.set(name, value) }
    }

    #[inline(always)]
    pub(super) fn some(&mut self, name: &str, value: Option<impl Render>) -> &mut Self {
        match value {
            Some(value) => self.render(name, value),
            None => self,
        }
    }

    /// Sets the attribute to the ids that are there, unless there are none.
    #[inline(always)]
    pub(super) fn ids(&mut self, name: &str, ids: &[Option<Id<'_>>]) -> &mut Self {
        self.some(name, ids.iter().any(Option::is_some).then_some(IdList(ids)))
    }

    #[inline(always)]
    pub(super) fn flag(&mut self, name: &str, is_set: bool) -> &mut Self {
        if is_set && !self.is_replaced(name) {
            self.out.push(' ');
            self.out.push_str(name);
        }
        self
    }

    /// How much the buffer holds.
    pub(super) fn offset(&self) -> usize {
        self.out.len()
    }

    /// Ends the opening tag, after the application's attributes.
    #[inline(always)]
    pub(super) fn end(&mut self) {
        if !self.extra.0.is_empty() {
            self.write_extra();
        }
        self.out.push('>');
    }

    fn write_extra(&mut self) {
        for (name, value) in &self.extra.0 {
            let is_written = name == "class" && self.has_class;
            let is_off = value == "false" && BOOLEAN.iter().any(|known| known.eq_ignore_ascii_case(name));
            if !is_written && !is_off {
                self.attribute(name, value);
            }
        }
    }

    /// Ends the opening tag, and writes the element's content and closing tag.
    #[inline(always)]
    pub(super) fn around(&mut self, content: impl Render) {
        self.end();
        content.render_to(self.out);
        self.out.push_str("</");
        self.out.push_str(self.name);
        self.out.push('>');
    }

    #[inline(always)]
    fn is_replaced(&self, name: &str) -> bool {
        !self.extra.0.is_empty() && self.extra.get(name).is_some()
    }

    #[inline(always)]
    fn attribute(&mut self, name: &str, value: impl Render) {
        self.out.push(' ');
        self.out.push_str(name);
        self.out.push_str("=\"");
        value.render_to(self.out);
        self.out.push('"');
    }
}

struct IdList<'a>(&'a [Option<Id<'a>>]);

impl Render for IdList<'_> {
    fn render_to(&self, out: &mut String) {
        for (index, id) in self.0.iter().flatten().enumerate() {
            if index > 0 {
                out.push(' ');
            }
            id.render_to(out);
        }
    }
}
