//! A declaration, with its attributes parsed.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Ident, LitStr, Path, Type};

use crate::case::Case;
use crate::rules::Rule;

/// A string, and the tokens that an error about it points at.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) value: String,
    pub(crate) span: Span,
}

impl From<LitStr> for Text {
    fn from(literal: LitStr) -> Self {
        Self { value: literal.value(), span: literal.span() }
    }
}

/// An attribute's value, with the span of its key.
pub(crate) struct Keyed<T> {
    pub(crate) key: Span,
    pub(crate) value: T,
}

/// An attribute without a value, and where it was written.
pub(crate) type Flag = Option<Span>;

/// The struct that has `derive(Tool)` or `derive(Fields)`.
pub(crate) struct Struct<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) krate: Option<Path>,
    pub(crate) default: Option<DefaultValue>,
    pub(crate) checks: Vec<ExprPath>,
    pub(crate) fields: Vec<Field<'a>>,
}

#[derive(Default)]
pub(crate) struct Tool {
    pub(crate) name: Option<Text>,
    pub(crate) title: Option<Text>,
    pub(crate) description: Option<Text>,
    /// In the order written. More than one is an error.
    pub(crate) risks: Vec<Keyed<Risk>>,
    pub(crate) post: Flag,
    pub(crate) untrusted_output: Flag,
    pub(crate) native: Flag,
    pub(crate) script: Flag,
    pub(crate) unlisted: Flag,
    pub(crate) wait: Flag,
    pub(crate) live: Flag,
    pub(crate) json_ld_data: Flag,
    pub(crate) timeout_ms: Option<u32>,
    pub(crate) phrase: Option<Keyed<Text>>,
    pub(crate) submit: Option<Text>,
    pub(crate) output: Option<Type>,
    pub(crate) view: Option<ExprPath>,
    pub(crate) annotations: Vec<Annotation>,
    pub(crate) examples: Vec<Example>,
    /// An attribute could not be parsed. Missing ones are then not reported, since they may only be misspelt.
    pub(crate) has_error: bool,
}

impl Tool {
    /// `None` also if there are several, so that the conflict causes no further errors.
    pub(crate) fn risk(&self) -> Option<Risk> {
        match &self.risks[..] {
            [only] => Some(only.value),
            _ => None,
        }
    }

    /// The attribute that makes the tool run without asking the visitor.
    pub(crate) fn runs_at_once(&self) -> Option<&'static str> {
        self.risk().filter(|risk| *risk != Risk::Consequential).map(Risk::word)
    }

    /// The message to report if `field` is human-only, or `None` if this tool allows such fields.
    pub(crate) fn human_only_error(&self, field: &Ident) -> Option<String> {
        let word = self.runs_at_once().or(self.native.map(|_| "native")).or(self.script.map(|_| "script"))?;
        Some(format!(
            "`{field}` is human-only, which a tool marked `{word}` cannot ask the visitor for; remove `{word}` or the field"
        ))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Risk {
    ReadOnly,
    Autosubmit,
    Consequential,
}

impl Risk {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::Autosubmit => "autosubmit",
            Self::Consequential => "consequential",
        }
    }
}

pub(crate) struct Annotation {
    pub(crate) key: Text,
    pub(crate) json: String,
}

pub(crate) struct Example {
    pub(crate) prompt: Text,
    pub(crate) arguments: String,
}

/// Where `#[serde(default)]` takes its value from.
pub(crate) enum DefaultValue {
    Trait(Span),
    Function(ExprPath),
}

pub(crate) struct Field<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) ty: &'a Type,
    /// The name in forms and schemas.
    pub(crate) name: Text,
    pub(crate) role: Role,
    pub(crate) default: Option<DefaultValue>,
    pub(crate) attrs: FieldAttrs,
    /// An error was reported for the field. Later checks skip it, to avoid follow-on errors.
    pub(crate) has_error: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Named,
    Flattened,
    Skipped,
}

#[derive(Default)]
pub(crate) struct FieldAttrs {
    pub(crate) label: Option<Text>,
    pub(crate) help: Option<Text>,
    pub(crate) item_label: Option<Text>,
    pub(crate) explain: Option<Text>,
    pub(crate) placeholder: Option<Text>,
    pub(crate) autocomplete: Option<Text>,
    pub(crate) widget: Option<Widget>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) human_only: Flag,
    pub(crate) fixed: Flag,
    /// In the order written. More than one is an error.
    pub(crate) placements: Vec<Keyed<Placement>>,
    pub(crate) untrimmed: Flag,
    pub(crate) reorder: Flag,
    pub(crate) required_for: Option<Text>,
    pub(crate) checks: Vec<Check>,
    pub(crate) conditions: Vec<When>,
    /// A field with `when` may stay empty while it applies.
    pub(crate) optional: Flag,
}

impl FieldAttrs {
    /// Whether the attributes make the field human-only. Its type can do so too.
    pub(crate) fn is_human_only(&self) -> bool {
        const SECRETS: [&str; 5] =
            ["current-password", "new-password", "one-time-code", "cc-number", "cc-csc"];
        let tokens =
            self.autocomplete.as_ref().map(|text| text.value.to_ascii_lowercase()).unwrap_or_default();
        self.human_only.is_some()
            || self.widget.as_ref().is_some_and(|widget| widget.is("password"))
            || tokens.split_whitespace().any(|token| SECRETS.contains(&token) || token.starts_with("cc-exp"))
    }
}

/// Why a field has no control.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Hidden,
    Version,
    AgentOnly,
}

impl Placement {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Hidden => "hidden",
            Self::Version => "version",
            Self::AgentOnly => "agent_only",
        }
    }

    /// The core crate's enum has the same names.
    pub(crate) fn variant(self) -> Ident {
        Ident::new(&Case::Pascal.of_field(self.word()), Span::call_site())
    }
}

/// One of [`Widget::NAMES`].
pub(crate) struct Widget(pub(crate) Text);

impl Widget {
    /// The core crate's enum has the same names in PascalCase.
    pub(crate) const NAMES: &[&str] = &[
        "textarea",
        "select",
        "radios",
        "checkboxes",
        "buttons",
        "number",
        "range",
        "color",
        "search",
        "password",
    ];

    pub(crate) fn is(&self, name: &str) -> bool {
        self.0.value == name
    }

    pub(crate) fn variant(&self) -> Ident {
        Ident::new(&Case::Pascal.of_field(&self.0.value), Span::call_site())
    }
}

pub(crate) struct Interval<T> {
    pub(crate) min: Option<T>,
    pub(crate) max: Option<T>,
}

/// A number of characters, items or bytes.
pub(crate) struct Count {
    pub(crate) expr: Expr,
    /// Known only for a literal.
    pub(crate) value: Option<u64>,
}

/// One end of a `range`, or a `step`.
pub(crate) struct Bound {
    pub(crate) tokens: TokenStream,
    pub(crate) value: BoundValue,
}

/// Literals are kept as text, so that no digit is lost to a float.
pub(crate) enum BoundValue {
    Integer { negative: bool, magnitude: u128 },
    Fraction(String),
    Moment(Moment, String),
    Constant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Date,
    Time,
    DateTime,
}

/// An HTML pattern, and two anchored ones that match the same texts.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub(crate) html: String,
    /// For the regex crate.
    pub(crate) rust: String,
    /// For JSON Schema.
    pub(crate) schema: String,
}

pub(crate) struct Check {
    pub(crate) function: ExprPath,
    pub(crate) siblings: Vec<Ident>,
}

/// `when = field`, or one entry of `when(field = value)`.
pub(crate) struct When {
    /// The other field's Rust name.
    pub(crate) controller: Text,
    /// None for `when = field`.
    pub(crate) values: Option<Vec<Expr>>,
}

impl When {
    pub(crate) fn position(&self, fields: &[Field<'_>]) -> Option<usize> {
        fields.iter().position(|field| field.ident.unraw() == self.controller.value)
    }
}

/// The enum that has `derive(Fields)`.
pub(crate) struct Tagged<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) krate: Option<Path>,
    /// `None` is an error.
    pub(crate) tag: Option<Text>,
    /// The attributes of the tag's field.
    pub(crate) attrs: FieldAttrs,
    pub(crate) variants: Vec<DataVariant<'a>>,
}

pub(crate) struct DataVariant<'a> {
    pub(crate) choice: Variant<'a>,
    pub(crate) body: Struct<'a>,
    /// Each field's type and attributes, as text.
    pub(crate) signatures: Vec<String>,
    /// Its one unnamed field is flattened.
    pub(crate) is_newtype: bool,
}

/// A field of one variant.
pub(crate) struct Member<'t, 'a> {
    pub(crate) variant: &'t DataVariant<'a>,
    pub(crate) field: &'t Field<'a>,
    pub(crate) signature: &'t str,
}

impl<'a> Tagged<'a> {
    /// The form's fields, each with the variants that have it: by its name, or by the type that is flattened.
    pub(crate) fn shared_fields(&self) -> Vec<Vec<Member<'_, 'a>>> {
        let key = |field: &Field<'_>| match field.role {
            Role::Flattened => (field.role, field.ty.to_token_stream().to_string()),
            _ => (field.role, field.name.value.clone()),
        };
        let mut shared = Vec::<Vec<Member<'_, 'a>>>::new();
        for variant in &self.variants {
            let fields = variant.body.fields.iter().zip(&variant.signatures);
            for (field, signature) in fields.filter(|(field, _)| field.role != Role::Skipped) {
                let is_same = |members: &&mut Vec<Member<'_, 'a>>| {
                    key(members[0].field) == key(field)
                        && !members.iter().any(|member| std::ptr::eq(member.variant, variant))
                };
                let member = Member { variant, field, signature };
                match shared.iter_mut().find(is_same) {
                    Some(members) => members.push(member),
                    None => shared.push(vec![member]),
                }
            }
        }
        shared
    }
}

/// The enum that has `derive(Choice)`.
pub(crate) struct Enum<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) krate: Option<Path>,
    pub(crate) variants: Vec<Variant<'a>>,
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) value: Text,
    pub(crate) label: Option<Text>,
    pub(crate) help: Option<Text>,
    /// Has `#[serde(skip)]`, so it is not among the choices.
    pub(crate) skipped: bool,
}
