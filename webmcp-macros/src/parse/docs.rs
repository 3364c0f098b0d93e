use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Result};

use super::args::ungroup;
use crate::ast::Text;

/// The doc comment as one line. `key` is the attribute that can take its place.
pub(super) fn read(attrs: &[Attribute], key: &str) -> Result<Option<Text>> {
    let mut words = Vec::new();
    let mut first = None;
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("doc")) {
        let Meta::NameValue(doc) = &attr.meta else { continue };
        let Expr::Lit(ExprLit { lit: Lit::Str(comment), .. }) = ungroup(&doc.value) else {
            let message = format!("a computed doc comment cannot be read here; add `{key} = \"…\"`");
            return Err(Error::new_spanned(&doc.value, message));
        };
        first.get_or_insert(attr.span());
        words.extend(lines(&comment.value()).flat_map(str::split_whitespace).map(str::to_owned));
    }
    Ok(first.filter(|_| !words.is_empty()).map(|span| Text { value: words.join(" "), span }))
}

/// Leaves out the column of stars that a block comment may have.
fn lines(comment: &str) -> impl Iterator<Item = &str> {
    let starred = comment.lines().skip(1).map(str::trim).all(|line| line.is_empty() || line.starts_with('*'));
    comment.lines().enumerate().map(move |(index, line)| match line.trim_start().strip_prefix('*') {
        Some(rest) if starred && index > 0 => rest,
        _ => line,
    })
}
