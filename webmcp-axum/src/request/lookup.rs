//! Runs a tool's lookups, and answers a combobox's search.

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use webmcp_core::server::{Declaration, Records, ResolvedFields, fill, translate};
use webmcp_core::{Choice, Search};

use super::Context;
use crate::Outcome;
use crate::outcome::{Payload, raw_json};
use crate::site::{AnyState, Hooks};

/// One tool's lookups, for one request.
pub(super) struct Lookups<'a> {
    tool: &'a Declaration,
    hooks: &'a Hooks,
    parts: &'a mut Parts,
    state: &'a AnyState,
}

impl<'a> Lookups<'a> {
    /// `None` if the tool has none.
    pub(super) fn of(
        context: &'a Context,
        tool: &'a Declaration,
        parts: &'a mut Parts,
        state: &'a AnyState,
    ) -> Option<Self> {
        let hooks = &context.site().tool(tool)?.hooks;
        (!hooks.lookups.is_empty()).then_some(Self { tool, hooks, parts, state })
    }
}

impl Records for Lookups<'_> {
    type Error = Response;

    async fn search(&mut self, field: &str, search: Search) -> Result<Vec<Choice>, Response> {
        match self.hooks.lookup(self.tool, field) {
            Some(lookup) => lookup.run(self.parts, self.state, search).await,
            None => Ok(Vec::new()),
        }
    }
}

/// What a combobox asks a tool's dry run: `_lookup.assignee=ada`.
pub(super) struct Question {
    control: String,
    text: String,
}

impl Question {
    pub(super) fn of(parts: &Parts) -> Option<Self> {
        let pair = parts.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("_lookup."))?;
        let decode =
            |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
        let (control, text) = pair.split_once('=')?;
        Some(Self { control: decode(control), text: decode(text) })
    }

    pub(super) async fn answer(
        self,
        context: &Context,
        tool: &'static Declaration,
        parts: &mut Parts,
        state: &AnyState,
    ) -> Result<Outcome, Response> {
        // The loader may be all that keeps a visitor out.
        let fields = match context.site().loader(tool) {
            Some(loader) => context.load(loader, parts, state).await?,
            None => ResolvedFields::declared(tool),
        };
        let not_found = || StatusCode::NOT_FOUND.into_response();
        let mut lookups = Lookups::of(context, tool, parts, state).ok_or_else(not_found)?;
        let found = fields.suggest(&self.control, &self.text, &mut lookups).await?;
        let found = found.ok_or_else(not_found)?;
        let text = match found.matches.len() {
            0 => "No matches.",
            _ if found.has_more => "The first {count} matches. Type more to narrow them down.",
            _ => "Matches: {count}.",
        };
        let text = fill(&translate(context.locale(), text), &[("count", found.matches.len().to_string())]);
        let payload = Payload { data: raw_json("the matches", &found), ..Payload::default() };
        Ok(Outcome { payload: Some(Box::new(payload)), ..Outcome::ok(text) })
    }
}
