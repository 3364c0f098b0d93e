//! The body of `Fields::decode_fields`.
//!
//! Every field is decoded before any is unwrapped, and a check runs whenever its own inputs are
//! valid, so that all errors are reported at once.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Ident};

use super::{at, option};
use crate::ast::{DefaultValue, Field, Role, Struct};

pub(super) fn body(p: &TokenStream, item: &Struct<'_>) -> TokenStream {
    let reads = item.fields.iter().filter(|field| field.role != Role::Skipped).map(|field| {
        let (local, read) = (local(item, field.ident), read(p, item, field));
        quote!(let #local = #read;)
    });
    let build = build(p, item, &quote!(Self), |field| field.ident.to_token_stream());
    quote!(#(#reads)* #build)
}

/// An expression for the field's value, which is `None` if it has none.
pub(super) fn read(p: &TokenStream, item: &Struct<'_>, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let default = option(p, default(item, field).map(|value| quote!(|| #value)));
    match field.role {
        Role::Flattened => quote!(<#ty as #p::Fields>::decode_fields(__decoder)),
        _ if field.attrs.conditions.is_empty() => {
            quote!(__decoder.field(<#ty as #p::Field>::decode, #default))
        }
        _ => quote!(__decoder.dependent::<#ty>(#default)),
    }
}

/// Runs the checks on the decoded fields, which are in local variables, and builds the struct or variant.
pub(super) fn build(
    p: &TokenStream,
    item: &Struct<'_>,
    constructor: &TokenStream,
    key: impl Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let mut own_checks = Vec::new();
    let mut cross_checks = Vec::new();
    let mut members = Vec::new();

    for field in &item.fields {
        let (ty, key, local) = (field.ty, key(field), local(item, field.ident));
        let name = match field.role {
            Role::Skipped => {
                let value = default(item, field).unwrap_or_else(|| call(&DefaultValue::Trait(ty.span()), ty));
                members.push(quote!(#key: #value));
                continue;
            }
            Role::Flattened => "",
            Role::Named => &field.name.value,
        };
        members.push(quote!(#key: #local?));

        for check in &field.attrs.checks {
            let mut inputs = vec![local.clone()];
            inputs.extend(check.siblings.iter().map(|sibling| self::local(item, sibling)));
            let arguments: Vec<_> = (0..inputs.len())
                .map(|index| format_ident!("__input{index}", span = at(check.function.span())))
                .collect();
            let passes = run(name, &check.function, quote!(#(#arguments),*));
            if check.siblings.is_empty() {
                own_checks.push(quote!(let #local = #local.filter(|#(#arguments)*| #passes);));
            } else {
                cross_checks.push(quote! {
                    let __valid = __valid & match (#(&#inputs),*) {
                        (#(#p::Some(#arguments)),*) => #passes,
                        _ => true,
                    };
                });
            }
        }
    }

    let struct_checks =
        item.checks.iter().map(|check| run("", check, quote_spanned!(at(check.span())=> &__value)));
    quote! {
        #(#own_checks)*
        let __valid = true;
        #(#cross_checks)*
        let __value = #constructor { #(#members),* };
        #(let __valid = __valid & #struct_checks;)*
        __valid.then_some(__value)
    }
}

/// Fields are numbered, since a variable with a field's name could hide the function that checks it.
pub(super) fn local(item: &Struct<'_>, ident: &Ident) -> Ident {
    let index = item.fields.iter().take_while(|field| field.ident.unraw() != ident.unraw()).count();
    format_ident!("__field{index}")
}

fn run(name: &str, function: &ExprPath, arguments: TokenStream) -> TokenStream {
    quote_spanned!(at(function.span())=> __decoder.check(#name, #function(#arguments)))
}

/// An expression for the field's default: its own, or else its part of the struct's.
pub(super) fn default(item: &Struct<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let ident = field.ident;
    match (&field.default, &item.default) {
        (Some(own), _) => Some(call(own, field.ty)),
        (None, Some(shared)) => {
            let whole = call(shared, item.ident);
            Some(quote!(#whole.#ident))
        }
        (None, None) => None,
    }
}

fn call(default: &DefaultValue, ty: impl ToTokens) -> TokenStream {
    match default {
        DefaultValue::Trait(span) => quote_spanned!(at(*span)=> <#ty as ::core::default::Default>::default()),
        // Naming the type makes a mismatch the same error wherever the default is used.
        DefaultValue::Function(path) => quote_spanned! {at(path.span())=>
            { let __default: fn() -> #ty = #path; __default() }
        },
    }
}
