use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use maud::{Markup, PreEscaped, html};
use serde::Serialize;
use webmcp_core::server::{Loaded, Tree, translate};
use webmcp_core::{Form, Formless, Locale, Tool, ToolSet};

use crate::outcome::raw_json;
use crate::request::{Context, Refused, answer_probe, buffer};
use crate::site::{AnyState, Probe};

/// Renders a set of tools: one tool, or a tuple of tools and other sets.
///
/// As the first argument of a handler given to [`ToolRouter::page`](crate::ToolRouter::page), it
/// declares which tools that route offers. Tool handlers, plain routes and the fallback of the
/// same router can take one too, to render forms. Extracting it runs the loaders of its tools.
///
/// ```
/// use maud::{DOCTYPE, Markup, html};
/// use webmcp_axum::prelude::*;
/// # /// Add a note.
/// # #[webmcp_tool]
/// # struct AddNote { text: String }
/// # /// Count the notes.
/// # #[webmcp_tool(read_only)]
/// # struct CountNotes;
///
/// async fn notes(page: Page<(AddNote, CountNotes)>) -> Markup {
///     page.describe("The visitor's notes.");
///     html! {
///         (DOCTYPE)
///         head { (page.script()) (page.stylesheet()) }
///         body { (page.form::<AddNote>()) (page.tool::<CountNotes>()) }
///     }
/// }
///
/// let routes: ToolRouter = ToolRouter::new().page("/notes", notes);
/// ```
pub struct Page<Set = ()> {
    context: Arc<Context>,
    /// The set whose bundle `script` loads.
    bundle: TypeId,
    set: PhantomData<fn() -> Set>,
}

impl<Set: ToolSet> Page<Set> {
    fn new(context: Arc<Context>) -> Self {
        let () = Set::VALID;
        Self { context, bundle: TypeId::of::<Set>(), set: PhantomData }
    }

    pub(crate) fn without_loaders(context: Arc<Context>) -> Self {
        for loader in Set::TREE.tools().into_iter().filter_map(|tool| context.site().loader(tool)) {
            context.scope.set_loaded(loader.tool, Loaded::Unavailable);
        }
        Self::new(context)
    }

    /// A tool's form. A tool that is not in the set fails to build.
    pub fn form<T: Tool>(&self) -> Form<'_, T> {
        const { Set::TREE.assert_contains(T::NAME) };
        self.context.scope.form()
    }

    /// Offers a tool to agents without showing a form.
    pub fn tool<T: Tool>(&self) -> Formless<'_, T> {
        const {
            Set::TREE.assert_contains(T::NAME);
            assert!(!T::HUMAN_ONLY, "this tool has a human-only field, so it needs a form; use `page.form`");
        };
        self.context.scope.formless()
    }

    /// For a page that makes no sense without this tool, such as a wizard's second step.
    ///
    /// # Errors
    ///
    /// The response with which the tool's loader refused the visitor, such as a redirect to the first step.
    pub fn require<T: Tool>(&self) -> Result<(), Refused> {
        const { Set::TREE.assert_contains(T::NAME) };
        let notes = self.context.notes();
        let rejection = notes.rejections.iter().find(|(tool, _)| *tool == T::NAME);
        rejection.map_or(Ok(()), |(_, refused)| Err(refused.clone()))
    }

    /// The same page with fewer tools, for a layout or partial that names only those it uses.
    pub fn subset<Subset: ToolSet>(&self) -> Page<Subset> {
        const { Subset::TREE.assert_within(&Set::TREE) };
        Page { context: self.context.clone(), bundle: self.bundle, set: PhantomData }
    }

    /// The `<script>` that registers the offered tools and `get_page_context`. Put it in the `<head>`.
    pub fn script(&self) -> Markup {
        self.context.notes().has_script = true;
        let src = self.context.urls.asset(self.context.site().bundle(self.bundle));
        html! { script type="module" src=(PreEscaped(src)) nonce=[&self.context.visit.nonce] {} }
    }

    /// The `<link>` to a small optional stylesheet for forms, errors, the dialog and what an agent filled in.
    pub fn stylesheet(&self) -> Markup {
        let href = self.context.urls.asset(&self.context.site().stylesheet);
        html! { link rel="stylesheet" href=(PreEscaped(href)) nonce=[&self.context.visit.nonce]; }
    }

    /// Says what the page is, in `get_page_context`.
    pub fn describe(&self, description: impl Into<String>) -> &Self {
        self.context.notes().description = Some(description.into());
        self
    }

    /// Gives agents the facts that the page shows, in `get_page_context`.
    pub fn state(&self, state: &(impl Serialize + ?Sized)) -> &Self {
        self.context.notes().state = raw_json("the page's state", state);
        self
    }

    /// Like [`state`](Self::state), for data with text that other people wrote. Hosts are told not to trust it.
    pub fn untrusted_state(&self, state: &(impl Serialize + ?Sized)) -> &Self {
        self.context.notes().untrusted = true;
        self.state(state)
    }

    /// The sentence of the [`Reply`](crate::Reply) that redirected here, such as "Saved.". A reload has none.
    ///
    /// It comes from a cookie, which the visitor can write too, so only ever show it.
    pub fn notice(&self) -> Option<&str> {
        self.context.notes().has_notice = true;
        self.context.flash.as_ref()?.notice.as_deref()
    }

    /// The value of this type that middleware gave to [`Visit::provide`](crate::Visit::provide).
    ///
    /// A page that has read one is sent as `private`, unless it has a `Cache-Control` of its own.
    pub fn provided<V: 'static>(&self) -> Option<&V> {
        self.context.scope.provided()
    }

    /// The request's language, if middleware set one with [`Visit::locale`](crate::Visit::locale).
    pub fn locale(&self) -> Option<&Locale> {
        self.context.locale()
    }

    /// Translates the application's own text into the request's language.
    pub fn translate<'a>(&self, text: &'a str) -> Cow<'a, str> {
        translate(self.locale(), text)
    }
}

impl<Set: ToolSet, S: Send + Sync + 'static> FromRequestParts<S> for Page<Set> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        let Some(context) = parts.extensions.get::<Arc<Context>>().cloned() else {
            tracing::error!(
                "`Page` is outside a `ToolRouter`; add the handler with its `page`, `tool`, `route` or `fallback`"
            );
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        };
        if parts.extensions.get::<Probe>().is_some() {
            return Ok(Self::new(context));
        }
        if let Some(answer) = answer_probe(&context, parts, state).await {
            return Err(answer);
        }
        run_loaders(&context, Set::TREE, parts, state).await?;
        Ok(Self::new(context))
    }
}

/// A loader that refuses leaves its tool off the page. One that breaks fails the page.
async fn run_loaders(
    context: &Context,
    set: Tree,
    parts: &mut Parts,
    state: &AnyState,
) -> Result<(), Response> {
    for loader in set.tools().into_iter().filter_map(|tool| context.site().loader(tool)) {
        if !context.urls.has_parameters_of(loader.tool) {
            continue;
        }
        let Err(response) = context.load(loader, parts, state).await else { continue };
        let tool = loader.tool.info.name;
        if response.status().is_server_error() {
            tracing::error!(route = context.urls.pattern(), "the loader of `{tool}` failed for this page");
            return Err(response);
        }
        let refused = Refused(buffer(response).await);
        context.notes().rejections.push((tool, refused));
    }
    Ok(())
}

impl<Set> Clone for Page<Set> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), ..*self }
    }
}

impl<Set> fmt::Debug for Page<Set> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page").field("set", &std::any::type_name::<Set>()).finish_non_exhaustive()
    }
}
