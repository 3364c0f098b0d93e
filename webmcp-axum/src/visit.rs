use std::fmt;
use std::sync::Arc;

use axum::http::Request;
use webmcp_core::Locale;
use webmcp_core::server::VisitData;

use crate::audit::Audit;
use crate::digest::Digest;

type Mention = dyn Fn(&str) -> bool + Send + Sync;

/// What middleware tells the library about one request.
///
/// ```
/// use axum::extract::Request;
/// use webmcp_axum::Visit;
///
/// async fn secure(mut request: Request) -> Request {
///     # let (nonce, token) = ("", "");
///     Visit::of(&mut request).nonce(nonce).hidden("csrf_token", token);
///     request
/// }
/// # let _: axum::Router = axum::Router::new().layer(axum::middleware::map_request(secure));
/// ```
#[derive(Clone, Default)]
pub struct Visit {
    pub(crate) nonce: Option<String>,
    pub(crate) headers: Vec<(String, String)>,
    mention: Option<Arc<Mention>>,
    mention_tools: Option<Arc<Mention>>,
    /// Only the consent page and a call's record need more than the digest in `data`.
    pub(crate) visitor_id: Option<String>,
    pub(crate) visitor_name: Option<String>,
    /// It outlives the request, so that a call which a later layer refuses still has its visitor.
    pub(crate) audit: Option<Arc<Audit>>,
    /// What forms need.
    pub(crate) data: VisitData,
}

impl Visit {
    /// The request's settings, which several layers can add to.
    pub fn of<B>(request: &mut Request<B>) -> &mut Self {
        request.extensions_mut().get_or_insert_default()
    }

    /// Says who is signed in, by an id that stays the same for them, such as the account's.
    ///
    /// A form or call that was rendered for someone else is then refused as `stale`, submission ids
    /// count for this visitor alone, and a tab forgets its outcomes when the visitor changes. Pages
    /// hold a digest of the id.
    pub fn visitor(&mut self, id: impl fmt::Display) -> &mut Self {
        let id = self.visitor_id.insert(id.to_string());
        if let Some(audit) = &self.audit {
            audit.note(|record| record.visitor = Some(id.clone()));
        }
        self.data.visitor = Some(Digest::new("visitor").add(id).finish());
        self
    }

    /// What the OAuth consent page calls the visitor's account, such as its email address. The default is its id.
    #[cfg(feature = "oauth")]
    pub fn visitor_name(&mut self, name: impl Into<String>) -> &mut Self {
        self.visitor_name = Some(name.into());
        self
    }

    /// Gives the [shell](crate::Settings::shell) and the tools' views a value that they cannot extract,
    /// such as the signed-in user. It replaces an earlier one of the same type.
    ///
    /// They read it with [`Page::provided`](crate::Page::provided) and [`Form::provided`](crate::Form::provided).
    pub fn provide<V: Send + Sync + 'static>(&mut self, value: V) -> &mut Self {
        self.data.provided.retain(|earlier| !earlier.is::<V>());
        self.data.provided.push(Arc::new(value));
        self
    }

    /// The Content-Security-Policy nonce for the script and the stylesheet.
    pub fn nonce(&mut self, nonce: impl Into<String>) -> &mut Self {
        self.nonce = Some(nonce.into());
        self
    }

    /// Adds a hidden field, such as a CSRF token, to every form and call that is sent by POST.
    pub fn hidden(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.data.hidden.push((name.into(), value.into()));
        self
    }

    /// Adds a header to every call that the runtime sends from this page.
    pub fn header(&mut self, name: impl Into<String>, value: impl Into<String>) -> &mut Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Translates forms, schemas and results.
    pub fn locale(&mut self, locale: Locale) -> &mut Self {
        self.data.locale = Some(locale);
        self
    }

    /// The zone in which the visitor sees and types instants, by its IANA name, such as `Europe/Paris`.
    ///
    /// The default is UTC, which also stands in for an unknown name. Labels and schemas name the zone in use.
    pub fn time_zone(&mut self, name: impl Into<String>) -> &mut Self {
        self.data.zone = Some(name.into());
        self
    }

    /// Decides, from their routes, which other pages `get_page_context` may mention to this visitor,
    /// and `open_page` may open. The default is those whose layers and extractors admit the visitor, so this is
    /// for a page that is guarded in its handler's body, or that is merely of no use to them.
    pub fn mention(&mut self, may_know: impl Fn(&str) -> bool + Send + Sync + 'static) -> &mut Self {
        self.mention = Some(Arc::new(may_know));
        self
    }

    /// Decides, from their names, which of other pages' tools may be mentioned to this visitor.
    /// The default is those that admit the visitor. This does not guard a tool, as a layer does.
    pub fn mention_tools(&mut self, may_know: impl Fn(&str) -> bool + Send + Sync + 'static) -> &mut Self {
        self.mention_tools = Some(Arc::new(may_know));
        self
    }

    pub(crate) fn may_mention(&self, route: &str) -> bool {
        self.mention.as_ref().is_none_or(|may_know| may_know(route))
    }

    pub(crate) fn may_mention_tool(&self, name: &str) -> bool {
        self.mention_tools.as_ref().is_none_or(|may_know| may_know(name))
    }
}

impl fmt::Debug for Visit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Visit").field("locale", &self.data.locale).finish_non_exhaustive()
    }
}
