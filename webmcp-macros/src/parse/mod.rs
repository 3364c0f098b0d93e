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

use self::args::{Arg, Vocabulary};
use self::serde::{Place, Serde};
pub(crate) use self::variants::tagged;
use crate::ast::{Enum, Role, Struct, Text, Tool, Variant};
use crate::case::{self, Case};
use crate::mistakes::Mistakes;

const GROUP: Vocabulary =
    Vocabulary { place: "on a struct of fields", keys: &["check", "crate"], advice: &[] };

const ENUM: Vocabulary = Vocabulary {
    place: "on an enum",
    keys: &["crate"],
    advice: &[
        (&["rename_all"], "move it to `#[serde(…)]`"),
        (&["widget", "label", "help"], "move it to the field that holds the enum"),
    ],
};

const VARIANT: Vocabulary = Vocabulary {
    place: "on a variant",
    keys: &["label", "help"],
    advice: &[
        (&["value", "name", "rename"], "write `#[serde(rename = \"…\")]`"),
        (&["description"], "write a doc comment, or `help = \"…\"`"),
    ],
};

/// The `crate = path` among `#[webmcp_tool]`'s arguments. The derive reports their mistakes.
pub(crate) fn krate(tokens: TokenStream) -> Option<Path> {
    let args = args::split(tokens, &mut Mistakes::default());
    args.iter().find(|arg| arg.key == "crate")?.value("path").ok()
}

pub(crate) fn tool<'a>(input: &'a DeriveInput, mistakes: &mut Mistakes) -> (Struct<'a>, Tool) {
    let mut tool = Tool::default();
    let mut item =
        read_struct(input, &tool::TOOL, mistakes, |arg, mistakes| tool::read_arg(&mut tool, arg, mistakes));
    if tool.description.is_none() {
        tool.description = mistakes.note(docs::read(&input.attrs, "description")).flatten();
    }
    tool.incomplete = mistakes.count() > 0;
    read_fields(&mut item, input, mistakes);
    (item, tool)
}

pub(crate) fn fields<'a>(input: &'a DeriveInput, mistakes: &mut Mistakes) -> Struct<'a> {
    let mut item = read_struct(input, &GROUP, mistakes, |_, _| Ok(()));
    read_fields(&mut item, input, mistakes);
    item
}

fn read_struct<'a>(
    input: &'a DeriveInput,
    vocabulary: &Vocabulary,
    mistakes: &mut Mistakes,
    mut read_other: impl FnMut(&Arg, &mut Mistakes) -> Result<()>,
) -> Struct<'a> {
    let mut item =
        Struct { ident: &input.ident, krate: None, default: None, checks: Vec::new(), fields: Vec::new() };
    vocabulary.read(args::of("webmcp", &input.attrs, mistakes), mistakes, |arg, mistakes| {
        match arg.key.as_str() {
            "crate" => item.krate = Some(arg.value("path")?),
            "check" => item.checks.push(arg.value("function")?),
            _ => read_other(arg, mistakes)?,
        }
        Ok(())
    });
    item
}

fn read_fields<'a>(item: &mut Struct<'a>, input: &'a DeriveInput, mistakes: &mut Mistakes) {
    let Some(fields) = mistakes.note(named_fields(input)) else { return };
    let serde = serde::read(&input.attrs, Place::Struct, mistakes);
    let case = serde.rename_all.as_ref().map(|rule| rule.value);
    item.default = serde.default;
    item.fields = fields
        .iter()
        .filter_map(|field| Some(field::read(field.ident.as_ref()?, &field.ty, &field.attrs, case, mistakes)))
        .collect();

    // The rule is one mistake, however many names it spoils.
    if let Some(rule) =
        serde.rename_all.filter(|rule| matches!(rule.value, Case::Kebab | Case::ScreamingKebab))
    {
        let mut spoilt = None;
        for field in item.fields.iter_mut().filter(|field| field.role == Role::Named) {
            if field.name.value.contains('-') {
                field.faulty = true;
                spoilt.get_or_insert(&field.name.value);
            }
        }
        if let Some(name) = spoilt {
            let message = format!(
                "`{name}` is not an identifier, as a parameter's name must be; use \"camelCase\" or \"snake_case\""
            );
            mistakes.add(rule.key, message);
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

pub(crate) fn choice<'a>(input: &'a DeriveInput, mistakes: &mut Mistakes) -> Enum<'a> {
    let mut item = Enum { ident: &input.ident, krate: None, variants: Vec::new() };
    ENUM.read(args::of("webmcp", &input.attrs, mistakes), mistakes, |arg, _| {
        item.krate = Some(arg.value("path")?);
        Ok(())
    });
    let Data::Enum(data) = &input.data else {
        mistakes
            .add(input.ident.span(), "make this an enum; a struct derives `Fields`, or implements `Scalar`");
        return item;
    };
    if mistakes.note(no_generics(input)).is_none() {
        return item;
    }
    let case = serde::read(&input.attrs, Place::Enum, mistakes).rename_all.map(|rule| rule.value);
    item.variants = data.variants.iter().map(|variant| read_variant(variant, case, mistakes)).collect();
    if item.variants.iter().all(|variant| variant.skipped) {
        mistakes.add(input.ident.span(), "add a variant that can be chosen");
    }
    item
}

fn read_variant<'a>(input: &'a syn::Variant, case: Option<Case>, mistakes: &mut Mistakes) -> Variant<'a> {
    if !matches!(input.fields, Fields::Unit) {
        let message =
            "a choice holds no data; remove it, or derive `Fields` and add `#[serde(tag = \"kind\")]`";
        mistakes.push(Error::new_spanned(&input.fields, message));
    }
    let serde = serde::read(&input.attrs, Place::Variant, mistakes);
    read_choice(input, serde, case, mistakes)
}

fn read_choice<'a>(
    input: &'a syn::Variant,
    serde: Serde,
    case: Option<Case>,
    mistakes: &mut Mistakes,
) -> Variant<'a> {
    let (mut label, mut help) = (None, None);
    VARIANT.read(args::of("webmcp", &input.attrs, mistakes), mistakes, |arg, _| {
        *if arg.key == "label" { &mut label } else { &mut help } = Some(arg.text()?);
        Ok(())
    });
    Variant {
        ident: &input.ident,
        value: serde.rename.unwrap_or_else(|| type_name(&input.ident, case)),
        label,
        help: help.or_else(|| mistakes.note(docs::read(&input.attrs, "help")).flatten()),
        skipped: serde.skip.is_some(),
    }
}

/// The wire name of a struct or variant that is not renamed.
pub(crate) fn type_name(ident: &Ident, case: Option<Case>) -> Text {
    let name = ident.unraw().to_string();
    Text { value: case.map_or_else(|| case::snake(&name), |case| case.of_variant(&name)), span: ident.span() }
}
