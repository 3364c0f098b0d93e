use std::fmt;
use std::sync::Arc;

use maud::Markup;

use super::BoundField;
use super::html::Attributes;

type FieldLayout = dyn Fn(&BoundField<'_>) -> Markup + Send + Sync;

/// The look of every form on a site, so that a CSS framework is set up once.
///
/// ```
/// # use webmcp_core::Theme;
/// let bootstrap = Theme::new().submit_class("btn btn-primary").field(|field| {
///     maud::html! {
///         div.mb-3 {
///             (field.label().class("form-label"))
///             (field.control().class("form-control"))
///             (field.help().class("form-text"))
///             (field.errors().class("invalid-feedback d-block"))
///         }
///     }
/// });
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Theme {
    pub(super) field: Option<Arc<FieldLayout>>,
    pub(super) form: Attributes,
    pub(super) submit: Attributes,
    pub(super) summary: Attributes,
    pub(super) group: Attributes,
    pub(super) row_button: Attributes,
    pub(super) required_mark: String,
    pub(super) optional_mark: String,
}

impl Theme {
    /// The default markup.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out each field that has a control. Splicing the field itself gives the default markup.
    pub fn field(self, layout: impl Fn(&BoundField<'_>) -> Markup + Send + Sync + 'static) -> Self {
        Self { field: Some(Arc::new(layout)), ..self }
    }

    /// Ends the label of each field that must be filled in with this text, such as `*`. It is translated.
    pub fn required_mark(self, mark: &str) -> Self {
        Self { required_mark: mark.into(), ..self }
    }

    /// Ends the label of each field that may stay empty with this text, such as `(optional)`. It is translated.
    ///
    /// A lone checkbox has none, and neither has a field that starts with its default.
    pub fn optional_mark(self, mark: &str) -> Self {
        Self { optional_mark: mark.into(), ..self }
    }

    /// Adds classes to each `<form>`.
    pub fn form_class(mut self, class: &str) -> Self {
        self.form.add("class", &class);
        self
    }

    /// Adds classes to each submit button.
    pub fn submit_class(mut self, class: &str) -> Self {
        self.submit.add("class", &class);
        self
    }

    /// Adds classes to each error summary.
    pub fn summary_class(mut self, class: &str) -> Self {
        self.summary.add("class", &class);
        self
    }

    /// Adds classes to the `<fieldset>` of each nested struct, list and row.
    pub fn group_class(mut self, class: &str) -> Self {
        self.group.add("class", &class);
        self
    }

    /// Adds classes to the buttons that add and remove rows.
    pub fn row_button_class(mut self, class: &str) -> Self {
        self.row_button.add("class", &class);
        self
    }
}

impl fmt::Debug for Theme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Theme").finish_non_exhaustive()
    }
}
