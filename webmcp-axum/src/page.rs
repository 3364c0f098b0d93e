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
use webmcp_core::server::{Loaded, push_inert, to_json, translate};
use webmcp_core::{Form, Formless, Locale, Tool, ToolSet};

use crate::serve::Exchange;

/// Renders a set of tools: one tool, or a tuple of tools and other sets.
///
/// As the first argument of a handler given to [`ToolRouter::page`](crate::ToolRouter::page), it
/// declares which tools that route offers. Tool handlers and plain routes of the same router can
/// take one too, to render forms. Extracting it runs the loaders of its tools.
pub struct Page<Set = ()> {
    exchange: Arc<Exchange>,
    /// The set whose bundle `script` loads.
    bundle: TypeId,
    set: PhantomData<fn() -> Set>,
}

impl<Set: ToolSet> Page<Set> {
    fn new(exchange: Arc<Exchange>) -> Self {
        let () = Set::VALID;
        Self { exchange, bundle: TypeId::of::<Set>(), set: PhantomData }
    }

    pub(crate) fn without_loaders(exchange: Arc<Exchange>) -> Self {
        for loader in Set::TREE.tools().into_iter().filter_map(|tool| exchange.site().loader(tool)) {
            exchange.scope.set_loaded(loader.tool, Loaded::Refused);
        }
        Self::new(exchange)
    }

    /// A tool's form. A tool that is not in the set fails to build.
    pub fn form<T: Tool>(&self) -> Form<'_, T> {
        const { Set::TREE.assert_contains(T::NAME) };
        self.exchange.scope.form()
    }

    /// Offers a tool to agents without showing a form.
    pub fn tool<T: Tool>(&self) -> Formless<'_, T> {
        const {
            Set::TREE.assert_contains(T::NAME);
            assert!(!T::HUMAN_ONLY, "this tool has a human-only field, so it needs a form; use `page.form`");
        };
        self.exchange.scope.formless()
    }

    /// The same page with fewer tools, for a layout or partial that names only those it uses.
    pub fn subset<Subset: ToolSet>(&self) -> Page<Subset> {
        const { Subset::TREE.assert_within(&Set::TREE) };
        Page { exchange: self.exchange.clone(), bundle: self.bundle, set: PhantomData }
    }

    /// The `<script>` that registers the live tools and `get_page_context`. Put it in the `<head>`.
    pub fn script(&self) -> Markup {
        self.exchange.notes().has_script = true;
        let src = PreEscaped(self.exchange.site().bundle(self.bundle));
        html! { script type="module" src={ (self.exchange.urls.assets_prefix()) (src) } nonce=[&self.exchange.visit.nonce] {} }
    }

    /// The `<link>` to a small optional stylesheet for forms, errors, the dialog and what an agent filled in.
    pub fn stylesheet(&self) -> Markup {
        let href = PreEscaped(&self.exchange.site().stylesheet);
        html! { link rel="stylesheet" href={ (self.exchange.urls.assets_prefix()) (href) } nonce=[&self.exchange.visit.nonce]; }
    }

    /// Says what the page is, in `get_page_context`.
    pub fn describe(&self, description: impl Into<String>) -> &Self {
        self.exchange.notes().description = Some(description.into());
        self
    }

    /// Gives agents the facts that the page shows, in `get_page_context`.
    pub fn state(&self, state: &(impl Serialize + ?Sized)) -> &Self {
        self.exchange.notes().state = state_json(state);
        self
    }

    /// Like [`state`](Self::state), for data with text that other people wrote. Hosts are told not to trust it.
    pub fn untrusted_state(&self, state: &(impl Serialize + ?Sized)) -> &Self {
        self.exchange.notes().untrusted = true;
        self.state(state)
    }

    /// The request's language, if middleware set one with [`Visit::locale`](crate::Visit::locale).
    pub fn locale(&self) -> Option<&Locale> {
        self.exchange.scope.locale.as_ref()
    }

    /// Translates the application's own text into the request's language.
    pub fn translate<'a>(&self, text: &'a str) -> Cow<'a, str> {
        translate(self.locale(), text)
    }
}

pub(crate) fn state_json(state: &(impl Serialize + ?Sized)) -> Option<String> {
    let json =
        to_json(state).inspect_err(|error| tracing::error!(%error, "the page's state is not JSON")).ok()?;
    let mut inert = String::new();
    push_inert(&mut inert, &json);
    Some(inert)
}

impl<Set: ToolSet, S: Send + Sync + 'static> FromRequestParts<S> for Page<Set> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        let Some(exchange) = parts.extensions.get::<Arc<Exchange>>().cloned() else {
            tracing::error!(
                "`Page` is outside a `ToolRouter`; add the handler with its `page`, `tool` or `route`"
            );
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        };
        exchange.load_for_page(Set::TREE, parts, state).await?;
        Ok(Self::new(exchange))
    }
}

impl<Set> Clone for Page<Set> {
    fn clone(&self) -> Self {
        Self { exchange: self.exchange.clone(), ..*self }
    }
}

impl<Set> fmt::Debug for Page<Set> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page").field("set", &std::any::type_name::<Set>()).finish_non_exhaustive()
    }
}
