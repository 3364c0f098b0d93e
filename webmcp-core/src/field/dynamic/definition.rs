use std::borrow::Cow;
use std::fmt::{self, Display};

use crate::error::FieldError;
use crate::field::class::Mistake;
use crate::field::{Bound, Choice, Class, Item, Kind, List, Scalar, Spec, Specs, Widget, humanize};

const LONGEST_NAME: usize = 64;

/// Checks canonical text against a field's Rust type, and gives the text that the type makes of it.
type Parse = fn(&str) -> Result<String, FieldError>;

/// Where a field's description comes from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Source {
    #[default]
    Declared,
    /// A `Dynamic` whose fields the loader has yet to give.
    Awaited,
    /// A `Dynamic` with the loader's fields.
    Supplied,
    /// One of those fields.
    Defined(Parse),
}

/// One of the fields of a [`Dynamic`](super::Dynamic). It is checked as a declared field of its type is.
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// let seats = DynamicField::new::<u32>("seats").help("How many people use it.").min(1).max(500);
/// let plan = DynamicField::new::<String>("plan").choices([("s", "Starter"), ("p", "Pro")]).required(false);
/// assert!(seats.validate().is_ok() && plan.validate().is_ok());
///
/// let error = DynamicField::new::<u32>("seats").min(9).max(1).validate().unwrap_err();
/// assert_eq!(error.message(), "its minimum is above its maximum");
/// ```
#[derive(Clone)]
#[must_use]
pub struct DynamicField {
    spec: Spec,
    class: Class,
    is_required: bool,
}

impl DynamicField {
    /// A required field of a type such as `String`, `u32`, `f64`, `bool`, [`Email`](crate::Email) or a date.
    ///
    /// The name starts with an ASCII letter, and has up to 64 of those, digits and `_`.
    pub fn new<T: Scalar>(name: impl Into<String>) -> Self {
        let name = name.into();
        let source = Source::Defined(|text| T::parse_checked(text).map(|value| value.format()));
        let spec = Spec { label: humanize(&name).into(), name: name.into(), source, ..T::spec() };
        Self { class: Class::scalar(spec.kind().unwrap_or(Kind::Text)), spec, is_required: true }
    }

    /// What people see. The default, and what an empty label stands for, is made from the name.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        let label = one_line(&label.into());
        if !label.is_empty() {
            self.spec.label = label;
        }
        self
    }

    /// Explains the field, beside its control and in the schema.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.spec.help = one_line(&help.into());
        self
    }

    /// The text in the empty control.
    pub fn placeholder(mut self, placeholder: impl Into<String>) -> Self {
        self.spec.placeholder = one_line(&placeholder.into());
        self
    }

    /// Whether the field must have a value. A checkbox always has one; see [`ticked`](Self::ticked).
    pub fn required(self, is_required: bool) -> Self {
        Self { is_required, ..self }
    }

    /// The lowest number, or the earliest date or time.
    pub fn min(self, min: impl Display) -> Self {
        self.edit(None, |spec| spec.min(min))
    }

    /// The highest number, or the latest date or time.
    pub fn max(self, max: impl Display) -> Self {
        self.edit(None, |spec| spec.max(max))
    }

    /// The distance between allowed numbers, or the seconds between allowed times.
    pub fn step(self, step: impl Display) -> Self {
        let step = step.to_string();
        let objection = self.class.step(if step.contains('.') { Bound::Fraction } else { Bound::Constant });
        self.edit(objection, |spec| spec.step(step))
    }

    /// The fewest characters, counted in code points.
    pub fn min_length(self, min: usize) -> Self {
        self.for_text(|spec| spec.length(Some(min), None))
    }

    /// The most characters, counted in code points.
    pub fn max_length(self, max: usize) -> Self {
        self.for_text(|spec| spec.length(None, Some(max)))
    }

    /// Shows a `<textarea>`.
    pub fn multiline(self) -> Self {
        self.for_text(|spec| spec.widget(Widget::Textarea))
    }

    /// Makes a `bool` a box that the visitor has to tick.
    pub fn ticked(self) -> Self {
        let objection = self.class.ticked();
        self.edit(objection, Spec::ticked)
    }

    /// The only values allowed, in a `<select>`.
    pub fn choices(mut self, choices: impl IntoIterator<Item = impl Into<Choice>>) -> Self {
        self.spec.rules.choices = Some(choices.into_iter().map(Into::into).collect());
        self.edit(None, Spec::choices)
    }

    /// Shows the choices, or yes and no, as radios.
    pub fn radios(self) -> Self {
        self.edit(None, |spec| spec.widget(Widget::Radios))
    }

    /// Allows several of the choices, as checkboxes. A required field needs at least one.
    pub fn multiple(self) -> Self {
        self.edit(None, |spec| Spec { list: Some(List::default()), ..spec })
    }

    /// Finds what [`Setup::fields`](crate::Setup::fields) would refuse, so that a definition which someone
    /// has entered can be turned down before it is saved.
    ///
    /// # Errors
    ///
    /// The first mistake, with the code `definition`.
    pub fn validate(&self) -> Result<(), FieldError> {
        self.mistake().map_or(Ok(()), |mistake| Err(FieldError::new("definition", mistake)))
    }

    fn for_text(self, edit: impl FnOnce(Spec) -> Spec) -> Self {
        let objection = self.class.length().map(|_| "only text can have a length or several lines");
        self.edit(objection, edit)
    }

    fn edit(mut self, objection: Mistake, edit: impl FnOnce(Spec) -> Spec) -> Self {
        self.spec.mistakes.extend(objection.map(Into::into));
        Self { spec: edit(self.spec), ..self }
    }

    fn mistake(&self) -> Option<String> {
        let spec = &self.spec;
        let is_identifier = spec.name.starts_with(|c: char| c.is_ascii_alphabetic())
            && spec.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier || spec.name.len() > LONGEST_NAME {
            let rule = "its name must start with an ASCII letter and hold only ASCII letters, digits and `_`";
            return Some(format!("{rule}, {LONGEST_NAME} at most"));
        }
        let of_rules = spec.rule_mistakes().chain(self.control_mistake()).map(Into::into);
        spec.mistakes.iter().cloned().chain(of_rules).next().or_else(|| self.choice_mistake())
    }

    fn control_mistake(&self) -> Mistake {
        let spec = &self.spec;
        let has_options = spec.has_choices() || spec.kind() == Some(Kind::Bool);
        match spec.widget {
            _ if spec.list.is_some() && !spec.has_choices() => Some("`multiple` needs `choices`"),
            Some(Widget::Radios) if spec.list.is_some() => Some("radios hold one value; remove `multiple`"),
            Some(Widget::Radios) if !has_options => Some("`radios` needs `choices`"),
            Some(Widget::Textarea) if has_options => Some("a choice cannot be `multiline`"),
            _ => None,
        }
    }

    fn choice_mistake(&self) -> Option<String> {
        let spec = &self.spec;
        let (Source::Defined(parse), Some(kind)) = (spec.source, spec.kind()) else { return None };
        let choices = spec.rules.choices.as_ref()?;
        if choices.is_empty() && self.is_required {
            return Some("it is required but has no choices".into());
        }
        choices.iter().find_map(|choice| {
            let value = choice.value();
            let error = if value.is_empty() || value != value.trim() {
                "is empty or has space around it"
            } else if choices.find(value).is_some_and(|first| !std::ptr::eq(first, choice)) {
                "is given twice"
            } else if kind.spell(value, false).is_err() || parse(value).is_err() {
                "is not a value of the field's type"
            } else {
                return None;
            };
            Some(format!("the choice {value:?} {error}"))
        })
    }

    fn into_spec(self) -> Spec {
        let Self { mut spec, is_required, .. } = self;
        let is_checkbox = spec.is_checkbox();
        match &mut spec.list {
            Some(list) => list.min = is_required.then_some(1),
            None => spec.optional = !is_required && !is_checkbox,
        }
        spec
    }
}

/// Hosts refuse a description with a control character in it.
fn one_line(text: &str) -> Cow<'static, str> {
    let words = text.split(|c: char| c.is_control() || c == ' ').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").into()
}

impl fmt::Debug for DynamicField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicField").field("name", &self.spec.name).finish_non_exhaustive()
    }
}

impl Spec {
    pub(crate) fn is_dynamic(&self) -> bool {
        matches!(self.source, Source::Awaited | Source::Supplied)
    }

    pub(crate) fn awaits_fields(&self) -> bool {
        matches!(self.source, Source::Awaited)
    }

    /// Whether the loader gave a `Dynamic` no fields, so that there is nothing to show.
    pub(crate) fn is_vacant(&self) -> bool {
        matches!(self.source, Source::Supplied) && self.fields().is_some_and(|fields| fields.len() == 0)
    }

    /// Gives a `Dynamic` its fields. One with a mistake is left out, and reported.
    pub(crate) fn supply(&mut self, fields: impl Iterator<Item = DynamicField>) {
        if !self.is_dynamic() {
            return self.mistakes.push("only a field of the type `Dynamic` can be given fields".into());
        }
        let (mut specs, mut names) = (Vec::new(), foldhash::HashSet::default());
        for field in fields {
            let name = field.spec.name.clone();
            match field.mistake() {
                Some(mistake) => self.mistakes.push(format!("the field {name:?}: {mistake}")),
                None if !names.insert(name.clone()) => {
                    self.mistakes.push(format!("two fields have the name {name:?}"));
                }
                None => specs.push(Spec { human_only: self.human_only, ..field.into_spec() }),
            }
        }
        (self.item, self.source) = (Item::Group(Specs::new(specs)), Source::Supplied);
    }
}
