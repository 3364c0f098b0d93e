//! Nested structs and lists of rows.

use std::cell::Cell;

use compact_str::{CompactString, format_compact};
use maud::{Markup, PreEscaped, Render, html};

use super::control::Caption;
use super::html::{Attributes, Id, Tag};
use super::{BoundField, Layout};
use crate::field::{RowId, Value};
use crate::locale::fill;

/// How many rows a submission can add to a form's lists that have no maximum, all together.
const UNBOUNDED_ROWS: usize = 200;

/// The application's markup for a nested struct or a list of them.
#[derive(Clone, Copy, Default)]
pub(super) struct InnerLayout<'a> {
    /// For the fields of the struct, or of each row.
    pub(super) fields: Option<&'a dyn Fn(&Layout<'_>) -> Markup>,
    /// The cells of the head, if the rows are a table's.
    pub(super) table: Option<&'a Markup>,
}

/// The buttons of one row.
pub(super) struct RowButtons {
    pub(super) markup: Markup,
    pub(super) are_placed: Cell<bool>,
}

/// Which of a row's buttons show.
#[derive(Clone, Copy)]
struct Abilities {
    remove: bool,
    up: bool,
    down: bool,
}

#[derive(Clone, Copy)]
pub(super) enum RowIndex {
    At(usize),
    /// The row from which script makes new ones.
    Template,
}

impl RowIndex {
    fn path_in(self, list: &str) -> CompactString {
        match self {
            Self::At(index) => format_compact!("{list}[{index}]"),
            Self::Template => format_compact!("{list}[_]"),
        }
    }

    /// The number that people see.
    pub(super) fn number(self) -> String {
        match self {
            Self::At(index) => (index + 1).to_string(),
            Self::Template => "_".into(),
        }
    }
}

impl BoundField<'_> {
    pub(super) fn write_fieldset(&self, out: &mut String, layout: InnerLayout<'_>) {
        let list = self.spec.list.filter(|_| self.is_rows());
        let mut tag = Tag::open_with(out, "fieldset", &self.form.theme().group);
        tag.class(if list.is_some() { "webmcp-rows" } else { "webmcp-group" })
            .render("id", self.control_id());
        if let Some(list) = list {
            tag.set("data-webmcp-rows", self.name()).some("data-min", list.min).some("data-max", list.max);
        }
        tag.some("aria-describedby", self.error_id()).end();
        self.write_heading(out);
        match list {
            Some(_) => self.write_rows(out, layout),
            None => self.write_fields(out, layout, None),
        }
        *out += "</fieldset>";
    }

    fn write_heading(&self, out: &mut String) {
        Tag::open(out, "legend").around(Caption(self));
        self.write_help(out, Attributes::NONE);
        self.write_stored_secret(out);
        self.write_errors(out, Attributes::NONE);
    }

    fn write_fields(&self, out: &mut String, layout: InnerLayout<'_>, buttons: Option<&RowButtons>) {
        let Some(fields) = Layout::inside(self) else { return };
        let fields = fields.with_row_buttons(buttons);
        match layout.fields {
            Some(layout) => fields.write_custom(out, &layout(&fields)),
            None => fields.write_rest(out),
        }
    }

    fn write_rows(&self, out: &mut String, layout: InnerLayout<'_>) {
        let spec = self.spec;
        let list = spec.list.unwrap_or_default();
        let rows = self.rows_to_show();
        let least = if self.in_optional_group || spec.optional || self.has_stored_secret() {
            0
        } else {
            list.min.unwrap_or(0)
        };
        // An empty control is skipped when it is submitted, so offering one costs nothing.
        let offered = if spec.fields().is_none() { 1 } else { 0 };
        let count = rows.len().max(least).max(offered);
        let new_row = spec.new_row();

        if let Some(head) = layout.table {
            html! { (PreEscaped("<table class=\"webmcp-table\">")) thead { tr { td {} (head) } } }
                .render_to(out);
            *out += "<tbody>";
        }
        for index in 0..count {
            let row = self.row_at(RowIndex::At(index), rows.get(index).unwrap_or(&new_row));
            self.write_row(
                out,
                &row,
                layout,
                Abilities { remove: count > least, up: index > 0, down: index + 1 < count },
            );
        }
        *out += "<template>";
        self.write_row(
            out,
            &self.row_at(RowIndex::Template, &new_row),
            layout,
            Abilities { remove: true, up: true, down: true },
        );
        *out += "</template>";
        if layout.table.is_some() {
            *out += "</tbody></table>";
        }

        let sent = self.value.items().len();
        if rows.len() < sent {
            let text = self.form.translate("Too many rows were sent. This list keeps {shown} of {sent}.");
            let counts = [("shown", rows.len().to_string()), ("sent", sent.to_string())];
            Tag::open(out, "p").class("webmcp-error").around(fill(&text, &counts));
        }
        let is_full = list.max.is_some_and(|max| count >= max);
        let text = self.button_text("Add", "Add {item}");
        self.open_button(out, "_add", self.name()).flag("hidden", is_full).around(text);
    }

    /// A few bytes of a request can ask for a row, so the request must not decide the size of the page.
    fn rows_to_show(&self) -> &[Value] {
        let rows = self.value.items();
        if self.form.bound.is_none() {
            return rows;
        }
        let stored = self.form.stored_rows;
        let limit = match self.spec.list.and_then(|list| list.max) {
            // A record may have more rows than are allowed today, and the visitor chooses which to remove.
            Some(max) => max.max(stored),
            None => {
                let shown = &self.form.unbounded_rows;
                (UNBOUNDED_ROWS + stored).saturating_sub(shown.replace(shown.get() + rows.len()))
            }
        };
        &rows[..rows.len().min(limit)]
    }

    fn row_at<'r>(&'r self, index: RowIndex, value: &'r Value) -> BoundField<'r> {
        let path = index.path_in(&self.path);
        BoundField {
            errors: self.form.errors_of(&path),
            escaped_id: self.form.id_of(&path),
            path,
            row: Some(index),
            value,
            ..self.clone()
        }
    }

    fn write_row(&self, out: &mut String, row: &BoundField<'_>, layout: InnerLayout<'_>, can: Abilities) {
        let buttons = RowButtons { markup: self.row_buttons(row, can), are_placed: Cell::new(false) };
        let Some(fields) = self.spec.fields() else {
            Tag::open(out, "div").class("webmcp-row").set("data-webmcp-row", row.name()).end();
            html! { (row) (buttons.markup) }.render_to(out);
            *out += "</div>";
            return;
        };
        let is_table = layout.table.is_some();
        let mut tag = if is_table {
            Tag::open(out, "tr")
        } else {
            Tag::open_with(out, "fieldset", &self.form.theme().group)
        };
        if !is_table {
            tag.class("webmcp-row");
        }
        tag.render("id", row.control_id()).set("data-webmcp-row", row.name()).end();
        if is_table {
            *out += r#"<th scope="row">"#;
            Caption(row).render_to(out);
            row.write_errors(out, Attributes::NONE);
            *out += "</th>";
        } else {
            row.write_heading(out);
        }
        // This also keeps a row whose controls send nothing. Parsers leave hidden inputs in place, even in a `<tr>`.
        id_input(out, row.name(), &row.label_of_row());
        for (name, value) in fields.carried(row.value) {
            id_input(out, &format!("{}.{name}", row.name()), value);
        }
        row.write_fields(out, layout, Some(&buttons));
        match (buttons.are_placed.get(), is_table) {
            (true, _) => {}
            (false, true) => html! { td { (buttons.markup) } }.render_to(out),
            (false, false) => buttons.markup.render_to(out),
        }
        *out += if is_table { "</tr>" } else { "</fieldset>" };
    }

    /// What tells the row from the others when the form is sent. Script labels the rows that it adds.
    fn label_of_row(&self) -> String {
        match (self.row, self.value.row_id()) {
            (_, Some(id)) => id.label.to_string(),
            (Some(RowIndex::At(index)), None) if self.form.bound.is_none() => index.to_string(),
            (Some(RowIndex::At(index)), None) => {
                RowId::new_label(self.form.random.wrapping_add(index as u32)).to_string()
            }
            _ => String::new(),
        }
    }

    /// A button's accessible name is its text, then its row, then the rows around that one.
    fn row_buttons(&self, row: &BoundField<'_>, can: Abilities) -> Markup {
        let mut out = String::new();
        let [name_id, number_id] = ["-name", "-number"].map(|suffix| row.control_id().with(suffix));
        let number = row.row.map(RowIndex::number).unwrap_or_default();
        let name = html! { (self.spec.row_label()) " " span id=(number_id) data-webmcp-number { (number) } };
        Tag::open(&mut out, "span").render("id", name_id).flag("hidden", true).around(name);

        let outer_rows: Vec<_> =
            self.path.rmatch_indices(']').map(|(at, _)| self.form.id_of(&self.path[..=at])).collect();
        let write = |out: &mut String, name, suffix, text: &str, own_row, is_shown: bool| {
            let id = row.control_id().with(suffix);
            let outer_rows = outer_rows.iter().map(|row| Id::new(row).with("-name"));
            let labels: Vec<_> = [id, own_row].into_iter().chain(outer_rows).map(Some).collect();
            let mut tag = self.open_button(out, name, row.name());
            tag.render("id", id).ids("aria-labelledby", &labels).flag("hidden", !is_shown).around(text);
        };
        if self.spec.reorder {
            out += r#"<div class="webmcp-row-buttons">"#;
            write(&mut out, "_up", "-up", &self.form.translate("Move up"), name_id, can.up);
            write(&mut out, "_down", "-down", &self.form.translate("Move down"), name_id, can.down);
        }
        // With an item label, the text says what kind of row it is.
        let own_row = if self.spec.item_label.is_empty() { name_id } else { number_id };
        write(
            &mut out,
            "_remove",
            "-remove",
            &self.button_text("Remove", "Remove {item}"),
            own_row,
            can.remove,
        );
        if self.spec.reorder {
            out += "</div>";
        }
        PreEscaped(out)
    }

    /// Without script the button asks for the form again, and its fragment leads back to this list.
    fn open_button<'o>(&'o self, out: &'o mut String, name: &str, path: &str) -> Tag<'o> {
        let mut tag = Tag::open_with(out, "button", &self.form.theme().row_button);
        tag.set("name", name).set("value", path).flag("formnovalidate", true);
        tag.render("formaction", html! { (self.form.action) "#" (self.control_id()) });
        tag
    }

    fn button_text(&self, bare: &str, with_item: &str) -> String {
        let item = &self.spec.item_label;
        fill(&self.form.translate(if item.is_empty() { bare } else { with_item }), &[("item", item)])
    }
}

/// A hidden input that belongs to its row, and that no agent knows of.
fn id_input(out: &mut String, name: &str, value: &str) {
    let mut tag = Tag::open(out, "input");
    tag.word("type", "hidden").set("name", name).set("value", value).flag("data-webmcp-id", true).end();
}
