//! Reads a page's tools from a handler's first argument, and a tool from its last.

use axum::extract::FromRequestParts;
use webmcp_core::{Tool, ToolSet};

use crate::{Input, Invalid, Page};

/// The arguments of a handler whose first one is a [`Page`].
#[diagnostic::on_unimplemented(
    message = "a page's handler must take `Page<…>` as its first argument",
    label = "this handler does not",
    note = "for a route that offers no tools, use `.route(path, get(handler))`"
)]
pub trait PageArguments: 'static {
    #[doc(hidden)]
    type Set: ToolSet;
}

/// The arguments of a handler whose last one is an [`Input`], or `Result<Input<T>, Invalid<T>>`.
#[diagnostic::on_unimplemented(
    message = "a tool's handler must take `Input<T>` as its last argument",
    label = "this handler does not",
    note = "`Result<Input<T>, Invalid<T>>` works too"
)]
pub trait ToolArguments<S>: 'static {
    #[doc(hidden)]
    type Tool: Tool;

    /// The extractors before the input, which may be all that keeps a visitor out.
    #[doc(hidden)]
    type Others: FromRequestParts<S>;
}

macro_rules! arguments {
    ($($first:ident $($rest:ident)*)?) => {
        arguments!(@one $($first $($rest)*)?);
        $(arguments!($($rest)*);)?
    };
    (@one $($other:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Via: 'static, Set: ToolSet, $($other: 'static),*> PageArguments for (Via, Page<Set>, $($other),*) {
            type Set = Set;
        }

        arguments!(@tool Input<T>; $($other)*);
        arguments!(@tool Result<Input<T>, Invalid<T>>; $($other)*);
    };
    (@tool $input:ty; $($other:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Via: 'static, T: Tool, S: Send + Sync, $($other),*> ToolArguments<S> for (Via, $($other,)* $input)
        where
            $($other: FromRequestParts<S> + Send + 'static,)*
        {
            type Tool = T;
            type Others = ($($other,)*);
        }
    };
}

arguments!(A B C D E F G H I J K L M N O);
