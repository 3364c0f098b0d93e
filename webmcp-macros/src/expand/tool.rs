//! The tool's declaration, `impl Tool`, and its `inventory` entry.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;
use syn::ext::IdentExt;

use super::{option, or_empty};
use crate::ast::{Annotation, Example, Risk, Struct, Tool};
use crate::parse::type_name;

pub(super) fn expand(p: &TokenStream, item: &Struct<'_>, tool: &Tool) -> TokenStream {
    let ident = item.ident;
    let (name, info, output) = (name(ident, tool), info(p, ident, tool), output(p, tool));
    let view = tool.view.as_ref().map(|view| {
        let view = quote!(#p::View(|__form| #p::View::call::<Self>(#view, __form)));
        quote!(const VIEW: #p::Option<#p::ErasedView> = #p::Some(&#view);)
    });
    let script = tool.script.is_some().then(|| quote!(const SCRIPT: #p::bool = true;));
    quote! {
        const _: () = {
            static __DECLARATION: #p::Declaration = #p::Declaration::new::<#ident>(#info);

            #[automatically_derived]
            impl #p::Tool for #ident {
                const NAME: &'static #p::str = #name;
                #view
                #script
                type Output = #output;

                fn declaration() -> &'static #p::Declaration {
                    &__DECLARATION
                }
            }

            #p::inventory::submit! { #p::Entry(&__DECLARATION) }
        };
    }
}

pub(super) fn name(ident: &Ident, tool: &Tool) -> String {
    tool.name.clone().unwrap_or_else(|| type_name(ident, None)).value
}

pub(super) fn output(p: &TokenStream, tool: &Tool) -> TokenStream {
    tool.output.as_ref().map_or_else(|| quote!(#p::NoOutput), ToTokens::to_token_stream)
}

fn info(p: &TokenStream, ident: &Ident, tool: &Tool) -> TokenStream {
    let name = name(ident, tool);
    let source = ident.unraw().to_string();
    let phrase = tool.phrase.as_ref().map(|phrase| &phrase.value);
    let [title, description, phrase, submit] =
        [tool.title.as_ref(), tool.description.as_ref(), phrase, tool.submit.as_ref()].map(or_empty);
    let [post, untrusted_output, native, script, unlisted, wait, live, json_ld_data] = [
        tool.post,
        tool.untrusted_output,
        tool.native,
        tool.script,
        tool.unlisted,
        tool.wait,
        tool.live,
        tool.json_ld_data,
    ]
    .map(|flag| flag.is_some());
    let risk = match tool.risk() {
        Some(Risk::ReadOnly) => quote!(ReadOnly),
        None => quote!(Confirm),
        Some(Risk::Autosubmit) => quote!(Autosubmit),
        Some(Risk::Consequential) => quote!(Consequential),
    };
    let annotations = tool.annotations.iter().map(|Annotation { key, json }| {
        let key = &key.value;
        quote!((#key, #json))
    });
    let examples = tool.examples.iter().map(|Example { prompt, arguments }| {
        let prompt = &prompt.value;
        quote!(#p::Example { prompt: #prompt, arguments: #arguments })
    });
    let output_schema = option(p, tool.output.as_ref().map(|output| quote!(#p::output_schema::<#output>)));
    let timeout_ms = option(p, tool.timeout_ms.map(ToTokens::into_token_stream));
    quote! {
        #p::Info {
            name: #name,
            title: #title,
            description: #description,
            source: ::core::concat!(::core::module_path!(), "::", #source),
            risk: #p::Risk::#risk,
            post: #post,
            untrusted_output: #untrusted_output,
            native: #native,
            script: #script,
            unlisted: #unlisted,
            wait: #wait,
            live: #live,
            json_ld_data: #json_ld_data,
            timeout_ms: #timeout_ms,
            phrase: #phrase,
            submit: #submit,
            annotations: &[#(#annotations),*],
            examples: &[#(#examples),*],
            output_schema: #output_schema,
        }
    }
}
