//! `impl Fields` and `impl Field` for a struct.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, decode, label, namesake, option, or_empty};
use crate::ast::{Bound, BoundValue, Count, Field, FieldAttrs, Interval, Pattern, Role, Struct};

pub(super) fn expand(p: &TokenStream, item: &Struct<'_>) -> TokenStream {
    let ident = item.ident;
    let fields = || item.fields.iter().filter(|field| field.role != Role::Skipped);
    let human_only = fields().map(|field| human_only(p, field));
    let describe = fields().map(|field| describe(p, item, field));
    let encode = fields().map(|field| encode(p, field));
    let decode = decode::body(p, item);
    let group = group(p);
    quote! {
        #[automatically_derived]
        impl #p::Fields for #ident {
            const HUMAN_ONLY: #p::bool = false #(|| #human_only)*;

            fn describe_fields(__specs: &mut #p::Vec<#p::Spec>) {
                #(#describe)*
            }

            fn decode_fields(__decoder: &mut #p::Decoder<'_>) -> #p::Option<Self> {
                #decode
            }

            fn encode_fields(&self, __values: &mut #p::Vec<#p::Value>) {
                #(#encode)*
            }
        }

        #[automatically_derived]
        impl #p::Field for #ident {
            #group
        }
    }
}

/// The items of `impl Field`.
pub(super) fn group(p: &TokenStream) -> TokenStream {
    quote! {
        const CLASS: #p::Class = #p::Class::group(<Self as #p::Fields>::HUMAN_ONLY);

        fn describe() -> #p::Spec {
            #p::Spec::group::<Self>()
        }

        fn decode(__slot: &mut #p::Slot<'_>) -> #p::Option<Self> {
            __slot.group()
        }

        fn encode(&self) -> #p::Value {
            #p::Value::group(self)
        }
    }
}

pub(super) fn human_only(p: &TokenStream, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    match field.role {
        Role::Flattened => quote!(<#ty as #p::Fields>::HUMAN_ONLY),
        _ if field.attrs.is_human_only() => quote!(true),
        _ => quote!(<#ty as #p::Field>::CLASS.human_only),
    }
}

fn encode(p: &TokenStream, field: &Field<'_>) -> TokenStream {
    let Field { ident, ty, .. } = field;
    match field.role {
        Role::Flattened => quote!(<#ty as #p::Fields>::encode_fields(&self.#ident, __values);),
        _ => quote!(__values.push(<#ty as #p::Field>::encode(&self.#ident));),
    }
}

fn describe(p: &TokenStream, item: &Struct<'_>, field: &Field<'_>) -> TokenStream {
    let Field { ty, attrs, .. } = field;
    if field.role == Role::Flattened {
        return quote!(<#ty as #p::Fields>::describe_fields(__specs););
    }
    let name = &field.name.value;
    let label = label(p, attrs.label.as_ref(), field.ident);
    let help = or_empty(attrs.help.as_ref());
    let default =
        decode::default(item, field).map(|value| quote!(.default(|| <#ty as #p::Field>::encode(&#value))));
    let (rules, presentation) = (rules(p, attrs), presentation(p, attrs));
    quote! {
        __specs.push(<#ty as #p::Field>::describe().named(#name, #label, #help) #default #rules #presentation);
    }
}

fn rules(p: &TokenStream, attrs: &FieldAttrs) -> TokenStream {
    let mut calls = TokenStream::new();
    calls.extend(
        attrs.length.iter().map(|length| counts(p, &length.value)).map(|ends| quote!(.length(#ends))),
    );
    calls.extend(attrs.items.iter().map(|items| counts(p, &items.value)).map(|ends| quote!(.items(#ends))));
    if let Some(range) = &attrs.range {
        calls.extend(range.value.min.iter().map(bound).map(|min| quote!(.min(#min))));
        calls.extend(range.value.max.iter().map(bound).map(|max| quote!(.max(#max))));
    }
    calls.extend(attrs.step.iter().map(bound).map(|step| quote!(.step(#step))));
    calls.extend(attrs.pattern.iter().map(|keyed| pattern(p, &keyed.value)));
    calls.extend(attrs.ticked.map(|_| quote!(.ticked())));
    calls.extend(attrs.max_size.iter().map(|size| &size.value.expr).map(|size| quote!(.max_size(#size))));
    calls.extend(attrs.accept.iter().map(|accept| &accept.value.value).map(|types| quote!(.accept(#types))));
    calls.extend(attrs.choices.map(|_| quote!(.choices())));
    calls
}

fn presentation(p: &TokenStream, attrs: &FieldAttrs) -> TokenStream {
    let mut calls = TokenStream::new();
    calls.extend(
        attrs
            .widget
            .iter()
            .map(|widget| namesake(widget.value))
            .map(|name| quote!(.widget(#p::Widget::#name))),
    );
    calls.extend(attrs.item_label.iter().map(|text| &text.value).map(|text| quote!(.item_label(#text))));
    calls.extend(attrs.placeholder.iter().map(|text| &text.value).map(|text| quote!(.placeholder(#text))));
    calls.extend(attrs.autocomplete.iter().map(|text| &text.value).map(|text| quote!(.autocomplete(#text))));
    calls.extend(attrs.fixed.map(|_| quote!(.fixed())));
    calls.extend(attrs.is_human_only().then(|| quote!(.human_only())));
    calls
}

fn counts(p: &TokenStream, interval: &Interval<Count>) -> TokenStream {
    let [min, max] =
        [&interval.min, &interval.max].map(|end| option(p, end.as_ref().map(|count| &count.expr)));
    match (&interval.min, &interval.max) {
        // Compared here, and not among the verdicts, because a constant may be `Self::MAX`.
        (Some(low), Some(high)) if low.value.is_none() || high.value.is_none() => {
            let (low, high) = (&low.expr, &high.expr);
            let assertion = quote_spanned! {at(low.span())=>
                ::core::assert!(__min <= __max, "`min` is greater than `max`, so nothing would be valid; swap them")
            };
            quote!(const { let (__min, __max) = (#low, #high); #assertion; #p::Some(__min) }, #max)
        }
        _ => quote!(#min, #max),
    }
}

fn bound(bound: &Bound) -> TokenStream {
    match &bound.value {
        BoundValue::Integer { negative, magnitude } => {
            format!("{}{magnitude}", if *negative { "-" } else { "" }).into_token_stream()
        }
        BoundValue::Fraction(text) | BoundValue::Moment(_, text) => text.to_token_stream(),
        BoundValue::Constant => bound.tokens.clone(),
    }
}

fn pattern(p: &TokenStream, Pattern { html, rust, schema }: &Pattern) -> TokenStream {
    quote! {
        .pattern({
            static __REGEX: #p::Regex = #p::Regex::new(#rust);
            static __PATTERN: #p::Pattern = #p::Pattern::new(#html, #schema, |__text| __REGEX.is_match(__text));
            &__PATTERN
        })
    }
}
