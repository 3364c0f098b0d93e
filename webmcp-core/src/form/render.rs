//! Writes a form from top to bottom. `docs/protocol.md` lists what it carries for the runtime and the server.

use std::borrow::Cow;
use std::sync::Arc;

use compact_str::format_compact;
use foldhash::HashMap;
use maud::{Markup, Render};
use serde::Serialize;

use super::cache::Prepared;
use super::draft::{Draft, Resolved};
use super::html::{Tag, hidden_input};
use super::rendering::{Progress, Rendering};
use super::{Layout, Loaded, Privacy, history};
use crate::field::{Spec, Specs, Value};
use crate::input::{Echo, Row, Shown, Submitted};
use crate::json::to_inert;
use crate::protocol::SUBMISSION_ID_START;
use crate::setup::Tailored;

type CustomLayout<'a> = Box<dyn FnOnce(&Layout<'_>) -> Markup + 'a>;

/// Makes a tool live.
#[derive(Default, Serialize)]
struct Marker<'a> {
    name: &'a str,
    version: &'a str,
    url: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    src: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    formless: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hidden: Vec<&'a (String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<&'a Row>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    kept: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    edit: bool,
}

impl Marker<'_> {
    /// The changes can be kilobytes of JSON that is inert already, so they are added without another pass.
    fn write(&self, out: &mut String, descriptor_changes: Option<&str>) {
        *out += "<template data-webmcp='";
        *out += &to_inert(self);
        if let Some(changes) = descriptor_changes {
            out.pop();
            out.extend([",\"tool\":", changes, "}"]);
        }
        *out += "'></template>";
    }
}

impl Draft<'_> {
    pub(super) fn write_formless(&self, out: &mut String) {
        let Some(resolved) = self.resolve() else { return };
        let locale = self.scope.locale.as_ref();
        let prepared = resolved.mount.cache.prepare(self.tool, resolved.setup.as_deref(), locale);
        let has_token = !self.tool.info.is_get() && !self.scope.hidden.is_empty();
        self.scope.require(if has_token { Privacy::Secret } else { self.privacy(&resolved) });
        let echo = self.visitor().map(|visitor| Echo { visitor: Some(visitor), ..Echo::default() });
        let echo = echo.map(|echo| ("_form".to_owned(), to_json(&echo)));
        let specs = resolved.setup.as_ref().map_or(self.tool.specs(), |setup| &setup.specs);
        let mut carried = carried_without_form(specs);
        carried.extend(self.shown_fields(self.shown(specs), None, &resolved));
        let mut marker =
            Marker { formless: true, hidden: self.hidden_fields(&resolved), ..self.marker(&resolved) };
        marker.hidden.extend(carried.iter().chain(&echo));
        marker.write(out, prepared.descriptor_changes(self.tool, locale));
    }

    pub(super) fn write_form(&self, out: &mut String, layout: Option<CustomLayout<'_>>) {
        let Some(mut resolved) = self.resolve() else { return };
        let (tool, scope, id) = (self.tool, self.scope, self.id());
        let submitted = scope.show_submission(tool, &id, self.setup.as_deref());
        // The errors are those against the loader's setup, whatever the page gave the form.
        if let Some(submitted) = &submitted
            && let Some(Loaded::Ready(setup)) = scope.loaded(tool)
        {
            resolved.setup = Some(submitted.concealed(setup));
        }
        resolved.setup = Tailored::narrowed(tool, resolved.setup, &self.echo.offered);
        scope.require(if tool.info.is_get() { self.privacy(&resolved) } else { Privacy::Secret });

        let prepared = resolved.mount.cache.prepare(tool, resolved.setup.as_deref(), scope.locale.as_ref());
        let specs = resolved.setup.as_ref().map_or(tool.specs(), |setup| &setup.specs);
        let values = match &submitted {
            Some(submitted) => Cow::Borrowed(&submitted.values),
            None => {
                let mut values = specs.initial(&Value::Absent);
                prepared.specs.localise(&mut values);
                Cow::Owned(values)
            }
        };
        let errors = submitted.as_ref().map_or(&[][..], |submitted| &submitted.errors);
        let mut errors_by_field = HashMap::<_, Vec<_>>::default();
        for error in errors {
            errors_by_field.entry(error.field()).or_default().push(error);
        }
        let form = Rendering {
            tool,
            scope,
            prepared: &prepared,
            id: &id,
            escaped_id: &id.render().0,
            action: &resolved.action,
            is_declarative: self.is_declarative(),
            submitted: submitted.as_deref(),
            random: self.identity().submission_id[1] as u32,
            is_edit: specs.iter().any(|spec| spec.is_recorded),
            stored_rows: specs.stored_rows(),
            errors,
            errors_by_field: &errors_by_field,
            progress: &Progress::default(),
        };

        out.reserve(640 * (specs.len() + 2));
        let start = out.len();
        self.write_opening(out, &form);
        history::write_first_control(out, &specs.carried(&values).map(|(name, _)| name).collect::<Vec<_>>());
        write_content(out, &form, &values, layout);
        specs.carried(&values).for_each(|(name, value)| hidden_input(out, name, value));
        let left_out = form.progress.left_out.borrow();
        let mut shown = submitted.as_deref().and_then(Submitted::shown).or_else(|| self.shown(specs));
        shown.iter_mut().for_each(|shown| left_out.forget_in(shown, specs, &values));
        for (name, value) in self.shown_fields(shown, submitted.as_deref(), &resolved) {
            hidden_input(out, &name, &value);
        }
        let without_left_out = left_out.remove_from(&prepared.specs);
        let offered = without_left_out.map_or(prepared.clone(), |specs| Arc::new(Prepared::new(specs)));
        self.write_hidden_fields(out, &resolved, &id, &offered.specs, submitted.as_deref());
        history::fill_in_digest(out, start, &scope.hidden);
        let marker = Marker {
            kept: submitted.as_deref().is_some_and(Submitted::is_unfinished),
            edit: form.is_edit,
            ..self.marker(&resolved)
        };
        marker.write(out, offered.descriptor_changes(tool, form.locale()));
        *out += "</form>";
    }

    /// What a form shows of the stored values before anything is submitted, if there are any.
    fn shown(&self, specs: &Specs) -> Option<Shown> {
        specs
            .has_stored()
            .then(|| Shown { page: self.scope.urls.page(), ..Shown::of(specs, &specs.stored()) })
    }

    /// The hidden fields by which the server knows what a form has shown. A query has none.
    fn shown_fields(
        &self,
        shown: Option<Shown>,
        submitted: Option<&Submitted>,
        resolved: &Resolved<'_>,
    ) -> Vec<(String, String)> {
        let Some(shown) = shown else { return Vec::new() };
        if self.is_applications {
            self.scope.note_shown(self.tool, &resolved.action, &shown);
        }
        if self.tool.info.is_get() {
            return Vec::new();
        }
        let edit = submitted.and_then(|submitted| submitted.edit.as_ref());
        let instance = edit.map_or_else(
            || format!("{:016x}", self.identity().submission_id[0]),
            |edit| edit.instance().into(),
        );
        vec![("_shown".into(), to_json(&shown)), ("_instance".into(), instance)]
    }

    /// Two forms with one `toolname` crash Chromium 150, so only the first can be the browser's own tool.
    fn is_declarative(&self) -> bool {
        self.identity().number == 1 && self.echo.row.is_none() && self.tool.descriptor().is_declarative
    }

    /// A link that holds a query works for whoever opens it.
    fn visitor(&self) -> Option<String> {
        self.scope.visitor.clone().filter(|_| !self.tool.info.is_get())
    }

    fn privacy(&self, resolved: &Resolved<'_>) -> Privacy {
        let is_personal =
            resolved.setup.is_some() || !self.echo.hidden.is_empty() || self.visitor().is_some();
        if is_personal { Privacy::Personal } else { Privacy::Shared }
    }

    fn write_opening(&self, out: &mut String, form: &Rendering<'_>) {
        let (info, descriptor) = (&self.tool.info, self.tool.descriptor());
        let mut attributes = Cow::Borrowed(&self.attributes);
        if let Some(class) = form.theme().form.get("class") {
            attributes.to_mut().add("class", &class);
        }
        let mut tag = Tag::open_with(out, "form", &attributes);
        tag.class("webmcp-form").set("id", form.id).set("method", if info.is_get() { "get" } else { "post" });
        tag.set("action", form.action).some("enctype", descriptor.has_files.then_some("multipart/form-data"));
        tag.flag("data-webmcp-live", info.live);
        history::write_name(&mut tag);
        // Back would restore a later search above this page's results.
        tag.some("autocomplete", (info.is_get() && self.scope.urls.is_current(form.action)).then_some("off"));
        if form.is_declarative {
            tag.set("toolname", info.name).set("tooldescription", form.translate(info.description));
            tag.text("tooltitle", &form.translate(info.title)).flag("toolautosubmit", !info.confirms());
        }
        tag.end();
    }

    fn write_hidden_fields(
        &self,
        out: &mut String,
        resolved: &Resolved<'_>,
        id: &str,
        specs: &Specs,
        submitted: Option<&Submitted>,
    ) {
        for (name, value) in self.hidden_fields(resolved) {
            hidden_input(out, name, value);
        }
        // A form that comes back is still the same submission and the same hand-over, in whichever page.
        let returned = submitted.filter(|submitted| submitted.is_unfinished());
        let hand_over = returned.and_then(|returned| returned.echo.hand_over.clone());
        let mut echo = Echo { visitor: self.visitor(), hand_over, ..self.echo.clone() };
        if id != self.tool.info.name || !echo.is_empty() {
            echo.id = Some(id.into());
            hidden_input(out, "_form", &to_json(&echo));
        }
        if specs.len() > 0 && specs.iter().all(Spec::may_send_nothing) {
            hidden_input(out, "_sent", "");
        }
        if self.tool.info.is_write() {
            let [high, low] = self.identity().submission_id;
            let new = || format_compact!("{SUBMISSION_ID_START}{:015x}{low:016x}", high >> 4);
            hidden_input(out, "_id", &returned.and_then(|returned| returned.id.clone()).unwrap_or_else(new));
        }
    }

    /// The application's hidden fields. Those of this request replace any that came back with a submission.
    fn hidden_fields<'h>(&'h self, resolved: &'h Resolved<'_>) -> Vec<&'h (String, String)> {
        // A token does not belong in a URL.
        let of_visit = if self.tool.info.is_get() { &[][..] } else { &self.scope.hidden };
        let fresh = of_visit.iter().chain(resolved.setup.iter().flat_map(|setup| &setup.hidden));
        let of_form =
            self.echo.hidden.iter().filter(|(name, _)| fresh.clone().all(|(other, _)| other != name));
        fresh.clone().chain(of_form).collect()
    }

    fn marker<'m>(&'m self, resolved: &'m Resolved<'_>) -> Marker<'m> {
        let info = &self.tool.info;
        Marker {
            name: info.name,
            version: &self.tool.descriptor().version,
            url: &resolved.action,
            src: (!info.unlisted).then(|| self.scope.urls.script(self.tool)),
            row: self.echo.row.as_ref(),
            ..Marker::default()
        }
    }
}

/// Enter presses a form's first button, which would otherwise remove a row. This one stands in for the
/// first submit button.
fn write_default_button(out: &mut String, fields: &Layout<'_>) {
    let mut tag = Tag::open(out, "button");
    tag.class("webmcp-default-button").set("type", "submit");
    if let Some(buttons) = fields.buttons()
        && let Some(first) = buttons.choices().first()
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

/// What the visitor sees: the error summary, the fields and the submit button.
fn write_content(out: &mut String, form: &Rendering<'_>, values: &Value, layout: Option<CustomLayout<'_>>) {
    let fields = Layout::of_form(form, values);
    if form.tool.descriptor().has_rows {
        write_default_button(out, &fields);
    }
    let custom = layout.map(|layout| layout(&fields));
    if !form.progress.has_summary.get() {
        fields.summary().render_to(out);
    }
    if let Some(markup) = custom {
        fields.write_custom(out, &markup);
        form.write_phrase(out);
    } else {
        fields.write_rest(out);
        fields.submit().render_to(out);
    }
}
