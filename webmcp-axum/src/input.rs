use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use maud::Markup;
use webmcp_core::{Errors, Tool};

use crate::serve::{self, Exchange};
use crate::{Call, Outcome, Reply};

/// A tool's valid input, from a form, a query or JSON. It dereferences to the struct.
///
/// It is the handler's last argument. If the input is invalid the handler does not run: a person gets
/// the form again with status 422, and an agent gets the errors. To render your own page around
/// that form, take `Result<Input<T>, Invalid<T>>`.
pub struct Input<T> {
    value: T,
    exchange: Arc<Exchange>,
    call: Call,
    submission_id: Option<String>,
}

impl<T: Tool> Input<T> {
    /// The struct.
    pub fn into_inner(self) -> T {
        self.value
    }

    /// Whether the runtime sent the request. See [`Call::is_agent`] for what that does not prove.
    pub fn is_agent(&self) -> bool {
        self.call.is_agent()
    }

    /// The id that a write's form or `Idempotency-Key` header carried.
    ///
    /// The router already answers a repeat that reaches the same process. With several replicas,
    /// store the id under a unique index. The client chooses it, so scope it to the visitor.
    pub fn submission_id(&self) -> Option<&str> {
        self.submission_id.as_deref()
    }

    /// The submitted form again, with its id, row and hidden fields, for a [fragment](Reply::fragment).
    ///
    /// It goes through the tool's `view`. Swapping it in clears the errors of an earlier attempt.
    pub fn form(&self) -> Markup {
        T::declaration().render_replacement(&self.exchange.scope)
    }

    /// Refuses the input after all. Forms rendered from now on show the errors.
    pub fn reject(&self, errors: impl Into<Errors>) -> Invalid<T> {
        self.exchange.reject(errors.into());
        Invalid::of(Some(&self.exchange))
    }
}

impl<T: Tool, S: Send + Sync + 'static> FromRequest<S> for Input<T> {
    type Rejection = Invalid<T>;

    async fn from_request(request: Request, state: &S) -> Result<Self, Invalid<T>> {
        let exchange = request.extensions().get::<Arc<Exchange>>().cloned();
        let Some((call, exchange)) = exchange.and_then(|exchange| Some((exchange.call?, exchange))) else {
            tracing::error!(
                "`Input` of `{}` is outside a tool's route; add the handler with `ToolRouter::tool`",
                T::NAME
            );
            return Err(Invalid::of(None));
        };
        if let Some(mut received) = serve::receive(&exchange, T::declaration(), request, state).await {
            let (mut value, submission_id) = (None, received.id.take());
            if received.check(&exchange, &mut |fields| value = T::decode_fields(fields))
                && let Some(value) = value
            {
                return Ok(Self { value, exchange, call, submission_id });
            }
        }
        Err(Invalid::of(Some(&exchange)))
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
/// As a response, it is the tool's form with the visitor's values and the errors. A request that
/// the loader refused, that could not be read or that repeats an earlier one is `Invalid` too, and
/// gets its own answer whatever the handler returns.
pub struct Invalid<T> {
    /// `None` if the request is not for a tool.
    errors: Option<Errors>,
    tool: PhantomData<fn() -> T>,
}

impl<T: Tool> Invalid<T> {
    fn of(exchange: Option<&Exchange>) -> Self {
        Self { errors: exchange.map(Exchange::errors), tool: PhantomData }
    }

    /// What is wrong. It is empty when a visitor has only asked for the form, or for another row.
    pub fn errors(&self) -> &[webmcp_core::FieldError] {
        self.errors.as_deref().unwrap_or_default()
    }

    /// Answers with your own page, whose form for this tool shows the values and the errors.
    pub fn page(self, page: Markup) -> Reply<T> {
        Reply::from(self).page(page)
    }
}

impl<T> IntoResponse for Invalid<T> {
    fn into_response(self) -> Response {
        match self.errors {
            Some(_) => Outcome::invalid(Errors::new()).into_response(),
            None => axum::http::StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    }
}

impl<T> fmt::Debug for Invalid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Invalid").field(&self.errors.as_deref().unwrap_or_default()).finish()
    }
}
