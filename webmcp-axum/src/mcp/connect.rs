//! The page for a person who opens the endpoint's address.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::html;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use webmcp_core::Locale;
use webmcp_core::server::{fill, translate};

use super::Mcp;
use crate::respond::plain_page;

pub(super) fn page(mcp: &Mcp, url: &str, stylesheet: &str, locale: Option<&Locale>) -> String {
    let (name, say) = (&mcp.name, |text| translate(locale, text));
    let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    let links = [
        (
            "Claude",
            format!(
                "https://claude.ai/customize/connectors?modal=add-custom-connector&connectorName={}&connectorUrl={}",
                encode(name),
                encode(url)
            ),
        ),
        (
            "Cursor",
            format!(
                "cursor://anysphere.cursor-deeplink/mcp/install?name={}&config={}",
                encode(name),
                encode(&STANDARD.encode(json!({ "url": url }).to_string()))
            ),
        ),
        (
            "VS Code",
            format!(
                "vscode:mcp/install?{}",
                encode(&json!({ "name": name, "type": "http", "url": url }).to_string())
            ),
        ),
    ];
    let title = fill(&say("Connect your assistant to {site}"), &[("site", name)]);
    let content = html! {
        h1 { (title) }
        p { (say("In ChatGPT or another assistant, add a connector or an MCP server with this address:")) }
        p { code.webmcp-address { (url) } }
        p { (say("These links fill it in for you:")) }
        ul { @for (client, link) in links { li { a href=(link) { (fill(&say("Add to {client}"), &[("client", client)])) } } } }
        @if mcp.has_sign_in() { p { (say("The assistant sends you back here when you have to sign in.")) } }
    };
    plain_page(&title, html! { link rel="stylesheet" href=(stylesheet); }, content, locale)
}
