//! Reads an item's attributes. What cannot be read is reported and left out, and reading goes on.

mod args;
mod bounds;
mod docs;
mod field;
mod serde;
mod tool;
mod variants;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, Ident, Path, Result};

use self::args::{Arg, KnownKeys};
use self::serde::{Place, Serde};
pub(crate) use self::variants::tagged;
use crate::ast::{Enum, Role, Struct, Text, Tool, Variant};
use crate::case::{self, Case};
use crate::errors::Errors;

const GROUP: KnownKeys = KnownKeys { place: "on a struct of fields", keys: &["check", "crate"], advice: &[] };

const ENUM: KnownKeys = KnownKeys {
    place: "on an enum",
    keys: &["crate"],
    advice: &[
        (&["rename_all"], "move it to `#[serde(…)]`"),
        (&["widget", "label", "help"], "move it to the field that holds the enum"),
    ],
};

const VARIANT: KnownKeys = KnownKeys {
    place: "on a variant",
    keys: &["label", "help"],
    advice: &[
        (&["value", "name", "rename"], "write `#[serde(rename = \"…\")]`"),
        (&["description"], "write a doc comment, or `help = \"…\"`"),
    ],
};

/// The `crate = path` among `#[webmcp_tool]`'s arguments. The derive reports any errors in them.
pub(crate) fn krate(tokens: TokenStream) -> Option<Path> {
    let args = args::split(tokens, &mut Errors::default());
    args.iter().find(|arg| arg.key == "crate")?.value("path").ok()
}

pub(crate) fn tool<'a>(input: &'a DeriveInput, errors: &mut Errors) -> (Struct<'a>, Tool) {
    let mut tool = Tool::default();
    let mut item =
        read_struct(input, &tool::TOOL, errors, |arg, errors| tool::read_arg(&mut tool, arg, errors));
    if tool.description.is_none() {
        tool.description = errors.handle(docs::read(&input.attrs, "description")).flatten();
    }
    tool.has_error = errors.count() > 0;
    read_fields(&mut item, input, errors);
    (item, tool)
}

pub(crate) fn fields<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Struct<'a> {
    let mut item = read_struct(input, &GROUP, errors, |_, _| Ok(()));
    read_fields(&mut item, input, errors);
    item
}

fn read_struct<'a>(
    input: &'a DeriveInput,
    known_keys: &KnownKeys,
    errors: &mut Errors,
    mut read_other: impl FnMut(&Arg, &mut Errors) -> Result<()>,
) -> Struct<'a> {
    let mut item =
        Struct { ident: &input.ident, krate: None, default: None, checks: Vec::new(), fields: Vec::new() };
    known_keys.read(args::of("webmcp", &input.attrs, errors), errors, |arg, errors| {
        match arg.key.as_str() {
            "crate" => item.krate = Some(arg.value("path")?),
            "check" => item.checks.push(arg.value("function")?),
            _ => read_other(arg, errors)?,
        }
        Ok(())
    });
    item
}

fn read_fields<'a>(item: &mut Struct<'a>, input: &'a DeriveInput, errors: &mut Errors) {
    let Some(fields) = errors.handle(named_fields(input)) else { return };
    let serde = serde::read(&input.attrs, Place::Struct, errors);
    let case = serde.rename_all.as_ref().map(|rule| rule.value);
    item.default = serde.default;
    item.fields = fields
        .iter()
        .filter_map(|field| Some(field::read(field.ident.as_ref()?, &field.ty, &field.attrs, case, errors)))
        .collect();

    // Report the rule once, however many names it makes invalid.
    if let Some(rule) =
        serde.rename_all.filter(|rule| matches!(rule.value, Case::Kebab | Case::ScreamingKebab))
    {
        let mut invalid = None;
        for field in item.fields.iter_mut().filter(|field| field.role == Role::Named) {
            if field.name.value.contains('-') {
                field.has_error = true;
                invalid.get_or_insert(&field.name.value);
            }
        }
        if let Some(name) = invalid {
            let message = format!(
                "`{name}` is not an identifier, as a parameter's name must be; use \"camelCase\" or \"snake_case\""
            );
            errors.add(rule.key, message);
        }
    }
}

fn named_fields(input: &DeriveInput) -> Result<&Fields> {
    no_generics(input)?;
    match &input.data {
        Data::Struct(DataStruct { fields: fields @ Fields::Unnamed(_), .. }) => {
            Err(Error::new_spanned(fields, "give the fields names: `struct Search { query: String }`"))
        }
        Data::Struct(data) => Ok(&data.fields),
        _ => Err(Error::new(
            input.ident.span(),
            "make this a struct; an enum can be one of its fields, with `Choice` or `Fields` derived",
        )),
    }
}

fn no_generics(input: &DeriveInput) -> Result<()> {
    if input.generics.params.is_empty() {
        return Ok(());
    }
    Err(Error::new_spanned(
        &input.generics,
        "remove the generics, and use concrete, owned types such as `String`",
    ))
}

pub(crate) fn choice<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Enum<'a> {
    let mut item = Enum { ident: &input.ident, krate: None, variants: Vec::new() };
    ENUM.read(args::of("webmcp", &input.attrs, errors), errors, |arg, _| {
        item.krate = Some(arg.value("path")?);
        Ok(())
    });
    let Data::Enum(data) = &input.data else {
        errors
            .add(input.ident.span(), "make this an enum; a struct derives `Fields`, or implements `Scalar`");
        return item;
    };
    if errors.handle(no_generics(input)).is_none() {
        return item;
    }
    let case = serde::read(&input.attrs, Place::Enum, errors).rename_all.map(|rule| rule.value);
    item.variants = data.variants.iter().map(|variant| read_variant(variant, case, errors)).collect();
    if item.variants.iter().all(|variant| variant.skipped) {
        errors.add(input.ident.span(), "add a variant that can be chosen");
    }
    item
}

fn read_variant<'a>(input: &'a syn::Variant, case: Option<Case>, errors: &mut Errors) -> Variant<'a> {
    if !matches!(input.fields, Fields::Unit) {
        let message =
            "a choice holds no data; remove it, or derive `Fields` and add `#[serde(tag = \"kind\")]`";
        errors.push(Error::new_spanned(&input.fields, message));
    }
    let serde = serde::read(&input.attrs, Place::Variant, errors);
    read_choice(input, serde, case, errors)
}

fn read_choice<'a>(
    input: &'a syn::Variant,
    serde: Serde,
    case: Option<Case>,
    errors: &mut Errors,
) -> Variant<'a> {
    let (mut label, mut help) = (None, None);
    VARIANT.read(args::of("webmcp", &input.attrs, errors), errors, |arg, _| {
        *if arg.key == "label" { &mut label } else { &mut help } = Some(arg.text()?);
        Ok(())
    });
    Variant {
        ident: &input.ident,
        value: serde.rename.unwrap_or_else(|| type_name(&input.ident, case)),
        label,
        help: help.or_else(|| errors.handle(docs::read(&input.attrs, "help")).flatten()),
        skipped: serde.skip.is_some(),
    }
}

/// The name in forms and schemas of a struct or variant that is not renamed.
pub(crate) fn type_name(ident: &Ident, case: Option<Case>) -> Text {
    let name = ident.unraw().to_string();
    Text { value: case.map_or_else(|| case::snake(&name), |case| case.of_variant(&name)), span: ident.span() }
}
