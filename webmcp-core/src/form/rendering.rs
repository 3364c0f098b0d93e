use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt::Display;

use foldhash::HashMap;
use maud::{Markup, PreEscaped, Render};

use super::cache::Prepared;
use super::left_out::LeftOut;
use super::{Scope, Theme};
use crate::input::Submitted;
use crate::locale::translate;
use crate::tool::Declaration;
use crate::{FieldError, Locale};

/// What the fields of one form share while it is rendered.
#[derive(Clone, Copy)]
pub(super) struct Rendering<'a> {
    pub(super) tool: &'static Declaration,
    pub(super) scope: &'a Scope,
    pub(super) prepared: &'a Prepared,
    pub(super) id: &'a str,
    pub(super) escaped_id: &'a str,
    pub(super) action: &'a str,
    /// The form has the attributes from which a browser makes a tool.
    pub(super) is_declarative: bool,
    /// What the form shows in place of its initial values.
    pub(super) submitted: Option<&'a Submitted>,
    /// The same each time that this form is rendered.
    pub(super) random: u32,
    pub(super) is_edit: bool,
    /// How many rows the stored record has, in all of its lists.
    pub(super) stored_rows: usize,
    pub(super) errors: &'a [FieldError],
    pub(super) errors_by_field: &'a HashMap<&'a str, Vec<&'a FieldError>>,
    pub(super) progress: &'a Progress,
}

/// What has been rendered of the form so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) has_summary: Cell<bool>,
    pub(super) has_phrase: Cell<bool>,
    /// The number of rows in lists that have no maximum.
    pub(super) unbounded_rows: Cell<usize>,
    pub(super) left_out: RefCell<LeftOut>,
}

impl<'a> Rendering<'a> {
    /// The id of the control at a path, or with a suffix such as `-help`, of one of its parts.
    pub(super) fn id_of(&self, path: &str, suffix: &str) -> Markup {
        let mut id = String::with_capacity(64);
        id.extend([self.escaped_id, "-"]);
        path.render_to(&mut id);
        PreEscaped(id + suffix)
    }

    pub(super) fn locale(&self) -> Option<&'a Locale> {
        self.scope.locale.as_ref()
    }

    pub(super) fn translate<'t>(&self, text: &'t str) -> Cow<'t, str> {
        translate(self.locale(), text)
    }

    pub(super) fn theme(&self) -> &'a Theme {
        &self.scope.mounts.theme
    }

    pub(super) fn mistake(&self, mistake: impl Display) {
        self.scope.mistake(self.tool, mistake);
    }
}
