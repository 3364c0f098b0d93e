//! The tools that the endpoint adds to the application's. They are declared and checked as those are.

use webmcp_core::server::{Reader, ResolvedFields};
use webmcp_core::{Errors, Tool};

use super::Mcp;
use super::exchange::Exchange;
use crate::webmcp_tool;

/// Find out what became of a call that answered awaiting_user with a link. Ask once the visitor has answered.
#[webmcp_tool(crate = crate, read_only, title = "Get a call's outcome")]
pub(super) struct GetCallOutcome {
    /// The link that the call gave.
    pub(super) url: String,
}

/// Only for the card in the chat, which sends the visitor's answer with it. A model cannot use it.
#[webmcp_tool(crate = crate, autosubmit, title = "Answer a confirmation")]
pub(super) struct ConfirmCall {
    /// The link that the call gave.
    pub(super) url: String,
    /// The card's secret.
    pub(super) secret: String,
    /// Whether the visitor said no.
    pub(super) declined: bool,
    /// What the visitor typed, if the tool has a phrase.
    pub(super) phrase: Option<String>,
}

/// Read one of the site's pages as Markdown, for whatever no other tool tells. Without a url, it lists the pages.
#[webmcp_tool(crate = crate, read_only, untrusted_output, title = "Read a page")]
pub(super) struct ReadPage {
    /// The page's path, with a value in place of each {parameter}. It may have a query.
    #[webmcp(length(max = 4000))]
    pub(super) url: Option<String>,
    /// A word or two. Only the passages that have them are given. Omit it for the whole page.
    #[webmcp(length(max = 200))]
    pub(super) query: Option<String>,
    /// The next_cursor of the previous result, to read on.
    pub(super) cursor: Option<String>,
}

pub(super) fn is_taken(mcp: &Mcp, name: &str) -> bool {
    [GetCallOutcome::NAME, ConfirmCall::NAME].contains(&name) || mcp.read_page && name == ReadPage::NAME
}

impl Exchange {
    pub(super) fn decode<T: Tool>(&self, arguments: &str) -> Result<T, Errors> {
        let fields = ResolvedFields::declared(T::declaration());
        let reader = Reader::new(&fields, &self.site.settings.limits);
        let submission = reader.json(arguments.as_bytes()).map_err(|rejection| rejection.error)?;
        let mut value = None;
        let form = submission.bind(false, None, &mut |fields| value = T::decode_fields(fields));
        value.filter(|_| form.errors().is_empty()).ok_or_else(|| form.errors().clone())
    }
}
