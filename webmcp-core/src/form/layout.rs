//! The fields of a struct as a custom layout gets them, and the check that it forgot none.

use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use compact_str::{CompactString, format_compact};
use foldhash::{HashSet, HashSetExt};
use maud::{Markup, PreEscaped, Render};
use memchr::memmem::Finder;

use super::context::Context;
use super::html::hidden_input;
use super::{BoundField, Part};
use crate::field::{Kind, Rules, Spec, Specs};
use crate::field::{Path, Value, steps};
use crate::input::Controls;

const QUOTES: [char; 2] = ['"', '\''];

/// The fields of a form, a nested struct or a row, for placing in your own markup.
pub struct Layout<'a> {
    form: &'a Context<'a>,
    specs: &'a Specs,
    path: &'a str,
    value: &'a Value,
    lenient: bool,
    /// By position. Empty until a field is asked for.
    taken: RefCell<Vec<bool>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(
        form: &'a Context<'a>,
        specs: &'a Specs,
        path: &'a str,
        value: &'a Value,
        lenient: bool,
    ) -> Self {
        Self { form, specs, path, value, lenient, taken: RefCell::default() }
    }

    /// The field with this name, as the form spells it. `address.street` reaches into a nested struct.
    ///
    /// An unknown name fails the request with status 500 and is logged.
    pub fn get(&self, name: &str) -> BoundField<'a> {
        static UNKNOWN: LazyLock<Spec> = LazyLock::new(|| Spec::scalar(Kind::Text, Rules::new()));
        self.find(name).unwrap_or_else(|| {
            self.form.mistake(format_args!("its layout asks for `{name}`, which is not one of its fields"));
            self.bind(&UNKNOWN, &Value::Absent)
        })
    }

    /// Every field that [`get`](Self::get) has not been asked for so far, in the default layout.
    pub fn rest(&self) -> Markup {
        let mut out = String::with_capacity(640 * self.specs.len());
        let taken = self.taken.replace(vec![true; self.specs.len()]);
        self.fields()
            .filter(|(position, _)| taken.get(*position) != Some(&true))
            .for_each(|(_, field)| field.render_to(&mut out));
        PreEscaped(out)
    }

    /// The submit button, after the confirmation phrase if the tool has one.
    pub fn submit(&self) -> Part<'a> {
        Part::submit(self.form)
    }

    /// The list of errors, which links to the fields and takes the focus, or nothing.
    pub fn summary(&self) -> Part<'a> {
        Part::summary(self.form)
    }

    fn find(&self, name: &str) -> Option<BoundField<'a>> {
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let (position, spec) = self.specs.find(first)?;
        let mut taken = self.taken.borrow_mut();
        taken.resize(self.specs.len(), false);
        taken[position] = true;
        let mut field = self.bind(spec, self.value.child(position));
        for step in steps(rest) {
            let (position, spec) = field.spec.fields().filter(|_| field.spec.list.is_none())?.find(step)?;
            let (path, lenient) =
                (format_compact!("{}.{step}", field.path), field.lenient || field.spec.optional);
            field = BoundField { spec, path, lenient, value: field.value.child(position), ..field };
        }
        Some(field)
    }

    fn bind(&self, spec: &'a Spec, value: &'a Value) -> BoundField<'a> {
        let path = match self.path {
            "" => CompactString::new(&spec.name),
            parent => format_compact!("{parent}.{}", spec.name),
        };
        BoundField {
            form: self.form,
            spec,
            path,
            value,
            lenient: self.lenient,
            number: None,
            in_theme: false,
        }
    }

    fn fields(&self) -> impl Iterator<Item = (usize, BoundField<'a>)> {
        let shown = self.specs.iter().enumerate().filter(|(_, spec)| !spec.fixed);
        shown.map(|(position, spec)| (position, self.bind(spec, self.value.child(position))))
    }

    pub(super) fn write_all(&self, out: &mut String) {
        let is_usual = self.form.is_usual && self.path.is_empty() && self.form.theme().is_none();
        let mut faulty = self.form.order.as_slice();
        for (position, spec) in self.specs.iter().enumerate() {
            while let [(earlier, _), later @ ..] = faulty
                && *earlier < Some(position)
            {
                faulty = later;
            }
            let value = self.value.child(position);
            let faults = match faulty {
                [(next, _), ..] if is_usual && *next == Some(position) => self.form.faults(&spec.name),
                _ => &[],
            };
            match spec.html.usual[usize::from(!faults.is_empty())].0.get() {
                Some(template) if is_usual && spec.fits_template(value) => {
                    template.fill(out, spec.shown(value), faults)
                }
                _ => self.bind(spec, value).render_to(out),
            }
        }
    }

    /// Looks for each field's control in finished markup, so that hand-written controls count too.
    pub(super) fn complete(&self, out: &mut String, markup: &str) {
        static ATTRIBUTES: LazyLock<[Finder<'_>; 2]> =
            LazyLock::new(|| [" name=", " data-webmcp-rows="].map(Finder::new));
        let mut present = HashSet::with_capacity(2 * self.specs.len());
        for attribute in &*ATTRIBUTES {
            let values =
                attribute.find_iter(markup.as_bytes()).map(|at| &markup[at + attribute.needle().len()..]);
            present.extend(values.filter_map(|value| value.strip_prefix(QUOTES)?.split(QUOTES).next()));
        }
        self.carry_missing(out, &present);
    }

    fn carry_missing(&self, out: &mut String, present: &HashSet<&str>) {
        for (_, field) in self.fields().filter(|(_, field)| !present.contains(&*field.path)) {
            let BoundField { spec, path, value, lenient, .. } = &field;
            if let Some(specs) = spec.fields().filter(|_| spec.list.is_none()) {
                let is_begun = present
                    .iter()
                    .any(|name| name.strip_prefix(&**path).is_some_and(|rest| rest.starts_with('.')));
                if is_begun || !spec.optional {
                    Layout::new(self.form, specs, path, value, *lenient).carry_missing(out, present);
                    continue;
                }
            } else if spec.is_required() && (spec.stored.is_none() || spec.human_only) {
                self.form.mistake(format_args!(
                    "its layout leaves out the required field `{path}`; place it, or add `rest()`"
                ));
            }
            // A whole form that lacked them would untick a box or empty a list.
            let mut controls = Controls::default();
            controls.field(spec, field.shown(), &Path::Field(&Path::Root, path));
            controls.values.iter().for_each(|(name, value)| hidden_input(out, name, value));
            self.form.left_out.borrow_mut().push(path.clone());
        }
    }
}

impl fmt::Debug for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.fields().map(|(_, field)| field.path)).finish()
    }
}
