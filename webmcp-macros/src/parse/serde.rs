//! serde's attributes. Each is supported, ignored because it does not affect decoding, or an error.

use syn::{Attribute, LitStr, Result};

use super::args::{self, Arg};
use crate::ast::{DefaultValue, Flag, Keyed, Text};
use crate::case::Case;
use crate::errors::Errors;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Struct,
    Enum,
    Field,
    Variant,
    /// An enum that derives `Fields`.
    Tagged,
    DataVariant,
}

#[derive(Default)]
pub(super) struct Serde {
    pub(super) rename: Option<Text>,
    pub(super) rename_all: Option<Keyed<Case>>,
    pub(super) rename_all_fields: Option<Keyed<Case>>,
    pub(super) tag: Option<Text>,
    pub(super) default: Option<DefaultValue>,
    pub(super) skip: Flag,
    pub(super) flatten: Flag,
}

const IGNORED: &[&str] = &[
    "borrow",
    "bound",
    "crate",
    "deny_unknown_fields",
    "expecting",
    "getter",
    "into",
    "rename_all_fields",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
];

pub(super) fn read(attrs: &[Attribute], place: Place, errors: &mut Errors) -> Serde {
    let mut serde = Serde::default();
    for arg in args::of("serde", attrs, errors) {
        let result = serde.read(&arg, place, errors);
        errors.handle(result);
    }
    serde
}

impl Serde {
    fn read(&mut self, arg: &Arg, place: Place, errors: &mut Errors) -> Result<()> {
        match (arg.key.as_str(), place) {
            ("rename", _) => self.rename = deserialize_value(arg, errors)?.or(self.rename.take()),
            ("rename_all", _) => self.rename_all = case(arg, errors)?.or(self.rename_all.take()),
            ("rename_all_fields", Place::Tagged) => self.rename_all_fields = case(arg, errors)?,
            ("tag", Place::Tagged) => self.tag = Some(arg.text()?),
            ("default", Place::Struct | Place::Field) => self.default = Some(default_value(arg)?),
            ("skip" | "skip_deserializing", Place::Field | Place::Variant | Place::DataVariant) => {
                self.skip = arg.flag()?
            }
            ("flatten", Place::Field) => self.flatten = arg.flag()?,
            (key, _) if IGNORED.contains(&key) => {}
            (key, _) => {
                let advice = advise(key, place);
                return Err(arg.error(format!("a form cannot honour `#[serde({key})]` here; {advice}")));
            }
        }
        Ok(())
    }
}

fn advise(key: &str, place: Place) -> &'static str {
    match (key, place) {
        ("with" | "deserialize_with", Place::Field) => {
            "give the field a type that implements `Scalar`, or one wrapped in `ViaSerde`"
        }
        ("alias", Place::Field) => "a field has one name, so remove it or use `rename`",
        ("from" | "try_from", Place::Struct) => "remove it, and validate with `#[webmcp(check = …)]`",
        ("content" | "untagged", Place::Tagged) => {
            "a variant's fields stand beside its tag, so use `tag` alone"
        }
        ("tag", Place::Enum) => "remove it, or derive `Fields` instead of `Choice`",
        (_, Place::Enum | Place::Variant) => "remove it, or implement `Scalar` instead of deriving `Choice`",
        _ => "remove it",
    }
}

fn case(arg: &Arg, errors: &mut Errors) -> Result<Option<Keyed<Case>>> {
    let Some(rule) = deserialize_value(arg, errors)? else { return Ok(None) };
    Ok(Some(Keyed { key: rule.span, value: args::one_of(&rule, "rule", Case::NAMES)? }))
}

/// The value of `key = "…"` or of `key(deserialize = "…")`.
fn deserialize_value(arg: &Arg, errors: &mut Errors) -> Result<Option<Text>> {
    if !arg.is_list() {
        return arg.text().map(Some);
    }
    let mut text = None;
    for side in arg.list("deserialize = \"…\"", errors)? {
        match side.key.as_str() {
            "deserialize" => text = Some(side.text()?),
            "serialize" => {}
            _ => return Err(side.error("write `serialize` or `deserialize`")),
        }
    }
    Ok(text)
}

fn default_value(arg: &Arg) -> Result<DefaultValue> {
    if arg.flag().is_ok() {
        return Ok(DefaultValue::Trait(arg.span));
    }
    let path: LitStr = arg.value("\"function\"")?;
    let function =
        path.parse().map_err(|_| syn::Error::new(path.span(), "name a function that returns the default"));
    function.map(DefaultValue::Function)
}
