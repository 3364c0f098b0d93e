//! The grammar that all attributes share: `flag`, `key = value` and `key(list)`.
//!
//! A list is split before any value is parsed, so that one bad argument does not hide the next.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Attribute, Error, LitStr, Meta, Result};

use crate::ast::{Flag, Keyed, Text};
use crate::errors::{Errors, closest};

pub(super) struct Arg {
    pub(super) key: String,
    pub(super) span: Span,
    body: Body,
}

enum Body {
    Flag,
    Value(TokenStream),
    List(TokenStream),
}

/// The keys that one place accepts.
pub(super) struct KnownKeys {
    /// Completes "unknown attribute `x` …".
    pub(super) place: &'static str,
    pub(super) keys: &'static [&'static str],
    /// Keys from other libraries or other places, and what to write instead.
    pub(super) advice: &'static [(&'static [&'static str], &'static str)],
}

impl KnownKeys {
    /// Passes each known argument to `read`, and reports unknown and repeated ones.
    pub(super) fn read(
        &self,
        args: Vec<Arg>,
        errors: &mut Errors,
        mut read: impl FnMut(&Arg, &mut Errors) -> Result<()>,
    ) {
        for (index, arg) in args.iter().enumerate() {
            let key = arg.key.as_str();
            if !self.keys.contains(&key) {
                errors
                    .add(arg.span, format!("unknown attribute `{key}` {}; {}", self.place, self.advise(key)));
            } else if !matches!(key, "check" | "example")
                && args[..index].iter().any(|other| other.key == key)
            {
                errors.add(arg.span, format!("`{key}` is given twice; remove one"));
            } else {
                let result = read(arg, errors);
                errors.handle(result);
            }
        }
    }

    fn advise(&self, key: &str) -> String {
        match self.advice.iter().find(|(keys, _)| keys.contains(&key)) {
            Some((_, advice)) => (*advice).to_owned(),
            None => match closest(key, self.keys.iter().copied()) {
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("use one of `{}`", self.keys.join("`, `")),
            },
        }
    }
}

/// The arguments of every `#[name(…)]` among `attrs`.
pub(super) fn of(name: &str, attrs: &[Attribute], errors: &mut Errors) -> Vec<Arg> {
    let mut args = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
        if let Meta::List(list) = &attr.meta {
            args.extend(split(list.tokens.clone(), errors));
        } else {
            errors.push(Error::new_spanned(&attr.meta, format!("write `#[{name}(…)]`")));
        }
    }
    args
}

pub(super) fn split(tokens: TokenStream, errors: &mut Errors) -> Vec<Arg> {
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    // The comma in `Map<K, V>` does not end an argument.
    let mut depth = 0_usize;
    for token in tokens {
        match punct(&token) {
            Some(',') if depth == 0 => {
                pieces.push(std::mem::take(&mut piece));
                continue;
            }
            // The one after `10 << 20` does.
            Some('<') if piece.last().and_then(punct) == Some('<') => depth = depth.saturating_sub(1),
            Some('<') => depth += 1,
            Some('>') => depth = depth.saturating_sub(1),
            _ => {}
        }
        piece.push(token);
    }
    pieces.push(piece);
    let pieces = pieces.iter().filter_map(|piece| piece.split_first());
    pieces.filter_map(|(key, rest)| errors.handle(Arg::new(key, rest))).collect()
}

fn punct(token: &TokenTree) -> Option<char> {
    match token {
        TokenTree::Punct(punct) => Some(punct.as_char()),
        _ => None,
    }
}

impl Arg {
    fn new(first: &TokenTree, rest: &[TokenTree]) -> Result<Self> {
        let span = first.span();
        let key = match first {
            TokenTree::Ident(ident) => ident.to_string(),
            other => syn::parse2::<LitStr>(other.to_token_stream())
                .map_err(|_| Error::new(span, "write `flag`, `key = value` or `key(…)`"))?
                .value(),
        };
        let body = match rest {
            [] => Body::Flag,
            [TokenTree::Group(list)] if list.delimiter() == Delimiter::Parenthesis => {
                Body::List(list.stream())
            }
            [equals, value @ ..] if punct(equals) == Some('=') => {
                Body::Value(value.iter().cloned().collect())
            }
            [TokenTree::Group(_), next, ..] | [next, ..] => {
                return Err(Error::new(
                    next.span(),
                    format!("put a comma after `{key}`, or `=` before its value"),
                ));
            }
        };
        Ok(Self { key, span, body })
    }

    pub(super) fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(self.span, message)
    }

    pub(super) fn keyed<T>(&self, value: T) -> Keyed<T> {
        Keyed { key: self.span, value }
    }

    pub(super) fn flag(&self) -> Result<Flag> {
        match self.body {
            Body::Flag => Ok(Some(self.span)),
            _ => {
                Err(self.error(format!("`{0}` takes no value; write `{0}` alone, or leave it out", self.key)))
            }
        }
    }

    /// Parses the value, or fails with `sample` as an example.
    pub(super) fn value<T: Parse>(&self, sample: &str) -> Result<T> {
        let usage = || format!("write `{} = {sample}`", self.key);
        match &self.body {
            Body::Value(tokens) if !tokens.is_empty() => {
                syn::parse2(tokens.clone()).map_err(|_| Error::new_spanned(tokens, usage()))
            }
            _ => Err(self.error(usage())),
        }
    }

    pub(super) fn text(&self) -> Result<Text> {
        self.value::<LitStr>("\"…\"").map(Text::from)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.body, Body::List(_))
    }

    /// Splits the list, or fails with `sample` as an example.
    pub(super) fn list(&self, sample: &str, errors: &mut Errors) -> Result<Vec<Self>> {
        match &self.body {
            Body::List(tokens) if !tokens.is_empty() => Ok(split(tokens.clone(), errors)),
            _ => Err(self.error(format!("write `{}({sample})`", self.key))),
        }
    }
}

/// Looks a string up among its allowed values.
pub(super) fn one_of<T: Copy>(text: &Text, what: &str, known: &[(&str, T)]) -> Result<T> {
    let names = || known.iter().map(|(name, _)| *name);
    known.iter().find(|(name, _)| *name == text.value).map(|(_, value)| *value).ok_or_else(|| {
        let advice = match closest(&text.value, names()) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => format!("use one of \"{}\"", names().collect::<Vec<_>>().join("\", \"")),
        };
        Error::new(text.span, format!("unknown {what} {:?}; {advice}", text.value))
    })
}

/// Looks through parentheses, and the invisible group that `macro_rules!` puts around an expression.
pub(super) fn ungroup(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Group(group) => ungroup(&group.expr),
        syn::Expr::Paren(paren) => ungroup(&paren.expr),
        other => other,
    }
}
