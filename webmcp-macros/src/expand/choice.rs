//! `impl Scalar` for an enum, and its conversion into a `Choice`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{label, or_empty};
use crate::ast::Enum;

pub(super) fn expand(p: &TokenStream, item: &Enum<'_>) -> TokenStream {
    let ident = item.ident;
    let (variants, values): (Vec<_>, Vec<_>) =
        item.variants.iter().map(|v| (v.ident, &v.value.value)).unzip();
    let (listed, listed_values): (Vec<_>, Vec<_>) =
        item.variants.iter().filter(|v| !v.skipped).map(|v| (v.ident, &v.value.value)).unzip();
    let (skipped, skipped_values): (Vec<_>, Vec<_>) =
        item.variants.iter().filter(|v| v.skipped).map(|v| (v.ident, &v.value.value)).unzip();
    let labels = item.variants.iter().map(|variant| label(p, variant.label.as_ref(), variant.ident));
    let helps = item.variants.iter().map(|variant| or_empty(variant.help.as_ref()));
    quote! {
        #[automatically_derived]
        impl #p::Scalar for #ident {
            const KIND: #p::Kind = #p::Kind::Choice;

            fn parse(__text: &#p::str) -> #p::Result<Self, #p::FieldError> {
                match __text {
                    #(#listed_values => #p::Ok(Self::#listed),)*
                    _ => #p::Err(#p::FieldError::new("choice", "is not one of the choices")),
                }
            }

            fn parse_checked(__text: &#p::str) -> #p::Result<Self, #p::FieldError> {
                let __parsed = <Self as #p::Scalar>::parse(__text);
                #(if __parsed.is_err() && __text == #skipped_values { return #p::Ok(Self::#skipped); })*
                __parsed
            }

            fn format(&self) -> #p::String {
                <#p::String as ::core::convert::From<&#p::str>>::from(match self {
                    #(Self::#variants => #values,)*
                })
            }

            fn rules() -> #p::Rules {
                #p::Rules::new().choices([#(Self::#listed),*])
            }
        }

        #[automatically_derived]
        impl ::core::convert::From<#ident> for #p::Choice {
            fn from(__variant: #ident) -> Self {
                match __variant {
                    #(#ident::#variants => Self::new(#values, #labels).help(#helps),)*
                }
            }
        }
    }
}
