//! A call that a person finishes on the site's own form.
//!
//! The client gets a [`link`] to a [`page`]. That page's form goes to the tool's ordinary route and names the
//! hand-over, so the record of its write is the link's too. The client asks for the [`outcome`].
//! A host that shows the card can [`confirm`](mod@confirm) the call in the chat, which writes the same record.

mod confirm;
mod link;
mod outcome;
mod page;
mod quota;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use webmcp_core::server::{BoundForm, fill, translate};
use webmcp_core::{Locale, Status};

pub(super) use confirm::confirm;
pub(super) use link::{call_name, check_link, cookie_digest, write_key};
pub(super) use outcome::report;
pub(crate) use page::HandOverPage;
pub(super) use page::{as_private_page, with_decline};
pub(super) use quota::LinkQuotas;

use self::link::{CardKey, HandOver, StoredCall};
use super::call::{Abilities, McpResult, store_failed};
use super::dispatch::Target;
use super::exchange::Exchange;
use super::{card, random_id};
use crate::Outcome;
use crate::once::now;
use crate::outcome::Reason;
use crate::request::Context;

/// Where the page is, beneath its tool's path.
pub(crate) const PAGE: &str = "/_confirm";

/// Longer arguments are not kept.
const LARGEST_ARGUMENTS: usize = 16 << 10;

/// Keeps a valid call for the person, and says how to reach it.
pub(super) async fn begin(
    exchange: &Exchange,
    Target { tool, path, arguments }: Target,
    context: &Context,
    form: &BoundForm,
    can: Abilities,
) -> McpResult {
    let (mcp, locale) = (&exchange.mcp, context.locale());
    if arguments.len() + path.len() > LARGEST_ARGUMENTS {
        let text =
            "Not done. The arguments are too long to hand over. The visitor can use the site's own form.";
        return exchange
            .end(tool, Some(&path), &Outcome::failed(translate(locale, text)).because(Reason::TooLarge))
            .await;
    }
    let tool_url = [mcp.origin.as_str(), &path].concat();
    let secret = (can.show_card && !form.needs_visitor()).then(random_id);
    let call = StoredCall {
        tool: tool.info.name.into(),
        endpoint: exchange.urls.path(),
        visitor: context.visitor().map(Into::into),
        expires: now() + mcp.lifetime,
        client: exchange.client(),
        card: secret.as_deref().map(|secret| CardKey::new(secret, tool, form, locale)),
        path,
        arguments,
    };
    let mut outcome = match HandOver::save(&exchange.site.records.store, mcp, call).await {
        Ok(id) => awaiting(address(&tool_url, &id), locale),
        Err(error) => return exchange.respond(&store_failed(&error, locale), locale),
    };
    outcome.set_preview(form.preview());
    let card = can.show_card.then(|| card::contents(mcp, tool, context, secret));
    exchange.finish(outcome.remote_result(mcp.result_bytes, locale), card)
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
