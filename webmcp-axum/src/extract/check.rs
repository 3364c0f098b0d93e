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
use crate::site::BoxedCheck;

/// An async function that finds the errors in a tool's input that only the application's data can show.
///
/// It takes up to eight extractors and then a [`Candidate`], and returns [`Errors`] or
/// `Result<Errors, impl IntoResponse>`. It runs behind the tool's layers and after its loader, for the
/// submission and for the dry run, so an agent hears of an error before the visitor is asked. An `Err`
/// refuses the request.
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
    message = "this function is not a check",
    note = "a check is async, takes extractors that do not read the body and then `Candidate<T>`, and returns `Errors` or `Result<Errors, E>`",
    note = "if it returns a `Result`, implement `IntoResponse` for its error"
)]
pub trait Check<Args, S>: Send + Sync + 'static {
    #[doc(hidden)]
    type Tool: Tool;

    #[doc(hidden)]
    fn run(
        &self,
        parts: &mut Parts,
        state: &S,
        candidate: Candidate<Self::Tool>,
    ) -> impl Future<Output = Result<Errors, Response>> + Send;
}

/// The input that a [`Check`] looks at.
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

    pub trait IntoErrors {
        fn into_errors(self) -> Result<Errors, Box<Response>>;
    }

    impl IntoErrors for Errors {
        fn into_errors(self) -> Result<Errors, Box<Response>> {
            Ok(self)
        }
    }

    impl<E: IntoResponse> IntoErrors for Result<Errors, E> {
        fn into_errors(self) -> Result<Errors, Box<Response>> {
            self.map_err(|error| Box::new(error.into_response()))
        }
    }
}

macro_rules! check {
    ($($extractor:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Fun, Fut, T: Tool, S: Sync, $($extractor),*> Check<($($extractor,)* Candidate<T>,), S> for Fun
        where
            Fun: Fn($($extractor,)* Candidate<T>) -> Fut + Send + Sync + 'static,
            Fut: Future<Output: output::IntoErrors> + Send,
            $($extractor: FromRequestParts<S> + Send,)*
        {
            type Tool = T;

            #[allow(non_snake_case, unused_variables, reason = "the variables are named for their types, if any")]
            async fn run(&self, parts: &mut Parts, state: &S, candidate: Candidate<T>) -> Result<Errors, Response> {
                $(let $extractor = $extractor::from_request_parts(parts, state).await.map_err(IntoResponse::into_response)?;)*
                output::IntoErrors::into_errors(self($($extractor,)* candidate).await).map_err(|response| *response)
            }
        }
    };
}

for_extractors!(check);

impl BoxedCheck {
    pub(crate) fn of<C: Check<Args, S>, Args: 'static, S: Clone + Send + Sync + 'static>(check: C) -> Self {
        let check = Arc::new(check);
        Self::new(C::Tool::declaration(), "check", move |parts, state, form| {
            let (check, context) = (check.clone(), parts.extensions.get::<Arc<Context>>().cloned());
            Box::pin(async move {
                let context = context.ok_or_else(|| StatusCode::INTERNAL_SERVER_ERROR.into_response())?;
                check.run(parts, state, Candidate { form, context, tool: PhantomData }).await
            })
        })
    }
}
