//! Fieldsets: nested structs and lists of rows, the error summary and the submit button.

use std::fmt::Write;

use compact_str::format_compact;
use maud::{Markup, Render};

use super::context::Context;
use super::html::{Attributes, Tag, escape, hidden_input};
use super::{BoundField, Layout};
use crate::field::Value;
use crate::locale::fill;

type Inner<'a> = Option<&'a dyn Fn(&Layout<'_>) -> Markup>;

impl BoundField<'_> {
    pub(super) fn write_structure(&self, out: &mut String, inner: Inner<'_>) {
        let list = self.spec.list.filter(|_| self.is_rows());
        let mut tag = self.open(out, "fieldset", if list.is_some() { "webmcp-rows" } else { "webmcp-group" });
        if let Some(list) = list {
            tag.set("data-webmcp-rows", &self.path).some("data-min", list.min).some("data-max", list.max);
        }
        tag.some("aria-describedby", self.is_invalid().then(|| format!("{}-error", self.id()))).end();
        self.write(out, |field, out| {
            field.caption(Tag::open(&mut out.text, "legend", Attributes::NONE), "legend");
            field.help(out, Attributes::NONE);
            field.errors(out, Attributes::NONE);
        });
        match list {
            Some(_) => self.write_rows(out, inner),
            None => self.write_fields(out, inner, self.lenient || self.spec.optional),
        }
        *out += "</fieldset>";
    }

    fn open<'o>(&'o self, out: &'o mut String, name: &str, class: &str) -> Tag<'o> {
        let mut tag = Tag::open(out, name, self.form.theme().map_or(Attributes::NONE, |theme| &theme.group));
        tag.class(class).set("id", &self.id());
        tag
    }

    fn write_fields(&self, out: &mut String, inner: Inner<'_>, lenient: bool) {
        let Some(specs) = self.spec.fields() else { return };
        let fields = Layout::new(self.form, specs, &self.path, self.value, lenient);
        match inner.map(|layout| layout(&fields)) {
            Some(markup) => {
                *out += &markup.0;
                fields.complete(out, &markup.0);
            }
            None => fields.write_all(out),
        }
    }

    fn write_rows(&self, out: &mut String, inner: Inner<'_>) {
        let (spec, rows) = (self.spec, self.value.items());
        let list = spec.list.unwrap_or_default();
        let least = if self.lenient || spec.optional { 0 } else { list.min.unwrap_or(0) };
        // An empty control is skipped when it is submitted, so offering one costs nothing.
        let count = rows.len().max(least).max(usize::from(spec.fields().is_none()));
        let blank = spec.new_row();
        for index in 0..count {
            let value = rows.get(index).unwrap_or(&blank);
            self.write_row(out, inner, Some(index), value, count > least);
        }
        *out += "<template>";
        self.write_row(out, inner, None, &blank, true);
        *out += "</template>";
        self.write_button(out, "_add", ["Add", "Add {item}"], list.max.is_none_or(|max| count < max));
    }

    /// A row without an index is the pattern from which script makes new ones.
    fn write_row(
        &self,
        out: &mut String,
        inner: Inner<'_>,
        index: Option<usize>,
        value: &Value,
        removable: bool,
    ) {
        let text = |offset: usize| index.map_or("_".into(), |index| format_compact!("{}", index + offset));
        let row = BoundField {
            path: format_compact!("{}[{}]", self.path, text(0)),
            number: Some(text(1)),
            value,
            ..self.clone()
        };
        let name = if self.spec.fields().is_some() { "fieldset" } else { "div" };
        if name == "div" {
            Tag::open(out, name, Attributes::NONE)
                .class("webmcp-row")
                .set("data-webmcp-row", &row.path)
                .end();
            row.render_to(out);
        } else {
            row.open(out, name, "webmcp-row").set("data-webmcp-row", &row.path).end();
            row.write(out, |field, out| {
                field.caption(Tag::open(&mut out.text, "legend", Attributes::NONE), "legend");
                field.errors(out, Attributes::NONE);
            });
            // Keeps a row whose controls send nothing.
            hidden_input(out, &row.path, "");
            row.write_fields(out, inner, false);
        }
        row.write_button(out, "_remove", ["Remove", "Remove {item}"], removable);
        out.extend(["</", name, ">"]);
    }

    fn write_button(&self, out: &mut String, name: &str, [bare, named]: [&str; 2], shown: bool) {
        let item = &self.spec.item_label;
        let text = fill(&self.form.translate(if item.is_empty() { bare } else { named }), &[("item", item)]);
        let mut tag =
            Tag::open(out, "button", self.form.theme().map_or(Attributes::NONE, |theme| &theme.row_button));
        tag.set("name", name).set("value", &self.path).flag("formnovalidate", true).flag("hidden", !shown);
        tag.around(&text, "button");
    }
}

impl Context<'_> {
    pub(super) fn write_summary(&self, out: &mut String, extra: &Attributes) {
        if self.errors.is_empty() || self.has_summary.replace(true) {
            return;
        }
        if extra.is_empty() {
            *out += "<div class=\"webmcp-summary\"";
        } else {
            Tag::open(out, "div", extra).class("webmcp-summary").finish();
        }
        *out += " role=\"alert\" tabindex=\"-1\" autofocus><p>";
        escape(out, &self.translate("The form was not sent. Please check:"));
        *out += "</p><ul>";
        for &(position, index) in &self.order {
            let error = &self.errors[index];
            let field = position.and_then(|position| self.specs.get(position));
            // The path starts with the field's name, and is longer for a control inside a group or list.
            let field = field.filter(|spec| self.is_usual && spec.name.len() == error.field().len());
            if let Some(link) = field.and_then(|spec| spec.html.summary_link()) {
                *out += link;
            } else if let Some(label) = self.specs.label_of(error.field()) {
                self.write_link(out, error.field(), &label);
            } else {
                *out += "<li>";
                _ = write!(maud::Escaper::new(out), "{error}");
                *out += "</li>";
                continue;
            }
            escape(out, error.message());
            *out += "</a></li>";
        }
        *out += "</ul></div>";
    }

    pub(super) fn write_link(&self, out: &mut String, path: &str, label: &str) {
        *out += "<li><a href=\"#";
        escape(out, &format_compact!("{}-{path}", self.id));
        *out += "\">";
        escape(out, label);
        *out += ": ";
    }

    pub(super) fn write_submit(&self, out: &mut String, extra: &Attributes) {
        self.write_phrase(out);
        let info = &self.tool.info;
        let text = [info.submit, info.title].into_iter().find(|text| !text.is_empty()).unwrap_or("Submit");
        Tag::open(out, "button", extra).set("type", "submit").around(&self.translate(text), "button");
    }

    /// Like any confirmation, the phrase guards against a slip, so the browser checks it.
    pub(super) fn write_phrase(&self, out: &mut String) {
        if self.tool.info.phrase.is_empty() || self.has_phrase.replace(true) {
            return;
        }
        let (id, phrase) = (format!("{}-_phrase", self.id), self.translate(self.tool.info.phrase));
        let escaped = phrase
            .chars()
            .flat_map(|c| r"^$\.*+?()[]{}|/".contains(c).then_some('\\').into_iter().chain([c]));
        let label = fill(&self.translate("Type “{phrase}” to confirm"), &[("phrase", &phrase)]);
        *out += "<div class=\"webmcp-field\">";
        Tag::open(out, "label", Attributes::NONE).set("for", &id).around(&label, "label");
        let mut tag = Tag::open(out, "input", Attributes::NONE);
        tag.set("type", "text")
            .set("id", &id)
            .set("name", "_phrase")
            .set("pattern", &escaped.collect::<String>());
        tag.set("autocomplete", "off").flag("required", true).flag("data-webmcp-human", true).end();
        *out += "</div>";
    }
}
