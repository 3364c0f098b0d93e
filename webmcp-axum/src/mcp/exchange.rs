//! One message from a client, and how a call's arguments are divided between the tool's path and its fields.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use webmcp_core::server::Declaration;
use webmcp_core::{Errors, FieldError, Locale};

use super::Mcp;
use super::dispatch::{Dispatched, Routers, Target};
use super::members::Members;
use super::sign_in::Challenge;
use crate::Visit;
use crate::outcome::Reason;
use crate::request::Urls;
use crate::site::Site;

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
        let (result, challenge, was_dispatched) = Default::default();
        Self { site, mcp, routers, urls, parts, arguments, result, challenge, was_dispatched }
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
        let is_sent_away =
            answer.outcome.reason == Some(Reason::Redirected) && !answer.is_refused_by_loader(tool);
        answer.outcome.reason == Some(Reason::SignIn)
            || is_sent_away && self.mcp.has_oauth() && self.authorization().is_none()
    }
}

/// Names and values.
pub(super) type PathArguments = Vec<(String, String)>;

impl Exchange {
    pub(super) fn path_arguments(&self, tool: &Declaration) -> Vec<&str> {
        self.site.tool(tool).map(|served| self.mcp.path_arguments(&served.route)).unwrap_or_default()
    }

    pub(super) fn target(
        &self,
        tool: &'static Declaration,
        arguments: &str,
    ) -> Result<(Target, PathArguments), Errors> {
        let (given, arguments) = match self.path_arguments(tool).as_slice() {
            [] => (Vec::new(), arguments.into()),
            names => divide(arguments, names)?,
        };
        let path = self.urls.action(tool, &given).map_err(|mistake| FieldError::new("path", mistake))?;
        Ok((Target { tool, path, arguments }, given))
    }
}

/// The arguments with these names, and a JSON object of the others.
fn divide(arguments: &str, names: &[&str]) -> Result<(PathArguments, String), Errors> {
    let mut members = Members::of(arguments)?;
    let (mut given, mut errors) = (Vec::new(), Errors::new());
    for &name in names {
        match members.take(name, segment) {
            Ok(value) => given.push((name.to_owned(), value)),
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((given, members.to_json()))
}

/// The route escapes the text, so whatever it holds stays one segment.
fn segment(json: &str) -> Result<String, FieldError> {
    let text = match serde_json::from_str::<Option<String>>(json) {
        Ok(text) => text.unwrap_or_default(),
        Err(_) if json.parse::<i128>().is_ok() => json.into(),
        Err(_) => return Err(FieldError::new("type", "must be text or a whole number")),
    };
    match text.as_str() {
        "" => Err(FieldError::new("required", "is required")),
        "." | ".." => Err(FieldError::new("format", "cannot be only dots")),
        _ => Ok(text),
    }
}
