use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use webmcp_core::server::Declaration;
use webmcp_core::{Choice, Search};

use super::for_extractors;
use crate::site::BoxedLookup;

/// An async function that searches the records of a `lookup` field, which are too many to list.
///
/// It takes up to eight extractors and then a [`Search`]. It returns a `Vec` of `(value, label)` pairs or
/// [`Choice`]s, or a `Result` of one. The field accepts only what it returns, so scope it to the visitor.
/// It runs behind the tool's layers and after its loader, and on a page to find a stored value's label.
///
/// Asked for a text, it must find a record by its whole label, and should put such a record first.
///
/// ```
/// use axum::extract::State;
/// use webmcp_axum::Search;
/// use webmcp_axum::prelude::*;
///
/// /// Order a part.
/// #[webmcp_tool]
/// struct Order {
///     #[webmcp(lookup)]
///     part: u32,
/// }
///
/// type Parts = Vec<(u32, String)>;
///
/// async fn find_parts(State(parts): State<Parts>, search: Search) -> Parts {
///     let is_wanted = |(id, name): &(u32, String)| match search.value() {
///         Some(value) => id.to_string() == value,
///         None => name.to_lowercase().contains(&search.text().to_lowercase()),
///     };
///     parts.into_iter().filter(is_wanted).take(search.limit()).collect()
/// }
/// # async fn order(_: Input<Order>) {}
///
/// let routes: ToolRouter<Parts> = ToolRouter::new().tool("/orders", order).lookup("part", find_parts);
/// ```
#[diagnostic::on_unimplemented(
    message = "this function is not a lookup",
    note = "a lookup is async, takes extractors that do not read the body and then `Search`, and returns `Vec<(value, label)>` or a `Result` of one",
    note = "if it returns a `Result`, implement `IntoResponse` for its error"
)]
pub trait Lookup<Args, S>: Send + Sync + 'static {
    #[doc(hidden)]
    fn run(
        &self,
        parts: &mut Parts,
        state: &S,
        search: Search,
    ) -> impl Future<Output = Result<Vec<Choice>, Response>> + Send;
}

mod output {
    use super::*;

    pub trait IntoChoices {
        fn into_choices(self) -> Result<Vec<Choice>, Box<Response>>;
    }

    impl<C: Into<Choice>> IntoChoices for Vec<C> {
        fn into_choices(self) -> Result<Vec<Choice>, Box<Response>> {
            Ok(self.into_iter().map(Into::into).collect())
        }
    }

    impl<C: Into<Choice>, E: IntoResponse> IntoChoices for Result<Vec<C>, E> {
        fn into_choices(self) -> Result<Vec<Choice>, Box<Response>> {
            self.map_err(|error| Box::new(error.into_response()))?.into_choices()
        }
    }
}

macro_rules! lookup {
    ($($extractor:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<Fun, Fut, S: Sync, $($extractor),*> Lookup<($($extractor,)*), S> for Fun
        where
            Fun: Fn($($extractor,)* Search) -> Fut + Send + Sync + 'static,
            Fut: Future<Output: output::IntoChoices> + Send,
            $($extractor: FromRequestParts<S> + Send,)*
        {
            #[allow(non_snake_case, unused_variables, reason = "the variables are named for their types, if any")]
            async fn run(&self, parts: &mut Parts, state: &S, search: Search) -> Result<Vec<Choice>, Response> {
                $(let $extractor = $extractor::from_request_parts(parts, state).await.map_err(IntoResponse::into_response)?;)*
                output::IntoChoices::into_choices(self($($extractor,)* search).await).map_err(|response| *response)
            }
        }
    };
}

for_extractors!(lookup);

impl BoxedLookup {
    pub(crate) fn of<L: Lookup<Args, S>, Args: 'static, S: Clone + Send + Sync + 'static>(
        tool: &'static Declaration,
        lookup: Arc<L>,
    ) -> Self {
        Self::new(tool, "lookup", move |parts, state, search| {
            let lookup = lookup.clone();
            Box::pin(async move { lookup.run(parts, state, search).await })
        })
    }
}
