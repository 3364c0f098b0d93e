//! Stub impls for an item with errors, so that the code that uses it adds no errors of its own.

use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use crate::ast::Tool;

pub(super) fn fields(p: &TokenStream, input: &DeriveInput) -> TokenStream {
    let [fields, field] = [quote!(#p::Fields), quote!(#p::Field)].map(|name| header(&name, input));
    let group = super::fields::group(p);
    quote! {
        #fields {
            const HUMAN_ONLY: #p::bool = false;
            const LEN: #p::usize = 0;
            fn describe_fields(_: &mut #p::Vec<#p::Spec>) {}
            fn decode_fields(_: &mut #p::Decoder<'_>) -> #p::Option<Self> { #p::None }
            fn encode_fields(&self, _: &mut #p::Vec<#p::Value>) {}
        }
        #field { #group }
    }
}

pub(super) fn tool(p: &TokenStream, input: &DeriveInput, tool: &Tool) -> TokenStream {
    let header = header(&quote!(#p::Tool), input);
    let (name, output) = (super::tool::name(&input.ident, tool), super::tool::output(p, tool));
    quote! {
        #header {
            const NAME: &'static #p::str = #name;
            type Output = #output;
            fn declaration() -> &'static #p::Declaration { ::core::unreachable!() }
        }
    }
}

pub(super) fn choice(p: &TokenStream, input: &DeriveInput) -> TokenStream {
    let header = header(&quote!(#p::Scalar), input);
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    quote! {
        #header {
            const KIND: #p::Kind = #p::Kind::Choice;
            fn parse(_: &#p::str) -> #p::Result<Self, #p::FieldError> { ::core::unreachable!() }
            fn format(&self) -> #p::String { ::core::unreachable!() }
        }
        impl #parameters ::core::convert::From<#ident #arguments> for #p::Choice #bounds {
            fn from(_: #ident #arguments) -> Self { ::core::unreachable!() }
        }
    }
}

fn header(name: &TokenStream, input: &DeriveInput) -> TokenStream {
    let ident = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let predicates = bounds.into_iter().flat_map(|bounds| &bounds.predicates);
    quote! {
        impl #parameters #name for #ident #arguments
        where
            #(#predicates,)*
            Self: ::core::marker::Send + ::core::marker::Sync + 'static,
    }
}
