//! A call that a person finishes on the site's own form.
//!
//! The client gets a [`link`] to a [`page`]. That page's form goes to the tool's ordinary route and names the
//! hand-over, so the record of its write is the link's too. The client asks for the [`outcome`].

mod link;
mod outcome;
mod page;
mod quota;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use webmcp_core::server::{fill, translate};
use webmcp_core::{Locale, Status};

pub(super) use link::{call_name, check_link, cookie_digest, write_key};
pub(super) use outcome::{OUTCOME_TOOL, describe_outcome_tool, report};
pub(crate) use page::HandOverPage;
pub(super) use page::{as_private_page, with_decline};
pub(super) use quota::LinkQuotas;

use self::link::{HandOver, StoredCall};
use super::call::store_failed;
use super::dispatch::Target;
use super::exchange::Exchange;
use crate::Outcome;
use crate::once::now;
use crate::outcome::Reason;

/// Where the page is, beneath its tool's path.
pub(crate) const PAGE: &str = "/_confirm";

/// Longer arguments are not kept.
const LARGEST_ARGUMENTS: usize = 16 << 10;

/// Keeps a valid call for the person, and says how to reach it.
pub(super) async fn begin(
    exchange: &Exchange,
    Target { tool, path, arguments }: Target,
    visitor: Option<&str>,
    locale: Option<&Locale>,
) -> Outcome {
    let mcp = &exchange.mcp;
    if arguments.len() + path.len() > LARGEST_ARGUMENTS {
        let text =
            "Not done. The arguments are too long to hand over. The visitor can use the site's own form.";
        return Outcome::failed(translate(locale, text)).because(Reason::TooLarge);
    }
    let tool_url = [mcp.origin.as_str(), &path].concat();
    let call = StoredCall {
        tool: tool.info.name.into(),
        endpoint: exchange.urls.path(),
        visitor: visitor.map(Into::into),
        expires: now() + mcp.lifetime,
        path,
        arguments,
    };
    match HandOver::save(&exchange.site.records.store, mcp, call).await {
        Ok(id) => awaiting(address(&tool_url, &id), locale),
        Err(error) => store_failed(&error, locale),
    }
}

fn awaiting(url: String, locale: Option<&Locale>) -> Outcome {
    let text = "Not done yet. Give the visitor this link, where they check the form and submit it: {url} \
                Then get_call_outcome has the outcome.";
    let text = fill(&translate(locale, text), &[("url", &url)]);
    Outcome { url: Some(url), ..Outcome::new(Status::AwaitingUser, text) }
}

/// The address of a page, from its tool's path or URL.
fn address(tool: &str, id: &str) -> String {
    format!("{}{PAGE}?call={}", tool.trim_end_matches('/'), utf8_percent_encode(id, NON_ALPHANUMERIC))
}

/// The id in the address of a page. A link that was copied from a sentence may have punctuation after it.
fn id_in(address: &str) -> Option<&str> {
    let (_, query) = address.split('#').next()?.split_once('?')?;
    let value = query.split('&').find_map(|pair| pair.strip_prefix("call="))?;
    value.split(|c: char| !c.is_ascii_alphanumeric()).next()
}
