//! Reads a page's tools from a handler's first argument, and a tool from its last.

use axum::extract::{FromRequest, FromRequestParts};
use axum::handler::Handler;
use webmcp_core::{Tool, ToolSet};

use crate::site::{Extractors, ThenLast};
use crate::{Input, Invalid, Page};

/// The arguments of a handler whose first one is a [`Page`].
#[diagnostic::on_unimplemented(
    message = "a page's handler must take `Page<…>` as its first argument",
    label = "this handler does not",
    note = "if it takes one, move that to the front",
    note = "for a route that offers no tools, use `.route(path, get(handler))`"
)]
pub trait PageArguments<S = ()>: 'static {
    #[doc(hidden)]
    type Set: ToolSet;

    /// The extractors after the page, which may be all that keeps a visitor out.
    #[doc(hidden)]
    type Rest: Extractors<S>;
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
    type Others: FromRequestParts<S> + Extractors<S>;
}

/// An axum [`Handler`]. This trait only gives a better error when a tool's handler is not one.
#[diagnostic::on_unimplemented(
    message = "this function cannot be a tool's handler",
    label = "not an axum handler",
    note = "`Input<T>` reads the body, so move it to the end of the arguments",
    note = "if it is there already, `#[axum::debug_handler]` names the cause"
)]
pub trait ToolHandler<T, S>: Handler<T, S> {}

#[diagnostic::do_not_recommend]
impl<H: Handler<T, S>, T, S> ToolHandler<T, S> for H {}

/// The arguments of `H`, if that is a function and not a handler that `Handler::layer` has wrapped.
#[diagnostic::on_unimplemented(
    message = "a tool's handler must be a function",
    label = "not a function",
    note = "the dry run would skip `Handler::layer`; put the layer on the router with `route_layer`"
)]
pub trait OfFunction<H> {}

#[diagnostic::do_not_recommend]
impl<H> OfFunction<H> for ((),) {}

mod never {
    /// With `Page` as the only possible first argument, the compiler would infer it and report a mismatch
    /// of signatures, without the message of `PageArguments`.
    pub enum NoPage {}
}

#[diagnostic::do_not_recommend]
impl<Via: 'static, Set: ToolSet, S: Sync> PageArguments<S> for (Via, Page<Set>) {
    type Set = Set;
    type Rest = ();
}

macro_rules! arguments {
    ($($first:ident $($rest:ident)*)?) => {
        arguments!(@one $($first $($rest)*)?);
        $(arguments!($($rest)*);)?
    };
    (@one $($other:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Via: 'static, Set: ToolSet, S: Sync, $($other,)* Last> PageArguments<S> for (Via, Page<Set>, $($other,)* Last)
        where
            $($other: FromRequestParts<S> + 'static,)*
            Last: FromRequest<S, Via> + 'static,
        {
            type Set = Set;
            type Rest = ThenLast<($($other,)*), Last, Via>;
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<Via: 'static, S: Sync, $($other: 'static),*> PageArguments<S> for (Via, never::NoPage, $($other),*) {
            type Set = ();
            type Rest = ();
        }

        #[diagnostic::do_not_recommend]
        impl<Fun: FnOnce($($other,)* Last) -> Fut, Fut, Via, $($other,)* Last> OfFunction<Fun> for (Via, $($other,)* Last) {}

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
