//! The checks that need a field's type, as constants that the compiler evaluates.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::{at, fields};
use crate::ast::{Field, Role, Struct, Tool, When};
use crate::rules::Rule;

pub(super) fn expand(p: &TokenStream, item: &Struct<'_>, tool: Option<&Tool>) -> TokenStream {
    let mut constants = TokenStream::new();
    for field in item.fields.iter().filter(|field| !field.has_error && field.role != Role::Skipped) {
        if field.role == Role::Named {
            constants.extend(of_type(p, field));
            constants.extend(field.attrs.conditions.iter().filter_map(|when| of_controller(p, item, when)));
        }
        if let Some(message) = tool.and_then(|tool| tool.human_only_error(field.ident)) {
            let human_only = fields::human_only(p, field);
            constants.extend(quote_spanned! {at(field.ident.span())=>
                const _: () = if #human_only { ::core::panic!("{}", #message) };
            });
        }
    }
    constants
}

fn of_controller(p: &TokenStream, item: &Struct<'_>, when: &When) -> Option<TokenStream> {
    let controller = Some(&item.fields[when.position(&item.fields)?]).filter(|field| !field.has_error)?;
    let has_choices = has_choices(controller);
    let check = if when.values.is_some() { quote!(controller(#has_choices)) } else { quote!(switch()) };
    Some(constant(p, controller.ty, &[(when.controller.span, check)]))
}

fn has_choices(field: &Field<'_>) -> bool {
    field.attrs.rules.iter().any(|rule| matches!(rule, Rule::Choices(_)))
}

/// Only the first check that fails is reported, since they share a cause.
fn constant(p: &TokenStream, ty: &Type, checks: &[(Span, TokenStream)]) -> TokenStream {
    let branches = checks.iter().map(|(span, check)| {
        let panic = quote_spanned!(at(*span)=> ::core::panic!("{}", __message));
        quote!(if let #p::Some(__message) = <#ty as #p::Field>::CLASS.#check { #panic })
    });
    if checks.is_empty() { TokenStream::new() } else { quote!(const _: () = #(#branches)else*;) }
}

fn of_type(p: &TokenStream, field: &Field<'_>) -> TokenStream {
    let Field { ty, attrs, .. } = field;
    let mut constants = TokenStream::new();
    let mut add = |checks: &[(Span, TokenStream)]| constants.extend(constant(p, ty, checks));

    add(&[(ty.span(), quote!(shape()))]);
    if !attrs.conditions.is_empty() {
        let optional = attrs.optional.map(|span| (span, quote!(optional_dependent())));
        add(&Vec::from_iter([(ty.span(), quote!(dependent()))].into_iter().chain(optional)));
    }
    for rule in &attrs.rules {
        add(&rule.type_checks(p));
    }
    if let Some(widget) = &attrs.widget {
        let name = widget.variant();
        let has_choices = has_choices(field);
        add(&[(widget.0.span, quote!(widget(#p::Widget::#name, #has_choices)))]);
    }
    constants
}
