use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::server::ResolvedFields;
use webmcp_core::{Setup, Tool};

use super::for_extractors;
use crate::site::BoxedLoader;

/// An async function that gives a tool its run-time [`Setup`].
///
/// It takes up to eight extractors, and returns `Setup<T>` or `Result<Setup<T>, impl IntoResponse>`.
/// It runs for each page that has the tool, for the dry run and for the submission.
///
/// An error refuses the visitor. On a page, a 3xx or 4xx leaves the tool off, and a 5xx fails the page.
/// With [`Page::require`](crate::Page::require), the page answers with the refusal instead.
/// A page that lacks a parameter of the tool's route does not run the loader; pass its data with
/// [`Form::setup`](crate::Form::setup).
///
/// ```
/// use axum::extract::State;
/// use webmcp_axum::prelude::*;
///
/// /// Choose the shop to collect from.
/// #[webmcp_tool]
/// struct Collect {
///     #[webmcp(choices)]
///     shop: String,
/// }
///
/// async fn shops(State(shops): State<Vec<String>>) -> Setup<Collect> {
///     Setup::new().choices("shop", shops)
/// }
/// # let _: ToolRouter<Vec<String>> = ToolRouter::new().loader(shops);
/// ```
#[diagnostic::on_unimplemented(
    message = "this function is not a loader",
    note = "a loader is async, takes only extractors that do not read the body, and returns `Setup<T>` or `Result<Setup<T>, E>`",
    note = "if it returns a `Result`, implement `IntoResponse` for its error"
)]
pub trait Loader<Args, S>: Send + Sync + 'static {
    #[doc(hidden)]
    type Tool: Tool;

    #[doc(hidden)]
    fn load(
        &self,
        parts: &mut Parts,
        state: &S,
    ) -> impl Future<Output = Result<Setup<Self::Tool>, Response>> + Send;
}

mod output {
    use super::*;

    pub trait IntoSetup {
        type Tool: Tool;

        fn into_setup(self) -> Result<Setup<Self::Tool>, Box<Response>>;
    }

    impl<T: Tool> IntoSetup for Setup<T> {
        type Tool = T;

        fn into_setup(self) -> Result<Setup<T>, Box<Response>> {
            Ok(self)
        }
    }

    impl<T: Tool, E: IntoResponse> IntoSetup for Result<Setup<T>, E> {
        type Tool = T;

        fn into_setup(self) -> Result<Setup<T>, Box<Response>> {
            self.map_err(|error| Box::new(error.into_response()))
        }
    }
}

macro_rules! loader {
    ($($extractor:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Fun, Fut, S: Sync, $($extractor),*> Loader<($($extractor,)*), S> for Fun
        where
            Fun: Fn($($extractor),*) -> Fut + Send + Sync + 'static,
            Fut: Future<Output: output::IntoSetup> + Send,
            $($extractor: FromRequestParts<S> + Send,)*
        {
            type Tool = <Fut::Output as output::IntoSetup>::Tool;

            #[allow(non_snake_case, unused_variables, reason = "the variables are named for their types, if any")]
            async fn load(&self, parts: &mut Parts, state: &S) -> Result<Setup<Self::Tool>, Response> {
                $(let $extractor = $extractor::from_request_parts(parts, state).await.map_err(IntoResponse::into_response)?;)*
                output::IntoSetup::into_setup(self($($extractor),*).await).map_err(|response| *response)
            }
        }
    };
}

for_extractors!(loader);

impl BoxedLoader {
    pub(crate) fn of<L: Loader<Args, S>, Args: 'static, S: Clone + Send + Sync + 'static>(loader: L) -> Self {
        let loader = Arc::new(loader);
        Self::new(L::Tool::declaration(), "loader", move |parts, state, ()| {
            let loader = loader.clone();
            Box::pin(async move { loader.load(parts, state).await.map(ResolvedFields::from) })
        })
    }
}
