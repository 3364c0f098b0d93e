use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::server::BoundForm;
use webmcp_core::{Errors, Field, Tool};

use super::for_extractors;
use crate::request::Context;
use crate::site::Hook;

/// An async function that finds the errors in a tool's input that only the application's data can show.
///
/// It takes up to eight extractors and then a [`Candidate`], and returns [`Errors`] or
/// `Result<Errors, impl IntoResponse>`. It runs behind the tool's layers and after its loader, for the
/// submission and for the dry run, so an agent hears of an error before the visitor is asked. An `Err`
/// refuses the request.
///
/// A [preview](crate::ToolRouter::preview) is such a function too, and returns a [`Preview`](crate::Preview).
///
/// A check must change nothing. What it found may not hold by the time the handler runs.
///
/// ```
/// use axum::extract::State;
/// use webmcp_axum::prelude::*;
/// use webmcp_axum::{Candidate, Errors};
///
/// /// Choose a user name.
/// #[webmcp_tool]
/// struct Rename {
///     name: String,
/// }
///
/// async fn is_free(State(taken): State<Vec<String>>, rename: Candidate<Rename>) -> Errors {
///     match rename.get::<String>("name") {
///         Some(name) if taken.contains(&name) => FieldError::new("taken", "is taken").at("name").into(),
///         _ => Errors::new(),
///     }
/// }
/// # let _: ToolRouter<Vec<String>> = ToolRouter::new().check(is_free);
/// ```
#[diagnostic::on_unimplemented(
    message = "this function is not a check or a preview",
    note = "a check is async, takes extractors that do not read the body and then `Candidate<T>`, and returns `Errors` or `Result<Errors, E>`",
    note = "a preview is the same, with `Preview` in place of `Errors`",
    note = "if it returns a `Result`, implement `IntoResponse` for its error"
)]
pub trait Check<Args, S, Out = Errors>: Send + Sync + 'static {
    #[doc(hidden)]
    type Tool: Tool;

    #[doc(hidden)]
    fn run(
        &self,
        parts: &mut Parts,
        state: &S,
        candidate: Candidate<Self::Tool>,
    ) -> impl Future<Output = Result<Out, Response>> + Send;
}

/// The input that a [`Check`] or a preview looks at.
///
/// It is not the tool's struct, because a check also runs while other fields are invalid, and before the
/// visitor has filled in the human-only ones.
pub struct Candidate<T> {
    form: Arc<BoundForm>,
    context: Arc<Context>,
    tool: PhantomData<fn() -> T>,
}

impl<T: Tool> Candidate<T> {
    /// A field as the handler would get it. `None` if it is invalid, or human-only in a dry run.
    ///
    /// `name` is one of the tool's own fields, as the form spells it, and `V` is its type. Leave out an
    /// `Option` to get `None` for an empty field too. Another name or kind of value fails the request with
    /// status 500 and is logged.
    pub fn get<V: Field>(&self, name: &str) -> Option<V> {
        self.form.peek(name).unwrap_or_else(|mistake| {
            self.context.scope.mistake(T::declaration(), mistake);
            None
        })
    }
}

impl<T: Tool> fmt::Debug for Candidate<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Candidate").field("tool", &T::NAME).finish_non_exhaustive()
    }
}

mod output {
    use super::*;

    pub trait IntoResult<Out> {
        fn into_result(self) -> Result<Out, Box<Response>>;
    }

    impl<Out> IntoResult<Out> for Out {
        fn into_result(self) -> Result<Out, Box<Response>> {
            Ok(self)
        }
    }

    impl<Out, E: IntoResponse> IntoResult<Out> for Result<Out, E> {
        fn into_result(self) -> Result<Out, Box<Response>> {
            self.map_err(|error| Box::new(error.into_response()))
        }
    }
}

macro_rules! check {
    ($($extractor:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Fun, Fut, T: Tool, S: Sync, Out, $($extractor),*> Check<($($extractor,)* Candidate<T>,), S, Out> for Fun
        where
            Fun: Fn($($extractor,)* Candidate<T>) -> Fut + Send + Sync + 'static,
            Fut: Future<Output: output::IntoResult<Out>> + Send,
            $($extractor: FromRequestParts<S> + Send,)*
        {
            type Tool = T;

            #[allow(non_snake_case, unused_variables, reason = "the variables are named for their types, if any")]
            async fn run(&self, parts: &mut Parts, state: &S, candidate: Candidate<T>) -> Result<Out, Response> {
                $(let $extractor = $extractor::from_request_parts(parts, state).await.map_err(IntoResponse::into_response)?;)*
                output::IntoResult::into_result(self($($extractor,)* candidate).await).map_err(|response| *response)
            }
        }
    };
}

for_extractors!(check);

impl<Out> Hook<Arc<BoundForm>, Out> {
    pub(crate) fn over_input<C: Check<Args, S, Out>, Args: 'static, S: Clone + Send + Sync + 'static>(
        noun: &'static str,
        check: C,
    ) -> Self {
        let check = Arc::new(check);
        Self::new(C::Tool::declaration(), noun, move |parts, state, form| {
            let (check, context) = (check.clone(), parts.extensions.get::<Arc<Context>>().cloned());
            Box::pin(async move {
                let context = context.ok_or_else(|| StatusCode::INTERNAL_SERVER_ERROR.into_response())?;
                check.run(parts, state, Candidate { form, context, tool: PhantomData }).await
            })
        })
    }
}
