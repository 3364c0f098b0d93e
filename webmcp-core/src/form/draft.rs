//! A form as the page configured it, and the steps from there to its markup.

use std::borrow::Cow;
use std::sync::Arc;

use maud::{Markup, Render};

use super::blank::Use;
use super::context::Context;
use super::html::{Attributes, Tag};
use super::{Layout, Loaded, Mount, Part, Rendered, Scope};
use crate::field::{Value, steps};
use crate::input::Echo;
use crate::input::Submitted;
use crate::protocol::hash;
use crate::setup::Tailored;
use crate::tool::Declaration;

type CustomLayout<'a> = Box<dyn FnOnce(&Layout<'_>) -> Markup + 'a>;

#[derive(Clone)]
pub(crate) struct Draft<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    pub(super) params: Vec<(String, String)>,
    pub(super) tailored: Option<Arc<Tailored>>,
    pub(super) echo: Echo,
    pub(super) attributes: Attributes,
    pub(super) in_view: bool,
    /// The form replaces one that is on the page already, so it is not counted among this response's.
    is_replacement: bool,
}

/// A draft's place in the request.
pub(super) struct Placed<'a> {
    pub(super) mount: &'a Mount,
    pub(super) action: String,
    pub(super) tailored: Option<Arc<Tailored>>,
    pub(super) is_kept: bool,
}

impl<'a> Draft<'a> {
    #[inline]
    pub(crate) fn new(tool: &'static Declaration, scope: &'a Scope) -> Self {
        let (echo, attributes) = Default::default();
        Self {
            tool,
            scope,
            params: Vec::new(),
            tailored: None,
            echo,
            attributes,
            in_view: false,
            is_replacement: false,
        }
    }

    pub(crate) fn of_submission(tool: &'static Declaration, scope: &'a Scope) -> Self {
        let echo = scope.state().submitted.as_ref().map(|submitted| submitted.echo.clone());
        Self { echo: echo.unwrap_or_default(), ..Self::new(tool, scope) }
    }

    pub(crate) fn replacement(tool: &'static Declaration, scope: &'a Scope) -> Self {
        let mut draft = Self::of_submission(tool, scope);
        draft.echo.id.get_or_insert_with(|| tool.info.name.into());
        Self { is_replacement: true, ..draft }
    }

    pub(super) fn viewed(&self) -> Self {
        Self { in_view: true, ..self.clone() }
    }

    pub(super) fn tailor(&mut self, tailored: Tailored) {
        self.tailored = Some(Arc::new(tailored.translated(self.scope.locale.as_ref())));
    }

    /// A page that passes its own data has decided for itself.
    pub(super) fn is_refused(&self) -> bool {
        self.tailored.is_none() && matches!(self.scope.state().loaded(self.tool), Some(Loaded::Refused))
    }

    fn mount(&self) -> Option<&'a Mount> {
        let mount = self.scope.mounts.get(self.tool);
        if mount.is_none() {
            self.scope
                .mistake(self.tool, "it has no route in this router; add it with `.tool(path, handler)`");
        }
        mount
    }

    pub(super) fn action(&self) -> Option<String> {
        self.action_at(self.mount()?)
    }

    fn action_at(&self, mount: &Mount) -> Option<String> {
        let given = |name: &str| {
            self.params.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_str())
        };
        let action =
            mount.route.fill(&self.scope.prefix, |name| given(name).or_else(|| self.scope.param(name)));
        action.map_err(|mistake| self.scope.mistake(self.tool, mistake)).ok()
    }

    pub(super) fn place(
        &self,
        mount: &'a Mount,
        loaded: Option<Arc<Tailored>>,
        is_kept: bool,
    ) -> Option<Placed<'a>> {
        let (tool, locale) = (self.tool, self.scope.locale.as_ref());
        let needs_own = locale.is_some() || tool.descriptor().needs_loader;
        let tailored = loaded.or_else(|| needs_own.then(|| Arc::new(Tailored::new(tool).translated(locale))));
        let mut mistakes = tailored.as_ref().map(|tailored| tailored.mistakes(false)).unwrap_or_default();
        mistakes.extend(self.attributes.mistake(&["action", "method", "toolname"]));
        if self.echo.id.as_ref().is_some_and(|id| id.len() > Echo::LONGEST_ID) {
            mistakes.push(format!("a form's id can have at most {} bytes", Echo::LONGEST_ID));
        }
        if self.tailored.is_some() && mount.lacks_loader {
            mistakes.push(
                "it is given a `setup` but has no loader, so no submission would have that data; add one"
                    .into(),
            );
        }
        if self.echo.row.is_none()
            && !self.params.is_empty()
            && self.scope.state().has_other_target(tool, &self.params)
        {
            mistakes.push(
                "its forms go to different URLs, and agents could not choose one; give each a `.row(…)`"
                    .into(),
            );
        }
        if let Some(row) = &self.echo.row
            && tool.specs().find(&row.argument).is_some_and(|(_, spec)| spec.is_argument())
        {
            mistakes
                .push(format!("the row argument `{}` is also one of its fields; rename one", row.argument));
        }
        mistakes.into_iter().for_each(|mistake| self.scope.mistake(tool, mistake));
        Some(Placed { mount, action: self.action_at(mount)?, tailored, is_kept })
    }

    /// The loader's setup, unless the page gave one. `None` leaves the tool off the page.
    fn setup(&self, state: &mut Rendered) -> Option<Option<Arc<Tailored>>> {
        let differs = |(name, value): &&(String, String)| self.scope.param(name) != Some(value);
        let setup = match (&self.tailored, state.loaded(self.tool), self.params.iter().find(differs)) {
            (Some(tailored), ..) | (None, Some(Loaded::Ready(tailored)), None) => Some(tailored.clone()),
            (None, None, _) => None,
            (None, Some(Loaded::Refused), None) => return None,
            // The form would show one record and be sent to another.
            (None, Some(_), Some((name, _))) => {
                let tool = self.tool.info.name;
                state.mistakes.push(format!(
                    "the tool `{tool}`: its loader ran with the page's `{name}`, not the form's; pass the form's data with `.setup(…)`"
                ));
                return None;
            }
        };
        state.is_personal |= setup.is_some() || !self.echo.hidden.is_empty();
        Some(setup)
    }

    pub(super) fn write_formless(&self, out: &mut String) {
        let setup = {
            let mut state = self.scope.state();
            state.has_secret |= !self.scope.hidden.is_empty() && !self.tool.info.is_get();
            self.setup(&mut state)
        };
        if let Some(placed) = setup.and_then(|setup| self.place(self.mount()?, setup, false)) {
            let specs = placed.tailored.as_ref().map(|tailored| &tailored.specs);
            let changes = self.tool.descriptor_changes(specs, self.scope.locale.as_ref());
            self.write_marker(out, &placed, changes.as_deref(), true);
        }
    }

    fn id(&self, count: usize) -> Cow<'_, str> {
        let name = self.tool.info.name;
        match (&self.echo.id, &self.echo.row) {
            (Some(id), _) => id.into(),
            (_, Some(row))
                if row.key.len() <= 40
                    && row.key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') =>
            {
                format!("{name}--{}", row.key).into()
            }
            (_, Some(row)) => format!("{name}--{}", hash(row.key.as_bytes())).into(),
            _ if count == 1 => name.into(),
            _ => format!("{name}-{count}").into(),
        }
    }

    pub(super) fn write_form(&self, out: &mut String, layout: Option<CustomLayout<'_>>) {
        let (tool, scope) = (self.tool, self.scope);
        let Some(mount) = self.mount() else { return };
        let mut state = scope.state();
        let Some(setup) = self.setup(&mut state) else { return };
        let count = if self.is_replacement { 0 } else { state.count(tool) };
        let is_this = |submitted: &&Arc<Submitted>| {
            submitted.tool.is(tool) && submitted.form_id() == self.id(count) && submitted.stays_in_form()
        };
        let submitted = state.submitted.as_ref().filter(is_this).cloned();
        state.shown |= submitted.is_some();
        state.has_secret |= !tool.info.is_get();
        drop(state);

        let submitted = submitted.as_deref();
        let setup = submitted.and_then(|submitted| submitted.tailored.as_ref()).or(setup.as_ref());
        if layout.is_none() && count == 1 && self.can_use_blank(setup.map(Arc::as_ref)) {
            self.write_from_blank(out, &Use { mount, setup, submitted });
        } else if let Some(placed) =
            self.place(mount, setup.cloned(), submitted.is_some_and(Submitted::is_unfinished))
        {
            self.write_placed(out, &placed, count, submitted, layout);
        }
    }

    fn write_placed(
        &self,
        out: &mut String,
        placed: &Placed<'_>,
        count: usize,
        submitted: Option<&Submitted>,
        layout: Option<CustomLayout<'_>>,
    ) {
        let mut changed = placed.tailored.as_ref().map(|tailored| Cow::Borrowed(&tailored.specs));
        let errors = submitted.map_or(&[][..], |submitted| &submitted.errors);
        let id = self.id(count);
        let form =
            Context::new(self, placed.tailored.as_ref().map(|tailored| &tailored.specs), &id, count, errors);
        let specs = form.specs;
        let values = submitted.map_or_else(
            || Cow::Owned(specs.initial(&Value::Absent)),
            |submitted| Cow::Borrowed(&submitted.values),
        );
        let fields = Layout::new(&form, specs, "", &values, false);

        out.reserve(512 * (specs.len() + 2));
        self.write_opening(out, &form, &placed.action);
        let markup = layout.map(|layout| layout(&fields));
        Part::summary(&form).render_to(out);
        if let Some(markup) = markup {
            *out += &markup.0;
            fields.complete(out, &markup.0);
            form.write_phrase(out);
        } else {
            fields.write_all(out);
            fields.submit().render_to(out);
        }
        for path in form.left_out.take() {
            let path: Vec<_> = steps(&path)
                .filter(|step| !step.starts_with(|c: char| c == '_' || c.is_ascii_digit()))
                .collect();
            if let Some(spec) = changed.get_or_insert(Cow::Borrowed(specs)).to_mut().edit(&path.join(".")) {
                spec.fixed = true;
            }
        }
        let changes = self.tool.descriptor_changes(changed.as_deref(), form.locale());
        self.write_tail(out, placed, &id, changed.as_deref(), changes.as_deref());
    }

    pub(super) fn write_opening(&self, out: &mut String, form: &Context<'_>, action: &str) {
        let (info, facts) = (&self.tool.info, self.tool.descriptor());
        let mut attributes = Cow::Borrowed(&self.attributes);
        if let Some(class) = form.theme().and_then(|theme| theme.form.get("class")) {
            attributes.to_mut().add("class", &class);
        }
        let mut tag = Tag::open(out, "form", &attributes);
        tag.class("webmcp-form").set("id", form.id).set("method", if info.is_get() { "get" } else { "post" });
        tag.set("action", action).some("enctype", facts.has_files.then_some("multipart/form-data"));
        if form.declarative {
            tag.set("toolname", info.name).set("tooldescription", &form.translate(info.description));
            tag.text("tooltitle", &form.translate(info.title)).flag("toolautosubmit", !info.confirms());
        }
        tag.end();
        if facts.has_rows {
            // Enter presses a form's first button, which would otherwise remove a row.
            *out += "<button class=\"webmcp-default-button\" type=\"submit\" hidden></button>";
        }
    }
}
