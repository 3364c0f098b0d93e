//! The generated code. It describes the item and calls the core crate, which has the logic.
//!
//! Throughout, `p` is the path of the hidden module through which generated code names everything.

mod choice;
mod decode;
mod fields;
mod stub;
mod tool;
mod type_checks;
mod variants;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Data, DataEnum, DeriveInput, Error, Ident, Path};

use crate::ast::Text;
use crate::errors::Errors;
use crate::{check, parse};

pub(crate) fn attribute(args: TokenStream, item: TokenStream) -> TokenStream {
    if syn::parse2::<DeriveInput>(item.clone()).is_err() {
        let message = "put `#[webmcp_tool]` on the struct of the tool's arguments, and give the handler an `Input` of it";
        let error = Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    }
    let krate = krate(parse::krate(args.clone()).as_ref());
    quote! {
        #[derive(#krate::Tool)]
        #[webmcp(#args)]
        #item
    }
}

pub(crate) fn tool(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let (mut item, tool) = parse::tool(input, &mut errors);
    check::tool(&mut item, &tool, &mut errors);

    let p = &private(item.krate.as_ref());
    let mut output = match errors.into_compile_errors() {
        Some(errors) => TokenStream::from_iter([errors, stub::fields(p, input), stub::tool(p, input, &tool)]),
        None => TokenStream::from_iter([fields::expand(p, &item), tool::expand(p, &item, &tool)]),
    };
    output.extend(type_checks::expand(p, &item, Some(&tool)));
    output
}

pub(crate) fn fields(input: &DeriveInput) -> TokenStream {
    if let Data::Enum(data) = &input.data {
        return tagged(input, data);
    }
    let mut errors = Errors::default();
    let mut item = parse::fields(input, &mut errors);
    check::fields(&mut item, &mut errors);

    let p = &private(item.krate.as_ref());
    let mut output = match errors.into_compile_errors() {
        Some(errors) => TokenStream::from_iter([errors, stub::fields(p, input)]),
        None => fields::expand(p, &item),
    };
    output.extend(type_checks::expand(p, &item, None));
    output
}

fn tagged(input: &DeriveInput, data: &DataEnum) -> TokenStream {
    let mut errors = Errors::default();
    let mut item = parse::tagged(input, data, &mut errors);
    check::tagged(&mut item, &mut errors);

    let p = &private(item.krate.as_ref());
    let mut output = match (errors.into_compile_errors(), &item.tag) {
        (None, Some(tag)) => variants::expand(p, &item, tag),
        (errors, _) => errors.into_iter().chain([stub::fields(p, input)]).collect(),
    };
    output.extend(item.variants.iter().map(|variant| type_checks::expand(p, &variant.body, None)));
    output
}

pub(crate) fn choice(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let item = parse::choice(input, &mut errors);
    check::choice(&item, &mut errors);

    let p = &private(item.krate.as_ref());
    match errors.into_compile_errors() {
        Some(errors) => TokenStream::from_iter([errors, stub::choice(p, input)]),
        None => choice::expand(p, &item),
    }
}

fn krate(path: Option<&Path>) -> TokenStream {
    path.map_or_else(|| quote!(::webmcp_axum), Path::to_token_stream)
}

fn private(path: Option<&Path>) -> TokenStream {
    let krate = krate(path);
    quote!(#krate::__private)
}

/// Errors in code with this span point at `span`, while lints still see that it is generated.
pub(crate) fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

fn or_empty(text: Option<&Text>) -> &str {
    text.map_or("", |text| &text.value)
}

fn label(p: &TokenStream, label: Option<&Text>, ident: &Ident) -> TokenStream {
    let name = ident.unraw().to_string();
    label.map_or_else(|| quote!(#p::humanize(#name)), |label| label.value.to_token_stream())
}

pub(crate) fn option(p: &TokenStream, value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(#p::None), |value| quote!(#p::Some(#value)))
}
