//! An enum that has `derive(Fields)`: a tag, and the fields of each variant.

use quote::ToTokens;
use syn::{DataEnum, DeriveInput, Fields};

use super::args::{self, KnownKeys};
use super::serde::{self, Place};
use super::{docs, field, no_generics, read_choice};
use crate::ast::{DataVariant, FieldAttrs, Role, Struct, Tagged};
use crate::case::Case;
use crate::errors::Errors;

const TAGGED: KnownKeys = KnownKeys {
    place: "on an enum of fields",
    keys: &["label", "help", "widget", "check", "crate"],
    advice: &[
        (&["tag", "rename_all", "rename_all_fields"], "move it to `#[serde(…)]`"),
        (&["description"], "write a doc comment, or `help = \"…\"`"),
    ],
};

pub(crate) fn tagged<'a>(input: &'a DeriveInput, data: &'a DataEnum, errors: &mut Errors) -> Tagged<'a> {
    let (mut krate, mut checks, mut attrs) = (None, Vec::new(), FieldAttrs::default());
    TAGGED.read(args::of("webmcp", &input.attrs, errors), errors, |arg, _| {
        match arg.key.as_str() {
            "crate" => krate = Some(arg.value("path")?),
            "check" => checks.push(arg.value("function")?),
            "label" => attrs.label = Some(arg.text()?),
            "help" => attrs.help = Some(arg.text()?),
            _ => attrs.widget = Some(field::widget(arg.text()?)?),
        }
        Ok(())
    });
    attrs.help = attrs.help.or_else(|| errors.handle(docs::read(&input.attrs, "help")).flatten());
    let mut item = Tagged { ident: &input.ident, krate, tag: None, attrs, variants: Vec::new() };
    if errors.handle(no_generics(input)).is_none() {
        return item;
    }

    let before = errors.count();
    let serde = serde::read(&input.attrs, Place::Tagged, errors);
    if serde.tag.is_none() && errors.count() == before {
        let fix = if data.variants.iter().all(|variant| variant.fields.is_empty()) {
            "an enum without data derives `Choice`, not `Fields`"
        } else {
            "name the field that picks the variant: add `#[serde(tag = \"kind\")]`"
        };
        errors.add(input.ident.span(), fix);
    }
    item.tag = serde.tag;
    let [case, field_case] = [serde.rename_all, serde.rename_all_fields].map(|rule| Some(rule?.value));
    for variant in &data.variants {
        let own = serde::read(&variant.attrs, Place::DataVariant, errors);
        let field_case = own.rename_all.as_ref().map(|rule| rule.value).or(field_case);
        let choice = read_choice(variant, own, case, errors);
        let body = Struct {
            ident: &variant.ident,
            krate: None,
            default: None,
            checks: checks.clone(),
            fields: Vec::new(),
        };
        let mut read = DataVariant { choice, body, signatures: Vec::new(), is_newtype: false };
        read_fields(&mut read, variant, field_case, errors);
        item.variants.push(read);
    }
    item
}

fn read_fields<'a>(
    read: &mut DataVariant<'a>,
    variant: &'a syn::Variant,
    case: Option<Case>,
    errors: &mut Errors,
) {
    read.is_newtype = matches!(variant.fields, Fields::Unnamed(_));
    let problem = if read.is_newtype && variant.fields.len() > 1 {
        Some(format!("give the fields names: `{} {{ name: String }}`", variant.ident))
    } else if read.choice.skipped && !variant.fields.is_empty() {
        Some("a variant with data cannot be skipped; offer fewer with `Setup::choices`".to_owned())
    } else {
        None
    };
    if let Some(problem) = problem {
        return errors.push(syn::Error::new_spanned(&variant.fields, problem));
    }
    for input in &variant.fields {
        let ident = input.ident.as_ref().unwrap_or(&variant.ident);
        let mut field = field::read(ident, &input.ty, &input.attrs, case, errors);
        if read.is_newtype && field.role == Role::Named {
            field.role = Role::Flattened;
        }
        let ours =
            input.attrs.iter().filter(|attr| ["webmcp", "serde"].iter().any(|n| attr.path().is_ident(n)));
        let tokens = ours.map(ToTokens::to_token_stream).chain([input.ty.to_token_stream()]);
        read.signatures.push(tokens.map(|tokens| tokens.to_string()).collect());
        read.body.fields.push(field);
    }
}
