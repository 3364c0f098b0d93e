use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Draft, Scope, Theme};
use crate::field::Specs;
use crate::locale::translate;
use crate::tool::Declaration;
use crate::{FieldError, Locale};

/// What the fields of one form share while it is rendered.
pub(super) struct Context<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    pub(super) specs: &'a Specs,
    pub(super) id: &'a str,
    pub(super) errors: &'a [FieldError],
    /// Each error's place among the tool's fields, and its index, in the order of the form.
    pub(super) order: SmallVec<[(Option<usize>, usize); 4]>,
    /// From each field's first error to its last, if there are too many to search.
    spans: Option<HashMap<&'a str, Range<usize>>>,
    pub(super) declarative: bool,
    /// Nothing sets this form apart from the tool's others, so fields can use their cached markup.
    pub(super) is_usual: bool,
    pub(super) has_summary: Cell<bool>,
    pub(super) has_phrase: Cell<bool>,
    /// The optional fields that a custom layout did not place.
    pub(super) left_out: RefCell<Vec<CompactString>>,
}

impl<'a> Context<'a> {
    /// For the page's `count`th form of the tool.
    pub(super) fn new(
        draft: &Draft<'a>,
        specs: Option<&'a Specs>,
        id: &'a str,
        count: usize,
        errors: &'a [FieldError],
    ) -> Self {
        let (tool, facts) = (draft.tool, draft.tool.descriptor());
        // Two forms with one `toolname` crash Chromium 150.
        let declarative = facts.is_declarative && count == 1 && draft.echo.row.is_none();
        let spans = (errors.len() > 8).then(|| {
            let mut spans = HashMap::default();
            for (index, error) in errors.iter().enumerate() {
                spans.entry(error.field()).or_insert(index..index).end = index + 1;
            }
            spans
        });
        let specs = specs.unwrap_or_else(|| tool.specs());
        // Custom checks run after the rules, so their errors come out of turn.
        let mut order = SmallVec::new();
        for (index, error) in errors.iter().enumerate() {
            order.push((specs.position_of(error.field()), index));
        }
        order.sort_unstable();
        Self {
            tool,
            order,
            scope: draft.scope,
            specs,
            id,
            errors,
            spans,
            declarative,
            is_usual: declarative == facts.is_declarative && id == tool.info.name,
            has_summary: Cell::new(false),
            has_phrase: Cell::new(false),
            left_out: RefCell::default(),
        }
    }

    /// A run of errors that starts with the field's first and has all its others.
    #[inline]
    pub(super) fn faults(&self, path: &str) -> &'a [FieldError] {
        let errors = self.errors;
        if let Some(spans) = &self.spans {
            return &errors[spans.get(path).cloned().unwrap_or_default()];
        }
        errors.iter().position(|error| error.field() == path).map_or(&[], |first| &errors[first..])
    }

    pub(super) fn locale(&self) -> Option<&Locale> {
        self.scope.locale.as_ref()
    }

    pub(super) fn translate<'t>(&self, text: &'t str) -> Cow<'t, str> {
        translate(self.locale(), text)
    }

    pub(super) fn theme(&self) -> Option<&Theme> {
        self.scope.mounts.theme.as_ref()
    }

    pub(super) fn mistake(&self, mistake: impl Display) {
        self.scope.mistake(self.tool, mistake);
    }
}
