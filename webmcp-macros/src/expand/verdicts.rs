//! The checks that need a field's type, as constants that the compiler evaluates.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{at, fields};
use crate::ast::{Field, Role, Struct, Tool};
use crate::rules::Rule;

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
    for rule in &attrs.rules {
        ask(&rule.questions(p));
    }
    if let Some(widget) = &attrs.widget {
        let name = widget.variant();
        let has_choices = attrs.rules.iter().any(|rule| matches!(rule, Rule::Choices(_)));
        ask(&[(widget.0.span, quote!(widget(#p::Widget::#name, #has_choices)))]);
    }
    constants
}
