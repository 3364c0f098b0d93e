//! `impl Fields` and `impl Field` for a struct.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::{at, decode, label, or_empty};
use crate::ast::{Field, FieldAttrs, Role, Struct, When, Widget};

pub(super) fn expand(p: &TokenStream, item: &Struct<'_>) -> TokenStream {
    let fields: Vec<_> = item.fields.iter().filter(|field| field.role != Role::Skipped).collect();
    let human_only = fields.iter().map(|field| human_only(p, field));
    let len = fields.iter().map(|field| len(p, field));
    let encode = fields.iter().map(|field| {
        let ident = field.ident;
        encode(p, field, &quote!(&self.#ident))
    });
    let bodies = Bodies {
        human_only: quote!(false #(|| #human_only)*),
        len: quote!(0 #(+ #len)*),
        describe: fields.iter().map(|field| describe(p, item, field)).collect(),
        decode: decode::body(p, item),
        encode: encode.collect(),
    };
    impls(p, item.ident, bodies)
}

/// The bodies of the items of `impl Fields`, which differ between a struct and a tagged enum.
pub(super) struct Bodies {
    pub(super) human_only: TokenStream,
    pub(super) len: TokenStream,
    pub(super) describe: TokenStream,
    pub(super) decode: TokenStream,
    pub(super) encode: TokenStream,
}

pub(super) fn impls(p: &TokenStream, ident: &Ident, bodies: Bodies) -> TokenStream {
    let Bodies { human_only, len, describe, decode, encode } = bodies;
    let group = group(p);
    quote! {
        #[automatically_derived]
        impl #p::Fields for #ident {
            const HUMAN_ONLY: #p::bool = #human_only;
            const LEN: #p::usize = #len;

            fn describe_fields(__specs: &mut #p::Vec<#p::Spec>) {
                #describe
            }

            fn decode_fields(__decoder: &mut #p::Decoder<'_>) -> #p::Option<Self> {
                #decode
            }

            fn encode_fields(&self, __values: &mut #p::Vec<#p::Value>) {
                #encode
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

/// How many of the form's fields this one is.
pub(super) fn len(p: &TokenStream, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    if field.role == Role::Flattened { quote!(<#ty as #p::Fields>::LEN) } else { quote!(1) }
}

pub(super) fn encode(p: &TokenStream, field: &Field<'_>, value: &TokenStream) -> TokenStream {
    let ty = field.ty;
    match field.role {
        Role::Flattened => quote!(<#ty as #p::Fields>::encode_fields(#value, __values);),
        _ => quote!(__values.push(<#ty as #p::Field>::encode(#value));),
    }
}

pub(super) fn describe(p: &TokenStream, item: &Struct<'_>, field: &Field<'_>) -> TokenStream {
    let Field { ty, attrs, .. } = field;
    if field.role == Role::Flattened {
        return quote!(<#ty as #p::Fields>::describe_fields(__specs););
    }
    let name = &field.name.value;
    let label = label(p, attrs.label.as_ref(), field.ident);
    let help = or_empty(attrs.help.as_ref());
    let default =
        decode::default(item, field).map(|value| quote!(.default(|| <#ty as #p::Field>::encode(&#value))));
    let rules = attrs.rules.iter().map(|rule| rule.call(p));
    let presentation = presentation(p, attrs);
    let conditions = attrs.conditions.iter().filter_map(|when| condition(p, item, when));
    let demanded = (!attrs.conditions.is_empty() && attrs.optional.is_none()).then(|| quote!(.demanded()));
    quote! {
        __specs.push(
            <#ty as #p::Field>::describe().named(#name, #label, #help)
                #default #(#rules)* #presentation #(#conditions)* #demanded
        );
    }
}

fn condition(p: &TokenStream, item: &Struct<'_>, when: &When) -> Option<TokenStream> {
    let controller = &item.fields[when.position(&item.fields)?].name.value;
    let values = match &when.values {
        Some(values) => values
            .iter()
            .map(|value| quote_spanned!(at(value.span())=> #p::FieldValue::into_value(#value)))
            .collect(),
        None => vec![quote!(#p::FieldValue::into_value(true))],
    };
    Some(quote!(.when(#controller, &[#(#values),*])))
}

pub(super) fn presentation(p: &TokenStream, attrs: &FieldAttrs) -> TokenStream {
    let mut calls = TokenStream::new();
    calls.extend(attrs.widget.iter().map(Widget::variant).map(|name| quote!(.widget(#p::Widget::#name))));
    calls.extend(attrs.item_label.iter().map(|text| &text.value).map(|text| quote!(.item_label(#text))));
    calls.extend(attrs.explain.iter().map(|text| &text.value).map(|text| quote!(.explain(#text))));
    calls.extend(attrs.placeholder.iter().map(|text| &text.value).map(|text| quote!(.placeholder(#text))));
    calls.extend(attrs.autocomplete.iter().map(|text| &text.value).map(|text| quote!(.autocomplete(#text))));
    calls.extend(attrs.untrimmed.map(|_| quote!(.untrimmed())));
    calls.extend(attrs.reorder.map(|_| quote!(.reorder())));
    calls.extend(attrs.required_for.iter().map(|text| &text.value).map(|text| quote!(.required_for(#text))));
    calls.extend(attrs.fixed.map(|_| quote!(.fixed())));
    let placement = attrs.placements.first().map(|placement| placement.value.variant());
    calls.extend(placement.map(|name| quote!(.placement(#p::Placement::#name))));
    calls.extend(attrs.is_human_only().then(|| quote!(.human_only())));
    calls
}
