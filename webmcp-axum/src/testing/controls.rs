//! A form's controls, whose attributes stand for their current values.

use std::collections::HashSet;

use dom_query::{NodeRef, Selection};
use serde_json::Value;
use webmcp_core::Upload;

use super::transport::{Encoding, Entries, Entry, random_id};
use super::{listed, text_of};

const BUTTONS: &str = "[type=submit],[type=button],[type=reset],[type=image]";
/// Marks a control that an agent's call has set.
pub(super) const FILLED: &str = "data-webmcp-filled";
/// Marks the submit button that a test or an agent has chosen.
const PICKED: &str = "data-webmcp-picked";

pub(super) struct Controls<'a>(pub(super) NodeRef<'a>);

impl<'a> Controls<'a> {
    /// The enabled elements that belong to the form, wherever they stand.
    pub(super) fn elements(&self, selector: &str) -> Vec<NodeRef<'a>> {
        let is_owned = |node: &NodeRef<'_>| match node.attr("form") {
            Some(id) => self.0.id_attr() == Some(id),
            None => node.ancestors_it(None).any(|ancestor| ancestor.id == self.0.id),
        };
        let mut found = select(&self.0.tree.root(), selector);
        found.retain(|node| is_owned(node) && !node.is("[disabled],fieldset[disabled] *"));
        found
    }

    pub(super) fn all(&self) -> Vec<NodeRef<'a>> {
        self.elements(&format!("input[name]:not({BUTTONS}),select[name],textarea[name]"))
    }

    /// The controls of the tool's arguments, which excludes human-only ones.
    pub(super) fn arguments(&self, descriptor: &Value) -> Vec<NodeRef<'a>> {
        let properties = &descriptor["inputSchema"]["properties"];
        let is_argument = |control: &NodeRef<'_>| {
            !control.is("[data-webmcp-human],[data-webmcp-id]")
                && properties.get(field_of(&name_of(control))).is_some()
        };
        self.all().into_iter().filter(is_argument).collect()
    }

    pub(super) fn encoding(&self) -> Encoding {
        match (self.0.is("[method=post i]"), self.0.is("[enctype='multipart/form-data']")) {
            (false, _) => Encoding::Query,
            (true, false) => Encoding::UrlEncoded,
            (true, true) => Encoding::Multipart,
        }
    }

    fn submit_buttons(&self) -> Vec<NodeRef<'a>> {
        self.elements(
            ":is([type=submit],button:not([type])):not([hidden],[formnovalidate],.webmcp-default-button)",
        )
    }

    /// Marks the submit button with this name and value as the one to press, and says whether there is one.
    pub(super) fn pick_button(&self, name: &str, value: &str) -> bool {
        let buttons = self.submit_buttons();
        let is_wanted =
            |button: &&NodeRef<'_>| name_of(button) == name && *button.attr_or("value", "") == *value;
        let Some(wanted) = buttons.iter().find(is_wanted) else { return false };
        buttons.iter().for_each(|button| button.remove_attr(PICKED));
        wanted.set_attr(PICKED, "");
        true
    }

    /// What a click on the picked submit button sends, or else on the agent's choice or the first.
    ///
    /// It includes conditional fields that do not apply, which the server ignores.
    pub(super) fn entries(&self, files: &[(String, Upload)]) -> Entries {
        let mut entries = Entries::new();
        for control in self.all() {
            let name = name_of(&control);
            let mut sent: Vec<_> = values(&control).into_iter().map(Entry::Text).collect();
            if control.is("[type=file]") {
                let chosen = files.iter().filter(|(field, _)| *field == name);
                sent = chosen.map(|(_, file)| Entry::File(file.clone())).collect();
                if sent.is_empty() {
                    sent.push(Entry::File(Upload::new("", "application/octet-stream", Vec::new())));
                }
            }
            entries.extend(sent.into_iter().map(|entry| (name.clone(), entry)));
        }
        let buttons = self.submit_buttons();
        let marked = |attribute| buttons.iter().find(|button| button.has_attr(attribute));
        let pressed = marked(PICKED).or(marked(FILLED)).or(buttons.first());
        if let Some(button) = pressed.filter(|button| button.has_attr("name")) {
            entries.push((name_of(button), Entry::Text(button.attr_or("value", "").into())));
        }
        entries
    }

    pub(super) fn renew_id(&self) {
        self.elements("input[name=_id]").iter().for_each(|input| input.set_attr("value", &random_id()));
    }

    /// Adds or removes rows, and says whether the form has such a list.
    fn resize(&self, path: &str, count: usize) -> bool {
        self.arrange(path, &vec![None; count]).is_some()
    }

    /// Gives a list the rows with these labels, and says whether that changed them, or `None` if there is no
    /// such list. Where there is no label, the row in that place stays.
    pub(super) fn arrange(&self, path: &str, labels: &[Option<u64>]) -> Option<bool> {
        let lists = self.elements("[data-webmcp-rows]");
        let list = lists.iter().find(|list| list.attr("data-webmcp-rows").as_deref() == Some(path))?;
        let own = |selector| {
            let mut found = select(list, selector);
            found.retain(|node| closest(node, "[data-webmcp-rows]").is_some_and(|owner| owner.id == list.id));
            found
        };
        let rows = own("[data-webmcp-row]");
        let label_of = |row: &NodeRef<'a>| {
            row.element_children().into_iter().find(|child| child.has_attr("data-webmcp-id"))
        };
        let place_of = |(index, label): (usize, &Option<u64>)| match label {
            Some(label) => rows
                .iter()
                .position(|row| label_of(row).is_some_and(|input| value_of(&input) == label.to_string())),
            None => (index < rows.len()).then_some(index),
        };
        let places: Vec<_> = labels.iter().enumerate().map(place_of).collect();
        if places.iter().copied().eq((0..rows.len()).map(Some)) {
            return Some(false);
        }
        let template = own("template").pop()?;
        let blank: String = template_children(&template).iter().map(|row| row.html().to_string()).collect();
        for (index, place) in places.iter().enumerate() {
            template.before_html(match place {
                Some(place) => renumbered(&rows[*place].html(), path, &place.to_string(), index),
                None => renumbered(&blank, path, "_", index),
            });
        }
        rows.iter().for_each(NodeRef::remove_from_parent);
        for (row, label) in own("[data-webmcp-row]").iter().zip(labels) {
            if let Some(input) = label_of(row).filter(|input| value_of(input).is_empty()) {
                // A new row's label is at least 2^31.
                let label = label.unwrap_or_else(|| (rand::random::<u32>() | 1 << 31).into());
                input.set_attr("value", &label.to_string());
            }
        }
        Some(true)
    }

    /// The controls of this name that a person can change.
    #[track_caller]
    pub(super) fn named(&self, name: &str) -> Vec<NodeRef<'a>> {
        let mut editable = self.all();
        editable.retain(|control| !control.is("[type=hidden],[readonly]"));
        let found: Vec<_> = editable.iter().filter(|control| name_of(control) == name).cloned().collect();
        let (form, names) = (self.0.attr_or("id", ""), listed(editable.iter().map(name_of)));
        assert!(!found.is_empty(), "the form `{form}` has no control `{name}`. Its controls: {names}");
        found
    }

    /// Enters a JSON value as a person would. Objects are groups, and arrays are rows or several choices.
    #[track_caller]
    pub(super) fn enter(&self, path: &str, value: &Value) {
        let items = match value {
            Value::Object(members) => {
                for (key, value) in members {
                    self.enter(&if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, value);
                }
                return;
            }
            Value::Array(rows) if self.resize(path, rows.len()) => {
                for (index, row) in rows.iter().enumerate() {
                    self.enter(&format!("{path}[{index}]"), row);
                }
                return;
            }
            Value::String(_) | Value::Number(_) if self.pick_button(path, &text_of(value)) => return,
            Value::Null if self.resize(path, 0) => return,
            Value::Null => &[],
            Value::Array(items) => items.as_slice(),
            single => std::slice::from_ref(single),
        };
        let controls = self.named(path);
        let mut texts: Vec<_> = items.iter().map(text_of).collect();
        assert!(!controls[0].is("[type=file]"), "`{path}` takes a file; use `attach`");
        assert!(
            texts.len() <= 1 || controls[0].is("[type=checkbox],[multiple]"),
            "`{path}` takes one value, not {value}"
        );
        if controls[0].is("select,[type=radio],[type=checkbox]") {
            let available: Vec<_> =
                controls.iter().flat_map(choices).map(|choice| value_of(&choice)).collect();
            if controls[0].is("[type=checkbox]") && available == ["true"] {
                texts.retain(|text| text != "false");
            }
            if let Some(text) = texts.iter().find(|text| !available.contains(text)) {
                panic!("`{path}` has no choice `{text}`. Its choices: {}", listed(&available));
            }
        }
        controls.iter().for_each(|control| assign(control, &texts));
    }
}

/// The markup of a list's row or template, as the row at `index`.
fn renumbered(row: &str, list: &str, from: &str, index: usize) -> String {
    let (from, to) = (format!("{list}[{from}]"), format!("{list}[{index}]"));
    let ends_path = |c: char| !c.is_ascii_alphanumeric() && !"_.[]".contains(c);
    // Only the first match in a path is this row: `subtasks[_]` also ends in `tasks[_]`.
    row.split_inclusive(ends_path).map(|path| path.replacen(&from, &to, 1)).collect()
}

pub(super) fn select<'a>(root: &NodeRef<'a>, selector: &str) -> Vec<NodeRef<'a>> {
    Selection::from(*root).select(selector).nodes().to_vec()
}

/// The nearest ancestor that matches.
pub(super) fn closest<'a>(node: &NodeRef<'a>, selector: &str) -> Option<NodeRef<'a>> {
    node.ancestors_it(None).find(|ancestor| ancestor.is(selector))
}

pub(super) fn name_of(control: &NodeRef<'_>) -> String {
    control.attr_or("name", "").into()
}

/// The top-level field that a control's name starts with.
fn field_of(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}

pub(super) fn template_children<'a>(template: &NodeRef<'a>) -> Vec<NodeRef<'a>> {
    let content = template.query(|node| node.as_element()?.template_contents).flatten();
    content.map(|id| NodeRef::new(id, template.tree).element_children()).unwrap_or_default()
}

/// A select's options, or the control itself.
fn choices<'a>(control: &NodeRef<'a>) -> Vec<NodeRef<'a>> {
    if control.is("select") { select(control, "option:not([disabled])") } else { vec![*control] }
}

fn value_of(choice: &NodeRef<'_>) -> String {
    match choice.attr("value") {
        Some(value) => value.into(),
        None if choice.is("option") => choice.text().trim().into(),
        None => "on".into(),
    }
}

pub(super) fn values(control: &NodeRef<'_>) -> Vec<String> {
    if control.is("textarea") {
        vec![control.text().replace("\r\n", "\n").replace('\n', "\r\n")]
    } else if control.is("select,[type=radio],[type=checkbox]") {
        let choices = choices(control);
        let mut chosen: Vec<_> = choices.iter().filter(|choice| choice.is("[selected],[checked]")).collect();
        if control.is("select:not([multiple])") {
            chosen = chosen.pop().or(choices.first()).into_iter().collect();
        }
        chosen.into_iter().map(value_of).collect()
    } else {
        vec![control.attr_or("value", "").into()]
    }
}

/// The controls' names and values. An empty or unticked one has `""`.
pub(super) fn pairs(controls: &[NodeRef<'_>]) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for control in controls {
        let mut values = values(control);
        if values.is_empty() {
            values.push(String::new());
        }
        pairs.extend(values.into_iter().map(|value| (name_of(control), value)));
    }
    pairs
}

pub(super) fn assign(control: &NodeRef<'_>, values: &[String]) {
    let first = values.first().map_or("", String::as_str);
    if control.is("textarea") {
        control.set_text(first);
    } else if control.is("select,[type=radio],[type=checkbox]") {
        let attribute = if control.is("select") { "selected" } else { "checked" };
        // Dependent choices can have one value in several groups.
        let mut wanted: HashSet<_> = values.iter().collect();
        for choice in choices(control) {
            if wanted.remove(&value_of(&choice)) {
                choice.set_attr(attribute, "");
            } else {
                choice.remove_attr(attribute);
            }
        }
    } else if !values.is_empty() || !control.is("[type=hidden]") {
        control.set_attr("value", first);
    }
}
