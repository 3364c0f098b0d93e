//! A tool's blank form, rendered once. Most requests need it again, whole or in part.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use maud::Render;

use super::context::Context;
use super::draft::Draft;
use super::marker::{END, push_random_id};
use super::{Layout, Mount, Part};
use crate::field::Specs;
use crate::field::Value;
use crate::input::Submitted;
use crate::setup::Tailored;

#[derive(Default)]
pub(super) struct Blanks {
    declared: OnceLock<Blank>,
    /// The last one that had a setup or defaults, which may differ from request to request.
    latest: RwLock<Option<Blank>>,
}

struct Blank {
    specs: Option<Specs>,
    defaults: Option<Value>,
    /// The fields, then the submit button.
    inside: String,
    fields_end: usize,
    descriptor_changes: Option<String>,
    frame: OnceLock<Frame>,
}

impl Blank {
    fn fits(&self, specs: Option<&Specs>, defaults: Option<&Value>) -> bool {
        self.defaults.as_ref() == defaults
            && match (&self.specs, specs) {
                (Some(own), Some(other)) => own.is_same(other),
                (own, other) => own.is_none() && other.is_none(),
            }
    }
}

/// What stands around the fields, when neither the page nor the request adds to it.
struct Frame {
    opening: String,
    /// Up to the submission id, if the form has one.
    before_id: Option<String>,
    tail: String,
}

/// What one request brings to a blank form.
pub(super) struct Use<'a> {
    pub(super) mount: &'a Mount,
    pub(super) setup: Option<&'a Arc<Tailored>>,
    pub(super) submitted: Option<&'a Submitted>,
}

impl Use<'_> {
    fn is_kept(&self) -> bool {
        self.submitted.is_some_and(Submitted::is_unfinished)
    }
}

impl Draft<'_> {
    /// Whether the fields' markup follows from the setup and the defaults alone.
    pub(super) fn can_use_blank(&self, setup: Option<&Tailored>) -> bool {
        let (facts, theme) = (self.tool.descriptor(), self.scope.mounts.theme.as_ref());
        self.echo.id.is_none()
            && self.echo.row.is_none()
            && self.scope.locale.is_none()
            && theme.is_none_or(|theme| theme.field.is_none())
            // The defaults of a new row are not among the form's values.
            && (facts.is_constant || !facts.has_rows)
            // A stored record is one visitor's, so the next request would have no use for it.
            && !setup.is_some_and(Tailored::has_record)
    }

    pub(super) fn write_from_blank(&self, out: &mut String, request: &Use<'_>) {
        let (blanks, specs) = (&request.mount.blanks, request.setup.map(|setup| &setup.specs));
        let is_constant = self.tool.descriptor().is_constant;
        if is_constant && specs.is_none() {
            return self.write_with(out, blanks.declared.get_or_init(|| self.blank(None, None)), request);
        }
        let defaults = (!is_constant).then(|| specs.unwrap_or(self.tool.specs()).initial(&Value::Absent));
        if let Some(blank) = &*blanks.latest.read().unwrap_or_else(PoisonError::into_inner)
            && blank.fits(specs, defaults.as_ref())
        {
            return self.write_with(out, blank, request);
        }
        let blank = self.blank(specs.cloned(), defaults);
        self.write_with(out, &blank, request);
        if let Ok(mut latest) = blanks.latest.try_write() {
            *latest = Some(blank);
        }
    }

    fn blank(&self, specs: Option<Specs>, defaults: Option<Value>) -> Blank {
        let form = Context::new(self, specs.as_ref(), self.tool.info.name, 1, &[]);
        let fields = Layout::new(&form, form.specs, "", defaults.as_ref().unwrap_or(&Value::Absent), false);
        let mut inside = String::with_capacity(512 * form.specs.len());
        fields.write_all(&mut inside);
        let fields_end = inside.len();
        fields.submit().render_to(&mut inside);
        let descriptor_changes = self.tool.descriptor_changes(specs.as_ref(), None);
        Blank { specs, defaults, inside, fields_end, descriptor_changes, frame: OnceLock::new() }
    }

    fn write_with(&self, out: &mut String, blank: &Blank, request: &Use<'_>) {
        let is_bare = self.is_bare(request);
        let Some(frame) = blank.frame.get().filter(|_| is_bare) else {
            return self.write_framing(out, blank, request, is_bare && !request.is_kept());
        };
        let room = if request.submitted.is_some() { 2048 } else { 256 };
        out.reserve(frame.opening.len() + blank.inside.len() + frame.tail.len() + room);
        *out += &frame.opening;
        self.write_inside(out, blank, request.submitted);
        if let Some(before_id) = &frame.before_id {
            *out += before_id;
            push_random_id(out);
        }
        *out += &frame.tail;
        if request.is_kept() {
            *out += ",\"kept\":true";
        }
        *out += END;
    }

    fn is_bare(&self, request: &Use<'_>) -> bool {
        (self.scope.prefix.is_empty() && self.scope.hidden.is_empty() && request.mount.route.is_fixed())
            && (self.attributes.is_empty() && self.echo.hidden.is_empty() && self.params.is_empty())
            && self.tailored.is_none()
            && request.setup.is_none_or(|setup| setup.has_only_specs())
    }

    fn write_framing(&self, out: &mut String, blank: &Blank, request: &Use<'_>, is_reusable: bool) {
        let Some(placed) = self.place(request.mount, request.setup.cloned(), request.is_kept()) else {
            return;
        };
        let (start, id) = (out.len(), self.tool.info.name);
        out.reserve(blank.inside.len() + 1024);
        self.write_opening(out, &Context::new(self, None, id, 1, &[]), &placed.action);
        let opening = start..out.len();
        self.write_inside(out, blank, request.submitted);
        let tail = out.len();
        let submission_id =
            self.write_tail(out, &placed, id, blank.specs.as_ref(), blank.descriptor_changes.as_deref());
        if is_reusable && self.scope.state().mistakes.is_empty() {
            blank.frame.get_or_init(|| Frame {
                opening: out[opening].into(),
                before_id: submission_id.as_ref().map(|id| out[tail..id.start].into()),
                tail: out[submission_id.map_or(tail, |id| id.end)..out.len() - END.len()].into(),
            });
        }
    }

    #[inline]
    fn write_inside(&self, out: &mut String, blank: &Blank, submitted: Option<&Submitted>) {
        let Some(submitted) = submitted else { return *out += &blank.inside };
        // The blank form's fields are the same as this request's, and have their templates already.
        let form = Context::new(self, blank.specs.as_ref(), self.tool.info.name, 1, &submitted.errors);
        Part::summary(&form).render_to(out);
        Layout::new(&form, form.specs, "", &submitted.values, false).write_all(out);
        *out += &blank.inside[blank.fields_end..];
    }
}
