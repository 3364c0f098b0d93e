//! One message from a client, and what is known of who sent it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use webmcp_core::Locale;
use webmcp_core::server::Declaration;

use super::dispatch::{Dispatched, Routers};
use super::sign_in::Challenge;
use super::{Mcp, list};
use crate::audit::Audit;
use crate::outcome::Reason;
use crate::request::Urls;
use crate::site::Site;
use crate::{CallRecord, Channel, Outcome, Visit};

/// One message from a client, with all that is needed to answer it.
pub(super) struct Exchange {
    pub(super) site: Arc<Site>,
    pub(super) mcp: Arc<Mcp>,
    pub(super) routers: Arc<Routers>,
    pub(super) urls: Arc<Urls>,
    pub(super) parts: Parts,
    /// As `Message` has them.
    pub(super) arguments: Option<String>,
    /// A `CallToolResult` as JSON, which goes around rmcp as the arguments do.
    pub(super) result: OnceLock<String>,
    /// rmcp gives a handler no say in the HTTP status, so a 401 or a 403 travels here.
    pub(super) challenge: OnceLock<Challenge>,
    /// Whether a tool's layers have seen the message's credentials.
    pub(super) was_dispatched: AtomicBool,
    /// As the message gives it.
    pub(super) client_name: OnceLock<String>,
}

impl Exchange {
    pub(super) fn new(
        site: Arc<Site>,
        mcp: Arc<Mcp>,
        routers: Arc<Routers>,
        urls: Arc<Urls>,
        parts: Parts,
        arguments: Option<String>,
    ) -> Self {
        let (result, challenge, was_dispatched, client_name) = Default::default();
        Self { site, mcp, routers, urls, parts, arguments, result, challenge, was_dispatched, client_name }
    }

    pub(super) fn authorization(&self) -> Option<&HeaderValue> {
        self.parts.headers.get(header::AUTHORIZATION)
    }

    /// The language that a layer around the whole router has set.
    pub(super) fn locale(&self) -> Option<&Locale> {
        self.parts.extensions.get::<Visit>()?.data.locale.as_ref()
    }

    pub(super) fn ask_to_sign_in(&self) {
        self.challenge.get_or_init(|| Challenge::SignIn);
    }

    /// Whether the message's token allows this tool, going by its scope alone.
    pub(super) fn may_call(&self, tool: &Declaration) -> bool {
        !tool.info.is_write() || self.grant_can_write() != Some(false)
    }

    /// Whether the message has a token that only the application's layers can judge.
    pub(super) fn has_unverified_token(&self) -> bool {
        self.authorization().is_some() && self.grant_can_write().is_none()
    }

    fn grant_can_write(&self) -> Option<bool> {
        cfg_select! {
            feature = "oauth" => { self.parts.extensions.get().map(super::oauth::Grant::can_write) }
            _ => { None }
        }
    }

    /// Whether the tool has turned away a client that could get through by signing in. With the site's own sign-in,
    /// a guest's redirect leads there, unless it is a loader's.
    pub(super) fn needs_sign_in(&self, tool: &'static Declaration, answer: &Dispatched) -> bool {
        self.is_sent_to_sign_in(&answer.outcome)
            && (answer.outcome.reason == Some(Reason::SignIn) || !answer.is_refused_by_loader(tool))
    }

    pub(super) fn is_sent_to_sign_in(&self, outcome: &Outcome) -> bool {
        outcome.reason == Some(Reason::SignIn)
            || outcome.reason == Some(Reason::Redirected)
                && self.mcp.has_oauth()
                && self.authorization().is_none()
    }
}

impl Exchange {
    /// The start of a call's record, if the site keeps any.
    pub(super) fn begin_record(&self, tool: &Declaration, path: String) -> Option<CallRecord> {
        self.site.settings.on_call.as_ref()?;
        let visitor = self.parts.extensions.get::<Visit>().and_then(|visit| visit.visitor_id.clone());
        Some(CallRecord {
            visitor,
            client: self.client(),
            ..CallRecord::new(tool.info.name, path, Channel::Mcp)
        })
    }

    /// Records a call that has ended before it reached its route. Only the route's layers know who made it.
    pub(super) async fn record(&self, tool: &'static Declaration, path: Option<&str>, outcome: &Outcome) {
        let Some(on_call) = &self.site.settings.on_call else { return };
        let Some(record) = self.begin_record(tool, path.map_or_else(|| self.urls.path(), Into::into)) else {
            return;
        };
        let audit = Audit::new(on_call, CallRecord { outcome: outcome.clone(), ..record });
        if let (_, Dispatched { context: Some(context), .. }) = list::probe(self, tool).await {
            audit.note(|record| record.visitor.clone_from(&context.visit.visitor_id));
        }
        audit.deliver().await;
    }

    /// What the client calls itself. The name that the person saw on the consent page comes first.
    pub(super) fn client(&self) -> Option<String> {
        #[cfg(feature = "oauth")]
        if let Some(grant) = self.parts.extensions.get::<super::oauth::Grant>() {
            return Some(grant.client_name().into());
        }
        self.client_name.get().map(|name| format!("{name:.80}"))
    }
}
