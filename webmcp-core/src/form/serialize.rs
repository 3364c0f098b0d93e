//! Fields and parts as data, for template engines that cannot call methods.

use maud::Render;
use serde::{Serialize, Serializer};

use super::{BoundField, BoundOption, Layout, Part};

/// The part's HTML.
impl Serialize for Part<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.render().0)
    }
}

/// A map from each field's name to the field. Only the markup that a template places counts as placed.
impl Serialize for Layout<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields().map(|field| (&*field.spec.name, field)))
    }
}

/// `html`, `label`, `control`, `help` and `errors` are HTML. `name`, `id`, `value`, `widget`, `is_required` and
/// `is_invalid` are what those methods give. Radios and checkboxes have `options`, and a nested struct has `fields`.
impl Serialize for BoundField<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Members<'a> {
            html: &'a str,
            label: Part<'a>,
            control: &'a str,
            help: Part<'a>,
            errors: Part<'a>,
            name: &'a str,
            id: String,
            value: &'a str,
            widget: &'a str,
            is_required: bool,
            is_invalid: bool,
            options: Vec<BoundOption<'a>>,
            fields: Option<Layout<'a>>,
        }

        let has_options = matches!(self.widget(), "radios" | "checkboxes");
        let fields = Layout::inside(self).filter(|_| !self.is_rows());
        // A template places a field once, so its rows count once towards the form's allowance.
        let counted = &self.form.unbounded_rows;
        let before = counted.get();
        let html = self.render().0;
        let control = if self.is_fieldset() { html.clone() } else { self.control().render().0 };
        if fields.is_some() {
            counted.set(before);
        }
        let members = Members {
            html: &html,
            label: self.label(),
            control: &control,
            help: self.help(),
            errors: self.errors(),
            name: self.name(),
            id: self.id(),
            value: self.value(),
            widget: self.widget(),
            is_required: self.is_required(),
            is_invalid: self.is_invalid(),
            options: if has_options { self.options().collect() } else { Vec::new() },
            fields,
        };
        members.serialize(serializer)
    }
}

/// `label`, `control` and `help` are HTML. `value` and `is_checked` are what those methods give.
impl Serialize for BoundOption<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Members<'a> {
            label: Part<'a>,
            control: Part<'a>,
            help: Part<'a>,
            value: &'a str,
            is_checked: bool,
        }

        let (label, control, help) = (self.label(), self.control(), self.help());
        Members { label, control, help, value: self.value(), is_checked: self.is_checked() }
            .serialize(serializer)
    }
}
