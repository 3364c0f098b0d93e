//! Writes a form from top to bottom. `docs/protocol.md` lists what it carries for the runtime and the server.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Not;

use compact_str::format_compact;
use maud::{Markup, PreEscaped, Render};
use serde::Serialize;

use super::builder::FormBuilder;
use super::history::ControlsDigest;
use super::html::{Tag, Text, hidden_input};
use super::layout::LeftOut;
use super::{Layout, Loaded, Privacy, Scope, Theme};
use crate::field::{Spec, Specs, Value};
use crate::input::{BoundForm, FormState, Row, Shown};
use crate::json::{Written, to_html_safe_json};
use crate::locale::translate;
use crate::protocol::SUBMISSION_ID_START;
use crate::setup::ResolvedFields;
use crate::tool::Declaration;
use crate::{FieldError, Locale};

type CustomLayout<'a> = Box<dyn FnOnce(&Layout<'_>) -> Markup + 'a>;

/// What the fields of one form share while it is rendered.
pub(super) struct Rendering<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    /// Translated.
    pub(super) specs: &'a Specs,
    pub(super) id: &'a str,
    escaped_id: Markup,
    pub(super) action: &'a str,
    /// What the form shows in place of its initial values.
    pub(super) bound: Option<&'a BoundForm>,
    /// Its errors, sorted by their fields' paths.
    errors: Vec<&'a FieldError>,
    /// The form has the attributes from which a browser makes a tool.
    pub(super) is_declarative: bool,
    pub(super) is_edit: bool,
    /// How many rows the stored record has, in all of its lists.
    pub(super) stored_rows: usize,
    /// The same each time that this form is rendered.
    pub(super) random: u32,

    // What has been rendered so far.
    pub(super) has_summary: Cell<bool>,
    pub(super) has_reached_submit: Cell<bool>,
    /// The number of rows in lists that have no maximum.
    pub(super) unbounded_rows: Cell<usize>,
    pub(super) left_out: RefCell<LeftOut>,
}

/// Offers a tool to agents.
#[derive(Default, Serialize)]
struct Marker<'a> {
    name: &'a str,
    version: &'a str,
    url: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    src: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    formless: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<&'a (String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<&'a Row>,
    #[serde(skip_serializing_if = "Not::not")]
    kept: bool,
    #[serde(skip_serializing_if = "Not::not")]
    edit: bool,
    /// It can be kilobytes, so it is added without another pass.
    #[serde(skip)]
    tool: Option<Written>,
}

impl Marker<'_> {
    fn write(&self, out: &mut String) {
        out.extend(["<template data-webmcp='", &to_html_safe_json(self)]);
        if let Some(changes) = &self.tool {
            out.pop();
            out.extend([",\"tool\":", changes.text(), "}"]);
        }
        *out += "'></template>";
    }
}

impl FormBuilder<'_> {
    pub(super) fn write_form(&self, out: &mut String, layout: Option<CustomLayout<'_>>) {
        let Some((mut fields, action)) = self.resolve() else { return };
        let (tool, scope, id) = (self.tool, self.scope, self.id());
        let bound = scope.show_bound(tool, &id, self.setup.as_ref());
        // The errors are those against the loader's setup, whatever the page gave the form.
        if let Some(bound) = &bound
            && let Some(Loaded::Ready(loaded)) = scope.loaded(tool)
        {
            fields = bound.concealed(loaded);
        }
        fields.narrow(&self.state.offered);
        fields.set_zone(scope.zone());
        scope.raise_privacy(if tool.info.is_get() { self.privacy(&fields) } else { Privacy::Secret });
        fields.translate(scope.locale());

        let (specs, bound) = (fields.specs(), bound.as_deref());
        let values = bound
            .map_or_else(|| Cow::Owned(specs.initial(&Value::Absent)), |bound| Cow::Borrowed(&bound.values));
        let form = Rendering::new(self, specs, &id, &action, bound);

        out.reserve(640 * (specs.len() + 2));
        let mut digest = ControlsDigest::default();
        self.write_opening(out, &form, &mut digest);
        digest.write_first_control(out, &specs.carried(&values).map(|(name, _)| name).collect::<Vec<_>>());
        // The application's markup and a list's rows may differ between renderings that have the same controls.
        let may_vary = layout.is_some() || form.theme().field.is_some() || tool.descriptor().has_rows;
        let mut undigested = out.len();
        form.write_content(out, &values, layout);
        if !may_vary {
            digest.add(&out[std::mem::replace(&mut undigested, out.len())..]);
        }
        specs.carried(&values).for_each(|(name, value)| hidden_input(out, name, value));

        let left_out = form.left_out.borrow();
        if let Some(mut shown) = bound.and_then(BoundForm::shown).or_else(|| self.shown(&fields)) {
            left_out.forget_in(&mut shown, specs, &values);
            for (name, value) in self.shown_fields(shown, bound, &action) {
                hidden_input(out, &name, &value);
            }
        }
        let without_left_out = left_out.remove_from(specs);
        let offered = without_left_out.as_ref().unwrap_or(specs);
        self.hidden_fields(&fields).into_iter().for_each(|(name, value)| hidden_input(out, name, value));
        self.write_own_fields(out, &form, offered);
        digest.add_controls(&out[undigested..], &scope.visit().hidden);
        digest.fill_in(out);

        let kept = bound.is_some_and(BoundForm::must_come_back);
        Marker { kept, edit: form.is_edit, ..self.marker(offered, &action) }.write(out);
        *out += "</form>";
    }

    pub(super) fn write_formless(&self, out: &mut String) {
        let Some((mut fields, action)) = self.resolve() else { return };
        fields.set_zone(self.scope.zone());
        let has_token = !self.tool.info.is_get() && !self.scope.visit().hidden.is_empty();
        self.scope.raise_privacy(if has_token { Privacy::Secret } else { self.privacy(&fields) });

        let mut own = carried_without_form(fields.specs());
        own.extend(self.shown(&fields).into_iter().flat_map(|shown| self.shown_fields(shown, None, &action)));
        let state =
            self.visitor().map(|visitor| FormState { visitor: Some(visitor), ..FormState::default() });
        own.extend(state.map(|state| ("_form".into(), to_json(&state))));
        fields.translate(self.scope.locale());
        let hidden = self.hidden_fields(&fields).into_iter().chain(&own).collect();
        Marker { formless: true, hidden, ..self.marker(fields.specs(), &action) }.write(out);
    }

    fn write_opening(&self, out: &mut String, form: &Rendering<'_>, digest: &mut ControlsDigest) {
        let (info, descriptor) = (&self.tool.info, self.tool.descriptor());
        let mut attributes = Cow::Borrowed(&self.attributes);
        if let Some(class) = form.theme().form.get("class") {
            attributes.to_mut().add("class", &class);
        }
        let mut tag = Tag::open_with(out, "form", &attributes);
        tag.class("webmcp-form")
            .set("id", form.id)
            .word("method", if info.is_get() { "get" } else { "post" });
        tag.set("action", form.action).some("enctype", descriptor.has_files.then_some("multipart/form-data"));
        tag.flag("data-webmcp-live", info.live);
        digest.write_name(&mut tag);
        // Back would restore a later search above this page's results.
        tag.some(
            "autocomplete",
            (info.is_get() && self.scope.framework.is_current(form.action)).then_some("off"),
        );
        if form.is_declarative {
            tag.set("toolname", info.name).set("tooldescription", &form.translate(info.description));
            tag.text("tooltitle", &form.translate(info.title)).flag("toolautosubmit", !info.confirms());
        }
        tag.end();
    }

    /// What a form shows of the stored values before anything is submitted, if there are any.
    fn shown(&self, fields: &ResolvedFields) -> Option<Shown> {
        let specs = fields.specs();
        let is_edit = !fields.is_declared() && specs.has_stored();
        is_edit.then(|| Shown { page: self.scope.framework.page(), ..Shown::of(specs, &specs.stored()) })
    }

    /// The hidden fields by which the server knows what a form has shown. A query has none.
    fn shown_fields(&self, shown: Shown, bound: Option<&BoundForm>, action: &str) -> Vec<(String, String)> {
        let mut fields = Vec::new();
        if !self.tool.info.is_get() {
            let edit = bound.and_then(|bound| bound.edit.as_ref());
            let new = || format!("{:016x}", self.identity().submission_id[0]);
            let instance = edit.map_or_else(new, |edit| edit.instance().into());
            fields = vec![("_shown".into(), to_json(&shown)), ("_instance".into(), instance)];
        }
        if self.is_applications {
            self.scope.note_shown(self.tool, action, shown);
        }
        fields
    }

    /// The application's hidden fields. Those of this request replace any that came back with a submission.
    fn hidden_fields<'h>(&'h self, fields: &'h ResolvedFields) -> Vec<&'h (String, String)> {
        // A token does not belong in a URL.
        let of_visit = if self.tool.info.is_get() { &[][..] } else { &self.scope.visit().hidden };
        let fresh = of_visit.iter().chain(fields.hidden());
        let of_form =
            self.state.hidden.iter().filter(|(name, _)| fresh.clone().all(|(other, _)| other != name));
        fresh.clone().chain(of_form).collect()
    }

    /// The library's own hidden fields: `_form`, `_sent` and `_id`.
    fn write_own_fields(&self, out: &mut String, form: &Rendering<'_>, offered: &Specs) {
        // A form that comes back is still the same submission and the same hand-over, in whichever page.
        let returned = form.bound.filter(|bound| bound.must_come_back());
        let hand_over = returned.and_then(|returned| returned.state.hand_over.clone());
        let has_zone = self.tool.descriptor().has_instants && !self.tool.info.is_get();
        let zone = has_zone.then(|| form.specs.zone()).flatten().map(|zone| zone.name().into());
        let mut state = FormState { visitor: self.visitor(), hand_over, zone, ..self.state.clone() };
        if form.id != self.tool.info.name || !state.is_empty() {
            state.id = Some(form.id.into());
            hidden_input(out, "_form", &to_json(&state));
        }
        if offered.len() > 0 && offered.iter().all(Spec::may_send_nothing) {
            hidden_input(out, "_sent", "");
        }
        if self.tool.info.is_write() {
            let [high, low] = self.identity().submission_id;
            let new = || format_compact!("{SUBMISSION_ID_START}{:015x}{low:016x}", high >> 4);
            hidden_input(out, "_id", &returned.and_then(|returned| returned.id.clone()).unwrap_or_else(new));
        }
    }

    fn marker<'m>(&'m self, offered: &Specs, url: &'m str) -> Marker<'m> {
        let info = &self.tool.info;
        Marker {
            name: info.name,
            version: self.tool.version(),
            url,
            src: (!info.unlisted).then(|| self.scope.framework.script(self.tool)),
            row: self.state.row.as_ref(),
            tool: self.tool.descriptor_changes(offered, self.scope.locale()),
            ..Marker::default()
        }
    }

    /// A link that holds a query works for whoever opens it.
    fn visitor(&self) -> Option<String> {
        self.scope.visit().visitor.clone().filter(|_| !self.tool.info.is_get())
    }

    fn privacy(&self, fields: &ResolvedFields) -> Privacy {
        let is_personal = !fields.is_declared() || !self.state.hidden.is_empty() || self.visitor().is_some();
        if is_personal { Privacy::Personal } else { Privacy::Shared }
    }
}

impl<'a> Rendering<'a> {
    fn new(
        builder: &FormBuilder<'a>,
        specs: &'a Specs,
        id: &'a str,
        action: &'a str,
        bound: Option<&'a BoundForm>,
    ) -> Self {
        let (tool, identity) = (builder.tool, builder.identity());
        let mut errors: Vec<_> = bound.iter().flat_map(|bound| bound.errors.iter()).collect();
        errors.sort_by_key(|error| error.field());
        Self {
            tool,
            scope: builder.scope,
            specs,
            id,
            escaped_id: Text(id).render(),
            action,
            bound,
            errors,
            // Two forms with one `toolname` crash Chromium 150, so only the first can be the browser's own tool.
            is_declarative: identity.number == 1
                && builder.state.row.is_none()
                && tool.descriptor().is_declarative,
            is_edit: specs.iter().any(|spec| spec.is_recorded),
            stored_rows: specs.stored_rows(),
            random: identity.submission_id[1] as u32,
            has_summary: Cell::default(),
            has_reached_submit: Cell::default(),
            unbounded_rows: Cell::default(),
            left_out: RefCell::default(),
        }
    }

    /// What the visitor sees: the error summary, the fields and the submit button.
    fn write_content(&self, out: &mut String, values: &Value, layout: Option<CustomLayout<'_>>) {
        let fields = Layout::of_form(self, values);
        if self.tool.descriptor().has_rows {
            write_default_button(out, &fields);
        }
        let custom = layout.map(|layout| layout(&fields));
        if !self.has_summary.get() {
            fields.summary().render_to(out);
        }
        if let Some(markup) = custom {
            fields.write_custom(out, &markup);
            self.write_before_submit(out);
        } else {
            fields.write_rest(out);
            fields.submit().render_to(out);
        }
    }

    /// The id of the control at a path.
    pub(super) fn id_of(&self, path: &str) -> Markup {
        let mut id = String::with_capacity(self.escaped_id.0.len() + 1 + path.len());
        id.extend([&self.escaped_id.0, "-"]);
        Text(path).render_to(&mut id);
        PreEscaped(id)
    }

    pub(super) fn errors_of(&self, path: &str) -> &[&'a FieldError] {
        let from = &self.errors[self.errors.partition_point(|error| error.field() < path)..];
        &from[..from.iter().take_while(|error| error.field() == path).count()]
    }

    pub(super) fn locale(&self) -> Option<&'a Locale> {
        self.scope.locale()
    }

    pub(super) fn translate<'t>(&self, text: &'t str) -> Cow<'t, str> {
        translate(self.locale(), text)
    }

    pub(super) fn theme(&self) -> &'a Theme {
        self.scope.framework.theme()
    }

    pub(super) fn mistake(&self, mistake: impl Display) {
        self.scope.mistake(self.tool, mistake);
    }
}

/// Enter presses a form's first button, which would otherwise remove a row. This one stands in for the
/// first submit button.
fn write_default_button(out: &mut String, fields: &Layout<'_>) {
    let mut tag = Tag::open(out, "button");
    tag.class("webmcp-default-button").word("type", "submit");
    if let Some(buttons) = fields.buttons()
        && let Some(first) = buttons.choices().next()
    {
        tag.set("name", buttons.name()).set("value", first.value());
    }
    tag.flag("hidden", true).around("");
}

fn carried_without_form(specs: &Specs) -> Vec<(String, String)> {
    if !specs.any(Spec::is_carried) {
        return Vec::new();
    }
    specs.carried(&specs.initial(&Value::Absent)).map(|(name, value)| (name.into(), value.into())).collect()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
