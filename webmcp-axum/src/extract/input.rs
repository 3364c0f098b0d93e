use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::Markup;
use webmcp_core::server::BoundForm;
use webmcp_core::{Errors, Field, Tool};

use crate::request::{Buffered, Context, Received, receive};
use crate::{Call, Reply};

/// A tool's valid input, from a form, a query or JSON. It dereferences to the struct.
///
/// It is the handler's last argument. If the input is invalid the handler does not run: a person gets
/// the form again with status 422, and an agent gets the errors. To render your own page around
/// that form, take `Result<Input<T>, Invalid<T>>`.
///
/// ```
/// use axum::extract::Path;
/// use webmcp_axum::prelude::*;
///
/// /// Add a note.
/// #[webmcp_tool]
/// struct AddNote {
///     text: String,
/// }
///
/// async fn add(Path(project): Path<String>, input: Input<AddNote>) -> Reply<AddNote> {
///     if input.text.contains("TODO") {
///         return input.reject(FieldError::from("must be finished").at("text")).into();
///     }
///     Reply::new(format!("Added “{}” to {project}.", input.text))
/// }
///
/// let routes: ToolRouter = ToolRouter::new().tool("/projects/{project}/notes", add);
/// ```
pub struct Input<T> {
    value: T,
    context: Arc<Context>,
    call: Call,
    submission_id: Option<String>,
}

impl<T: Tool> Input<T> {
    /// The struct.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// Whether an agent made the call, or prepared the form behind a link. See [`Call::is_agent`] for what that
    /// does not prove.
    pub fn is_agent(&self) -> bool {
        self.call.is_agent() || self.context.is_hand_over()
    }

    /// The id that a write's form or `Idempotency-Key` header carried.
    ///
    /// The router already answers a repeat for as long as its [`Store`](crate::Store) remembers it. To
    /// know one for good, keep the id under a unique index. The client chooses it, so scope it to the visitor.
    pub fn submission_id(&self) -> Option<&str> {
        self.submission_id.as_deref()
    }

    /// The submitted form again, with its id, row and hidden fields, for a [fragment](Reply::fragment).
    ///
    /// It goes through the tool's `view`. Swapping it in clears the errors of an earlier attempt.
    pub fn form(&self) -> Markup {
        T::declaration().render_replacement(&self.context.scope)
    }

    /// Says which version the handler has written, for a tool with a `version` field.
    ///
    /// The loader ran before the write, so a form in the reply's page or fragment has the old version. Without
    /// this, it needs a cookie to be sent again without a conflict. A reply that redirects has no need of it.
    pub fn set_version(&self, version: impl Field) {
        self.context.scope.set_version(&version);
    }

    /// Refuses the input after all. Forms rendered from now on show the errors.
    #[must_use = "the input is only refused if the handler returns this"]
    pub fn reject(&self, errors: impl Into<Errors>) -> Invalid<T> {
        self.context.scope.add_errors(errors.into());
        Invalid::new(Received::Invalid, &self.context)
    }
}

impl<T: Tool, S: Send + Sync + 'static> FromRequest<S> for Input<T> {
    type Rejection = Invalid<T>;

    async fn from_request(request: Request, state: &S) -> Result<Self, Invalid<T>> {
        let Some((context, call)) = Context::of_call(request.extensions()) else {
            tracing::error!(
                "`Input` of `{}` is outside a tool's route; add the handler with `ToolRouter::tool`",
                T::NAME
            );
            return Err(Invalid::broken());
        };
        let mut value = None;
        let received =
            receive(&context, call, request, state, &mut |fields| value = T::decode_fields(fields)).await;
        let Received::Valid { submission_id } = received else {
            return Err(Invalid::new(received, &context));
        };
        Ok(Self { value: value.ok_or_else(Invalid::broken)?, context, call, submission_id })
    }
}

impl<T> Deref for Input<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Input<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Input<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.value).finish()
    }
}

/// Input that the tool cannot run with.
///
/// As a response, it is the tool's form with the visitor's values and the errors.
///
/// A [repeat](Self::is_repeat) or a [refusal](Self::is_refusal) is `Invalid` too, since the handler must
/// not act on it. Each gets its own answer, whatever the handler returns.
#[must_use]
pub struct Invalid<T> {
    received: Received,
    /// It is shared with the page's forms.
    form: Option<Arc<BoundForm>>,
    tool: PhantomData<fn() -> T>,
}

impl<T> Invalid<T> {
    fn new(received: Received, context: &Context) -> Self {
        Self { received, form: context.scope.bound(), tool: PhantomData }
    }

    /// For a mistake of the application's.
    fn broken() -> Self {
        let mut response = Buffered::default();
        *response.status_mut() = StatusCode::INTERNAL_SERVER_ERROR;
        Self { received: Received::Rejected(response), form: None, tool: PhantomData }
    }

    /// What is wrong with the values. It is empty when a visitor has only asked for the form or for
    /// another row, and for a repeat or a refusal.
    pub fn errors(&self) -> &[webmcp_core::FieldError] {
        match (&self.received, &self.form) {
            (Received::Invalid, Some(form)) => form.errors(),
            _ => &[],
        }
    }

    /// Whether the same submission has been accepted before.
    pub fn is_repeat(&self) -> bool {
        matches!(self.received, Received::Repeat(_))
    }

    /// Whether the request was turned away for something other than its values: the loader refused it,
    /// it could not be read, its page was another visitor's, the server could not take a write, or the handler
    /// is not routed as this tool.
    pub fn is_refusal(&self) -> bool {
        matches!(self.received, Received::Rejected(_))
    }
}

impl<T: Tool> Invalid<T> {
    /// Answers with your own page, whose form for this tool shows the values and the errors.
    pub fn page(self, page: Markup) -> Reply<T> {
        Reply::from(self).page(page)
    }
}

impl<T: Tool> From<Invalid<T>> for Reply<T> {
    fn from(_: Invalid<T>) -> Self {
        // The form has the errors already.
        Self::invalid(Errors::new())
    }
}

impl<T> IntoResponse for Invalid<T> {
    fn into_response(self) -> Response {
        self.received.into_response()
    }
}

impl<T> fmt::Debug for Invalid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Invalid").field(&self.errors()).finish()
    }
}
