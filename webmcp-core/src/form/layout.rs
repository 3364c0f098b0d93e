use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use compact_str::{CompactString, format_compact};
use maud::{Markup, PreEscaped, Render};

use super::part::Element;
use super::rendering::Rendering;
use super::{BoundField, Part};
use crate::field::{Kind, Rules, Spec, Specs, Value, steps};

/// The fields of a form, a nested struct or a row, for placing in your own markup.
pub struct Layout<'a> {
    form: &'a Rendering<'a>,
    specs: &'a Specs,
    path: CompactString,
    value: &'a Value,
    in_optional_group: bool,
    is_conditional: bool,
    /// The group is withheld as a whole, and so is each of its fields.
    is_withheld: bool,
    /// Which fields have been asked for, by position.
    taken: RefCell<Vec<bool>>,
}

impl<'a> Layout<'a> {
    pub(super) fn of_form(form: &'a Rendering<'a>, value: &'a Value) -> Self {
        let (specs, path) = (&form.prepared.specs, CompactString::default());
        let taken = RefCell::new(vec![false; specs.len()]);
        Self {
            form,
            specs,
            path,
            value,
            in_optional_group: false,
            is_conditional: false,
            is_withheld: false,
            taken,
        }
    }

    /// The fields of a nested struct or a row.
    pub(super) fn inside(group: &BoundField<'a>) -> Option<Self> {
        let specs = group.spec.fields()?;
        Some(Self {
            form: group.form,
            specs,
            path: group.path.clone(),
            value: group.value,
            // A row that is there must be filled in, even if its list is optional.
            in_optional_group: group.row.is_none()
                && (group.in_optional_group || group.spec.optional || group.has_stored_secret()),
            is_conditional: group.is_conditional,
            is_withheld: group.is_withheld(),
            taken: RefCell::new(vec![false; specs.len()]),
        })
    }

    /// The field with this name, as the form spells it. `address.street` reaches into a nested struct.
    ///
    /// An unknown name fails the request with status 500 and is logged.
    pub fn get(&self, name: &str) -> BoundField<'a> {
        static UNKNOWN: LazyLock<Spec> = LazyLock::new(|| Spec::scalar(Kind::Text, Rules::new()));
        self.find(name).unwrap_or_else(|| {
            self.form.mistake(format_args!("its layout asks for `{name}`, which is not one of its fields"));
            self.bind(self.specs.len(), &UNKNOWN)
        })
    }

    /// Every field that [`get`](Self::get) has not been asked for so far, in the default layout.
    pub fn rest(&self) -> Markup {
        let mut out = String::with_capacity(640 * self.specs.len());
        self.write_rest(&mut out);
        PreEscaped(out)
    }

    /// The submit button, after the confirmation phrase if the tool has one. For a tool with a `buttons`
    /// field, that field's help, errors and buttons, each of which gets the attributes.
    pub fn submit(&self) -> Part<'a> {
        let element = self.buttons().map_or(Element::Submit, Element::Buttons);
        Part::new(self.form, element, self.form.theme().submit.clone())
    }

    /// The list of errors, which links to the fields and takes the focus, or nothing.
    pub fn summary(&self) -> Part<'a> {
        Part::new(self.form, Element::Summary, self.form.theme().summary.clone())
    }

    /// The field whose choices are the submit buttons.
    pub(super) fn buttons(&self) -> Option<BoundField<'a>> {
        let (position, spec) = self.specs.iter().enumerate().find(|(_, spec)| spec.is_buttons())?;
        Some(self.bind(position, spec))
    }

    /// Every field in the default layout, whether it has been asked for or not.
    pub(super) fn all(&self) -> Markup {
        maud::html! { @for field in self.fields() { (field) } }
    }

    pub(super) fn write_rest(&self, out: &mut String) {
        for (position, spec) in self.specs.iter().enumerate() {
            if !self.take(position) {
                self.bind(position, spec).render_to(out);
            }
        }
    }

    /// Writes the application's markup, and what stands in for the fields that it lacks.
    pub(super) fn write_custom(&self, out: &mut String, markup: &Markup) {
        markup.render_to(out);
        self.keep_left_out(out, &markup.0);
    }

    /// The fields that a visitor may see.
    pub(super) fn fields(&self) -> impl Iterator<Item = BoundField<'a>> {
        let shown = self.specs.iter().enumerate().filter(|(_, spec)| spec.has_control());
        shown.map(|(position, spec)| self.bind(position, spec))
    }

    /// Marks a field as asked for, and returns whether it already was.
    fn take(&self, position: usize) -> bool {
        std::mem::replace(&mut self.taken.borrow_mut()[position], true)
    }

    fn find(&self, path: &str) -> Option<BoundField<'a>> {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let mut field = self.take_named(first)?;
        for name in steps(rest) {
            field = Layout::inside(&field).filter(|_| field.spec.list.is_none())?.take_named(name)?;
        }
        Some(field)
    }

    fn take_named(&self, name: &str) -> Option<BoundField<'a>> {
        let (position, spec) = self.specs.find(name)?;
        self.take(position);
        Some(self.bind(position, spec))
    }

    fn bind(&self, position: usize, spec: &'a Spec) -> BoundField<'a> {
        let (path, blank) = match self.path.as_str() {
            "" => (
                CompactString::new(&spec.name),
                self.form.prepared.blank_field(position, self.form.is_declarative),
            ),
            parent => (format_compact!("{parent}.{}", spec.name), None),
        };
        BoundField {
            form: self.form,
            spec,
            path,
            value: if self.is_withheld { self.value } else { self.value.child(position) },
            siblings: self.specs,
            in_optional_group: self.in_optional_group,
            is_conditional: self.is_conditional || spec.is_conditional(),
            row: None,
            in_theme: false,
            blank,
        }
    }
}

impl fmt::Debug for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.fields().map(|field| field.path)).finish()
    }
}
