//! The card that a host with MCP Apps shows in the chat. Hosts cache it, so it holds nothing about a call.

use std::sync::LazyLock;

use maud::{DOCTYPE, PreEscaped, html};
use serde_json::{Value, json};
use webmcp_core::server::{Declaration, fill, hash, translate};

use super::Mcp;
use super::path::summary;
use crate::request::Context;

pub(super) const EXTENSION: &str = "io.modelcontextprotocol/ui";

/// The member of a result's `_meta` that the card reads.
pub(super) const META: &str = "webmcp/card";

const MEDIA_TYPE: &str = "text/html;profile=mcp-app";
const URI_START: &str = "ui://webmcp/card-";

/// The card's own words. It has the same in English, for a host that drops `_meta`.
const WORDS: [&str; 12] = [
    "Confirm",
    "Decline",
    "Open on the site",
    "See the result",
    "Nothing has been done yet.",
    "Finish this on the site.",
    "Sending…",
    "Done",
    "Not done",
    "This may have been done",
    "No answer came. It is safe to confirm again.",
    "Open this address:",
];

static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Confirmation" }
                style { (PreEscaped(include_str!("card.css"))) }
            }
            body { main {} script type="module" { (PreEscaped(include_str!("card.js"))) } }
        }
    };
    document.0
});

/// It changes with the document, so that no host shows an old one.
pub(super) fn uri() -> &'static str {
    static URI: LazyLock<String> = LazyLock::new(|| format!("{URI_START}{}.html", hash(DOCUMENT.as_bytes())));
    &URI
}

pub(super) fn list(mcp: &Mcp) -> Value {
    let card = json!({ "uri": uri(), "name": "Confirmation", "mimeType": MEDIA_TYPE });
    mcp.tools.iter().any(|tool| mcp.may_ask_about(tool)).then_some(card).into_iter().collect()
}

/// A chat that is opened after a deploy may ask for an earlier card.
pub(super) fn read(uri: &str) -> Option<Value> {
    let meta = json!({ "ui": { "prefersBorder": true } });
    uri.starts_with(URI_START)
        .then(|| json!([{ "uri": uri, "mimeType": MEDIA_TYPE, "text": *DOCUMENT, "_meta": meta }]))
}

/// What the card shows for a call that waits. Without a secret it offers only the link.
pub(super) fn contents(mcp: &Mcp, tool: &Declaration, context: &Context, secret: Option<String>) -> Value {
    let (locale, say) = (context.locale(), |text| translate(context.locale(), text));
    let (heading, phrase) = (tool.info.heading(), say(tool.info.phrase));
    json!({
        "site": mcp.name,
        "title": translate(locale, &heading),
        "summary": summary(context),
        "secret": secret,
        "phrase": phrase,
        "prompt": fill(&say("Type “{phrase}” to confirm"), &[("phrase", &phrase)]),
        "language": locale.map(|locale| locale.language()),
        "words": locale.map(|_| WORDS.iter().map(|word| (*word, say(word))).collect::<Value>()),
    })
}
