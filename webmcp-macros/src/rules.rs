//! The rules that a field can declare: how each is checked, and the code that it generates.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Error;
use syn::spanned::Spanned;

use crate::ast::{Bound, BoundValue, Count, Interval, Keyed, Moment, Pattern, Text};
use crate::errors::Errors;
use crate::expand::{at, option};

const MIN_ABOVE_MAX: &str = "`min` is greater than `max`, so nothing would be valid; swap them";

pub(crate) enum Rule {
    Length(Keyed<Interval<Count>>),
    Items(Keyed<Interval<Count>>),
    Range(Keyed<Interval<Bound>>),
    Step(Bound),
    Pattern(Keyed<Pattern>),
    Ticked(Span),
    Choices(Span),
    ChoicesBy(Keyed<Text>),
    Lookup(Span),
    MinSize(Keyed<Count>),
    MaxSize(Keyed<Count>),
    Accept(Keyed<Text>),
}

impl Rule {
    /// Reports a rule that no value could meet, whatever the field's type.
    pub(crate) fn check(&self, errors: &mut Errors) {
        match self {
            Self::Length(counts) | Self::Items(counts) => check_counts(&counts.value, errors),
            Self::Range(range) => check_range(&range.value, errors),
            Self::Step(step) => check_step(step, errors),
            Self::MaxSize(size) => check_above_zero(&size.value, errors),
            Self::Accept(accept) => check_accept(&accept.value, errors),
            Self::Pattern(_) | Self::Ticked(_) | Self::MinSize(_) => {}
            Self::Choices(_) | Self::ChoicesBy(_) | Self::Lookup(_) => {}
        }
    }

    /// The call that adds the rule to a `Spec`.
    pub(crate) fn call(&self, p: &TokenStream) -> TokenStream {
        let method = |name: TokenStream, arguments: &dyn ToTokens| quote!(.#name(#arguments));
        match self {
            Self::Length(length) => method(quote!(length), &counts(p, &length.value)),
            Self::Items(items) => method(quote!(items), &counts(p, &items.value)),
            Self::Range(range) => {
                let [min, max] = [&range.value.min, &range.value.max].map(|end| end.iter().map(bound));
                quote!(#(.min(#min))* #(.max(#max))*)
            }
            Self::Step(step) => method(quote!(step), &bound(step)),
            Self::Pattern(keyed) => pattern(p, &keyed.value),
            Self::Ticked(_) => quote!(.ticked()),
            Self::Choices(_) => quote!(.choices()),
            Self::ChoicesBy(Keyed { value: Text { value, .. }, .. }) => quote!(.choices_by(#value)),
            Self::Lookup(_) => quote!(.lookup()),
            Self::MinSize(size) => method(quote!(min_size), &size.value.expr),
            Self::MaxSize(size) => method(quote!(max_size), &size.value.expr),
            Self::Accept(accept) => method(quote!(accept), &accept.value.value),
        }
    }

    /// The calls on the `Class` of the field's type that check whether the rule fits that type, each with
    /// the span for its error.
    pub(crate) fn type_checks(&self, p: &TokenStream) -> Vec<(Span, TokenStream)> {
        let with_bound = |name: TokenStream, bound: &Bound| {
            let bound_kind = bound_kind(p, bound);
            (bound.tokens.span(), quote!(#name(#bound_kind)))
        };
        match self {
            Self::Length(length) => vec![(length.key, quote!(length()))],
            Self::Items(items) => vec![(items.key, quote!(items()))],
            Self::Range(Keyed { key, value }) => {
                let ends = value.min.iter().chain(&value.max).map(|end| with_bound(quote!(range), end));
                [(*key, quote!(range(#p::Bound::Constant)))].into_iter().chain(ends).collect()
            }
            Self::Step(step) => vec![with_bound(quote!(step), step)],
            Self::Pattern(pattern) => vec![(pattern.key, quote!(pattern()))],
            Self::Ticked(key) => vec![(*key, quote!(ticked()))],
            Self::Choices(key) | Self::ChoicesBy(Keyed { key, .. }) => vec![(*key, quote!(choices()))],
            Self::Lookup(key) => vec![(*key, quote!(lookup()))],
            Self::MinSize(size) | Self::MaxSize(size) => vec![(size.key, quote!(file_size()))],
            Self::Accept(accept) => vec![(accept.key, quote!(accept()))],
        }
    }

    pub(crate) fn is_closed_range(&self) -> bool {
        matches!(self, Self::Range(range) if range.value.min.is_some() && range.value.max.is_some())
    }
}

fn check_counts(Interval { min, max }: &Interval<Count>, errors: &mut Errors) {
    let Some(max) = max else { return };
    match min {
        Some(min) if min.value.zip(max.value).is_some_and(|(min, max)| min > max) => {
            errors.push(Error::new_spanned(&min.expr, MIN_ABOVE_MAX));
        }
        _ => check_above_zero(max, errors),
    }
}

fn check_range(Interval { min, max }: &Interval<Bound>, errors: &mut Errors) {
    if let Some((min, max)) = min.as_ref().zip(max.as_ref())
        && exceeds(&min.value, &max.value)
    {
        errors.push(Error::new_spanned(&min.tokens, MIN_ABOVE_MAX));
    }
}

fn check_above_zero(count: &Count, errors: &mut Errors) {
    if count.value == Some(0) {
        errors.push(Error::new_spanned(
            &count.expr,
            "a limit of 0 allows nothing; raise it, or remove the field",
        ));
    }
}

fn check_step(step: &Bound, errors: &mut Errors) {
    let message = match &step.value {
        BoundValue::Moment(..) => "write `step` as a number; for a time it counts seconds",
        value if approximate(value).is_some_and(|step| step <= 0.0) => "make `step` greater than 0",
        _ => return,
    };
    errors.push(Error::new_spanned(&step.tokens, message));
}

fn check_accept(accept: &Text, errors: &mut Errors) {
    let is_file_type = |entry: &str| match entry.split_once('/') {
        Some((kind, subtype)) => !kind.is_empty() && !subtype.is_empty(),
        None => entry.len() > 1 && entry.starts_with('.'),
    };
    let mut entries = accept.value.split(',').map(str::trim);
    if let Some(entry) = entries.find(|entry| !is_file_type(entry) || entry.contains(char::is_whitespace)) {
        let fix = "list extensions and media types, as in \".pdf, image/*\"";
        errors.add(accept.span, format!("{entry:?} is not a file type; {fix}"));
    }
}

fn exceeds(min: &BoundValue, max: &BoundValue) -> bool {
    use BoundValue::{Integer, Moment};
    match (min, max) {
        (Integer { negative: false, magnitude: min }, Integer { negative: false, magnitude: max }) => {
            min > max
        }
        (Integer { negative: true, magnitude: min }, Integer { negative: true, magnitude: max }) => min < max,
        (Moment(a, min), Moment(b, max)) => a == b && min > max,
        _ => approximate(min).zip(approximate(max)).is_some_and(|(min, max)| min > max),
    }
}

fn approximate(value: &BoundValue) -> Option<f64> {
    match value {
        BoundValue::Integer { negative, magnitude } => {
            Some(*magnitude as f64 * if *negative { -1.0 } else { 1.0 })
        }
        BoundValue::Fraction(text) => text.parse().ok(),
        BoundValue::Moment(..) | BoundValue::Constant => None,
    }
}

fn counts(p: &TokenStream, interval: &Interval<Count>) -> TokenStream {
    let [min, max] =
        [&interval.min, &interval.max].map(|end| option(p, end.as_ref().map(|count| &count.expr)));
    match (&interval.min, &interval.max) {
        // Compared here, and not in `type_checks`, because a constant may be `Self::MAX`.
        (Some(low), Some(high)) if low.value.is_none() || high.value.is_none() => {
            let (low, high) = (&low.expr, &high.expr);
            let assertion = quote_spanned! {at(low.span())=>
                ::core::assert!(__min <= __max, #MIN_ABOVE_MAX)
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

fn bound_kind(p: &TokenStream, bound: &Bound) -> TokenStream {
    match &bound.value {
        BoundValue::Integer { negative, magnitude } => {
            quote!(#p::Bound::Integer { negative: #negative, magnitude: #magnitude })
        }
        BoundValue::Fraction(_) => quote!(#p::Bound::Fraction),
        BoundValue::Moment(Moment::Date, _) => quote!(#p::Bound::Date),
        BoundValue::Moment(Moment::Time, _) => quote!(#p::Bound::Time),
        BoundValue::Moment(Moment::DateTime, _) => quote!(#p::Bound::DateTime),
        BoundValue::Constant => quote!(#p::Bound::Constant),
    }
}
