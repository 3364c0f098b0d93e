use std::fmt;
use std::marker::PhantomData;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;
use percent_encoding::{CONTROLS, utf8_percent_encode};
use serde::Serialize;
use webmcp_core::{Errors, Tool};

use crate::outcome::{Outcome, Payload, raw_json};

/// A tool handler's answer to people and agents alike.
///
/// Agents get the text and the data. The visitor sees the first of these that applies:
///
/// | Given | Shown |
/// |---|---|
/// | [`fragment`](Self::fragment) | swapped in, if the runtime or htmx sent the request |
/// | [`redirect`](Self::redirect) | that page |
/// | [`page`](Self::page) | that markup |
/// | none of them | the text, in the [shell](crate::Settings::shell); an agent's call leaves the page as it is |
///
/// ```
/// use webmcp_axum::prelude::*;
///
/// /// Add a note, and get its number.
/// #[webmcp_tool(output = u32)]
/// struct AddNote {
///     text: String,
/// }
///
/// async fn add(input: Input<AddNote>) -> Reply<AddNote> {
///     let number = 7;
///     Reply::new(format!("Added note {number}.")).data(&number).redirect(format!("/notes/{number}"))
/// }
/// ```
#[must_use]
pub struct Reply<T> {
    outcome: Outcome,
    page: Option<Markup>,
    tool: PhantomData<fn() -> T>,
}

impl<T: Tool> Reply<T> {
    /// Says that the tool did its work, in a sentence that stands alone.
    pub fn new(text: impl Into<String>) -> Self {
        Self::of(Outcome::ok(text))
    }

    /// Refuses the input after all. The form shows the errors beside their fields.
    ///
    /// A [`page`](Self::page) that was rendered before this call cannot show them, so the form is shown in
    /// the shell instead. For a page of your own, use [`Input::reject`](crate::Input::reject).
    pub fn invalid(errors: impl Into<Errors>) -> Self {
        Self::of(Outcome::invalid(errors))
    }

    fn of(outcome: Outcome) -> Self {
        Self { outcome, page: None, tool: PhantomData }
    }

    fn payload(&mut self) -> &mut Payload {
        self.outcome.payload.get_or_insert_default()
    }

    /// Adds the tool's declared `output`. Integers beyond 2^53 become strings.
    pub fn data<D>(mut self, data: &D) -> Self
    where
        T::Output: Serialize + output::Is<D>,
    {
        self.payload().data = raw_json("the reply's data", <T::Output as output::Is<D>>::cast(data));
        self.payload().tool = Some(T::NAME);
        self
    }

    /// Shows a whole document.
    pub fn page(self, page: Markup) -> Self {
        Self { page: Some(page), ..self }
    }

    /// Swaps part of the page: each top-level element replaces the one with its id. On an htmx form,
    /// its own attributes decide. Add a `redirect` or a `page` for browsers that submit the form themselves.
    pub fn fragment(mut self, fragment: Markup) -> Self {
        self.payload().fragment = Some(fragment.0);
        self
    }

    /// Sends the visitor to another page, with status 303.
    pub fn redirect(mut self, url: impl AsRef<str>) -> Self {
        self.outcome.url = Some(utf8_percent_encode(url.as_ref(), &const { CONTROLS.add(b' ') }).collect());
        self
    }

    /// Replaces the page's [state](crate::Page::state), when the reply changes it without a new page.
    pub fn state(mut self, state: &(impl Serialize + ?Sized)) -> Self {
        self.payload().state = raw_json("the page's state", state);
        self
    }
}

mod output {
    /// Says that two types are one. Unlike a plain mismatch, its error can name the fix.
    #[diagnostic::on_unimplemented(
        message = "this tool does not declare `{D}` as its `output`",
        label = "its output is `{Self}`",
        note = "name the data's type in the tool's attribute, as in `#[webmcp_tool(output = Receipt)]`"
    )]
    pub trait Is<D> {
        fn cast(data: &D) -> &Self;
    }

    #[diagnostic::do_not_recommend]
    impl<D> Is<D> for D {
        fn cast(data: &D) -> &Self {
            data
        }
    }
}

impl<T> IntoResponse for Reply<T> {
    fn into_response(self) -> Response {
        let location = self.outcome.url.as_deref().and_then(|url| HeaderValue::from_str(url).ok());
        if let Some(location) = location {
            return (StatusCode::SEE_OTHER, [(header::LOCATION, location)], self.outcome, ()).into_response();
        }
        match self.page {
            Some(page) => (self.outcome.http_status(), self.outcome, Html(page.0)).into_response(),
            None => self.outcome.into_response(),
        }
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").field("outcome", &self.outcome).finish_non_exhaustive()
    }
}
