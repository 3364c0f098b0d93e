//! The fields of a form, a nested struct or a row, and what stands in for those that the application's layout
//! does not place.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::sync::LazyLock;

use compact_str::{CompactString, format_compact};
use foldhash::HashSet;
use html5gum::{DefaultEmitter, Token, Tokenizer};
use maud::{Markup, PreEscaped, Render};
use memchr::memmem;

use super::fieldset::RowButtons;
use super::html::hidden_input;
use super::part::Element;
use super::render::Rendering;
use super::{BoundField, Part};
use crate::field::{Kind, Path, Rules, Spec, Specs, Value, steps};
use crate::input::{Controls, KEEP, Shown};
use crate::setup::without_rows;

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
    /// Set if these are the fields of a row.
    row_buttons: Option<&'a RowButtons>,
}

impl<'a> Layout<'a> {
    pub(super) fn of_form(form: &'a Rendering<'a>, value: &'a Value) -> Self {
        let (specs, path) = (form.specs, CompactString::default());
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
            row_buttons: None,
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
            row_buttons: None,
        })
    }

    pub(super) fn with_row_buttons(self, row_buttons: Option<&'a RowButtons>) -> Self {
        Self { row_buttons, ..self }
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

    /// The buttons that remove and move a row. They follow the row's fields unless you place them.
    ///
    /// Outside a row, this fails the request with status 500 and is logged.
    pub fn row_buttons(&self) -> Markup {
        let Some(buttons) = self.row_buttons else {
            self.form.mistake("its layout asks for `row_buttons` outside a row");
            return Markup::default();
        };
        buttons.are_placed.set(true);
        buttons.markup.clone()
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
        let path = match self.path.as_str() {
            "" => CompactString::new(&spec.name),
            parent => format_compact!("{parent}.{}", spec.name),
        };
        BoundField {
            form: self.form,
            spec,
            errors: self.form.errors_of(&path),
            escaped_id: self.form.id_of(&path),
            path,
            value: if self.is_withheld { self.value } else { self.value.child(position) },
            siblings: self.specs,
            in_optional_group: self.in_optional_group,
            is_conditional: self.is_conditional || spec.is_conditional(),
            row: None,
            in_theme: false,
        }
    }
}

impl fmt::Debug for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.fields().map(|field| field.path)).finish()
    }
}

/// The paths of the fields that a form has no control for.
#[derive(Default)]
pub(super) struct LeftOut(HashSet<String>);

impl LeftOut {
    /// The fields without those that were left out, if any were.
    pub(super) fn remove_from(&self, specs: &Specs) -> Option<Specs> {
        if self.0.is_empty() {
            return None;
        }
        let mut specs = specs.clone();
        for path in &self.0 {
            if let Some(spec) = specs.edit(&without_rows(path)) {
                spec.fixed = true;
            }
        }
        Some(specs)
    }

    /// A digest would give away a short value that the page does not show.
    pub(super) fn forget_in(&self, shown: &mut Shown, specs: &Specs, values: &Value) {
        for path in &self.0 {
            let (mut key, mut walked) = (String::new(), String::new());
            for step in steps(path) {
                walked.extend([".", step]);
                match (step.parse(), specs.value_at(values, &walked)) {
                    (Ok(index), Some((_, row))) => key += &format!("[{}]", row.label_or(index)),
                    _ => key.extend([if key.is_empty() { "" } else { "." }, step]),
                }
            }
            shown.remove(&key);
        }
    }
}

impl<'a> Layout<'a> {
    /// Looks for each field's control in the finished markup, so that hand-written controls count too.
    fn keep_left_out(&self, out: &mut String, markup: &str) {
        // Parsing takes many times as long as rendering, and most layouts need none.
        if !markup.contains("<!--") && self.missing(&names_as_maud_writes(markup)).is_empty() {
            return;
        }
        for field in self.missing(&parse_names(markup)) {
            field.write_left_out(out);
        }
    }

    fn missing(&self, names: &Names<'_>) -> Vec<BoundField<'a>> {
        let mut missing = Vec::new();
        for field in self.fields() {
            collect_missing(field, names, &mut missing);
        }
        missing
    }
}

fn collect_missing<'a>(field: BoundField<'a>, names: &Names<'_>, missing: &mut Vec<BoundField<'a>>) {
    let spec = field.spec;
    let has_nothing_to_choose = spec.rules.choices.as_ref().is_some_and(|choices| choices.is_empty());
    if names.contains(field.name()) || has_nothing_to_choose {
        return;
    }
    let Some(group) = Layout::inside(&field).filter(|_| spec.list.is_none()) else {
        return missing.push(field);
    };
    let prefix = format!("{}.", field.path);
    if spec.optional && !names.iter().any(|name| name.starts_with(&prefix)) {
        return missing.push(field);
    }
    for inner in group.fields() {
        collect_missing(inner, names, missing);
    }
}

impl BoundField<'_> {
    /// A whole form that did not mention the field would untick a box or empty a list.
    pub(super) fn write_left_out(&self, out: &mut String) {
        let (spec, path) = (self.spec, self.name());
        let is_kept = *self.value == Value::Kept;
        if spec.is_required() && !is_kept && (spec.stored.is_none() || spec.human_only) {
            self.form.mistake(format_args!(
                "its layout leaves out the required field `{path}`; place it, or add `rest()`"
            ));
        }
        self.form.left_out.borrow_mut().0.insert(path.into());
        if self.shown().is_empty() && !self.is_withheld() && !self.form.is_edit {
            return;
        }
        if !self.form.bound.is_some_and(|bound| bound.was_sent(path)) {
            return hidden_input(out, &[KEEP, path].concat(), "");
        }
        // The visitor sent this value, in a query or from another layout.
        let mut controls = Controls::default();
        controls.field(spec, self.shown(), &Path::Field(&Path::Root, path));
        for (name, value) in &controls.values {
            hidden_input(out, name, value);
        }
    }
}

/// The names of the controls and lists in some markup.
type Names<'m> = HashSet<Cow<'m, str>>;

/// Escaped text has no quotes, so it cannot be taken for one of these.
fn names_as_maud_writes(markup: &str) -> Names<'_> {
    let mut names = Names::with_capacity_and_hasher(32, Default::default());
    for start in [" name=\"", " data-webmcp-rows=\""] {
        for at in memmem::find_iter(markup.as_bytes(), start) {
            names.extend(markup[at + start.len()..].split_once('"').map(|(name, _)| Cow::Borrowed(name)));
        }
    }
    names
}

fn parse_names(markup: &str) -> Names<'static> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut names = Names::default();
    for token in Tokenizer::new_with_emitter(markup, emitter) {
        let Ok(Token::StartTag(tag)) = token else { continue };
        for attribute in ["name", "data-webmcp-rows"] {
            let name = tag.attributes.get(attribute.as_bytes());
            names.extend(name.map(|name| String::from_utf8_lossy(name).into_owned().into()));
        }
    }
    names
}
