//! The checks that need a field's type, as constants that the compiler evaluates.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, fields, namesake};
use crate::ast::{Bound, BoundValue, Field, Role, Struct, Tool};

pub(super) fn expand(p: &TokenStream, item: &Struct<'_>, tool: Option<&Tool>) -> TokenStream {
    let mut constants = TokenStream::new();
    for field in item.fields.iter().filter(|field| !field.faulty && field.role != Role::Skipped) {
        if field.role == Role::Named {
            constants.extend(of_type(p, field));
        }
        if let Some(refusal) = tool.and_then(|tool| tool.refusal_of_human_only(field.ident)) {
            let human_only = fields::human_only(p, field);
            constants.extend(quote_spanned! {at(field.ident.span())=>
                const _: () = if #human_only { ::core::panic!("{}", #refusal) };
            });
        }
    }
    constants
}

fn of_type(p: &TokenStream, field: &Field<'_>) -> TokenStream {
    let Field { ty, attrs, .. } = field;
    let mut constants = TokenStream::new();
    // Of the questions in one group only the first to fail is reported, since they share a cause.
    let mut ask = |questions: &[(Span, TokenStream)]| {
        let branches = questions.iter().map(|(span, question)| {
            let panic = quote_spanned!(at(*span)=> ::core::panic!("{}", __fault));
            quote!(if let #p::Some(__fault) = <#ty as #p::Field>::CLASS.#question { #panic })
        });
        if !questions.is_empty() {
            constants.extend(quote!(const _: () = #(#branches)else*;));
        }
    };

    ask(&[(ty.span(), quote!(shape()))]);
    let file =
        attrs.max_size.as_ref().map(|size| size.key).or(attrs.accept.as_ref().map(|accept| accept.key));
    for (span, question) in [
        (attrs.length.as_ref().map(|length| length.key), quote!(length())),
        (attrs.items.as_ref().map(|items| items.key), quote!(items())),
        (attrs.pattern.as_ref().map(|pattern| pattern.key), quote!(pattern())),
        (attrs.ticked, quote!(ticked())),
        (attrs.choices, quote!(choices())),
        (file, quote!(file())),
    ] {
        ask(span.map(|span| (span, question)).as_slice());
    }
    if let Some(range) = &attrs.range {
        let ends =
            range.value.min.iter().chain(&range.value.max).map(|end| (end.tokens.span(), sort(p, end)));
        let mut questions = vec![(range.key, quote!(range(#p::Bound::Constant)))];
        questions.extend(ends.map(|(span, sort)| (span, quote!(range(#sort)))));
        ask(&questions);
    }
    if let Some(step) = &attrs.step {
        let sort = sort(p, step);
        ask(&[(step.tokens.span(), quote!(step(#sort)))]);
    }
    if let Some(widget) = &attrs.widget {
        let (name, has_choices) = (namesake(widget.value), attrs.choices.is_some());
        ask(&[(widget.key, quote!(widget(#p::Widget::#name, #has_choices)))]);
    }
    constants
}

fn sort(p: &TokenStream, bound: &Bound) -> TokenStream {
    match &bound.value {
        BoundValue::Integer { negative, magnitude } => {
            quote!(#p::Bound::Integer { negative: #negative, magnitude: #magnitude })
        }
        BoundValue::Fraction(_) => quote!(#p::Bound::Fraction),
        BoundValue::Moment(moment, _) => {
            let name = namesake(moment);
            quote!(#p::Bound::#name)
        }
        BoundValue::Constant => quote!(#p::Bound::Constant),
    }
}
