//! The body of `Fields::decode_fields`.
//!
//! Every field is decoded before any is unwrapped, and a check runs whenever its own inputs are
//! valid, so that all faults are reported at once.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ExprPath, Ident};

use super::{at, option};
use crate::ast::{Fallback, Field, Role, Struct};

pub(super) fn body(p: &TokenStream, item: &Struct<'_>) -> TokenStream {
    let mut reads = Vec::new();
    let mut own_checks = Vec::new();
    let mut cross_checks = Vec::new();
    let mut members = Vec::new();

    for field in &item.fields {
        let Field { ident, ty, .. } = field;
        let local = local(item, ident);
        let default = default(item, field);
        let name = match field.role {
            Role::Skipped => {
                let value = default.unwrap_or_else(|| call(&Fallback::Trait(ty.span()), ty));
                members.push(quote!(#ident: #value));
                continue;
            }
            Role::Flattened => {
                reads.push(quote!(let #local = <#ty as #p::Fields>::decode_fields(__decoder);));
                ""
            }
            Role::Named => {
                let default = option(p, default.map(|value| quote!(|| #value)));
                reads.push(quote!(let #local = __decoder.field(<#ty as #p::Field>::decode, #default);));
                &field.name.value
            }
        };
        members.push(quote!(#ident: #local?));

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
        #(#reads)*
        #(#own_checks)*
        let __valid = true;
        #(#cross_checks)*
        let __value = Self { #(#members),* };
        #(let __valid = __valid & #struct_checks;)*
        __valid.then_some(__value)
    }
}

/// Fields are numbered, since a variable with a field's name could hide the function that checks it.
fn local(item: &Struct<'_>, ident: &Ident) -> Ident {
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

fn call(fallback: &Fallback, ty: impl quote::ToTokens) -> TokenStream {
    match fallback {
        Fallback::Trait(span) => quote_spanned!(at(*span)=> <#ty as ::core::default::Default>::default()),
        // Naming the type makes a mismatch the same error wherever the default is used.
        Fallback::Function(path) => quote_spanned! {at(path.span())=>
            { let __default: fn() -> #ty = #path; __default() }
        },
    }
}
