//! `impl Fields` and `impl Field` for a tagged enum. Its fields are the tag, then those of all variants.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{decode, fields, label, or_empty};
use crate::ast::{DataVariant, Field, Member, Tagged, Text};

pub(super) fn expand(p: &TokenStream, item: &Tagged<'_>, tag: &Text) -> TokenStream {
    let shared = item.shared_fields();
    let human_only = shared.iter().map(|members| fields::human_only(p, members[0].field));
    let len = shared.iter().map(|members| fields::len(p, members[0].field));
    let describe_tag = describe_tag(p, item, tag);
    let describe = shared.iter().map(|members| describe(p, members, tag));
    let encode = shared.iter().map(|members| encode(p, item, members));
    let (variants, values): (Vec<_>, Vec<_>) =
        item.variants.iter().map(|variant| (variant.choice.ident, &variant.choice.value.value)).unzip();
    let bodies = fields::Bodies {
        human_only: quote!(false #(|| #human_only)*),
        len: quote!(1 #(+ #len)*),
        describe: quote!(#describe_tag #(#describe)*),
        decode: decode(p, item, &shared),
        encode: quote! {
            #p::Value::push_tag(__values, match self { #(Self::#variants { .. } => #values,)* });
            #(#encode)*
        },
    };
    fields::impls(p, item.ident, bodies)
}

fn describe_tag(p: &TokenStream, item: &Tagged<'_>, tag: &Text) -> TokenStream {
    let listed = item.variants.iter().map(|variant| &variant.choice).filter(|choice| !choice.skipped);
    let choices = listed.map(|choice| {
        let (value, help) = (&choice.value.value, or_empty(choice.help.as_ref()));
        let label = label(p, choice.label.as_ref(), choice.ident);
        quote!(#p::Choice::new(#value, #label).help(#help))
    });
    let (name, help) = (&tag.value, or_empty(item.attrs.help.as_ref()));
    let label = item.attrs.label.as_ref().map(|label| &label.value);
    let label = label.map_or_else(|| quote!(#p::humanize(#name)), |label| quote!(#label));
    let presentation = fields::presentation(p, &item.attrs);
    quote!(__specs.push(#p::Spec::tag([#(#choices),*]).named(#name, #label, #help) #presentation);)
}

fn describe(p: &TokenStream, members: &[Member<'_, '_>], tag: &Text) -> TokenStream {
    let describe = fields::describe(p, &members[0].variant.body, members[0].field);
    let (tag, values) = (&tag.value, members.iter().map(|member| &member.variant.choice.value.value));
    quote! {
        let __start = __specs.len();
        #describe
        #p::Spec::in_variants(&mut __specs[__start..], #tag, &[#(#values),*]);
    }
}

/// The decoder gives `None`, and no error, for the fields of the variants that were not chosen.
fn decode(p: &TokenStream, item: &Tagged<'_>, shared: &[Vec<Member<'_, '_>>]) -> TokenStream {
    let locals: Vec<_> = (0..shared.len()).map(|index| format_ident!("__shared{index}")).collect();
    let reads = shared.iter().map(|members| decode::read(p, &members[0].variant.body, members[0].field));
    let arms = item.variants.iter().enumerate().map(|(index, variant)| {
        let own = shared.iter().zip(&locals).filter_map(|(members, shared)| {
            let member = members.iter().find(|member| std::ptr::eq(member.variant, variant))?;
            let local = decode::local(&variant.body, member.field.ident);
            Some(quote!(let #local = #shared;))
        });
        let ident = variant.choice.ident;
        let build = decode::build(p, &variant.body, &quote!(Self::#ident), |field| key(variant, field));
        quote!(#index => { #(#own)* #build })
    });
    let values = item.variants.iter().map(|variant| &variant.choice.value.value);
    quote! {
        let __variant = __decoder.variant(&[#(#values),*]);
        #(let #locals = #reads;)*
        match __variant? {
            #(#arms)*
            _ => #p::None,
        }
    }
}

fn encode(p: &TokenStream, item: &Tagged<'_>, members: &[Member<'_, '_>]) -> TokenStream {
    let patterns = members.iter().map(|Member { variant, field, .. }| {
        let (ident, key) = (variant.choice.ident, key(variant, field));
        quote!(Self::#ident { #key: __field, .. })
    });
    let field = members[0].field;
    let (encode, len) = (fields::encode(p, field, &quote!(__field)), fields::len(p, field));
    let is_in_all = members.len() == item.variants.len();
    let others = (!is_in_all).then(|| quote!(_ => #p::Value::push_absent(__values, #len),));
    quote! {
        match self {
            #(#patterns)|* => { #encode }
            #others
        }
    }
}

/// The field's key in a struct expression or pattern.
fn key(variant: &DataVariant<'_>, field: &Field<'_>) -> TokenStream {
    let ident = field.ident;
    if variant.is_newtype { quote!(0) } else { quote!(#ident) }
}
